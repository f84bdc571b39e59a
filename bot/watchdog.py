"""Watches over a running server: revives the scheduler, checks the invariants each minute, and gives up on the dead."""

import asyncio
import logging
import shutil
from contextlib import suppress
from datetime import timedelta
from pathlib import Path

from bot.wiring import Brain
from routines import invariants
from routines.alarm import Alarm
from store.errors import StoreProblem

DEAD = "The scheduler has stopped and could not be revived. Exiting, so that the host can start Second Brain again."
_LEAST_ROOM = 20 * 2**20
_BEATS_A_CHECK = 60
_BEATS_TO_DIE = 90
"""Beats are counted rather than timed, so that a process that was suspended is not taken for dead."""
_SLEPT = timedelta(minutes=3)

_log = logging.getLogger(__name__)


def disk_problem(home: Path) -> str | None:
    room = shutil.disk_usage(home).free
    return f"The disk that holds {home} has {room // 2**20} MB left. Free some space." if room < _LEAST_ROOM else None


class Watchdog:
    def __init__(self, brain: Brain, alarm: Alarm, home: Path, *, has_telegram: bool) -> None:
        self._brain, self._alarm, self._home, self._has_telegram = brain, alarm, home, has_telegram
        self._started_at = self._checked_at = brain.clock()
        self._logged: set[str] = set()

    async def run(self, beat_seconds: float = 1) -> None:
        """Returns only when the scheduler is dead."""
        beats = stalled = 0
        while stalled < _BEATS_TO_DIE:
            await asyncio.sleep(beat_seconds)
            self._alarm.revive(self._brain.clock())
            beats, stalled = beats + 1, stalled + 1 if self._alarm.has_stopped else 0
            if beats % _BEATS_A_CHECK == 0:
                await asyncio.to_thread(self.check)

    def check(self) -> None:
        brain, now = self._brain, self._brain.clock()
        if abs(now - self._checked_at) > _SLEPT:
            self._started_at = now
        self._checked_at = now
        stopped = self._alarm.problem if self._alarm.has_stopped else None
        found = {name: text for name, text in (("scheduler", stopped), ("disk", disk_problem(self._home))) if text}
        with suppress(StoreProblem):  # Whoever needs the store has said so, and it is on the page.
            with brain.reading(brain.owner_id) as scope:
                found |= invariants.failures(scope, started_at=self._started_at, has_telegram=self._has_telegram)
            brain.health.report(found)
        for name in found.keys() - self._logged:
            _log.error("%s", found[name])
        self._logged = set(found)
