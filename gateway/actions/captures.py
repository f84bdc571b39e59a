"""Long texts that are kept to be searched: transcripts, articles, logs."""

from hashlib import sha256

from pydantic import Field

from gateway.actions.declaring import Arguments, Call, One, Reply, action, say
from routines.lines import describe
from store import changes, likeness, shapes
from store.messages import tidy
from store.records import Capture
from store.records.base import opening

LONGEST = 1_000_000
_FEWEST_WORDS, _FEWEST_LETTERS = 4, 20


class Create(Arguments):
    source: str = Field("api", max_length=200)
    title: str | None = Field(None, max_length=2000)
    text: str = Field(max_length=LONGEST)


@action("captures.create", "write")
def create(call: Call, given: Create) -> Reply:
    """Keep a transcript, an article or a log for search. `status` is kept, duplicate or trivial."""
    text = tidy(given.text)
    words = set(likeness.plain_words(text[:10_000]))
    # A script that has no spaces has few words, and many different letters.
    if len(words) < _FEWEST_WORDS and len(set("".join(words))) < _FEWEST_LETTERS:
        return Reply(("There is too little in that to keep.",), data={"status": "trivial", "id": None})
    digest = sha256(" ".join(text.split()).encode()).hexdigest()
    known = next(iter(changes.every(call.scope, Capture, digest=digest)), None)
    source, title = (" ".join(tidy(one).split()) for one in (given.source, given.title or ""))
    kept = known or changes.save(
        call.scope, Capture(source=source, title=title or opening(text), text=text, digest=digest, at=call.sent_at)
    )
    data = {**shapes.of(kept, call.local), "status": "duplicate" if known else "kept"}
    lines = (
        describe(kept, call.local),
        "I had that already." if known else f"Kept for search: {len(text.split()):,} words.",
    )
    return Reply(lines, about=(kept.ref,), data={name: one for name, one in data.items() if name != "text"})


@action("captures.delete", "write")
def delete(call: Call, given: One) -> Reply:
    """Delete a capture."""
    capture = call.record(Capture, given.id)
    changes.delete(call.scope, capture)
    return say(f"🗑 Deleted: {describe(capture, call.local)}")
