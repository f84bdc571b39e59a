"""Finds the table in a CSV file, whatever its separator, the case of its header, or what stands above that."""

import csv
import io
import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from datetime import date, datetime

from dateutil import parser

from store.errors import Problem

_SEPARATORS = ",;\t|"
_LINES_ABOVE = 20
_NUMERIC = re.compile(r"(\d{1,2})([-/. ])(\d{1,2})(?:\2(\d{2}|\d{4}))?\.?(?: \d.*)?")


@dataclass(frozen=True)
class Row:
    line: int
    cells: dict[str, str]
    """By header, in lower case and with only its letters and digits."""
    fault: str | None = None

    def first(self, *names: str) -> str:
        return next((self.cells[name] for name in names if self.cells.get(name)), "")


def _name(header: str) -> str:
    return re.sub(r"[\W_]", "", header.casefold())


def _cell(raw: str) -> str:
    """Less the marks that keep a spreadsheet from taking it for a number or a formula."""
    return re.sub(r"^'(?=[-+=@\d])|^=\"(.*)\"$", r"\1", raw.replace("\xa0", " ").strip())


def table(text: str, is_header: Callable[[set[str]], bool]) -> list[Row] | None:
    """None if no line near the top is such a header."""
    csv.field_size_limit(2**24)
    lines = text.split("\n", _LINES_ABOVE)
    for skipped, line in enumerate(lines[:_LINES_ABOVE]):
        headers = {
            mark: list(
                map(
                    _name,
                    next(csv.reader([line[:20_000].replace("\0", "")], delimiter=mark, skipinitialspace=True), []),
                )
            )
            for mark in _SEPARATORS
        }
        separator = max(headers, key=lambda mark: len(headers[mark]))
        if is_header(set(headers[separator])):
            return _rows("\n".join(lines[skipped + 1 :]), separator, headers[separator], skipped + 1)
    return None


def _rows(text: str, separator: str, header: list[str], above: int) -> list[Row]:
    reader, rows, line = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True), [], above + 1
    try:
        for raw in reader:
            cells = list(map(_cell, raw))
            if any(cells) and list(map(_name, cells)) != header:
                fault = "it has more cells than the header" if any(cells[len(header) :]) else None
                rows.append(Row(line, {name: cell for name, cell in zip(header, cells, strict=False) if cell}, fault))
            line = above + reader.line_num + 1
    except csv.Error as error:
        raise Problem(f"Line {line} cannot be read as CSV ({error}).") from None
    return rows


def day_first(cells: Iterable[tuple[int, str]], told: bool | None) -> bool:
    """How a column's dates are written. One such as 25/12 settles it for all; if none does, the user has to."""
    dates = [
        (line, cell, int(match[1]), int(match[3]), match[2])
        for line, cell in cells
        if (match := _NUMERIC.fullmatch(cell))
    ]
    shown = {one > 12 for _, _, one, other, _ in dates if (one > 12) != (other > 12) and one and other}
    unclear = [
        (line, cell)
        for line, cell, one, other, mark in dates
        if one != other and 0 < min(one, other) <= max(one, other) <= 12 and mark != "."
    ]
    if len(shown) == 1:
        return shown.pop()
    if told is None and unclear:
        raise Problem(
            f"Line {unclear[0][0]} has the date {unclear[0][1]}, which could be day first or month first, "
            f"so nothing was "
            "imported. Add --day-first or --month-first; in Telegram, "
            "send it again with the caption “day first” or “month first”."
        )
    return told is not False


def day(said: str, *, day_first: bool) -> tuple[date, bool] | None:
    """With whether it gave a year."""
    try:
        is_day_first = day_first and not re.match(r"\d{4}", said)
        one, other = (
            parser.parse(said, default=datetime(*usual), dayfirst=is_day_first, ignoretz=True).date()
            for usual in ((2000, 1, 1), (2004, 3, 3))
        )
    except (ValueError, OverflowError):
        return None
    return (one, one.year == other.year) if (one.month, one.day) == (other.month, other.day) else None
