"""A message as Telegram takes it: escaped, cut into parts that fit, with its buttons in rows under the last."""

import html
from collections.abc import Iterator
from dataclasses import dataclass, replace

import regex

from store.messages.model import Button, Line, Message

_MAX_LENGTH = 4096
"""In UTF-16 units, which is never fewer than the characters that Telegram counts."""
_MAX_BUTTONS = 100
_MAX_LABEL = 48
_ROW_WIDTH = 30
"""Roughly the characters that a phone shows across a row. The buttons of a row share it equally."""
_TAGS = {"bold": "b", "italic": "i", "struck": "s", "code": "code"}
_CHARACTER = regex.compile(r"\X")

Keyboard = tuple[tuple[Button, ...], ...]


@dataclass(frozen=True)
class Part:
    lines: tuple[Line, ...]
    keyboard: Keyboard = ()
    reply_to: int | None = None
    silent: bool = False
    thread: int | None = None
    web_app: str | None = None
    asks_location: bool = False

    @property
    def plain(self) -> str:
        return "\n".join(line.text for line in self.lines)

    @property
    def html(self) -> str:
        return "\n".join(map(_html, self.lines))


def _html(line: Line) -> str:
    def escaped(start: int, end: int | None) -> str:
        return html.escape(line.text[start:end], quote=False)

    if line.strong:
        return f"<b>{escaped(0, None)}</b>"
    text, at = "", 0
    for entity in line.stresses:
        tag = _TAGS[entity.style]
        text, at = f"{text}{escaped(at, entity.start)}<{tag}>{escaped(entity.start, entity.end)}</{tag}>", entity.end
    return text + escaped(at, None)


def parts(message: Message) -> list[Part]:
    groups: list[list[Line]] = [[]]
    used = 0
    for line in message.lines:
        for chunk in _split_text(line.text):
            if used + _utf16_length(chunk) > _MAX_LENGTH:
                groups.append([])
                used = 0
            groups[-1].append(line if chunk == line.text else line.but(text=chunk, stresses=()))
            used += _utf16_length(chunk) + 1
    filled = [part for group in groups if (part := Part(tuple(group))).plain.strip()] or [Part((Line(text="…"),))]
    filled = [replace(part, silent=message.silent, thread=message.thread) for part in filled]
    last = replace(filled[-1], keyboard=keyboard(message.buttons))
    return [*filled[:-1], replace(last, web_app=message.web_app, asks_location=message.asks_location)]


def _utf16_length(text: str) -> int:
    return len(text.encode("utf-16-le")) // 2


def _split_text(text: str) -> Iterator[str]:
    """Cut after a line break or a space where there is one near, and never inside a character as the eye sees it."""
    while _utf16_length(text) > _MAX_LENGTH:
        end = used = after_space = 0
        for character in _CHARACTER.finditer(text):
            used += _utf16_length(character[0])
            if used > _MAX_LENGTH:
                break
            end = character.end()
            after_space = end if character[0].isspace() else after_space
        cut = after_space if after_space > end * 0.8 else end or _MAX_LENGTH // 2
        yield text[:cut]
        text = text[cut:]
    yield text


def keyboard(buttons: tuple[Button, ...]) -> Keyboard:
    rows: list[tuple[Button, ...]] = []
    for button in buttons[:_MAX_BUTTONS]:
        characters = _CHARACTER.findall(" ".join(button.label.split()))
        ending = "…" if len(characters) > _MAX_LABEL else ""
        button = button.but(label="".join(characters[:_MAX_LABEL]) + ending)
        row = (*rows[-1], button) if rows else ()
        if row and len(row) <= 5 and max(len(other.label) for other in row) * len(row) <= _ROW_WIDTH:
            rows[-1] = row
        else:
            rows.append((button,))
    return tuple(rows)
