"""Asks whether a prediction came true, and keeps the score."""

from routines.runs import Run
from store import changes, jobs, notices
from store.messages import Draft, Offer
from store.records import Prediction
from store.scope import Scope
from store.wording import counted


def score(scope: Scope) -> str | None:
    """None until one has been settled."""
    errors = [
        (one.percent / 100 - one.came_true) ** 2
        for one in changes.every(scope, Prediction)
        if one.came_true is not None
    ]
    if not errors:
        return None
    return (
        f"Brier score {sum(errors) / len(errors):.2f} over {counted(len(errors), 'prediction')} (0 is perfect; "
        f"a coin gets 0.25)"
    )


def answers(one: Prediction) -> tuple[Offer, ...]:
    return (
        Offer(
            "Yes",
            "predictions.settle",
            {"id": one.id, "came_true": True},
            once=True,
            typed=("yes", "did", "we", "true", "happened"),
        ),
        Offer("No", "predictions.settle", {"id": one.id, "came_true": False}, once=True, typed=("no", "nope", "false")),
        Offer(
            "Ask me tomorrow",
            "predictions.snooze",
            {"id": one.id},
            once=True,
            typed=("not", "yet", "ask", "me", "tomorrow"),
        ),
    )


def ask(run: Run) -> None:
    with run.write() as scope:
        one = changes.get(scope, Prediction, run.job.record_id)
        if one is None or one.wakes_at is None:
            return jobs.arm(scope, Prediction.KIND, run.job.record_id, None)
        lines = (f"🔮 You were {one.percent}% sure: {one.claim}", "Did it come true?")
        draft = Draft(lines, answers(one), (one.ref,), due=one.wakes_at)
        notices.post(
            scope, draft, key=f"prediction:{one.id}:{one.wakes_at.isoformat()}", source="reminder", title=one.claim
        )
        changes.save(scope, one.but(ask_at=None))
        return None
