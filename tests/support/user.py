"""A user at the other end of a replay, who thinks in wall times."""

from datetime import datetime
from pathlib import Path
from zoneinfo import ZoneInfo

from bot.replay.simulation import Simulation
from bot.settings import Settings
from connectors.models.metered import ModelConfig
from gateway.presence import Presence
from store.messages.model import Incoming
from store.records.base import File
from store.time.schedules import instant
from tests.support.postgres import scratch

WEDNESDAY_NOON = "2027-03-10T12:00"


class _Files(Presence):
    def __init__(self):
        self.contents = {}

    def fetch(self, file):
        return self.contents[file.id]


class User(Simulation):
    def __init__(self, now=WEDNESDAY_NOON, zone="Europe/London", database=None, models=None, home=Path(), **settings):
        self.zone = ZoneInfo(zone)
        super().__init__(
            database or scratch(),
            self.moment(now),
            self.zone,
            Settings(home=home, models=models or ModelConfig(), **settings),
        )

    def moment(self, wall):
        return instant(datetime.fromisoformat(wall), self.zone)

    def ask(self, *texts):
        """Says each, and gives the last reply."""
        return [self.say(text) for text in texts][-1].message.text

    def send(self, content, name=None, caption="", kind=None, how="attachment", seconds=None):
        """Sends a file, which is a photo unless it has a name, and gives the reply."""
        files, message_id = _Files(), f"user:{len(self.turns)}"
        file = File(kind=kind or ("document" if name else "photo"), id=message_id, name=name, seconds=seconds)
        files.contents[file.id] = content
        incoming = Incoming(kind=how, text=caption, file=file, sent_at=self.now, message_id=message_id)
        self._user_messages.append(incoming)
        return self.take(incoming, files).message.text

    def tap(self, word):
        return self.press(word).message.text

    def until(self, wall):
        self.run_until(self.moment(wall))

    def down_until(self, wall):
        self.restart_at(self.moment(wall))

    @property
    def buttons(self):
        return [button.label for button in self.shown[-1].buttons]

    def pushed(self, source="reminder"):
        return [notice["at"][:16] for notice in self.notices if notice["source"] == source]

    def texts(self, source="reminder"):
        return [notice["text"] for notice in self.notices if notice["source"] == source]

    def kept(self, kind, *fields):
        """The records of a kind, as their titles or as tuples of some fields. Moments are cut to the minute."""

        def value(record, name):
            is_moment = name in ("due", "next_run", "start", "end") and record[name]
            return record[name][:16] if is_moment else record[name]

        found = self.records()[kind]
        if len(fields) > 1:
            return [tuple(value(record, name) for name in fields) for record in found]
        return [value(record, fields[0] if fields else "title") for record in found]


class Household(User):
    """Ana, who owns it, and the members that she has invited. `home["Tom"]` has Tom pick up his phone."""

    def __init__(self, *names, **options):
        super().__init__(**options)
        self.add_members(*names or ("Ana", "Tom", "Bea"))

    def __getitem__(self, name):
        self.open_chat(is_group=False)
        self.speak_as(name)
        return self

    def in_group(self, name):
        self[name].open_chat(is_group=True)
        return self

    def connect(self, name="Tom", what="my shopping list"):
        self["Ana"].say(f"share {what} with {name}")
        self[name].press("Accept")
        return self["Ana"]

    def told(self, name, source="reminder"):
        return [notice["text"] for notice in self.notices if (notice["to"], notice["source"]) == (name, source)]

    @property
    def chat(self):
        return "\n".join(message.text for message in self.shown)
