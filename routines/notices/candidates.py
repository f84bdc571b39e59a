"""Notices that a routine or the observer proposes, before the gate has judged them."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from datetime import datetime, timedelta

from store.db.scope import Scope
from store.messages import evidence, notices
from store.messages.evidence import Evidence, RecordState
from store.messages.findings import Finding
from store.messages.lists import ListItem
from store.messages.model import Draft, Offer, heading
from store.records.base import Channel, Ref
from store.records.briefs import Brief
from store.records.events import Event
from store.records.routines import Routine
from store.records.tasks import Task
from store.time.occurrences import Occurrence


@dataclass(frozen=True)
class NoticeCandidate:
    key: str
    source: str
    title: str
    draft: Draft
    grounds: Evidence
    delivery: Channel = "telegram"
    expires_at: datetime | None = None
    briefs: tuple[Brief, ...] = ()
    """The briefs that it shows, which are stored if it passes the gate."""
    findings: tuple[Finding, ...] = ()


def for_routine(
    routine: Routine, key: str, draft: Draft, *, title: str, grounds: Evidence, expires_at: datetime | None = None
) -> NoticeCandidate:
    source, grounds = routine.capability, grounds.but(routine_id=routine.id)
    return NoticeCandidate(
        f"{source}:{key}", source, title, draft=draft, grounds=grounds, delivery=routine.delivery, expires_at=expires_at
    )


def unobtrusive(candidate: NoticeCandidate, routine: Routine) -> NoticeCandidate:
    """Silence a candidate and add a button to stop it, unless the user gave its routine a topic or a schedule."""
    if routine.topic is not None or routine.schedule is not None:
        return candidate
    mute = Offer("Less of this", "notices.mute", {"key": candidate.key})
    return replace(candidate, draft=replace(candidate.draft, offers=(*candidate.draft.offers, mute), silent=True))


def list_draft(title: str, rows: Sequence[ListItem], offers: Iterable[Offer]) -> Draft:
    lines = (heading(title), *(row.line for row in rows))
    return Draft(lines, tuple(offers), tuple(row.ref for row in rows if row.ref))


def mention_key(proof: RecordState) -> str:
    """Build the key that marks a plan, as it now stands, as one that the user knows is near."""
    return f"{notices.PLAN_MENTION}{proof.ref.kind}:{proof.ref.id}:{proof.state}"


def mention_keys(scope: Scope, refs: Iterable[Ref]) -> tuple[str, ...]:
    plans = (ref for ref in refs if ref.kind in (Event.KIND, Task.KIND))
    return tuple(mention_key(proof) for ref in plans for proof in evidence.current_states(scope, ref)[:1])


def own_keys(grounds: Evidence) -> list[str]:
    """Build the keys that mark meetings as having had a message of their own. A longer list is nobody's own."""
    refs = [proof.ref for proof in grounds.proofs]
    is_own = len(refs) == 1 or (grounds.detector is not None and len(refs) == 2)
    return [_own_key(ref) for ref in refs if is_own and ref.kind == Event.KIND and ref.occurrence]


def _own_key(ref: Ref) -> str:
    """Name a meeting by its day, so that it is the same one after a move of some hours."""
    return f"{notices.PLAN_MENTION}own:{ref.id}:{ref.occurrence and ref.occurrence.date()}"


def carried_key(occurrence: Occurrence) -> str:
    return f"{_own_key(occurrence.ref)}:carried"


def within_allowance(scope: Scope, brief: NoticeCandidate, occurrence: Occurrence) -> NoticeCandidate:
    """Leave a brief for the meeting's alert to carry, if the meeting has had its one message besides that."""
    lead = occurrence.event.alert_minutes
    has_alert = lead == scope.preferences.alert_minutes and lead is not None
    if not (has_alert and notices.mentioned(scope, [_own_key(occurrence.ref)])) or brief.delivery != "telegram":
        return brief
    if occurrence.start - timedelta(minutes=lead or 0) < scope.now:
        return replace(brief, delivery="web")
    return replace(brief, delivery="web", grounds=brief.grounds.but(mentions=(carried_key(occurrence),)))
