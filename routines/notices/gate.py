"""The one gate before all unasked notices. Each passes it twice: when it is made, and when it is about to be sent."""

from dataclasses import replace
from datetime import timedelta
from enum import Enum, auto

from routines.notices import candidates
from routines.notices.candidates import NoticeCandidate
from store.changelog import changes
from store.db.scope import Scope
from store.messages import evidence, findings, notices
from store.messages.evidence import Evidence
from store.messages.findings import Finding
from store.messages.model import Draft
from store.queues import outbox
from store.queues.outbox import OutboxItem
from store.records import briefs
from store.records.routines import Routine
from store.time.schedules import day_start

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
    return scope.preferences.quiet.contains(scope.local.wall.time())


def judge(scope: Scope, grounds: Evidence, new_key: str | None = None) -> Verdict:
    """Decide whether a notice may go out. Pass `new_key` for one that has not been posted yet."""
    if not evidence.is_still_true(scope, grounds):
        return Verdict.UNFOUNDED
    if _is_muted(scope, grounds):
        return Verdict.MUTED
    if new_key and notices.exists(scope, new_key):
        return Verdict.DUPLICATE
    if not grounds.ignores_quiet and is_quiet(scope):
        return Verdict.QUIET
    midnight = day_start(scope.local.today, scope.local.zone)
    if grounds.detector and notices.count_delivered(scope, OBSERVER, midnight) >= DAILY_LIMIT:
        return Verdict.OVER_LIMIT
    return Verdict.SEND


def _is_muted(scope: Scope, grounds: Evidence) -> bool:
    if grounds.routine_id is None:
        return grounds.detector in scope.preferences.muted
    routine = changes.get(scope, Routine, grounds.routine_id)
    return routine is None or not routine.enabled


def admit(scope: Scope, candidate: NoticeCandidate) -> None:
    """Post a candidate if it passes. In quiet hours it is posted too, and `check_queued` keeps it waiting."""
    verdict, own = judge(scope, candidate.grounds, candidate.key), candidates.own_keys(candidate.grounds)
    if verdict in (Verdict.SEND, Verdict.QUIET) and candidate.grounds.detector and notices.mentioned(scope, own):
        verdict = Verdict.OVER_LIMIT  # Besides its alert, a meeting gets one message ahead of it.
    candidate = replace(candidate, grounds=candidate.grounds.but(mentions=(*candidate.grounds.mentions, *own)))
    if verdict is Verdict.OVER_LIMIT:
        for finding in candidate.findings:
            findings.save(scope, finding, None)
    if verdict not in (Verdict.SEND, Verdict.QUIET):
        return
    saved = [briefs.save_generated(scope, brief) for brief in candidate.briefs]
    draft = replace(candidate.draft, brief=saved[0].id) if len(saved) == 1 else candidate.draft
    notices.post(
        scope,
        replace(draft, about=draft.about or tuple(brief.ref for brief in saved)),
        key=candidate.key,
        source=candidate.source,
        title=candidate.title,
        delivery=candidate.delivery,
        expires_at=candidate.expires_at,
        grounds=candidate.grounds,
    )
    for key in candidate.grounds.mentions:
        notices.mark_mentioned(scope, key)
    for finding in candidate.findings:
        findings.save(scope, finding, candidate.key)


def check_queued(scope: Scope, outbox_item: OutboxItem) -> bool:
    """Judge a queued item again, and return whether to send it. If not, it has been dropped or put off."""
    notice = notices.get(scope, outbox_item.message.notice) if outbox_item.message.notice else None
    verdict = judge(scope, notice.grounds) if notice and notice.grounds else Verdict.SEND
    if verdict is Verdict.QUIET:
        outbox.postpone(scope.connection, outbox_item, scope.preferences.quiet.next_end(scope.local), outbox.HELD)
    elif notice and outbox_item.message.notice and verdict is not Verdict.SEND:
        outbox.finish(scope.connection, outbox_item)
        notices.erase(scope, notice)
        findings.detach_from_notice(scope, outbox_item.message.notice)
    return verdict is Verdict.SEND


def judge_advice(scope: Scope, finding: Finding, source: str, *, per_hour: int) -> Verdict:
    """Decide whether a finding may go to someone other than the user, for whom quiet hours mean nothing."""
    if not finding.grounds.why.strip():
        return Verdict.UNFOUNDED
    if _is_muted(scope, finding.grounds):
        return Verdict.MUTED
    if findings.exists(scope, finding.key):
        return Verdict.DUPLICATE
    is_over = notices.count_delivered(scope, source, scope.now - timedelta(hours=1)) >= per_hour
    return Verdict.OVER_LIMIT if is_over else Verdict.SEND


def log_advice(scope: Scope, finding: Finding, source: str) -> None:
    """Record that such a finding has been delivered. The page lists it, as read."""
    key, draft = f"{source}:{finding.key}", Draft((*finding.lines, finding.grounds.why), outside=True)
    notices.post(scope, draft, key=key, source=source, title=finding.title, delivery="web")
    notices.mark_read(scope, [notice.id for notice in filter(None, [notices.get(scope, key)])])
    findings.save(scope, finding, key)
