"""Cuts a message into tokens that remember where they came from, so that titles can be cut from the original."""

import re
from dataclasses import dataclass
from typing import Literal

from gateway.language.spelling import standard_spelling

TokenKind = Literal["word", "number", "address", "mark"]

_TOKEN = re.compile(
    r"""
    (?P<address> (?:https?://|file://|www\.)(?:[^\s(]*\([^\s)]*\)[\w/#=&%-]*(?![^\s.,;:!?])|\S*[^\s.,;:!?)>"'”’])
                 | (?<![\w.@/-])(?:[a-z0-9-]{1,40}\.){1,4}(?:com|org|net|io|dev|edu|gov|uk|in|au)/\S*[^\s.,;:!?)"'”’]
                 | (?<![\w.+-])[\w.+-]{1,64}@[\w-]+(?:\.[\w-]+)+ )
    | (?P<path> (?<![^\s"“(:]) (?:~/|/[\w.-]+/|[A-Z]:[\\/]|\\\\\w)
               (?:[^\n"”\#]{0,200}?\.[A-Z]\w{1,4}(?![\w/\\]|\.\w) | [^\s"”]*[^\s"”.,;:!?)]) )
    | (?P<file_name> (?<![\w.@/-])\w[\w-]{0,80}\.(?:pdf|docx?|xlsx?|pptx?|txt|csv|jpe?g|png|heic|mp[34]|m4a|ogg|zip)\b )
    | (?P<meridiem> (?<![^\W\d])[ap]\s?\.\s?m\b(?:\s?\.)? )
    | (?P<texted> (?<!\w)(?:2(?:moro|morro|morrow|mrw|nite|night)|b4)\b )
    | (?P<number> [0-9]{1,4}(?P<between>[-/.])[0-9]{1,2}(?P=between)[0-9]{1,4}(?![0-9:])
                | [0-9]+(?::[0-9]{2}){1,2}(?![0-9]) | [0-9]+(?:[./][0-9]+)? )
    | (?P<word> [^\W\d_]+(?:['’][^\W\d_]+)* )
    | (?P<mark> \S )
    """,
    re.VERBOSE | re.IGNORECASE,
)
_QUOTED = re.compile(r'"[^"\n]{1,200}"|“[^”\n]{1,200}”')
_SAME_MARK = {"–": "-", "—": "-", "~": "-", "’": "'", "@": "at", "&": "and"}


@dataclass(frozen=True, slots=True)
class Token:
    word: str
    """Lower case, with no apostrophe, and in its standard spelling."""
    kind: TokenKind
    start: int
    end: int
    joined: bool
    """Whether it touches the token before it."""
    quoted: bool

    @property
    def is_link(self) -> bool:
        """Whether it is a web address or a file's path, rather than an email address."""
        return self.kind == "address" and (self.word.startswith("www.") or "/" in self.word or "\\" in self.word)


def tokenize(text: str) -> list[Token]:
    quotes = [match.span() for match in _QUOTED.finditer(text)]
    tokens: list[Token] = []
    for match in _TOKEN.finditer(text):
        start, end = match.span()
        word = match[0].casefold()
        kind: TokenKind
        if match["meridiem"]:
            kind, word = "word", f"{word[0]}m"
        elif match["file_name"]:
            kind = "word"
        elif match["word"] or match["texted"]:
            kind, word = "word", standard_spelling(word.replace("'", "").replace("’", ""))
        elif match["mark"]:
            kind, word = "mark", _SAME_MARK.get(word, word)
        else:
            kind = "number" if match["number"] else "address"
        while quotes and quotes[0][1] <= start:
            quotes.pop(0)
        quoted = bool(quotes) and quotes[0][0] <= start
        joined = bool(tokens) and tokens[-1].end == start
        tokens.append(Token(word, kind, start, end=end, joined=joined, quoted=quoted))
    return tokens
