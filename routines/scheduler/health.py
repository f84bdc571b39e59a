"""Failures of the installation: shown on the page and by `doctor` while they last, and announced once."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from datetime import timedelta

from store.accounts import conditions, users
from store.db.engine import Database
from store.db.scope import Scope
from store.messages import notices
from store.messages.model import Draft
from store.records.base import Channel
from store.time.schedules import Clock

INVARIANTS = ("scheduler", "deaf", "outbox", "jobs", "disk", "backup")
_TELEGRAM_RETENTION = timedelta(hours=24)


class Health:
    def __init__(self, database: Database, clock: Clock, owner_id: int) -> None:
        self._database = database
        self._clock = clock
        self._owner_id = owner_id

    @contextmanager
    def _write(self, user_id: int | None = None) -> Iterator[Scope]:
        with self._database.write() as connection:
            yield Scope(connection, user_id or self._owner_id, self._clock())

    def record_failure(self, name: str, text: str, *, notify: bool = False) -> None:
        with self._write() as scope:
            condition = conditions.begin(scope, name, text)
            if notify:
                _post_warning(scope, _notice_key(condition), text, title="Trouble with Telegram")

    def report(self, failures: Mapping[str, str]) -> None:
        """Record which invariants fail; those not named hold. Write only if something has changed."""
        with self._database.read() as connection:
            scope = Scope(connection, self._owner_id, self._clock())
            known = {condition.name for condition in conditions.ongoing(scope)}
        if resolved := known.intersection(INVARIANTS) - failures.keys():
            self.clear_failures(*resolved)
        for name in failures.keys() - known:
            with self._write() as scope:
                # Word of an outbox that is stuck could only arrive by Telegram once it was no longer true.
                delivery: Channel = "web" if name == "outbox" else "telegram"
                key = _notice_key(conditions.begin(scope, name, failures[name]))
                _post_warning(scope, key, failures[name], title="Something is wrong", delivery=delivery)

    def clear_failures(self, *names: str) -> None:
        with self._write() as scope:
            for condition in conditions.ongoing(scope):
                if condition.name in names:
                    conditions.end(scope, condition.name)
                    notices.withdraw(scope, _notice_key(condition))

    def record_poll(self) -> None:
        """Record a successful poll. After a gap of more than a day, first warn everyone that messages may be gone."""
        with self._write() as scope:
            last = conditions.last_poll(scope.connection)
            if not last or scope.now - last <= _TELEGRAM_RETENTION:
                conditions.set_mark(scope, conditions.LAST_POLL)
                return
            everyone = users.list_all(scope.connection)
        for user in everyone:
            with self._write(user.id) as scope:
                text = (
                    f"I haven't been able to hear you since {scope.local.when(last)}. Telegram keeps messages for "
                    "only 24 hours, so if you sent me something earlier than that and got no answer, please send it "
                    "again."
                )
                _post_warning(scope, f"gap:{last.isoformat()}", text, title="I was away for more than a day")
        with self._write() as scope:
            conditions.set_mark(scope, conditions.LAST_POLL)


def _notice_key(condition: conditions.Condition) -> str:
    return f"{condition.name}:{condition.since.isoformat()}"


def _post_warning(scope: Scope, key: str, text: str, *, title: str, delivery: Channel = "telegram") -> None:
    notices.post(scope, Draft((f"⚠️ {text}",)), key=key, source="system", title=title, delivery=delivery)
