"""Google Calendar's watch channels. Gmail's need Cloud Pub/Sub, and Contacts has none."""

import uuid
from collections.abc import Container
from contextlib import suppress
from datetime import UTC, datetime, timedelta

from connectors import http_client
from connectors.google.calendars import API, events_url
from connectors.oauth import Session
from connectors.services import ProviderError
from store.accounts.accounts import Collection
from store.time.schedules import Clock


class GoogleChannels:
    def __init__(self, session: Session, clock: Clock) -> None:
        self._session, self._clock = session, clock

    def topics(self, uses: Container[str], calendars: list[Collection]) -> list[str]:
        return [f"{events_url(calendar)}/watch" for calendar in calendars]

    def subscribe(self, topic: str, url: str, secret: str, replacing: str | None) -> tuple[str, timedelta]:
        """A channel cannot be renewed, so another is opened before it is stopped."""
        body = {"id": uuid.uuid4().hex, "type": "web_hook", "address": url, "token": secret}
        channel = self._session.call("POST", topic, json=body).raise_for_status().json
        if replacing:
            old_id, _, resource_id = replacing.partition(" ")
            with suppress(ProviderError):  # It will expire.
                self._session.call("POST", f"{API}/channels/stop", json={"id": old_id, "resourceId": resource_id})
        with http_client.parsing():
            expires_at = datetime.fromtimestamp(int(channel["expiration"]) / 1000, UTC)
            return f"{channel['id']} {channel['resourceId']}", expires_at - self._clock()
