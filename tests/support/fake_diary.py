"""The events that a fake provider holds, and what their owner does to them in its own pages."""

from dataclasses import dataclass, field, replace
from datetime import UTC, datetime, timedelta
from itertools import takewhile
from zoneinfo import ZoneInfo

from dateutil.rrule import rrulestr

LONDON = "Europe/London"
_HORIZON = datetime(2030, 1, 1, tzinfo=UTC)


@dataclass
class Item:
    """An all-day one runs between midnights in its zone."""

    id: str
    calendar: str
    start: datetime = None
    end: datetime = None
    title: str = ""
    all_day: bool = False
    location: str = ""
    description: str = ""
    free: bool = False
    rule: str | None = None
    guests: dict = field(default_factory=dict)
    """Their replies, by address."""
    organiser: str | None = None
    """None for the owner."""
    series: str | None = None
    original: datetime | None = None
    is_gone: bool = False
    version: int = 0
    own: dict = field(default_factory=dict)
    """What only one provider has."""


def moment(wall, zone=LONDON):
    return datetime.fromisoformat(wall).replace(tzinfo=ZoneInfo(zone))


class Diary:
    def __init__(self, fake):
        self._fake, self.items = fake, {}
        self.calendars = {"main": ("Personal", True)}
        """Each one's name, and whether it can be written to."""
        self.owners = {}
        """The addresses of those whose calendars are shared with the user, by calendar."""
        self.told = []
        """The guests who were mailed, once for each time."""

    def keep(self, item):
        item.version = next(self._fake.numbers)
        self.items[item.id] = item
        return item

    def add(self, title, start, *, zone=LONDON, calendar="main", weeks=None, **more):
        """It lasts an hour, or with a bare date all day."""
        begins, all_day = moment(start, zone), "T" not in start
        ends = begins + timedelta(hours=24 if all_day else 1)
        rule = weeks and f"FREQ=WEEKLY;COUNT={weeks}"
        return self.keep(Item(self._fake.new_id(), calendar, begins, ends, title, all_day, rule=rule, **more))

    def change(self, item, **fields):
        return self.keep(replace(self.find(item.id), **fields))

    def move(self, item, start):
        begins = moment(start, item.start.tzinfo.key)
        return self.change(item, start=begins, end=begins + (item.end - item.start))

    def remove(self, item):
        for one in [item, *self.exceptions(item)]:
            self.change(one, is_gone=True)

    def exceptions(self, master):
        return [one for one in self.items.values() if one.series == master.id]

    def instances(self, master, until=_HORIZON):
        """Those that are cancelled too."""
        if not master.rule:
            return [master]
        rule, found = master.rule, []
        if "UNTIL=" in rule and "Z" not in rule:
            day = rule.partition("UNTIL=")[2][:8]
            last = moment(f"{day}T235959", master.start.tzinfo.key).astimezone(UTC)
            rule = rule.replace(day, f"{last:%Y%m%dT%H%M%SZ}")
        for start in takewhile(lambda one: one < until, rrulestr(rule, dtstart=master.start)):
            key, end = f"{master.id}_{start.astimezone(UTC):%Y%m%dT%H%M%SZ}", start + (master.end - master.start)
            plain = replace(master, id=key, start=start, end=end, rule=None, series=master.id, original=start)
            found.append(self.items.get(key, plain))
        return found

    def on(self, master, day):
        return next(one for one in self.instances(master) if one.original.date().isoformat() == day)

    def find(self, key):
        master = self.items.get(key.rpartition("_")[0])
        return self.items.get(key) or (master and next((one for one in self.instances(master) if one.id == key), None))

    def events(self, calendar=None):
        found = (one for one in self.items.values() if not (one.series or one.is_gone))
        return [one for one in found if calendar in (None, one.calendar)]

    def shown(self, calendar=None, until="2027-04-01"):
        """As its owner sees it in London: (title, "MM-DD HH:MM" or "MM-DD")."""
        found = (one for event in self.events(calendar) for one in self.instances(event, moment(until)))
        return [
            (
                one.title,
                f"{one.start:%m-%d}" if one.all_day else f"{one.start.astimezone(ZoneInfo(LONDON)):%m-%d %H:%M}",
            )
            for one in sorted(found, key=lambda one: one.start)
            if not one.is_gone
        ]

    def write(self, before, after, *, tell):
        """A change by the API. Giving a series another time or rule resets its exceptions."""
        if before and (before.start, before.rule) != (after.start, after.rule):
            for one in self.exceptions(before):
                del self.items[one.id]
        if after.is_gone:
            self.remove(after)
        if tell and not after.organiser:
            self.told += sorted({*after.guests, *(before.guests if before else ())} - {self._fake.address})
        return self.keep(after)
