"""The outbox's rules: what goes next, and what happens when Telegram does not take it. A channel does the sending."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Literal

from routines.notices import gate
from store import blobs, serializers
from store.changelog import changes
from store.db import locking
from store.db.engine import Database
from store.db.scope import Scope
from store.messages import findings, live_lists, notices, pins
from store.messages.model import Message
from store.messages.notices import Notice
from store.queues import outbox
from store.queues.outbox import OutboxItem
from store.records.base import Channel, Ref
from store.records.events import Event
from store.records.files import StoredFile
from store.records.reminders import Reminder
from store.records.tasks import Task
from store.spaces import groups
from store.time.schedules import Clock

FailureKind = Literal["unreachable", "limited", "refused", "rejected"]

_CHANNEL: Channel = "telegram"
_LEASE = timedelta(seconds=60)
_MAX_REPLY_REJECTIONS = 3
_MAX_WAIT_SECONDS = {"unreachable": 30, "limited": 30, "refused": 900, "rejected": 3600}


@dataclass(frozen=True)
class ClaimedMessage:
    outbox_item: OutboxItem
    address: int
    """Telegram's id for the chat. A group's is negative."""
    message: Message
    """The item's message as it reads at this moment."""


class SendError(Exception):
    """Telegram could not be reached, told us to slow down, refuses this chat, or rejected this one message."""

    def __init__(
        self, why: FailureKind, detail: str, retry_after: timedelta | None = None, moved_to: int | None = None
    ) -> None:
        super().__init__(detail)
        self.why = why
        self.retry_after = retry_after
        self.moved_to = moved_to
        """The new id of a group that has become a supergroup."""


class Delivery:
    def __init__(self, database: Database, clock: Clock) -> None:
        self._database = database
        self._clock = clock

    def next_due(self) -> datetime | None:
        with self._database.read() as connection:
            return min(outbox.ready_times(connection, _CHANNEL).values(), default=None)

    def claim(self, may_push: Callable[[int], bool] = lambda _address: True) -> list[ClaimedMessage]:
        """Lease each user's next message. `may_push` paces notices, and all that goes to a group."""
        with self._database.read() as connection:
            waiting = outbox.ready_users(connection, _CHANNEL, self._clock())
        user_ids = [
            user_id for user_id, address, is_reply in waiting if (is_reply and address > 0) or may_push(address)
        ]
        return self._claim(user_ids, with_groups=True) if user_ids else []

    def claim_reply(self, user_id: int) -> list[ClaimedMessage]:
        """Lease a user's next message at once, unless the user is a group."""
        return self._claim([user_id], with_groups=False)

    def _claim(self, user_ids: list[int], *, with_groups: bool) -> list[ClaimedMessage]:
        claimed = []
        with self._database.write() as connection:
            for user_id in user_ids:
                if not locking.lock_user(connection, user_id, wait=False):
                    continue
                scope = Scope(connection, user_id, self._clock())
                address = outbox.address_if_ready(scope, _CHANNEL)
                if address and (address > 0 or with_groups) and (outbox_item := _next_sendable(scope)):
                    outbox.lease(connection, outbox_item, scope.now + _LEASE)
                    message = outbox_item.message.as_of(scope.local) if outbox_item.message.due else outbox_item.message
                    claimed.append(ClaimedMessage(outbox_item, address, message))
        return claimed

    def export(self, user_id: int) -> bytes:
        with self._database.read() as connection:
            return serializers.export_json(Scope(connection, user_id, self._clock())).encode()

    def file(self, user_id: int, file_id: int) -> tuple[StoredFile | None, bytes | None]:
        """Return a file and its bytes, as far as the user still has them."""
        with self._database.read() as connection:
            scope = Scope(connection, user_id, self._clock())
            file = changes.get(scope, StoredFile, file_id)
            return file, blobs.get(scope, file) if file else None

    def record_progress(self, sending: ClaimedMessage, parts_sent: int) -> None:
        """Record how many parts of a long message have arrived, so that a retry carries on after them."""
        with self._database.write() as connection:
            outbox.save_progress(connection, sending.outbox_item, parts_sent, self._clock() + _LEASE)

    def sent(self, sending: ClaimedMessage, message_id: str) -> None:
        outbox_item, now = sending.outbox_item, self._clock()
        with self._database.write() as connection:
            locking.lock_user(connection, outbox_item.user_id)
            outbox.finish(connection, outbox_item, message_id)
            if outbox_item.notice_id:
                notices.mark_sent(connection, outbox_item.notice_id, now)
            if sending.message.pin == "now":
                pins.start(Scope(connection, outbox_item.user_id, now), message_id, sending.message.text)
            if sending.message.live_list and not sending.message.edits:
                live_lists.start(Scope(connection, outbox_item.user_id, now), sending.message, message_id)
            if outbox_item.attempts:
                outbox.retry_now(connection, _CHANNEL, now, outbox_item.user_id)

    def failed(self, sending: ClaimedMessage, error: SendError) -> None:
        outbox_item = sending.outbox_item
        back_off = timedelta(seconds=min(2 ** min(outbox_item.attempts, 12), _MAX_WAIT_SECONDS[error.why]))
        until = self._clock() + (error.retry_after or back_off)
        with self._database.write() as connection:
            scope = Scope(connection, outbox_item.user_id, self._clock())
            if error.why == "refused" and scope.is_group:
                groups.unlink(scope)
                return
            if error.moved_to:
                groups.move(scope, error.moved_to)
            if error.why != "rejected":
                outbox.postpone_all(connection, outbox_item, until)
                return
            if edited := outbox_item.message.edits:  # The user has deleted the message.
                outbox.finish(connection, outbox_item)
                live_lists.stop(scope, edited)
                if pins.message_id(scope) == edited:
                    pins.stop(scope)
                return
            outbox.postpone(connection, outbox_item, until, str(error))
            if outbox_item.notice_id is None and outbox_item.attempts + 1 >= _MAX_REPLY_REJECTIONS:
                outbox.finish(connection, outbox_item)

    def retry_now(self) -> None:
        """End every back-off, now that Telegram is back."""
        with self._database.write() as connection:
            outbox.retry_now(connection, _CHANNEL, self._clock())

    def recover(self) -> None:
        """Release the last server's leases at start. A send whose outcome was never recorded is made again."""
        with self._database.write() as connection:
            outbox.release_all(connection, _CHANNEL)


def _next_sendable(scope: Scope) -> OutboxItem | None:
    """Return the next item to send, closing those that have expired or no longer apply."""
    while outbox_item := outbox.next_to_send(scope, _CHANNEL):
        is_expired = outbox_item.expires_at is not None and outbox_item.expires_at <= scope.now
        if is_expired or (
            outbox_item.notice_id and outbox_item.message.due and _is_obsolete(scope, outbox_item.message)
        ):
            outbox.finish(scope.connection, outbox_item)
            if outbox_item.message.notice:
                findings.detach_from_notice(scope, outbox_item.message.notice)
        elif gate.check_queued(scope, outbox_item):
            return outbox_item
    return None


def held_up(scope: Scope, since: datetime) -> list[Notice]:
    """List the notices that Telegram should have taken by some moment and has not, if they are still worth sending."""
    waiting = []
    for outbox_item in sorted(outbox.pending_notices(scope), key=lambda item: item.id):
        notice, message = notices.get(scope, outbox_item.message.notice or ""), outbox_item.message
        is_expired = outbox_item.expires_at is not None and outbox_item.expires_at <= scope.now
        if notice is None or notice.at > since or is_expired or (message.due and _is_obsolete(scope, message)):
            continue
        if notice.grounds is None or gate.judge(scope, notice.grounds) is gate.Verdict.SEND:
            waiting.append(notice)
    return waiting


def is_finished(scope: Scope, notice: Notice) -> bool:
    """Whether a reminder or an alert has been dealt with since, so that its buttons would only revive it."""
    return notice.source in ("reminder", "alert") and _is_obsolete(scope, notice.message)


def _is_obsolete(scope: Scope, message: Message) -> bool:
    """Whether everything that a waiting notice is about has been finished, moved or deleted meanwhile."""

    def is_over(ref: Ref) -> bool:
        record = changes.get_by_ref(scope, ref)
        if isinstance(record, Reminder) and ref.occurrence:
            is_moved = record.schedule.rrule is None and record.next_at is not None and record.event_id is None
            return is_moved or (record.done_for is not None and ref.occurrence <= record.done_for)
        if isinstance(record, Event) and ref.occurrence:
            return record.occurrence(ref.occurrence) is None
        return record is None or (isinstance(record, Task) and record.status == "done")

    return bool(message.about) and all(map(is_over, message.about))
