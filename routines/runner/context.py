"""The data that one scan reads. Its routines share it, so that each thing is read once."""

from collections.abc import Mapping
from datetime import datetime, timedelta
from functools import cached_property

from routines.memory.related import Topic
from routines.notices import gate
from store.changelog import changes
from store.db.scope import Scope
from store.messages.findings import Finding
from store.queries import calendar
from store.queues import jobs
from store.records.base import Record
from store.records.people import ContactIndex
from store.records.routines import Routine
from store.time.occurrences import Occurrence
from store.time.schedules import TICK

MAX_SLEEP = timedelta(hours=1)
"""The longest gap between scans, outside quiet hours."""
_LOOK_BACK = timedelta(hours=20)
_LOOK_AHEAD = timedelta(hours=49)


class ScanContext:
    """One scan's view of a user's data. Routines compare times with `reached`, which sets when to scan next."""

    def __init__(self, scope: Scope, since: datetime | None = None) -> None:
        self.scope, self.local, self.now = scope, scope.local, scope.now
        self.since = since or scope.now - _LOOK_BACK
        """How far back a meeting may have ended and still be followed up."""
        self.held_findings: tuple[Finding, ...] = ()
        """The findings that the observer has held for the brief that is being written."""
        self.plugin_sections: Mapping[str, list[str]] = {}
        """The lines that plug-ins have given for the morning brief, by heading."""
        self.is_quiet = gate.is_quiet(scope)
        wall = self.local.wall
        on_the_hour = self.now - (wall - wall.replace(minute=0, second=0, microsecond=0)) + MAX_SLEEP
        self._wake_at = scope.preferences.quiet.next_end(self.local) if self.is_quiet else on_the_hour
        self._subjects: dict[str, Topic] = {}

    def reached(self, moment: datetime) -> bool:
        """Whether a moment has come. If it has not, the scan will wake for it."""
        if moment > self.now:
            self._wake_at = min(self._wake_at, moment)
        return moment <= self.now

    @property
    def next_scan(self) -> datetime:
        return jobs.next_scan(self._wake_at - TICK)

    @cached_property
    def routines(self) -> list[Routine]:
        return changes.find(self.scope, Routine, enabled=True)

    @cached_property
    def occurrences(self) -> list[Occurrence]:
        """The occurrences of the user's own events from `since` to at least the end of tomorrow."""
        return calendar.attended(self.scope, calendar.between(self.scope, self.since, self.now + _LOOK_AHEAD))

    @cached_property
    def people(self) -> ContactIndex:
        return ContactIndex(self.scope)

    def subject(self, topic: str) -> Topic:
        if topic not in self._subjects:
            self._subjects[topic] = Topic(self.scope, topic, self.people)
        return self._subjects[topic]

    def covers(self, routine: Routine, record: Record) -> bool:
        return routine.topic is None or self.subject(routine.topic).covers(record)
