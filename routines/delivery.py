"""The outbox's rules: what goes next, and what happens when Telegram does not take it. A door does the sending."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Literal

from routines import gate
from store import changes, findings, locking, notices, outbox, shapes
from store.engine import Database
from store.messages import Message
from store.outbox import Parcel
from store.records import Channel, Event, Ref, Reminder, Task
from store.schedules import Clock
from store.scope import Scope

_CHANNEL: Channel = "telegram"
_LEASE = timedelta(seconds=60)
_REJECTIONS_OF_A_REPLY = 3
_LONGEST_WAIT = {"unreachable": 30, "limited": 30, "refused": 900, "rejected": 3600}


@dataclass(frozen=True)
class Sending:
    parcel: Parcel
    address: int
    message: Message
    """The parcel's message as it reads at this moment."""


class NotSent(Exception):
    """Telegram could not be reached, told us to slow down, refuses this chat, or rejected this one message."""

    def __init__(
        self,
        why: Literal["unreachable", "limited", "refused", "rejected"],
        detail: str,
        retry_after: timedelta | None = None,
    ) -> None:
        super().__init__(detail)
        self.why = why
        self.retry_after = retry_after


class Delivery:
    def __init__(self, database: Database, clock: Clock) -> None:
        self._database = database
        self._clock = clock

    def next_due(self) -> datetime | None:
        with self._database.read() as connection:
            return min(outbox.ready_times(connection, _CHANNEL).values(), default=None)

    def claim(self, may_push: Callable[[int], bool] = lambda _address: True) -> list[Sending]:
        """Leases each user's next message. `may_push` paces notices; a reply never waits for it."""
        with self._database.read() as connection:
            waiting = outbox.in_line(connection, _CHANNEL, self._clock())
        wanted = [user_id for user_id, address, is_reply in waiting if is_reply or may_push(address)]
        return self.claim_for(*wanted) if wanted else []

    def claim_for(self, *user_ids: int) -> list[Sending]:
        claimed = []
        with self._database.write() as connection:
            for user_id in (one for one in user_ids if locking.hold(connection, one, wait=False)):
                scope = Scope(connection, user_id, self._clock())
                address = outbox.address_if_ready(scope, _CHANNEL)
                if address and (parcel := _next_wanted(scope)):
                    outbox.lease(connection, parcel, scope.now + _LEASE)
                    message = parcel.message.as_of(scope.local) if parcel.message.due else parcel.message
                    claimed.append(Sending(parcel, address, message))
        return claimed

    def export(self, user_id: int) -> bytes:
        with self._database.read() as connection:
            return shapes.exported(Scope(connection, user_id, self._clock())).encode()

    def progressed(self, sending: Sending, parts_sent: int) -> None:
        """A long message goes in parts, and a retry carries on after the last that arrived."""
        with self._database.write() as connection:
            outbox.note_progress(connection, sending.parcel, parts_sent, self._clock() + _LEASE)

    def sent(self, sending: Sending, message_id: str) -> None:
        parcel, now = sending.parcel, self._clock()
        with self._database.write() as connection:
            locking.hold(connection, parcel.user_id)
            outbox.close(connection, parcel, message_id)
            if parcel.notice_id:
                notices.mark_sent(connection, parcel.notice_id, now)
            if parcel.attempts:
                outbox.hurry(connection, _CHANNEL, now, parcel.user_id)

    def failed(self, sending: Sending, failure: NotSent) -> None:
        parcel = sending.parcel
        back_off = timedelta(seconds=min(2 ** min(parcel.attempts, 12), _LONGEST_WAIT[failure.why]))
        until = self._clock() + (failure.retry_after or back_off)
        with self._database.write() as connection:
            locking.hold(connection, parcel.user_id)
            if failure.why != "rejected":
                outbox.put_off_all(connection, parcel, until)
                return
            outbox.put_off(connection, parcel, until, str(failure))
            if parcel.notice_id is None and parcel.attempts + 1 >= _REJECTIONS_OF_A_REPLY:
                outbox.close(connection, parcel)

    def hurry(self) -> None:
        """Telegram is back, so there is no more reason to back off."""
        with self._database.write() as connection:
            outbox.hurry(connection, _CHANNEL, self._clock())

    def recover(self) -> None:
        """For a server that has just started. A send whose outcome was never recorded is made again."""
        with self._database.write() as connection:
            outbox.release_all(connection, _CHANNEL)


def _next_wanted(scope: Scope) -> Parcel | None:
    while parcel := outbox.next_for(scope, _CHANNEL):
        expired = parcel.expires_at is not None and parcel.expires_at <= scope.now
        if expired or (parcel.notice_id and parcel.message.due and _is_settled(scope, parcel.message)):
            outbox.close(scope.connection, parcel)
            if parcel.message.notice:
                findings.hold(scope, parcel.message.notice)
        elif gate.lets_out(scope, parcel):
            return parcel
    return None


def _is_settled(scope: Scope, message: Message) -> bool:
    """Whether everything that a waiting notice is about has been finished, moved or deleted meanwhile."""

    def is_over(ref: Ref) -> bool:
        record = changes.follow(scope, ref)
        if isinstance(record, Reminder) and ref.occurrence:
            is_moved = record.schedule.rrule is None and record.next_at is not None and record.event_id is None
            return is_moved or ref.occurrence == record.done_for
        if isinstance(record, Event) and ref.occurrence:
            return record.occurrence(ref.occurrence) is None
        return record is None or (isinstance(record, Task) and record.status == "done")

    return bool(message.about) and all(map(is_over, message.about))
