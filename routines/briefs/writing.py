"""What all briefs share: sections that become a message and a record."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime, timedelta

from routines.notices.candidates import list_draft
from routines.runner.context import ScanContext
from store import occasions
from store.db.scope import Scope
from store.messages import lists
from store.messages.lists import ListItem
from store.messages.model import Draft, Offer
from store.messages.wording import Local
from store.records.base import Record
from store.records.briefs import Brief, BriefKind
from store.records.mails import Mail
from store.records.notes import Note
from store.search.similarity import plain_words
from store.text import first_line
from store.time.occurrences import Occurrence
from store.time.schedules import instant

SECRET = re.compile(
    r"(?i)\b(?:pass(?:word|code|phrase)s?|pwd?|pin|code|wi-?fi|login|secret|token|api key|combination)\b"
)
_EARLY_BY = timedelta(hours=1)


@dataclass(frozen=True)
class ComposedBrief:
    brief: Brief
    draft: Draft


def brief_key(kind: BriefKind, occasion: object, topic: str | None = None) -> str:
    """Build a brief's key. It includes the topic, so a scoped brief never takes the place of the plain one."""
    return f"{kind}:{occasion}:{' '.join(plain_words(topic or ''))}"


def meeting_key(kind: BriefKind, occurrence: Occurrence, topic: str | None = None) -> str:
    return brief_key(kind, f"{occurrence.event.id}:{occurrence.original.isoformat()}", topic)


def brief_row(record: Record, local: Local) -> ListItem:
    """Make a record's row in a brief. An untitled note shows more of its text, and a mail shows its snippet.

    A brief comes unasked, and may show on a locked screen, so a note stops short of a password.
    """
    if isinstance(record, Note):
        text = record.title if record.has_own_title else first_line(" ".join(record.content.split()), 200)
        secret = SECRET.search(text)
        record = record.but(title=f"{text[: secret.end()]}…" if secret else text)
    snippet = f" · {first_line(record.snippet, 120)}" if isinstance(record, Mail) and record.snippet else ""
    return ListItem(record.describe(local) + snippet, record.ref)


def brief_rows(records: Iterable[Record], local: Local) -> list[ListItem]:
    return [brief_row(record, local) for record in records]


def first_tomorrow(context: ScanContext) -> Occurrence | None:
    midnight = context.local.day_end(context.local.today)
    timed = (one for one in context.occurrences if not one.event.all_day and one.start >= midnight)
    return next((one for one in timed if one.start < midnight + timedelta(days=1)), None)


def early_start(context: ScanContext) -> list[ListItem]:
    """List tomorrow's first event, if it is an hour or more before the day usually begins, and is not so every day."""
    local, first = context.local, first_tomorrow(context)
    if first is None or (first.event.schedule.is_daily and first.start == first.original):
        return []
    usual = instant(datetime.combine(local.date_of(first.start), local.hours.default), local.zone)
    lead = timedelta(hours=2) if occasions.journey(first.title) == "flight" else timedelta()
    return [ListItem(first.describe(local), first.ref)] if first.start - lead <= usual - _EARLY_BY else []


def blank_for_today(kind: BriefKind, local: Local, *, name: str, topic: str | None) -> Brief:
    title = f"{name} · {local.date(local.today)}"
    return Brief(key=brief_key(kind, local.today, topic), kind=kind, title=title, content="", topic=topic)


def compose(
    scope: Scope,
    blank: Brief,
    sections: Mapping[str, list[ListItem]],
    *,
    icon: str,
    offers: Iterable[Offer],
    intro: Sequence[ListItem] = (),
    title: str | None = None,
) -> ComposedBrief | None:
    """Fill a blank brief with its sections, and draft its message. Return None if every section is empty."""
    body = [row for name, rows in sections.items() for row in lists.section(name, rows)]
    if not body:
        return None
    draft = list_draft(f"{icon} {title or blank.title}", [*intro, *body], offers)
    draft = replace(draft, about=tuple(dict.fromkeys(draft.about)))
    return ComposedBrief(blank.but(content=draft.text, made_at=scope.now), draft)
