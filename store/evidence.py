"""What an unasked notice rests on, in a form that can be checked again when it is about to be sent."""

from store import changes
from store.records import Event, Note, Occurrence, Person, Record, Ref, Reminder, Task
from store.scope import Scope
from store.values import Value


class Proof(Value):
    ref: Ref
    state: str
    """Those facts of the record whose change would make the notice wrong."""


class Grounds(Value):
    why: str
    proofs: tuple[Proof, ...] = ()
    needs_all: bool = True
    """Otherwise it is a list, which is worth sending while anything on it stands."""
    routine_id: int | None = None
    detector: str | None = None
    mentions: tuple[str, ...] = ()
    """The keys of the things that it tells of. They are forgotten again if it is never sent."""
    ignores_quiet: bool = False


def of_occurrence(one: Occurrence, *, with_place: bool = False) -> Proof:
    place = f" {one.location} {one.event.description}" if with_place else ""
    return Proof(ref=one.ref, state=f"{one.start.isoformat()} {one.minutes}{place}")


def of(record: Record) -> Proof:
    match record:
        case Task():
            state = f"{record.status} {record.priority} {record.due}"
        case Reminder():
            state = f"{record.done_for} {record.paused} {record.schedule.start}"
        case Person():
            state = f"{record.last_contact} {record.birthday} {record.keep_in_touch_days}"
        case Note():
            state = str(record.archived)
        case _:
            state = ""
    return Proof(ref=record.ref, state=state)


def current(scope: Scope, ref: Ref) -> list[Proof]:
    """The proofs that a record, or an occurrence of an event, would give now. None if it is gone."""
    record = changes.follow(scope, ref)
    if isinstance(record, Event) and ref.occurrence:
        one = record.occurrence(ref.occurrence)
        return [of_occurrence(one), of_occurrence(one, with_place=True)] if one else []
    return [of(record)] if record else []


def stands(scope: Scope, grounds: Grounds) -> bool:
    holding = (proof in current(scope, proof.ref) for proof in grounds.proofs)
    return all(holding) if grounds.needs_all or not grounds.proofs else any(holding)
