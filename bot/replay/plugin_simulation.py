"""The simulation behind `secondbrain.testing`."""

from collections.abc import Mapping
from datetime import datetime, timedelta
from pathlib import Path
from zoneinfo import ZoneInfo

from bot.replay.simulation import Simulation
from bot.settings import Settings
from gateway.plugins import background, preferences
from gateway.turn.outcome import Turn
from secondbrain import Plugin
from store import serializers
from store.db.engine import Database
from store.records.base import Shape
from store.time.schedules import instant

_NAME = "tested"


class PluginSimulation(Simulation):
    def __init__(self, plugin: Plugin, wall: datetime, zone: str, settings: Mapping[str, str]) -> None:
        now = wall if wall.tzinfo else instant(wall, ZoneInfo(zone))
        super().__init__(Database(None), now, ZoneInfo(zone), Settings(home=Path(), runs_plugins=True))
        host = self.app.plugins
        self._raised: list[BaseException] = []
        host.on_crash = self._raised.append
        host.catalog.only(_NAME, plugin)
        if (loaded := host.catalog.load(_NAME)).problem:
            raise ValueError(loaded.problem)
        with self.app.writing(self.app.owner_id) as scope:
            preferences.switch(scope, _NAME, on=True)
            for name, value in settings.items():
                preferences.set_value(scope, host.keyring, loaded, name=name, value=value)

    def text_of(self, turn: Turn) -> str:
        self._raise_crash()
        return turn.message.text if turn.message else ""

    def wait(self, delay: timedelta) -> list[str]:
        self.run_until(self.now + delay)
        self._raise_crash()
        sent, self.notices = self.notices, []
        return [notice["text"] for notice in sent]

    def post(self, route: str, body: Shape) -> Shape:
        try:
            return background.answer_route(self.app.plugins, self.app.owner_id, _NAME, route=route, body=body)
        finally:
            self._raise_crash()

    def exported(self) -> dict[str, list[Shape]]:
        with self.app.reading(self.app.owner_id) as scope:
            return serializers.for_export(scope)

    def _raise_crash(self) -> None:
        if self._raised:
            raise self._raised.pop()
