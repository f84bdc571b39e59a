"""Plays a conversation against a plug-in, for its author's tests."""

from collections.abc import Mapping
from datetime import datetime, timedelta
from typing import Any

from bot.replay.plugin_simulation import PluginSimulation
from secondbrain import Plugin

__all__ = ["Conversation"]


class Conversation:
    """A new user with the plug-in switched on, in the real program on a scratch store and a simulated clock.

    What the plug-in raises, other than PluginError, is raised again to the test. Its requests are really made.
    """

    def __init__(
        self,
        plugin: Plugin,
        *,
        now: str = "2027-03-10T12:00",
        zone: str = "Europe/London",
        settings: Mapping[str, str] | None = None,
    ) -> None:
        self._simulation = PluginSimulation(plugin, datetime.fromisoformat(now), zone, settings or {})

    def say(self, text: str) -> str:
        """Send a message, and return the reply."""
        return self._simulation.text_of(self._simulation.say(text))

    def reply(self, text: str) -> str:
        """Send a message as a reply to the assistant's last."""
        return self._simulation.text_of(self._simulation.reply(text))

    def tap(self, label: str) -> str:
        """Tap the newest button whose label holds these words, and return the reply."""
        if (turn := self._simulation.press(label)).message is None:
            raise LookupError(f"There is no button called “{label}”.")
        return self._simulation.text_of(turn)

    def wait(self, delay: timedelta) -> list[str]:
        """Let time pass, and return the notices that have been sent since the last wait."""
        return self._simulation.wait(delay)

    def post(self, route: str, body: dict[str, Any]) -> dict[str, Any]:
        """Call one of the plug-in's routes, and return its answer."""
        return self._simulation.post(route, body)

    def records(self, kind: str) -> list[dict[str, Any]]:
        """List the user's records of a kind, as an export has them."""
        return self._simulation.exported()[kind]
