"""Reads vCard 2.1 to 4.0, and writes 3.0. It is our own code because vobject fails on the cards that Android writes."""

import quopri
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from connectors import charsets
from connectors.formats import contacts, textfiles
from connectors.formats.batch import Batch, EntryError, ImportItem, Progress, check_count, numbered
from store.records import people
from store.records.people import Person

_LINE = re.compile(r'(?:([\w-]+)\.)?([\w-]+)((?:;(?:"[^"]*"|[^":])*)?):(.*)', re.DOTALL)
_FOLDED = re.compile(rb".{1,74}(?![\x80-\xbf])")
"""A line holds 75 bytes, and is not folded inside a character."""
_MAX_LINES = 200_000
"""Room for a large photo, which is folded over many lines."""
_BEGIN = re.compile(r"(?im)(?:^|(?<=END:VCARD))[ \t\ufeff]*BEGIN:VCARD[ \t]*$")


@dataclass(frozen=True)
class _Property:
    group: str
    name: str
    parameters: str
    raw: str

    @property
    def parts(self) -> list[str]:
        return [_unescape(part).strip() for part in re.findall(r"((?:\\.|[^;\\])*)(?:;|$)", self.raw, re.DOTALL)]

    @property
    def text(self) -> str:
        return _unescape(self.raw)


def _unescape(raw: str) -> str:
    return re.sub(r"\\([nN]|\W)", lambda match: "\n" if match[1] in "nN" else match[1], raw)


def _lines(card: str) -> Iterator[str]:
    parts: list[str] = []
    for line in (*card.split("\n"), "END:"):
        is_quoted = bool(parts) and "QUOTED-PRINTABLE" in parts[0].partition(":")[0].upper()
        if is_quoted and parts[-1].rstrip().endswith("="):
            parts[-1:] = [parts[-1].rstrip()[:-1], line.removeprefix(" ") if line.startswith(" =") else line]
        elif parts and line[:1] in (" ", "\t"):
            parts.append(line[1:])
        else:
            yield "".join(parts)
            parts = [line]


def _properties(card: str) -> Iterator[_Property]:
    for match in filter(None, map(_LINE.fullmatch, _lines(card))):
        group, name, parameters, raw = (match[1] or "").upper(), match[2].upper(), match[3].upper(), match[4]
        if "QUOTED-PRINTABLE" in parameters:
            declared = re.search(r"CHARSET=([\w-]+)", parameters)
            raw = textfiles.decode(quopri.decodestring(raw.encode()), declared and charsets.codec_for(declared[1]))
        yield _Property(group, name, parameters, raw)


def read_card(card: str) -> tuple[Person | None, str | None]:
    """Read a card's contact and UID. Both are None for a group."""
    return _person(list(_properties(card)))


def _person(properties: list[_Property]) -> tuple[Person | None, str | None]:
    labels = {prop.group: prop.text for prop in properties if prop.name == "X-ABLABEL" and prop.group}

    def all_of(name: str) -> list[_Property]:
        matches = (prop for prop in properties if prop.name == name and prop.raw.strip(" ;"))
        return sorted(matches, key=lambda prop: "PREF" not in prop.parameters)

    def first(name: str) -> _Property:
        return next(iter(all_of(name)), _Property("", name, "", ""))

    def contact_points(name: str) -> Iterator[tuple[str, str]]:
        for prop in all_of(name):
            yield re.sub("(?i)^(tel|mailto):", "", prop.text), labels.get(prop.group, prop.parameters)

    if "group" in (first(name).text.strip().lower() for name in ("KIND", "X-ADDRESSBOOKSERVER-KIND")):
        return None, None
    family_name, given_name, middle, prefix, suffix, *_ = (*first("N").parts, "", "", "", "")
    contact = contacts.build_person(
        first("FN").text.strip() or " ".join((prefix, given_name, middle, family_name, suffix)),
        contact_points("TEL"),
        contact_points("EMAIL"),
        company=first("ORG").parts[0],
        title=first("TITLE").text,
        location=", ".join(filter(None, first("ADR").parts)).replace("\n", ", "),
        birthday=people.parse_birthday(first("BDAY").text),
        relationship=first("X-RELATIONSHIP").text,
        notes="\n".join(dict.fromkeys(prop.text for prop in all_of("NOTE"))),
    )
    return contact, first("UID").text.strip() or None


def read(text: str, progress: Progress | None = None) -> Batch:
    check_count(_BEGIN.finditer(text))
    batch = Batch()
    for number, card in numbered(_BEGIN.split(text)[1:], progress):
        try:
            if not re.search(r"(?im)^END:VCARD", card):
                raise EntryError("it is cut short")
            if card.count("\n") > _MAX_LINES:
                raise EntryError(f"it has more than {_MAX_LINES:,} lines")
            contact, uid = _person(properties := list(_properties(card)))
        except EntryError as error:
            batch.problems.append(f"Card {number}: {error}.")
            continue
        batch.items += [ImportItem(contact, uid)] if contact else []
        born = next((prop.text.strip() for prop in properties if prop.name == "BDAY"), "")
        if contact and born.strip("0-") and not contact.birthday:
            batch.problems.append(f"Card {number}: {contacts.birthday_problem(born)}.")
    return batch


def _escape(text: str) -> str:
    return re.sub(r"([\\,;])", r"\\\1", text).replace("\n", "\\n")


def write(people: Iterable[Person]) -> str:
    """Write contacts as vCard 3.0, which everything reads."""
    lines = []
    for person in people:
        given_name, _, family_name = person.name.rpartition(" ") if " " in person.name else (person.name, "", "")
        lines += ["BEGIN:VCARD", "VERSION:3.0", f"FN:{_escape(person.name)}"]
        lines.append(f"N:{_escape(family_name)};{_escape(given_name)};;;")
        for name, points in (("TEL", person.phones), ("EMAIL", person.emails)):
            for point in points:
                kind = re.sub(r"\W", "", point.label or "").upper().replace("MOBILE", "CELL")
                lines.append(f"{name}{kind and f';TYPE={kind}'}:{_escape(point.value)}")
        details = {
            "ORG:{}": person.company,
            "TITLE:{}": person.title,
            "ADR:;;{};;;;": person.location,
            "BDAY:{}": person.birthday,
            "X-RELATIONSHIP:{}": person.relationship,
            "NOTE:{}": person.notes,
        }
        lines += [*(form.format(_escape(value)) for form, value in details.items() if value), "END:VCARD"]
    return "".join(b"\r\n ".join(_FOLDED.findall(line.encode())).decode() + "\r\n" for line in lines)
