"""What an unasked notice rests on, in a form that can be checked again when it is about to be sent."""

from store.changelog import changes
from store.db.scope import Scope
from store.records.base import Record, Ref
from store.records.events import Event
from store.time.occurrences import Occurrence
from store.values import Value


class RecordState(Value):
    ref: Ref
    state: str
    """Those facts of the record whose change would make the notice wrong."""


class Evidence(Value):
    why: str
    proofs: tuple[RecordState, ...] = ()
    needs_all: bool = True
    """Otherwise it is a list, which is worth sending while anything on it is still true."""
    routine_id: int | None = None
    detector: str | None = None
    mentions: tuple[str, ...] = ()
    """The keys of the things that the notice mentions. They are forgotten again if it is never sent."""
    ignores_quiet: bool = False


def occurrence_state(occurrence: Occurrence, *, with_place: bool = False) -> RecordState:
    place = f" {occurrence.location} {occurrence.event.description}" if with_place else ""
    return RecordState(ref=occurrence.ref, state=f"{occurrence.start.isoformat()} {occurrence.minutes}{place}")


def record_state(record: Record) -> RecordState:
    return RecordState(ref=record.ref, state=record.state)


def current_states(scope: Scope, ref: Ref) -> list[RecordState]:
    """List the states that a record, or an occurrence of an event, has now: none if it is gone."""
    record = changes.get_by_ref(scope, ref)
    if isinstance(record, Event) and ref.occurrence:
        occurrence = record.occurrence(ref.occurrence)
        return [occurrence_state(occurrence), occurrence_state(occurrence, with_place=True)] if occurrence else []
    return [record_state(record)] if record else []


def is_still_true(scope: Scope, evidence: Evidence) -> bool:
    checks = (proof in current_states(scope, proof.ref) for proof in evidence.proofs)
    return all(checks) if evidence.needs_all or not evidence.proofs else any(checks)
