"""The real gateway, scheduler and outbox, with a clock that we turn and a Telegram that only listens."""

from collections import defaultdict
from dataclasses import replace
from datetime import datetime, timedelta
from functools import cache, lru_cache
from pathlib import Path
from typing import Any
from zoneinfo import ZoneInfo

from bot import wiring
from bot.replay.script import Conversation, Outage, Place, Say, Speaker, Wait
from bot.settings import DEFAULT_PORT, Settings
from gateway.base import Site
from gateway.presence import Presence
from gateway.turn.outcome import Turn
from routines.notices.delivery import ClaimedMessage, SendError
from routines.scheduler import onboarding
from store import serializers
from store.accounts import users
from store.db import schema
from store.db.engine import Database
from store.messages import notices
from store.messages.model import Incoming, Message
from store.records.base import Shape, Shared
from store.spaces import groups
from store.text import clean_text

_GROUP_CHAT = -1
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
        self.app = wiring.assemble(
            database,
            lambda: self.now,
            Site(f"http://127.0.0.1:{DEFAULT_PORT}", public=False, user_home=Path.home()),
            settings=(settings or Settings(home=Path())).but(zone=zone.key),
        )
        self._zone = zone
        self._is_reachable = True
        self.speaker_id = self.app.owner_id
        self.members: dict[str, int] = {}
        self._group_id: int | None = None
        """Set while the speaker is in the group's chat."""
        self._chats = defaultdict[int, list[Message]](list)
        self._written = defaultdict[tuple[int, int], list[Incoming]](list)

    @property
    def shown(self) -> list[Message]:
        """What is in the chat that the speaker has open. A message's id is its index here."""
        return self._chats[self._group_id or self.speaker_id]

    @property
    def _user_messages(self) -> list[Incoming]:
        return self._written[self._group_id or self.speaker_id, self.speaker_id]

    def add_members(self, *names: str) -> None:
        """Give the owner the first name, and each other name to a new member who has used an invitation."""
        with self.app.database.write() as connection:
            for name in names:
                user_id = self.app.owner_id
                if self.members:
                    onboarding.create_defaults(guest := users.create(connection, self._zone.key, self.now))
                    users.attach_telegram(connection, user_id := guest.user_id, guest.user_id)
                first, _, last = clean_text(name)[:64].partition(" ")
                users.set_names(connection, user_id, first, last or None)
                self.members[name] = user_id

    def open_chat(self, *, is_group: bool) -> None:
        """Go to the private chat or to the one group, which is linked when someone first goes there."""
        self._group_id = None
        if is_group:
            with self.app.writing(self.speaker_id) as scope:
                onboarding.link_group(scope, _GROUP_CHAT, "Family", None)
                self._group_id = groups.for_chat(scope.connection, _GROUP_CHAT)

    def speak_as(self, name: str) -> None:
        self.speaker_id = self.members[name]
        self.open_chat(is_group=self._group_id is not None)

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
        incoming = incoming.but(speaker_id=self._group_id and self.speaker_id)
        self.turns.append(self.app.gateway.converse(self._group_id or self.speaker_id, "telegram", incoming, presence))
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

    def records(self, user_id: int | None = None) -> dict[str, list[Shape]]:
        with self.app.reading(user_id or self.speaker_id) as scope:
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
        user_id = sending.outbox_item.user_id
        shown = self._chats[user_id]
        if edited := sending.message.edits:
            shown[int(edited.removeprefix("bot:"))] = sending.message
            self.app.delivery.sent(sending, edited)
            return
        self.app.delivery.sent(sending, f"bot:{len(shown)}")
        shown.append(sending.message)
        if notice_id := sending.outbox_item.notice_id:
            with self.app.reading(user_id) as scope:
                (notice,) = notices.newest(scope, 1, before=notice_id + 1)
                shape = notice.shape(scope.local)
                at = replace(scope.local, zone=self._zone).iso(self.now)
            name = next((name for name, member in self.members.items() if member == user_id), "group")
            to = {"to": name} if self.members else {}
            self.notices.append({"source": notice.source, "at": at, "title": notice.title, "text": shape["text"], **to})


def play(conversation: Conversation, database: Database) -> dict[str, Any]:
    simulation = Simulation(database, conversation.now, conversation.zone)
    simulation.add_members(*conversation.members)
    for step in conversation.steps:
        match step:
            case Speaker(name):
                simulation.speak_as(name)
            case Place(is_group):
                simulation.open_chat(is_group=is_group)
            case Say(kind, text):
                getattr(simulation, kind)(text)
            case Wait(until, running=True):
                simulation.run_until(until)
            case Wait(until):
                simulation.restart_at(until)
            case Outage(begins):
                simulation.set_reachable(not begins)
    turns = [turn.shape() for turn in simulation.turns]
    members = {
        name: {"id": number, "records": simulation.records(number)} for name, number in simulation.members.items()
    }
    played = {"id": conversation.id, "turns": turns, "notices": simulation.notices}
    return played | {"records": simulation.records(simulation.app.owner_id)} | ({"members": members} if members else {})
