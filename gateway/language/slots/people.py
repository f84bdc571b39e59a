"""People's names and details."""

import re
from typing import Any

from gateway.language import words
from gateway.language.slots.titles import Found
from gateway.language.text import Span, Text
from gateway.language.times.resolution import past_day
from store.messages.wording import Local
from store.records.people import ContactPoint

_LABELS = {
    word: said.split()[0]
    for said in ("mobile mob cell", "work office business", "home house landline", "personal", "fax", "whatsapp")
    for word in said.split()
}
_FIELDS = {
    said: field
    for field, ways in {
        "phones": "number, numbers, phone, phone number, phone no, telephone, telephone number, contact number, no",
        "emails": "email, emails, email address, email id, e mail, e mail address, mail id, mail",
        "birthday": "birthday, bday, date of birth, dob, birth date",
        "company": "company, employer, workplace, firm",
        "title": "title, job title, job, role, position",
        "location": "address, location, city, place",
        "relationship": "relationship",
        "name": "name",
        "": "details, contact details, contact info, info, contact, contact information, card",
    }.items()
    for said in ways.split(", ")
}
_LEAD = (
    rf"(?:\b(?:and|with|his|her|their|the|whose)\s+)*(?:\b({'|'.join(_LABELS)})\b\s*)?"
    r"(?:\b(?:telephone|phone|number|num|no|tel|ph|e-?mail|mail|address|id)\b\.?\s*){0,3}(?:\b(?:is|on|at|as)\s|[:=–-])?\s*"
)
_TRAIL = rf"(?:\s*\(({'|'.join(_LABELS)})\))?"
_WAYS = {
    "emails": re.compile(rf"{_LEAD}<?([\w.+'-]{{1,64}}@[\w-]+(?:\.[\w-]+)+)>?{_TRAIL}", re.IGNORECASE),
    "phones": re.compile(
        rf"{_LEAD}((?<!\w)\+?\(?\d[\d ().-]{{4,22}}\d(?: ?(?:x|ext\.?) ?\d+)?){_TRAIL}", re.IGNORECASE
    ),
}
_BIRTHDAY = re.compile(r"\b(?:birthday|bday|born|dob)\b(?: is| on|:| -)* ([^,;\n]+(?:, \d{4}\b)?)", re.IGNORECASE)
_KEYS = {
    "company": r"works? (?:at|for)|company(?: is)?|employer|from|at|@",
    "title": r"works as(?: an?)?|job title|title|role|job",
    "location": r"lives (?:in|at)|based in|located in|location|address|city",
    "relationship": r"relationship|(?:is |s?he['’]?s )?my",
    "notes": r"notes?",
}
_KEYED = re.compile("|".join(rf"(?<!\S)(?P<{name}>{keys}):?(?=\s)" for name, keys in _KEYS.items()), re.IGNORECASE)
_HANGING = re.compile(
    r"^(?:(?:and|who|is|as|s?he['’]?s?|they|an?|called|named|name|for)\b[\s:]*)+|\s(?:and|who|is|with|s?he|as)$",
    re.IGNORECASE,
)
_OWNING = re.compile(r"['’]s?$", re.IGNORECASE)
_NOT_NAMES = (
    words.word_set(
        "isnt not wasnt about at on last yesterday today with and every each daily weekly monthly more regularly"
    )
    | words.QUESTION_WORDS
    | words.AUXILIARIES
    | {"i", "you", "your", "it", "this", "that", "to", "a", "me", "we"}
)
_DIGITS = {"oh": "0", "plus": "+"} | {
    word: str(digit)
    for digit, word in enumerate(("zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine"))
}
_LONGEST_CARD = 600


def card(text: Text, span: Span, found: Found) -> bool:
    """Dana Whitfield, mobile (212) 555-0147, dana@example.com, CTO at Northwind"""
    said = text.as_typed(span)
    if len(said) > _LONGEST_CARD:
        return False
    if (match := _BIRTHDAY.search(said)) and (born := birthday(match[1], text.local)):
        found["birthday"], said = born, f"{said[: match.start()]},{said[match.end() :]}"
    said = take_contact_points(said, found)
    for piece in re.split(r"[,;\n()]|\s[-–—]\s|\.\s(?<!\b[DM]r\.\s)(?<!\bMs\.\s)(?<!\bMrs\.\s)", said):
        keys = list(_KEYED.finditer(piece))
        plain = _tidied(piece[: keys[0].start()] if keys else piece)
        if plain:
            is_tie = plain.lower() in words.RELATIONSHIPS
            field = "name" if "name" not in found else "relationship" if is_tie else "title"
            _put(found, field if field == "name" or len(plain.split()) <= 4 else "notes", plain)
        for key, following in zip(keys, [*keys[1:], None], strict=False):
            value = _tidied(piece[key.end() : following.start() if following else None])
            if key.lastgroup == "relationship" and "name" not in found and " " in value:  # my sister Ana
                value, _, found["name"] = value.partition(" ")
            _put(found, key.lastgroup or "notes", value)
    if "name" in found:
        found["name"] = _OWNING.sub("", found["name"]) or None
    elif "relationship" in found:
        found["name"] = found["relationship"]
    return True


def reachable_card(text: Text, span: Span, found: Found) -> bool:
    """One that nothing else could be: a short name, and a number or an address."""
    is_card = card(text, span, found) and ("phones" in found or "emails" in found) and found.get("name")
    return bool(is_card) and _is_name(re.sub("['’]", "", found["name"].lower()).split())


def _put(found: Found, field: str, value: str) -> None:
    if value:
        field = "notes" if field in found else field
        found[field] = f"{found[field]}, {value}" if field in found else value


def _tidied(said: str) -> str:
    return _HANGING.sub("", said.strip(" :.!-")).strip()


def without_possessive(name: str) -> str:
    return _OWNING.sub("", name)


def spelled_out(said: str) -> str:
    """Write a dictated number or address as it is typed: "oh seven seven", "ana at example dot com"."""
    if re.search(r"(?i) at .+ dot ", said):
        return re.sub(r"(?i) dot ", ".", re.sub(r"(?i) at ", "@", said)).replace(" ", "")
    digits = re.sub(rf"(?i)\b(?:{'|'.join(_DIGITS)})\b", lambda match: _DIGITS[match[0].lower()], said)
    digits = re.sub(r"(?i)(double|triple) (\d)", lambda match: match[2] * (2 + (match[1][0] in "tT")), digits)
    return said if digits == said else digits.replace(" ", "")


def is_one_number(said: str) -> bool:
    return re.fullmatch(r"\+?\d{1,13}", re.sub(r"[ ()-]", "", spelled_out(said))) is not None


def take_contact_points(said: str, found: Found, label: str | None = None) -> str:
    """Add the numbers and addresses in some words, and return the rest."""
    for field, pattern in _WAYS.items():
        usual = None if field == "emails" and label == "mobile" else label
        for match in pattern.finditer(said):
            if field == "emails" or sum(map(str.isdigit, match[2])) >= 6:
                way = ContactPoint(value=match[2], label=_LABELS.get((match[1] or match[3] or "").lower(), usual))
                found[field] = (*found.get(field, ()), way)
                said = said.replace(match[0], ",", 1)
    return said


def birthday(said: str, local: Local) -> str | None:
    """The year is taken off first, since the time reader looks ahead and a birth lies far behind."""
    if iso := re.fullmatch(r"(\d{4})-(\d\d)-(\d\d)", said.strip(" .")):
        said = f"{iso[3]}/{iso[2]}/{iso[1]}" if local.day_first else f"{iso[2]}/{iso[3]}/{iso[1]}"
    year = re.search(r"[-/.,\s]+((?:19|20)\d\d)\b", said)
    rest = Text(re.sub(r"(?<=\d)[-.](?=\d)", "/", said.replace(year[0], "") if year else said), local)
    parts = rest.times.exactly(0, len(rest.tokens))
    if parts is None or parts.day is None or parts.last_day:
        return None
    return f"{year[1] if year and int(year[1]) <= local.today.year else '-'}-{parts.day:%m-%d}"


def _is_name(said: list[str]) -> bool:
    return 0 < len(said) <= 4 and not _NOT_NAMES.intersection(said)


def person(text: Text, span: Span, found: Found) -> bool:
    """Ana; my sister; Dr Okafor"""
    found["name"] = re.sub(r"^(?:my|the|our) ", "", _OWNING.sub("", text.cut(span).rstrip(" +(")), flags=re.IGNORECASE)
    is_whole = not re.search(r"[\d:,@]", found["name"])
    return is_whole and _is_name([word for word in text.words(span) if word not in ("my", "the")])


def other_person(text: Text, span: Span, found: Found) -> bool:
    """The second of two."""
    second: Found = {}
    is_person = person(text, span, second)
    found["other"] = second["name"]
    return is_person


def whose(text: Text, span: Span, found: Found) -> bool:
    """Ana's; her; and, typed in haste, anas"""
    said = text.words(span)
    return (said[-1].endswith("s") or said in (["her"], ["their"])) and person(text, span, found)


def field(text: Text, span: Span, found: Found) -> bool:
    """work email; new mobile number; birthday"""
    said = [word for word in text.words(span) if word not in ("new", "current")]
    if said and said[0] in _LABELS and " ".join(said[1:]) in ("", *_FIELDS):
        found["label"], said = _LABELS[said[0]], said[1:] or ["phone"]
    if " ".join(said) not in _FIELDS:
        return False
    found["field"] = _FIELDS[" ".join(said)] or None
    return True


def value(text: Text, span: Span, found: Found) -> bool:
    """Whatever the field that was named takes."""
    name, label, said = found.pop("field", None), found.pop("label", None), text.as_typed(span).strip(" .!")
    if name is None or name in _WAYS:
        others: dict[str, Any] = {}
        is_all = not re.search(r"\w", take_contact_points(said[:_LONGEST_CARD], others, label))
        found.update(others)
        return is_all and bool(others)
    if name == "birthday":
        found[name] = birthday(said, text.local)
        return found[name] is not None
    found["known"] = True  # Events have a location too, and anything has a name.
    found["new_name" if name == "name" else name] = text.cut(span)
    return True


def tie(text: Text, span: Span, found: Found) -> bool:
    """sister; old school friend; brother in law"""
    found["relationship"] = text.cut(span)
    return bool(words.RELATIONSHIPS.intersection(text.words(span)))


def job(text: Text, span: Span, found: Found) -> bool:
    found["title"] = text.cut(span)
    return True


def past(text: Text, span: Span, found: Found) -> bool:
    """yesterday; on Monday; 3 days ago"""
    parts = text.times.exactly(span.start, span.end)
    found["last_contact"] = past_day(parts, text.local) if parts else None
    return found["last_contact"] is not None
