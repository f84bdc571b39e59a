"""What a routine or the observer would like to say, before the gate has judged it."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from datetime import datetime

from store import evidence, notices
from store.evidence import Grounds, Proof
from store.findings import Finding
from store.messages import Draft, Offer
from store.records import Brief, Channel, Event, Ref, Routine, Task
from store.scope import Scope

_UNASKED = ("next-24-hours-radar", "follow-up-watch")
"""Nobody asked for these and none is pressing, so they make no sound and say how to stop them."""


@dataclass(frozen=True)
class Tiding:
    key: str
    source: str
    title: str
    draft: Draft
    grounds: Grounds
    delivery: Channel = "telegram"
    expires_at: datetime | None = None
    briefs: tuple[Brief, ...] = ()
    """Those that it shows, which are stored if it passes."""
    findings: tuple[Finding, ...] = ()
    """Those that it carries."""


def of(routine: Routine, key: str, title: str, draft: Draft, grounds: Grounds, expires_at: datetime | None) -> Tiding:
    grounds, key = grounds.but(routine_id=routine.id), f"{routine.capability}:{key}"
    if routine.capability in _UNASKED and routine.topic is None and routine.schedule is None:
        less = Offer("Less of this", "notices.mute", {"key": key})
        draft = replace(draft, offers=(*draft.offers, less), silent=True)
    return Tiding(key, routine.capability, title, draft, grounds, routine.delivery, expires_at)


def told_key(proof: Proof) -> str:
    """Marks a plan, as it now stands, as one that the user knows is near."""
    return f"{notices.TOLD}{proof.ref.kind}:{proof.ref.id}:{proof.state}"


def told_keys(scope: Scope, refs: Iterable[Ref]) -> tuple[str, ...]:
    plans = (ref for ref in refs if ref.kind in (Event.KIND, Task.KIND))
    return tuple(told_key(proof) for ref in plans for proof in evidence.current(scope, ref)[:1])
