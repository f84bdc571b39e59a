"""Predictions, and their running score."""

from datetime import date, datetime, timedelta
from typing import ClassVar

from sqlalchemy import Boolean, Column, Date, Index, Integer, Text

from store.changelog import changes
from store.db.scope import Scope
from store.db.tables.base import Instant, required, user_table
from store.messages.wording import Local, capitalize, join_dotted, pluralize
from store.patches import Day, Patch, Title
from store.records.base import Record
from store.time.schedules import instant

TABLE = user_table(
    "predictions",
    required("claim", Text),
    required("percent", Integer),
    required("day", Date),
    Column("ask_at", Instant),
    Column("came_true", Boolean),
    Index(None, "user_id"),
)


class Prediction(Record):
    KIND, NOUN, TABLE, SEARCH_CODE = "predictions", "prediction", TABLE, 9
    IN_REPLAY, IS_WATCHED, JOURNAL_VERB = False, False, "🔮 Predicted"
    HIDDEN: ClassVar[set[str]] = {"ask_at"}
    BOOKKEEPING: ClassVar[set[str]] = {"ask_at"}

    claim: str
    percent: int
    day: date
    ask_at: datetime | None = None
    came_true: bool | None = None

    @property
    def label(self) -> str:
        return self.claim

    @property
    def wakes_at(self) -> datetime | None:
        return self.ask_at if self.came_true is None else None

    def describe(self, local: Local) -> str:
        waiting = f"I'll ask {local.when(self.day)}" if self.ask_at else "not settled"
        outcome = {None: waiting, True: "came true", False: "did not"}[self.came_true]
        return join_dotted(f"🔮 {self.percent}%: {capitalize(self.claim)}", outcome)


def describe_score(scope: Scope) -> str | None:
    """Word the Brier score, or return None until a prediction has been settled."""
    settled = [prediction for prediction in changes.find(scope, Prediction) if prediction.came_true is not None]
    errors = [(prediction.percent / 100 - bool(prediction.came_true)) ** 2 for prediction in settled]
    if not errors:
        return None
    brier = sum(errors) / len(errors)
    return f"Brier score {brier:.2f} over {pluralize(len(errors), 'prediction')} (0 is perfect; a coin gets 0.25)"


class PredictionPatch(Patch):
    claim: Title | None = None
    percent: int | None = None
    day: Day | None = None
    came_true: bool | None = None


def create(scope: Scope, patch: PredictionPatch) -> Prediction:
    blank = Prediction(id=patch.replaces, claim=patch.require("claim"), percent=0, day=patch.require("day"))
    return update(scope, blank, patch)


def update(scope: Scope, prediction: Prediction, patch: PredictionPatch) -> Prediction:
    prediction = prediction.but(**patch.values("claim", "percent", "day", "came_true"))
    return changes.save(scope, prediction.but(ask_at=_ask_at(scope.local, patch.day)) if patch.day else prediction)


def _ask_at(local: Local, day: date) -> datetime:
    """Return when to ask. On the day that it is made, the evening is soon enough."""
    hours = (instant(datetime.combine(day, hour), local.zone) for hour in (local.hours.default, local.hours.night))
    soon_enough = (at for at in hours if day > local.today or at > local.now + timedelta(hours=3))
    return next(soon_enough, None) or _ask_at(local, day + timedelta(days=1))
