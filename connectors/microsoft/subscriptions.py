"""Graph's subscriptions to changes in events, contacts and the inbox."""

from collections.abc import Container
from datetime import datetime, timedelta
from urllib.parse import quote

from connectors import http_client
from connectors.microsoft import graph
from connectors.oauth import Session
from connectors.services import ProviderError
from store.accounts.accounts import Collection
from store.time.schedules import Clock

_SUBSCRIPTIONS = f"{graph.API.removesuffix('/me')}/subscriptions"
_INBOX = "me/mailFolders('inbox')/messages"
_TOPICS = {"calendar": "me/events", "contacts": "me/contacts", "mail": _INBOX}
_LIFETIME = timedelta(minutes=4200)
"""Just under the shortest limit that Graph has published for Outlook."""


class GraphSubscriptions:
    def __init__(self, session: Session, clock: Clock) -> None:
        self._session, self._clock = session, clock

    def topics(self, uses: Container[str], calendars: list[Collection]) -> list[str]:
        return [topic for use, topic in _TOPICS.items() if use in uses]

    def subscribe(self, topic: str, url: str, secret: str, replacing: str | None) -> tuple[str, timedelta]:
        """Graph refuses a second subscription to one thing, so the earlier one is ended first."""
        try:
            if replacing:
                graph.call(self._session, "DELETE", f"{_SUBSCRIPTIONS}/{quote(replacing, safe='')}")
        except ProviderError as error:
            if error.reason != "gone":
                raise
        body = {
            "changeType": "created" if topic == _INBOX else "created,updated,deleted",
            "notificationUrl": url,
            "resource": topic,
            "expirationDateTime": f"{self._clock() + _LIFETIME:%Y-%m-%dT%H:%M:%SZ}",
            "clientState": secret,
        }
        with http_client.parsing():
            made = graph.call(self._session, "POST", _SUBSCRIPTIONS, json=body).json
            return made["id"], datetime.fromisoformat(made["expirationDateTime"]) - self._clock()
