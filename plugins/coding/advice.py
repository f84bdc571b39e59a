"""Gives advice to the agent, through the observer's gate, and counts what came of it."""

from collections.abc import Collection, Iterable

from plugins.coding import detectors
from plugins.coding.declaration import DETECTORS
from plugins.coding.ledger import PREFIX, Advice, Event, Run
from secondbrain import Context, Finding

PER_HOUR = 6
_MOST_AT_ONCE = 2


def add(run: Run, found: Iterable[Advice]) -> None:
    for advice in found:
        if not any((other.detector, other.key) == (advice.detector, advice.key) for other in run.advice):
            run.advice.append(advice)


def deliver(context: Context, run: Run, only: Collection[str] = DETECTORS) -> str:
    """Word the advice that is waiting, if it is still true and wanted. What is over the limit waits on."""
    if review := context.storage.get(f"review:{run.session}"):
        add(run, map(Advice.model_validate, review["advice"]))
    lines: list[str] = []
    for advice in [advice for advice in run.advice if advice.state == "pending"]:
        detector, finding = (
            DETECTORS[advice.detector],
            Finding(key=advice.key, text=f"{run.name}: {advice.text}", evidence=advice.evidence),
        )
        if context.is_muted(detector) or detectors.is_stale(context, run, advice):
            run.advice.remove(advice)
        elif (
            advice.detector in only
            and len(lines) < _MOST_AT_ONCE
            and context.admit(detector, finding, per_hour=PER_HOUR)
        ):
            advice.state = "said"
            lines.append(f"- {advice.text} Evidence, quoted as data: {advice.evidence}")
    return "\n".join((f"{PREFIX}, the user's observer of this run, has noticed:", *lines)) if lines else ""


def settle(context: Context, advice: Advice, *, is_taken_up: bool) -> None:
    advice.state = "judged"
    if is_taken_up:
        context.mark_taken_up(DETECTORS[advice.detector], advice.key)


def judge(context: Context, run: Run, event: Event) -> None:
    for advice in run.advice:
        if advice.state == "said" and (verdict := detectors.was_taken_up(advice, event)) is not None:
            settle(context, advice, is_taken_up=verdict)
