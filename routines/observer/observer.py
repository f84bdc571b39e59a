"""The observer: runs the detectors over the user's own records, and offers what they find to the gate."""

import logging
from dataclasses import dataclass, replace
from datetime import datetime, timedelta

from routines.notices import gate
from routines.notices.candidates import NoticeCandidate
from routines.observer.detectors import DETECTORS
from routines.observer.detectors.base import DetectorContext
from routines.runner.context import ScanContext
from store.accounts import conditions
from store.changelog import history
from store.db.scope import Scope
from store.messages import evidence, findings
from store.messages.findings import Finding
from store.messages.model import Draft, Offer

IGNORED_IN_A_ROW = 4
"""After this many of a detector's findings have gone unanswered, its next ones only join the morning brief."""
_MARK = "observer"
_SETTLE_TIME = timedelta(minutes=15)
"""How long the user is left to finish editing a record before it is reported."""
_MAX_PER_BRIEF = 8

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Observation:
    up_to: datetime
    new: list[Finding]
    has_brief: bool
    """Whether there is a morning brief for findings to wait for."""


def observe(context: ScanContext) -> Observation | None:
    """Run the detectors. Return None in quiet hours, or if nothing has changed since a run in the same hour."""
    if context.is_quiet:
        return None
    scope, up_to = context.scope, context.now - _SETTLE_TIME
    last = conditions.get_mark(scope, _MARK) or up_to - timedelta(days=1)
    touched = history.user_edits_since(scope, last)
    unsettled = {ref for ref, at in touched if not context.reached(at + _SETTLE_TIME)}
    changed = list(dict.fromkeys(ref for ref, at in touched if at <= up_to))
    hours = {moment.astimezone(context.local.zone).strftime("%F %H") for moment in (last + _SETTLE_TIME, context.now)}
    if not changed and len(hours) == 1:
        return None
    detected: dict[str, Finding] = {}
    for name, detector in DETECTORS.items():
        try:
            if name not in scope.preferences.muted:
                detector_context = DetectorContext(context, name, changed)
                detected |= {finding.key: finding for finding in detector.detect(detector_context)}
        except Exception:
            _log.exception("The detector %s failed. The others carry on.", name)
    new = [
        finding
        for finding in detected.values()
        if not unsettled.intersection(proof.ref.but(occurrence=None) for proof in finding.grounds.proofs)
        and not findings.exists(scope, finding.key)
    ]
    return Observation(up_to, new, has_brief(context))


def has_brief(context: ScanContext) -> bool:
    return any(routine.capability == "morning-brief" and not routine.topic for routine in context.routines)


def commit(scope: Scope, observation: Observation, *, hold_all: bool = False) -> None:
    conditions.set_mark(scope, _MARK, observation.up_to)
    for finding in findings.list_held(scope):
        if not _is_valid(scope, finding):
            findings.delete(scope, finding.key)
    report(scope, observation, hold_all=hold_all)


def report(scope: Scope, observation: Observation, *, hold_all: bool = False) -> None:
    """Offer new findings to the gate, or hold them for the morning brief."""
    for finding in (*(() if observation.has_brief else held(scope)), *observation.new):
        if observation.has_brief and (hold_all or is_ignored(scope, finding.grounds.detector)):
            findings.save(scope, finding, None)
        else:
            gate.admit(scope, _candidate(finding))


def held(scope: Scope) -> tuple[Finding, ...]:
    """Return the findings that wait for the morning brief and are still valid."""
    return tuple(finding for finding in findings.list_held(scope) if _is_valid(scope, finding))[:_MAX_PER_BRIEF]


def is_ignored(scope: Scope, detector: str | None) -> bool:
    sent = findings.list_sent(scope, scope.now - timedelta(days=60), detector, limit=3 * IGNORED_IN_A_ROW)
    judged = [finding for finding in sent if finding.taken_up or scope.now - finding.at > findings.TIME_TO_ACT]
    return len(judged) >= IGNORED_IN_A_ROW and not any(finding.taken_up for finding in judged[:IGNORED_IN_A_ROW])


def _is_valid(scope: Scope, finding: Finding) -> bool:
    is_muted = finding.grounds.detector in scope.preferences.muted
    return finding.expires_at > scope.now and not is_muted and evidence.is_still_true(scope, finding.grounds)


def _candidate(finding: Finding) -> NoticeCandidate:
    key, grounds = f"{gate.OBSERVER}:{finding.key}", finding.grounds
    feedback = (Offer("Why?", "notices.why", {"key": key}), Offer("Less of this", "notices.mute", {"key": key}))
    about = tuple(proof.ref for proof in grounds.proofs)
    draft = Draft(finding.lines, (*finding.offers, *feedback), about, silent=True, outside=not about)
    candidate = NoticeCandidate(key, gate.OBSERVER, finding.title, draft=draft, grounds=grounds)
    return replace(candidate, expires_at=finding.expires_at, findings=(finding,))
