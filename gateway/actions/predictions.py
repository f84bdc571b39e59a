"""Predictions."""

from datetime import date, datetime, timedelta

from pydantic import Field

from gateway.actions import timing
from gateway.actions.declaring import NEVER_MIND, Arguments, Call, Nothing, One, Refusal, Reply, action, say
from gateway.language.times.when import When
from routines import predictions
from routines.lines import describe
from store import changes
from store.messages import heading
from store.records import Prediction
from store.records.base import opening
from store.schedules import instant

_MOST_LISTED = 20


def _ask_at(call: Call, day: date) -> datetime:
    """On the day that it is made, the evening is soon enough."""
    local = call.local
    hours = (instant(datetime.combine(day, hour), local.zone) for hour in (local.hours.default, local.hours.night))
    return next((at for at in hours if day > local.today or at > local.now + timedelta(hours=3)), None) or _ask_at(
        call, day + timedelta(days=1)
    )


class Create(Arguments):
    claim: str = Field(min_length=1)
    percent: int
    when: When | str | None = None


@action("predictions.create", "write")
def create(call: Call, given: Create) -> Reply:
    """Keep a prediction with how sure the user is, to be asked about on its day and scored."""
    if not 0 <= given.percent <= 100:
        raise Refusal("How sure you are has to be from 0% to 100%.")
    day = timing.days_of(call, given.when)[1] if given.when else None
    if day is None or day < call.local.today:
        return create.ask(given.but(when=None), "when", f"When will you know? ({opening(given.claim)})", NEVER_MIND)
    made = call.keep(Prediction(claim=given.claim, percent=given.percent, day=day, ask_at=_ask_at(call, day)))
    return say(describe(made, call.local), about=(made,))


class Settle(One):
    came_true: bool


@action("predictions.settle", "write")
def settle(call: Call, given: Settle) -> Reply:
    """Say whether a prediction came true."""
    one = changes.save(call.scope, call.record(Prediction, given.id).but(came_true=given.came_true))
    return say(describe(one, call.local), predictions.score(call.scope), about=(one,))


@action("predictions.snooze", "write")
def snooze(call: Call, given: One) -> Reply:
    """Ask about a prediction again tomorrow."""
    day = call.local.today + timedelta(days=1)
    one = changes.save(call.scope, call.record(Prediction, given.id).but(day=day, ask_at=_ask_at(call, day)))
    return say(describe(one, call.local), about=(one,))


@action("predictions.list", "read")
def list_(call: Call, _: Nothing) -> Reply:
    """List the predictions, the open ones first, with the running score."""
    found = sorted(
        changes.every(call.scope, Prediction),
        key=lambda one: (one.came_true is not None, abs(one.day - call.local.today)),
    )
    if not found:
        return say("No predictions yet. Try “I'm 70% sure we ship by March 1”.")
    shown = found[:_MOST_LISTED]
    offers = tuple(
        settle.offer(f"{word}: {opening(one.claim, 24)}", id=one.id, came_true=word == "Yes")
        for one in shown[:4]
        if one.came_true is None
        for word in ("Yes", "No")
    )
    lines = (describe(one, call.local) for one in shown)
    return say(heading("Predictions"), *lines, predictions.score(call.scope), offers=offers, about=tuple(shown))


@action("predictions.delete", "write")
def delete(call: Call, given: One) -> Reply:
    """Delete a prediction."""
    one = call.record(Prediction, given.id)
    changes.delete(call.scope, one)
    return say(f"🗑 Deleted: {one.percent}%: {one.claim}")
