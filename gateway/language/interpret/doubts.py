"""Accounts for a message's words, and names what may have been misread."""

import re
from collections.abc import Iterator
from dataclasses import replace

from gateway.language import words
from gateway.language.intents import CREATE_ACTIONS, Intent
from gateway.language.tagger.decoding import Request, Tagging
from gateway.language.tagger.labels import CHANGES, CREATES
from gateway.language.text import Span

UNSURE = "I may have misread that."
NOT_ASKED = "That looks like somebody else's text."

SURE_ACT = 0.85
_SURE_KIND = 0.6
_LIKELY_ACT, _LIKELY_IF_NAMED, _MAY_BE_NAME = 0.7, 0.6, 0.3
_ADJUSTING = ("change", "snooze", "skip", "pause")
_SURE_TOKEN = 0.6
_SURE_SPLIT = 0.7
_NAMING = ("title", "more", "text", "target", "name")
_TIMING = ("when", "shared", "end", "length", "lead", "shift", "birthday")
_ALIKE = (("reminder", "task", "shop", "event"), ("note",), ("contact",), ("link",), ("watch",), ("routine",))
_SLIGHT = words.SMALL_WORDS | words.DETERMINERS | words.word_set("due by from until please up out off in")
_DENIALS = words.word_set("not isnt arent wasnt wont dont doesnt never")
_DANGLING = words.word_set("the a an and or but to of with because so if that my your")
_OPENS_A_CLAUSE = words.word_set("and or but because so if um uh")
_UNREAD_REPEAT = re.compile(
    r"(?i)\b(?:every|each)(?: \w+){1,3}? (?:\w*days?|weeks?|months?|moon|term|holidays?)\b"
    r"|^(?:every|each) (?:\w+ ){1,2}(?=to )|\bevery (?:payday|term|so often|now and (?:then|again))\b"
)


def unread(typed: str) -> str:
    return f"I couldn't place “{' '.join(typed.split())[:80]}”."


def in_request(request: Request) -> Iterator[str]:
    """Doubt a request that may be none, may be for another kind of thing, or may be cut in the wrong places."""
    alike = next((acts for acts in _ALIKE if request.act in acts), (request.act,))
    kinds = ("task", "shop") if request.act in ("task", "shop") else (request.act,)
    if request.chance(alike) < SURE_ACT or request.chance(kinds) < _SURE_KIND:
        yield UNSURE
    if any(tagged.split_confidence < _SURE_SPLIT for tagged in request.spans):
        yield UNSURE


def is_clear_change(tagging: Tagging, request: Request) -> bool:
    """Whether a change is likely enough, leaves no time unread, and has no word that may name another record."""
    text = tagging.text
    free = [at for at, tag in tagging.tags.items() if not tag and text.tokens[at].word not in words.OCCASIONS]
    has_stray_time = any(text.times.within(span.start, span.end) for span in _unclaimed(tagging))
    may_be_named = not request.first("target") and any(tagging.chance(at, ("target",)) > _MAY_BE_NAME for at in free)
    is_likely = request.chance(_ADJUSTING) >= (_LIKELY_IF_NAMED if request.first("target") else _LIKELY_ACT)
    return is_likely and not (has_stray_time or may_be_named or tagging.pasted)


def in_title(title: str) -> Iterator[str]:
    """Doubt a title that reads like a fragment of a sentence."""
    first, last = title.lower().split()[0], title.lower().split()[-1]
    if " " in title and (first in _OPENS_A_CLAUSE or (last in _DANGLING - {"that"} and title.split()[-1].islower())):
        yield UNSURE


def with_unread_repeat(intent: Intent) -> Intent:
    """Doubt a new plan whose title holds a repeat, which would otherwise be saved as happening once."""
    title, when = intent.arguments.get("title"), intent.arguments.get("when")
    is_once = intent.action in CREATE_ACTIONS and title and not getattr(when, "rrule", None)
    if not is_once or not (match := _UNREAD_REPEAT.search(title or "")):
        return intent
    return replace(intent, doubts=(f"I can't follow the repeat “{match[0].strip()}”.", *intent.doubts))


def in_message(tagging: Tagging) -> Iterator[str]:
    """Doubt a time that nothing has taken, a token that the tagger is unsure of, and a statement that is denied."""
    text = tagging.text
    if not any(request.act in (*CREATES, *CHANGES) for request in tagging.requests):
        return
    is_kept_whole = all(request.act in ("note", "link") for request in tagging.requests)
    for span in _unclaimed(tagging) if not is_kept_whole else ():
        for phrase in text.times.within(span.start, span.end):
            yield unread(text.as_typed(Span(phrase.start, phrase.end)))
    if least_confidence(tagging) < _SURE_TOKEN and not is_kept_whole:
        yield UNSURE
    items = [span for request in tagging.requests for span in request.all("title", "more")]
    if len(items) == len(text.words(text.whole)) == 2 and "," not in text.raw and "\n" not in text.raw:
        yield UNSURE  # Two bare words may as well be one name, or no request, as two things to buy.
    is_statement = words.REQUEST_WORDS.isdisjoint(tagging.own_words) and tagging.requests[0].act in CREATES
    if is_statement and any(_is_denied(tagging, at) for at in tagging.tags):
        yield UNSURE


def _is_denied(tagging: Tagging, at: int) -> bool:
    """Whether a token is a "not" that stands before a value: "Ana's number isn't 555 0100"."""
    is_not = tagging.text.tokens[at].word in _DENIALS and not tagging.tags[at] and tagging.is_own(at)
    return is_not and tagging.tags.get(at + 1, "") not in ("", "was", "aside", "priority")


def _unclaimed(tagging: Tagging) -> list[Span]:
    """List the stretches of the user's own words that have no tag, and are not about nagging or alerts."""
    text, spans = tagging.text, list[Span]()
    for at, tag in tagging.tags.items():
        if not tag and tagging.is_own(at):
            spans[-1:] = (
                [Span(spans[-1].start, at + 1)] if spans and spans[-1].end == at else [*spans[-1:], Span(at, at + 1)]
            )
    nags = [stretch for span in spans for stretch, _ in text.find_spans("nag", span)]
    return [piece for span in spans for piece in span.without(nags)]


def least_confidence(tagging: Tagging) -> float:
    """Find how sure the tagger is of its least sure word, counting only the slips that would do harm."""
    titles = (span for request in tagging.requests for span in request.all("title") if tagging.is_own(span.start))
    least = min((tagging.mean_chance(span, "title") for span in titles), default=1.0)
    names = (span for request in tagging.requests for span in request.all("title", "place"))
    mended = {at for span in names for at in range(span.start, span.end) if tagging.tags.get(at) in ("", "when")}
    for at, tag in tagging.tags.items():
        token = tagging.text.tokens[at]
        if token.kind == "mark" or token.word in _SLIGHT or at in mended:
            continue
        naming, timing = tagging.chance(at, _NAMING), tagging.chance(at, _TIMING)
        if tag in _TIMING:  # The grammar checks that it is a time, but not that it is no part of the title.
            least = min(least, 1 - naming - tagging.chance(at, ("aside", "was")))
        elif tag in _NAMING:  # Among the words of a title, one that is not of it does little harm.
            least = min(least, 1 - timing)
        else:  # A pasted text has many words that could name it, and the grammar finds the user's own times.
            is_own = tagging.is_own(at)
            least = min(least, 1 - naming * is_own - timing * (tag != "" or not is_own))
    return least
