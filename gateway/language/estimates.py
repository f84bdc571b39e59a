"""Parts a new task from the estimate at its end: "descale the kettle, takes 20 minutes"."""

import re

from gateway.language.text import Text
from store.messages.wording import Local

_LEAD = re.compile(
    r"(?i)(?:[,;.(]|\s[-–—])?\s*(?:~|\b(?:(?:it|that|this)(?:['’]ll| will| should)? |should |will |i )?"
    r"(?:takes?|reckon|allow|est(?:imated?)?)\b[.:]?)|[,(]|\s[-–—]"
)
_HEDGES = re.compile(r"(?i)\b(?:me|about|around|roughly|maybe|approx|like|probably|tops|max|or so|ish|job)\b|[()~]")
_LONGEST_TAIL = 50


def split_off(raw: str, local: Local) -> tuple[str, int] | None:
    """Return the words without an estimate, and its minutes. It ends the message, or a part between commas."""
    for lead in _LEAD.finditer(raw, max(0, len(raw) - _LONGEST_TAIL)):
        said, comma, rest = raw[lead.end() :].partition(",")
        tail = Text(_HEDGES.sub("", said).strip(" ."), local)
        length = tail.times.length(0, len(tail.tokens)) if tail.tokens else None
        if length and 0 < length.minutes < 24 * 60 and raw[: lead.start()].strip():
            return f"{raw[: lead.start()].strip()}{comma}{rest}", length.minutes
    return None
