"""The names of members, and of shared calendars and groups."""

import re

from gateway.language import words
from gateway.language.intents import ME, US
from gateway.language.slots.titles import Found
from gateway.language.text import Span, Text

_SELF = {"i", "me", "myself"}
_EVERYONE = {
    "we",
    "us",
    "everyone",
    "everybody",
    "family",
    "household",
    "both",
    "all",
    "of",
    "two",
    "each",
    "lets",
    "let's",
}
_NOT_IN_NAMES = {
    "to",
    "on",
    "in",
    "at",
    "for",
    "with",
    "about",
    "by",
    "it",
    "you",
    "this",
    "that",
    "is",
} | words.QUESTION_WORDS
_OURS = {"", "our", "shared", "joint"}


def split_names(said: str) -> tuple[str, ...]:
    """Read "Tom, my sister and me" as names."""
    names = []
    for part in re.split(r"(?i)\s*(?:,|&|\+|\band\b)\s*", said):
        name = re.sub(r"(?i)^(?:(?:my|our|the|whole) )+|^@", "", part.strip(" ?.!"))
        own = set(name.lower().split())
        names.append(ME if own and own <= _SELF else US if own and own <= _EVERYONE else name)
    return tuple(dict.fromkeys(filter(None, names)))


def members(text: Text, span: Span, found: Found) -> bool:
    """Tom; Tom and me; my sister; everyone"""
    found["names"] = names = split_names(text.cut(span))
    has_time = text.times.within(span.start, span.end) and len(text.words(span)) > 1
    is_odd = has_time or not _NOT_IN_NAMES.isdisjoint(text.words(span)) or re.search(r"\d|:", text.cut(span))
    return bool(names) and names != (ME,) and not is_odd and all(len(name.split()) <= 3 for name in names)


def members_own(text: Text, span: Span, found: Found) -> bool:
    """Tom's; and, typed in haste, toms"""
    name, endings = re.subn(r"['’]?s$", "", text.cut(span))
    found["names"] = split_names(name)
    return bool(endings)


def calendar_called(said: str) -> str:
    """Return a shared calendar's name, or an empty one for "our" calendar."""
    return " ".join(word for word in said.lower().split() if word not in {*_OURS, "the", "my", "a", "new"})


def shared_calendar(text: Text, span: Span, found: Found) -> bool:
    """the family; our; a shared; but not "my", which is the user's own"""
    found["calendar"] = calendar_called(text.cut(span))
    return bool(found["calendar"] or _OURS.intersection(text.words(span))) and _NOT_IN_NAMES.isdisjoint(
        text.words(span)
    )


def group(text: Text, span: Span, found: Found) -> bool:
    found["group"] = re.sub(r"^(?:the|our|my|that)\b ?", "", text.cut(span).casefold())
    return True
