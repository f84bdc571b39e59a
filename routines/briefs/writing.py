"""What all briefs share: sections that become a message and a record."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from routines import agenda
from routines.agenda import Entry
from routines.lines import describe
from store.likeness import plain_words
from store.messages import Draft, Offer, heading
from store.records import Brief, BriefKind, Mail, Note, Occurrence, Record
from store.records.base import opening
from store.scope import Scope
from store.wording import Local

FEW = 6


@dataclass(frozen=True)
class Written:
    brief: Brief
    draft: Draft


def key(kind: BriefKind, which: object, topic: str | None = None) -> str:
    """The topic is part of it, so a scoped brief never takes the place of the plain one."""
    return f"{kind}:{which}:{' '.join(plain_words(topic or ''))}"


def meeting_key(kind: BriefKind, one: Occurrence, topic: str | None = None) -> str:
    return key(kind, f"{one.event.id}:{one.original.isoformat()}", topic)


def entry(record: Record, local: Local) -> Entry:
    """A note shows more of itself than its title."""
    if isinstance(record, Note) and record.content.startswith(record.title.removesuffix("…")):
        record = record.but(title=opening(" ".join(record.content.split()), 200))
    snippet = f" · {opening(record.snippet, 120)}" if isinstance(record, Mail) and record.snippet else ""
    return Entry(describe(record, local) + snippet, record.ref)


def entries(records: Iterable[Record], local: Local) -> list[Entry]:
    return [entry(record, local) for record in records]


def capped(found: Sequence[Entry], most: int = FEW) -> list[Entry]:
    more = Entry(f"…and {len(found) - most} more.", is_heading=False)
    return [*found[:most], more] if len(found) > most + 1 else list(found)


def written(
    scope: Scope,
    blank: Brief,
    sign: str,
    sections: Mapping[str, list[Entry]],
    offers: Iterable[Offer] = (),
    lead: Sequence[Entry] = (),
    title: str | None = None,
) -> Written | None:
    """None if every section is empty."""
    body = [one for name, found in sections.items() for one in agenda.section(name, found)]
    if not body:
        return None
    lines = (heading(f"{sign} {title or blank.title}"), *(one.line for one in (*lead, *body)))
    draft = Draft(lines, tuple(offers), tuple(dict.fromkeys(one.ref for one in (*lead, *body) if one.ref)))
    return Written(blank.but(content=draft.text, made_at=scope.now), draft)
