"""The words of notes and searches, links, and tags."""

import re
from pathlib import PurePosixPath, PureWindowsPath

from gateway.language.slots.titles import Found
from gateway.language.text import Span, Text

_COLOUR = r"(?:(?=[A-Fa-f]*\d)(?:[\dA-Fa-f]{3}){1,2}|(?i:[fe]{6}|fff))\b"
_TAG = rf"(?<!\S)#(?!{_COLOUR})([^\W\d_][\w-]*)"
_CLOSING_TAGS = re.compile(rf"(?:\s+#(?!{_COLOUR})[^\W\d_][\w-]*){{1,20}}$")
_TAGS_IN_WORDS = re.compile(
    r"[,;.]?\s+(?:and )?(?:tags? ?:|tagged(?: as| with)?|tag (?:it|as|with)(?: as| with)?) ([^\n]{1,80})$",
    re.IGNORECASE,
)
_FILE_WORD = re.compile(r"(?i)\b(?:file|photo|pic|picture|image|document|pdf|scan|recording)s?\b|\w\.[a-z]\w{1,3}$")
_NAMING = re.compile(
    r"^(?:(?:as|called|named|titled|title|for later|to read later|to read|read later|please|this)\b[\s:,-]*)+",
    re.IGNORECASE,
)


def _tag_list(said: str) -> list[str]:
    pieces = re.split(r",|\band\b|&|#", said) if re.search(r",|\band\b|&|#", said) else said.split()
    return [re.sub(r"\s+", "-", tag) for piece in pieces if (tag := piece.strip(" .!\"'").lower())]


def _take_tags(said: str, found: Found) -> str:
    """Tags at the end are taken off. One inside a sentence is a word of it too, and stays."""
    tags = [tag.lower() for tag in re.findall(_TAG, said)]
    if spelled := _TAGS_IN_WORDS.search(said):
        tags, said = tags + _tag_list(spelled[1]), said[: spelled.start()]
    if tags:
        found["tags"] = tuple(dict.fromkeys(tags))
    return _CLOSING_TAGS.sub("", said)


def note(text: Text, span: Span, found: Found) -> bool:
    if said := _take_tags(text.as_typed(span), found):
        found["text"] = said
    return True


def words(text: Text, span: Span, found: Found) -> bool:
    """Exactly as typed, marks and all."""
    if said := text.as_typed(span):
        found["text"] = said
    return True


def tags(text: Text, span: Span, found: Found) -> bool:
    found["tags"] = tuple(_tag_list(text.as_typed(span)))
    return bool(found["tags"]) and not {"to", "the", "from"}.intersection(text.words(span))


def hashtags(text: Text, span: Span, found: Found) -> bool:
    return re.fullmatch(rf"(?:{_TAG}[\s,?]*(?:and )?)+", text.as_typed(span)) is not None and tags(text, span, found)


def link(text: Text, span: Span, found: Found) -> bool:
    """https://example.com/kayaks the Wye trip #holiday"""
    places = [at for at in range(span.start, span.end) if text.tokens[at].is_link]
    if not places:
        return False
    found["url"], *found["more"] = (_url(text.cut(Span(at, at + 1))) for at in places)
    rest = " ".join(text.as_typed(piece) for piece in span.without([Span(at, at + 1) for at in places]))
    title = _NAMING.sub("", _take_tags(f" {rest}".rstrip(), found).strip(" :,-–—\n")).strip(' "“”:,-–—\n')
    if any(map(str.isalnum, title)):
        found["title"] = title
    return True


def bare_link(text: Text, span: Span, found: Found) -> bool:
    """One with no more than tags beside it."""
    return link(text, span, found) and "title" not in found


def file(text: Text, span: Span, found: Found, name: str) -> bool:
    """the boiler receipt; tenancy.pdf"""
    found[name] = text.as_typed(span).strip(' "“”?!.')
    return bool(found[name])


def named_file(text: Text, span: Span, found: Found) -> bool:
    """One whose words say that it is a file: the passport photo; tenancy.pdf"""
    return file(text, span, found, "text") and bool(_FILE_WORD.search(found["text"]))


def _url(address: str) -> str:
    if re.match(r"[A-Za-z]:[\\/]|\\\\", address):
        return PureWindowsPath(address).as_uri() if PureWindowsPath(address).is_absolute() else address
    if address.startswith("/"):
        return PurePosixPath(address).as_uri()
    return f"https://{address}" if re.match(r"[\w-]+\.", address) else address
