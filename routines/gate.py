"""The one gate before all unasked notices. Each passes it twice: when it is made, and when it is about to be sent."""

from dataclasses import replace
from enum import Enum, auto

from routines.tidings import Tiding
from store import briefs, changes, evidence, findings, notices, outbox
from store.evidence import Grounds
from store.outbox import Parcel
from store.records import Routine
from store.schedules import day_start
from store.scope import Scope

OBSERVER = "observer"
DAILY_LIMIT = 3


class Verdict(Enum):
    UNFOUNDED = auto()
    MUTED = auto()
    DUPLICATE = auto()
    QUIET = auto()
    OVER_LIMIT = auto()
    SEND = auto()


def is_quiet(scope: Scope) -> bool:
    return scope.preferences.quiet.include(scope.local.wall.time())


def judge(scope: Scope, grounds: Grounds, new_key: str | None = None) -> Verdict:
    """`new_key` is for a notice that has not been made yet."""
    if not evidence.stands(scope, grounds):
        return Verdict.UNFOUNDED
    if _is_muted(scope, grounds):
        return Verdict.MUTED
    if new_key and notices.exists(scope, new_key):
        return Verdict.DUPLICATE
    if not grounds.ignores_quiet and is_quiet(scope):
        return Verdict.QUIET
    dawn = day_start(scope.local.today, scope.local.zone)
    if grounds.detector and notices.count_delivered(scope, OBSERVER, dawn) >= DAILY_LIMIT:
        return Verdict.OVER_LIMIT
    return Verdict.SEND


def _is_muted(scope: Scope, grounds: Grounds) -> bool:
    if grounds.routine_id is None:
        return grounds.detector in scope.preferences.muted
    routine = changes.get(scope, Routine, grounds.routine_id)
    return routine is None or not routine.enabled


def admit(scope: Scope, tiding: Tiding) -> None:
    """Makes the notice if it passes. In quiet hours it is made, and `lets_out` keeps it waiting."""
    verdict = judge(scope, tiding.grounds, tiding.key)
    if verdict is Verdict.OVER_LIMIT:
        for finding in tiding.findings:
            findings.keep(scope, finding, None)
    if verdict not in (Verdict.SEND, Verdict.QUIET):
        return
    kept = [briefs.keep(scope, brief) for brief in tiding.briefs]
    draft = replace(tiding.draft, brief=kept[0].id) if len(kept) == 1 else tiding.draft
    notices.post(
        scope,
        replace(draft, about=draft.about or tuple(brief.ref for brief in kept)),
        key=tiding.key,
        source=tiding.source,
        title=tiding.title,
        delivery=tiding.delivery,
        expires_at=tiding.expires_at,
        grounds=tiding.grounds,
    )
    for key in tiding.grounds.mentions:
        notices.mention(scope, key)
    for finding in tiding.findings:
        findings.keep(scope, finding, tiding.key)


def lets_out(scope: Scope, parcel: Parcel) -> bool:
    """If not, the parcel has been dropped or put off."""
    notice = notices.under(scope, parcel.message.notice) if parcel.message.notice else None
    verdict = judge(scope, notice.grounds) if notice and notice.grounds else Verdict.SEND
    if verdict is Verdict.QUIET:
        outbox.put_off(scope.connection, parcel, scope.preferences.quiet.next_end(scope.local), outbox.HELD)
    elif notice and parcel.message.notice and verdict is not Verdict.SEND:
        outbox.close(scope.connection, parcel)
        notices.erase(scope, notice)
        findings.hold(scope, parcel.message.notice)
    return verdict is Verdict.SEND
