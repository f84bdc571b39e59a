"""The one question that we may be waiting on, with the action that its answer completes."""

from datetime import datetime, timedelta
from typing import Any, Literal

from store.db.scope import Scope
from store.db.tables import questions
from store.records.base import Ref
from store.values import Value

_OPEN_FOR = timedelta(hours=24)

MissingArgument = Literal["when", "title", "place", "text", "topic", "location", "correction"]


class ActionRequest(Value):
    action: str
    arguments: dict[str, Any]


class Question(ActionRequest):
    wants: MissingArgument
    """The argument that the answer fills."""
    choice: str
    """The buttons that answer it too."""
    turn: int | None = None
    replaces: tuple[Ref, ...] = ()
    """The records of the message whose edit raised the question."""
    waiting: tuple[ActionRequest, ...] = ()
    """Other requests of the same message that have a question to ask after this one."""


def save(scope: Scope, question: Question) -> None:
    scope.put(questions, {}, question=question, at=scope.now)


def pending(scope: Scope, at: datetime, within: timedelta = _OPEN_FOR) -> Question | None:
    row = scope.rows(questions).first()
    return Question.model_validate(row.question) if row and row.at > at - within else None


def clear(scope: Scope) -> None:
    scope.connection.execute(scope.delete(questions))
