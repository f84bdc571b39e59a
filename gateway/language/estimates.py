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
    """Return the words before an estimate, and its minutes."""
    for lead in _LEAD.finditer(raw, max(0, len(raw) - _LONGEST_TAIL)):
        tail = Text(_HEDGES.sub("", raw[lead.end() :]).strip(" ."), local)
        length = tail.times.length(0, len(tail.tokens)) if tail.tokens else None
        if length and 0 < length.minutes < 24 * 60 and raw[: lead.start()].strip():
            return raw[: lead.start()].strip(), length.minutes
    return None
