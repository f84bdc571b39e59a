"""Finds the table in a CSV file, whatever its separator, the case of its header, or what stands above that."""

import csv
import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from datetime import date, datetime
from hashlib import sha256

from dateutil import parser

from store.errors import UserError

_SEPARATORS = ",;\t|"
_MAX_LINES_ABOVE = 20
_MAX_LINES, _MAX_CELLS = 200_000, 5_000_000
NUMERIC_DATE = re.compile(r"(?<![\d/.:-])(\d{1,2})([-/.])(\d{1,2})(?:\2(\d{4}|\d{2}))?(?![\d/:-])")
"""A date in figures that does not begin with its year."""


@dataclass(frozen=True)
class Row:
    line: int
    cells: dict[str, str]
    """The cells by header, in lower case and with only its letters and digits. A blank cell is there, as ""."""
    problem: str | None = None

    def first(self, *names: str) -> str:
        return next((self.cells[name] for name in names if self.cells.get(name)), "")

    @property
    def is_total(self) -> bool:
        return _normalize(self.first(*self.cells)) in ("total", "totals", "grandtotal", "subtotal")

    def keyword(self, name: str) -> str:
        """Return a cell that is a code. A spreadsheet may have saved 1 as 1.0."""
        return _normalize(self.first(name).removesuffix(".0"))


def _normalize(header: str) -> str:
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFKC", header).casefold())


def _clean_cell(raw: str) -> str:
    """Strip the marks that keep a spreadsheet from taking a cell for a number or a formula."""
    return re.sub(r"^'(?=[-+=@\d])|^=\"(.*)\"$", r"\1", raw.replace("\xa0", " ").strip())


def read_table(text: str, is_header: Callable[[set[str]], bool]) -> list[Row] | None:
    """Read the rows under the header, or return None if no line near the top is such a header."""
    csv.field_size_limit(2**24)
    top = text[: _MAX_LINES_ABOVE * 20_000].replace("\0", "").split("\n", _MAX_LINES_ABOVE)[:_MAX_LINES_ABOVE]
    for skipped, line in enumerate(top):
        headers = {mark: list(map(_normalize, next(_reader([line[:20_000]], mark), []))) for mark in _SEPARATORS}
        separator = max(headers, key=lambda mark: len(headers[mark]))
        if is_header(set(headers[separator])):
            if text.count("\n") > _MAX_LINES or text.count(separator) > _MAX_CELLS:
                limits = f"{_MAX_LINES:,} lines or {_MAX_CELLS:,} cells"
                raise UserError(f"It has more than the limit of {limits}. Split it, and import the parts.")
            lines = [f"{line}\n" for line in text.replace("\0", "").split("\n")]
            return list(_rows(lines, skipped + 1, separator, headers[separator]))
    return None


def _reader(lines: Iterable[str], separator: str, *, strict: bool = False) -> Iterator[list[str]]:
    return csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict)


def _row_at(lines: list[str], start: int, separator: str) -> tuple[list[str] | None, int]:
    """Return a row's cells (None if a stray quote would swallow later rows) and where the next row begins."""
    end = start

    def next_lines() -> Iterator[str]:
        nonlocal end
        while end < len(lines):
            end += 1
            yield lines[end - 1]

    try:
        raw = next(_reader(next_lines(), separator))
        if end > start + 1:
            next(_reader((re.sub('" +', '"', line) for line in lines[start:end]), separator, strict=True))
    except csv.Error:
        return None, start + 1
    return raw, end


def _numbered(header: list[str]) -> Iterator[str]:
    """Tell apart columns of one name: phone, phone2."""
    seen = Counter[str]()
    for name in header:
        seen[name] += 1
        yield f"{name}{seen[name]}" if seen[name] > 1 else name


def _rows(lines: list[str], start: int, separator: str, header: list[str]) -> Iterator[Row]:
    names = list(_numbered(header))
    while start < len(lines):
        line, (raw, start) = start + 1, _row_at(lines, start, separator)
        cells = list(map(_clean_cell, raw or ()))
        if raw is None:
            yield Row(line, {}, "it has a quote mark that is never closed")
        elif any(cell.strip("`") for cell in cells) and not _repeats_header(header, cells):
            problem = "it has more cells than the header" if any(cells[len(header) :]) else None
            filled = {name: cell for name, cell in zip(names, cells, strict=False) if cell}
            yield Row(line, dict.fromkeys(names, "") | filled, problem)


def _repeats_header(header: list[str], cells: list[str]) -> bool:
    return len(cells) == len(header) and all(_normalize(cell) == name for name, cell in zip(header, cells, strict=True))


def is_day_first(cells: Iterable[tuple[int, str]], stated: bool | None) -> bool:
    """Tell whether a column's dates put the day first. One such as 25/12 settles it; if none does, the user must.

    Among other words, 9.30 and 9-11 are times of day.
    """
    dates = [
        (line, cell, int(match[1]), int(match[3]), match[2])
        for line, cell in cells
        if (match := NUMERIC_DATE.search(cell)) and (match[4] or match[2] == "/" or match[0] == cell.rstrip("."))
    ]
    orders = {left > 12 for _, _, left, right, _ in dates if (left > 12) != (right > 12) and left and right}
    ambiguous = [
        (line, cell)
        for line, cell, left, right, delimiter in dates
        if left != right and 0 < left <= 12 and 0 < right <= 12 and delimiter != "."
    ]
    if len(orders) == 1:
        return orders.pop()
    if stated is None and ambiguous:
        raise UserError(
            f"Line {ambiguous[0][0]} has the date {ambiguous[0][1]}, which could be day first or month first, "
            "so nothing was imported. Add --day-first or --month-first; in Telegram, "
            "send it again with the caption “day first” or “month first”."
        )
    return stated is not False


def parse_day(text: str, *, day_first: bool) -> tuple[date, bool] | None:
    """Parse a date, and say whether it had a year."""
    if re.fullmatch(r"\d{5}|\d{1,2} \d{1,2}(?: \d+)?", text):  # A spreadsheet's count of days, or too loose to trust.
        return None
    try:
        leads_with_day = day_first and not re.match(r"\d{4}", text)
        first, second = (
            parser.parse(text, default=datetime(*default), dayfirst=leads_with_day, ignoretz=True).date()
            for default in ((2000, 1, 1), (2004, 3, 3))
        )
    except (ValueError, ArithmeticError):
        return None
    return (first, first.year == second.year) if (first.month, first.day) == (second.month, second.day) else None


def spell_out_dates(text: str, *, day_first: bool) -> str:
    """Spell out dates in figures."""

    def spell_out(match: re.Match[str]) -> str:
        is_date = match[4] or match[2] == "/" or match[0] == text
        if not is_date or (parsed := parse_day(match[0], day_first=day_first)) is None:
            return match[0]
        day, has_year = parsed
        return day.isoformat() if has_year else f"{day.day} {day:%B}"

    return NUMERIC_DATE.sub(spell_out, text)


def key_of(*cells: str | None) -> str:
    return sha256(repr(cells).encode()).hexdigest()[:32]
