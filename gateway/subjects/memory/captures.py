"""Long texts that are kept to be searched: transcripts, articles, logs."""

from pydantic import AwareDatetime, Field

from gateway.base import Arguments, Call, Reply
from gateway.registry import action
from store.changelog import changes
from store.errors import FieldError
from store.records.captures import Capture, digest_of
from store.search import similarity
from store.text import clean_text, first_line

MAX_LENGTH = 1_000_000
_MIN_WORDS, _MIN_LETTERS = 4, 20


class Create(Arguments):
    source: str = Field("api", max_length=200)
    title: str | None = Field(None, max_length=2000)
    text: str = Field(max_length=MAX_LENGTH)
    at: AwareDatetime | None = Field(None, description="When it is from, if not now.")


@action("captures.create", "write", http="/captures")
def create(call: Call, args: Create) -> Reply:
    """Keep a transcript, an article or a log for search. `status` is kept, duplicate or trivial."""
    text = clean_text(args.text)
    words = set(similarity.plain_words(text[:10_000]))
    # A script that has no spaces has few words, and many different letters.
    if len(words) < _MIN_WORDS and len(set("".join(words))) < _MIN_LETTERS:
        return Reply(("There is too little in that to keep.",), data={"status": "trivial", "id": None})
    digest = digest_of(text)
    at = min(args.at or call.sent_at, call.sent_at)
    if at.year < 1970:
        raise FieldError("at", "it cannot be before 1970.")
    duplicate = next(iter(changes.find(call.scope, Capture, digest=digest)), None)
    source, title = (" ".join(clean_text(field).split()) for field in (args.source, args.title or ""))
    capture = duplicate or changes.save(
        call.scope, Capture(source=source, title=title or first_line(text), text=text, digest=digest, at=at)
    )
    data = {name: value for name, value in capture.shape(call.local).items() if name != "text"}
    data["status"] = "duplicate" if duplicate else "kept"
    outcome = "I had that already." if duplicate else f"Kept for search: {len(text.split()):,} words."
    return Reply((capture.describe(call.local), outcome), about=(capture.ref,), data=data)
