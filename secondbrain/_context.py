"""What a plug-in's functions are given."""

from collections.abc import Callable, Mapping, MutableMapping, Sequence
from datetime import date, datetime, timedelta
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol

from secondbrain._values import Button, Finding, Response

if TYPE_CHECKING:
    from secondbrain._plugin import Detector


class Context(Protocol):
    """One user, for one run of one function.

    Changes are made together when the function returns, and not at all if it raises or passes its time limit. If a
    stored value that it read and wrote has changed meanwhile, the function is run again.
    """

    @property
    def now(self) -> datetime:
        """The time, in the user's zone. Tests turn this clock, so use no other."""

    @property
    def trip(self) -> str | None:
        """Where the user has said that they are travelling just now."""

    @property
    def settings(self) -> Mapping[str, str]:
        """The user's value for each declared setting, or its default."""

    @property
    def storage(self) -> MutableMapping[str, Any]:
        """The plug-in's own JSON values for this user, up to 1 MB each. To change one, assign it."""

    def format_time(self, when: date | datetime) -> str:
        """Word a day or a moment as the rest of the assistant does."""

    def request(
        self,
        method: str,
        url: str,
        *,
        params: Mapping[str, Any] | None = None,
        headers: Mapping[str, str] | None = None,
        json: Any = None,
    ) -> Response:
        """Make an HTTP request. No answer, a 429 or a 5xx raises UnavailableError."""

    def ask_model(self, instructions: str, text: str) -> str | None:
        """Have a model read some text, on the user's budget. Return None if there is no model, or it fails."""

    def find(self, kind: str, /, **filters: Any) -> list[dict[str, Any]]:
        """List records of a kind, with the filters and the shape that the HTTP API has for it."""

    def search(self, text: str, kind: str | None = None) -> list[dict[str, Any]]:
        """Search the user's records, best first."""

    def save(self, kind: str, fields: Mapping[str, Any], *, key: str | None = None) -> None:
        """Add a record, or with a key that was used before, change the fields that differ from that time.

        So the user's own edits stay, and a record that they have deleted does not come back. Raises ValueError for
        fields that the kind does not take.
        """

    def delete(self, key: str) -> None:
        """Delete the record that was saved under a key, and forget the key."""

    def saved_keys(self) -> list[str]:
        """List the keys of the records that earlier runs have saved."""

    def notify(
        self,
        text: str,
        *,
        key: str,
        buttons: Sequence[Button] = (),
        on_reply: Button | None = None,
        at_once: bool = False,
    ) -> None:
        """Send a notice, once for each key.

        It waits for the end of quiet hours, or if `at_once`, comes without a sound in them. A reply to it runs the
        action of `on_reply`, with the user's words as the argument `text`.
        """

    def wake_in(self, delay: timedelta) -> None:
        """Run the plug-in's tick after this long, if it would not run sooner."""

    def is_muted(self, detector: "Detector") -> bool:
        """Whether the user has switched a detector off."""

    def admit(self, detector: "Detector", finding: Finding, *, per_hour: int) -> bool:
        """Pass the gate with a finding that the plug-in delivers itself, and count it in /stats.

        Return False if it has no evidence, is muted, has been admitted before, or is over the plug-in's hourly limit.
        """

    def mark_taken_up(self, detector: "Detector", key: str) -> None:
        """Count a finding in /stats as acted on."""


class CommandContext(Context, Protocol):
    """The context of a command of the program, which runs on the host."""

    @property
    def folder(self) -> Path:
        """`plugin-data/NAME` in the data folder, for what belongs to this host. Backups and exports leave it out."""

    def token(self) -> str:
        """Return the bearer token that opens the plug-in's routes for this user, and nothing else."""

    def switch_on(self) -> None:
        """Switch the plug-in on for this user."""


Function = Callable[..., Any]
