"""The real gateway, scheduler and outbox, with a clock that we turn and a Telegram that only listens."""

from dataclasses import replace
from datetime import datetime, timedelta
from functools import cache, lru_cache
from pathlib import Path
from typing import Any
from zoneinfo import ZoneInfo

from bot import wiring
from bot.replay.script import Conversation, Outage, Say, Wait
from bot.settings import DEFAULT_PORT, Settings
from gateway.base import Site
from gateway.presence import Presence
from gateway.turn.gateway import Turn
from routines.notices.delivery import ClaimedMessage, SendError
from routines.scheduler import onboarding
from store import serializers
from store.accounts import users
from store.db import schema
from store.db.engine import Database
from store.messages import notices
from store.messages.model import Incoming, Message
from store.records.base import Shape, Shared
from store.text import clean_text

_IDLE_RETRY = timedelta(hours=1)
"""The end of an outage hurries what is waiting, so trying as often as the server does would only cost time."""


@cache
def _scratch_stores() -> tuple[Database, Database]:
    empty = Database(None)
    schema.migrate(empty)
    return empty, Database(None)


@lru_cache(maxsize=1)
def _template_store(now: datetime, zone: str) -> Database:
    """Return a template store. A file's conversations mostly share a start and a zone; each miss reuses the store."""
    empty, database = _scratch_stores()
    database.replace_with(empty)
    owner_id = onboarding.ensure_owner(database, zone, now)
    with database.write() as connection:
        users.attach_telegram(connection, owner_id, 1)
    return database


class Simulation:
    """A new, paired user. Whatever was in `database` is replaced."""

    def __init__(self, database: Database, now: datetime, zone: ZoneInfo, settings: Settings | None = None) -> None:
        database.replace_with(_template_store(now, zone.key))
        self.now = now
        self.turns: list[Turn] = []
        self.notices: list[Shape] = []
        self.shown: list[Message] = []
        """What is in the user's chat. A message's id is its index here."""
        self.app = wiring.assemble(
            database,
            lambda: self.now,
            Site(f"http://127.0.0.1:{DEFAULT_PORT}", public=False, user_home=Path.home()),
            settings=(settings or Settings(home=Path())).but(zone=zone.key),
        )
        self._zone = zone
        self._is_reachable = True
        self._user_messages: list[Incoming] = []

    def say(self, text: str) -> Turn:
        return self._take_new(Incoming(text=clean_text(text), sent_at=self.now))

    def forward(self, text: str) -> Turn:
        return self._take_new(Incoming(kind="forward", text=clean_text(text), sent_at=self.now))

    def reply(self, text: str, to: int = -1) -> Turn:
        message_id = f"bot:{to % len(self.shown)}" if self.shown else None
        quoted = Shared(text=self.shown[to].text, message_id=message_id) if self.shown else None
        return self._take_new(Incoming(text=clean_text(text), sent_at=self.now, reply_to=message_id, quoted=quoted))

    def edit(self, text: str, which: int = -1) -> Turn:
        if not self._user_messages or self._user_messages[which].kind == "forward":
            return self._empty_turn()
        return self.take(self._user_messages[which].but(kind="edit", text=clean_text(text), edited_at=self.now))

    def press(self, word: str) -> Turn:
        """Tap the newest button whose label holds the word. With no such button, nothing happens."""
        for index, message in reversed(list(enumerate(self.shown))):
            for button in message.buttons:
                if word.casefold() in button.label.casefold():
                    press = Incoming(kind="press", text=button.token, sent_at=self.now, message_id=f"bot:{index}")
                    return self.take(press)
        return self._empty_turn()

    def take(self, incoming: Incoming, presence: Presence | None = None) -> Turn:
        self.turns.append(self.app.gateway.converse(self.app.owner_id, "telegram", incoming, presence))
        self.run_until(self.now)
        return self.turns[-1]

    def run_until(self, end: datetime) -> None:
        scheduler, delivery = self.app.scheduler, self.app.delivery
        while True:
            job_due, send_due = scheduler.next_due(), delivery.next_due()
            due = min(filter(None, (job_due, send_due)), default=None)
            if due is None or due > end:
                self.now = end
                return
            self.now = max(self.now, due)
            if job_due and job_due <= self.now:
                list(scheduler.run_due())
            else:
                for sending in delivery.claim():
                    self._send(sending)

    def restart_at(self, moment: datetime) -> None:
        self.app.health.record_poll()
        self.now = moment
        self.app.recover()
        self.app.health.record_poll()
        self.run_until(moment)

    def set_reachable(self, reachable: bool) -> None:
        self._is_reachable = reachable
        if reachable:
            self.app.delivery.retry_now()
            self.run_until(self.now)

    def records(self) -> dict[str, list[Shape]]:
        with self.app.reading(self.app.owner_id) as scope:
            return serializers.for_replay(scope)

    def _take_new(self, incoming: Incoming) -> Turn:
        self._user_messages.append(incoming.but(message_id=f"user:{len(self.turns)}"))
        return self.take(self._user_messages[-1])

    def _empty_turn(self) -> Turn:
        self.turns.append(Turn(None))
        return self.turns[-1]

    def _send(self, sending: ClaimedMessage) -> None:
        if not self._is_reachable:
            self.app.delivery.failed(sending, SendError("unreachable", "Telegram is down.", _IDLE_RETRY))
            return
        if edited := sending.message.edits:
            self.shown[int(edited.removeprefix("bot:"))] = sending.message
            self.app.delivery.sent(sending, edited)
            return
        self.app.delivery.sent(sending, f"bot:{len(self.shown)}")
        self.shown.append(sending.message)
        if notice_id := sending.outbox_item.notice_id:
            with self.app.reading(self.app.owner_id) as scope:
                (notice,) = notices.newest(scope, 1, before=notice_id + 1)
                shape = notice.shape(scope.local)
                at = replace(scope.local, zone=self._zone).iso(self.now)
            self.notices.append({"source": notice.source, "at": at, "title": notice.title, "text": shape["text"]})


def play(conversation: Conversation, database: Database) -> dict[str, Any]:
    simulation = Simulation(database, conversation.now, conversation.zone)
    for step in conversation.steps:
        match step:
            case Say(kind, text):
                getattr(simulation, kind)(text)
            case Wait(until, running=True):
                simulation.run_until(until)
            case Wait(until):
                simulation.restart_at(until)
            case Outage(begins):
                simulation.set_reachable(not begins)
    turns = [turn.shape() for turn in simulation.turns]
    return {"id": conversation.id, "turns": turns, "notices": simulation.notices, "records": simulation.records()}
