"""A calendar, both ways: what has changed there comes in, and then what has changed here goes out."""

import uuid
from dataclasses import replace
from functools import partial

from connectors.services import Calendars, Remote, Trouble
from routines.lines import describe
from routines.sync.working import Work
from store import accounts, changes, events, notices, twins
from store.accounts import Collection
from store.messages import Draft
from store.records import Event, Ref
from store.scope import Scope
from store.twins import Push, Twin


def pull(work: Work, service: Calendars, calendar: Collection) -> None:
    with work.read() as scope:
        known = twins.within(scope, calendar.id)
    listing = service.changes(calendar, {twin.key: twin.etag for twin in known})
    seen = listing.unchanged | {key for remote in listing.changed for key in (remote.key, remote.made_as)}

    def drop_unlisted(scope: Scope, twin: Twin) -> None:
        event = changes.get(scope, Event, twin.ref.id)
        if not (listing.since and event and event.last_at and event.last_at <= listing.since):
            take(work, calendar, scope, Remote(twin.key, "", None))

    work.each(listing.changed, partial(take, work, calendar))
    work.each([twin for twin in known if listing.is_whole and twin.etag and twin.key not in seen], drop_unlisted)
    with work.write() as scope:
        accounts.set_cursor(scope, calendar, listing.cursor)


def take(work: Work, calendar: Collection, scope: Scope, remote: Remote[Event], why_not: str | None = None) -> None:
    """The provider's version wins. If that loses a change of the user's, they are shown it."""
    twin = twins.under(scope, calendar.id, Event.KIND, remote.key)
    twin = twin or (twins.under(scope, calendar.id, Event.KIND, remote.made_as) if remote.made_as else None)
    ours, theirs = changes.get(scope, Event, twin.ref.id) if twin else None, remote.record
    if (
        twin
        and theirs
        and not why_not
        and (twin.etag is None or not twins.differ(twin.base, theirs) or twin.etag == remote.etag)
    ):
        # It is our own event, of whose making we had not heard; or nothing that we keep has changed.
        twins.drop(scope, twin)
        twins.keep(scope, replace(twin, key=remote.key, etag=remote.etag, base=twin.base if twin.etag else theirs))
        return
    if twin and twins.differ(ours, twin.base) and twins.differ(ours, theirs) and _is_waiting(scope, calendar, twin):
        _tell_of_conflict(scope, calendar, ours, theirs, why_not)
    if theirs is None:
        if twin:
            twins.drop(scope, twin)
        if ours:
            changes.delete(scope, ours)
    else:
        ours = _saved(scope, ours, theirs.but(source=work.account.provider))
        twins.keep(scope, Twin(calendar.id, remote.key, ours.ref, remote.etag, theirs))
    if ours:
        events.realign(scope, ours.id)
        work.changes += 1
    for push in twins.queued(scope, calendar.id) if twin else ():
        if twin and push.event_id == twin.ref.id:
            twins.pushed(scope, push)


def _is_waiting(scope: Scope, calendar: Collection, twin: Twin) -> bool:
    return any(push.event_id == twin.ref.id for push in twins.queued(scope, calendar.id))


def _saved(scope: Scope, ours: Event | None, theirs: Event) -> Event:
    event = ours.but(**{name: getattr(theirs, name) for name in twins.SHARED}) if ours else theirs
    return changes.save(scope, events.prepared(scope, event))


def _tell_of_conflict(
    scope: Scope, calendar: Collection, ours: Event | None, theirs: Event | None, why_not: str | None
) -> None:
    local, event = scope.local, ours or theirs
    assert event is not None
    cause = (
        f"{calendar.name} wouldn't take your change ({why_not})"
        if why_not
        else f"This was {'changed' if theirs else 'deleted'} in {calendar.name} too"
    )
    lines = (
        f"⚠️ {cause}, so its version stands.",
        f"Now: {describe(theirs, local) if theirs else 'deleted'}",
        f"Yours was: {describe(ours, local) if ours else 'deleted'}",
        *filter(None, [ours.description if ours and theirs and ours.description != theirs.description else None]),
    )
    key = f"conflict:{calendar.id}:{uuid.uuid4().hex}"
    notices.post(scope, Draft(lines, outside=True), key=key, source="system", title=f"A conflict over {event.title}")


def push(work: Work, service: Calendars, calendar: Collection) -> None:
    with work.read() as scope:
        waiting = twins.queued(scope, calendar.id)
    for one in waiting:
        _push(work, service, calendar, one)


def _push(work: Work, service: Calendars, calendar: Collection, waiting: Push) -> None:
    with work.write() as scope:
        event = changes.get(scope, Event, waiting.event_id)
        twin = next(iter(twins.of(scope, Ref(kind=Event.KIND, id=waiting.event_id))), None)
        if event and twin is None:  # The key is stored first, so that trying again cannot make a second.
            twins.keep(scope, twin := Twin(calendar.id, service.key_for(calendar, uuid.uuid4().hex), event.ref))
    try:
        remote = _send(service, calendar, twin, event) if twin else None
    except Trouble as trouble:
        if trouble.why not in ("changed", "gone", "refused") or twin is None:
            raise
        return _give_way(work, service, calendar, waiting, twin, trouble)
    with work.write() as scope:
        if twin and (remote or event is None):
            twins.drop(scope, twin)
        if event and remote:
            # Unless the user has changed it again meanwhile, it takes the form that the provider gave it.
            if remote.record and changes.get(scope, Event, event.id) == event and twins.differ(event, remote.record):
                _saved(replace(scope, origin="routine"), event, remote.record)
            twins.keep(scope, Twin(calendar.id, remote.key, event.ref, remote.etag, remote.record))
        twins.pushed(scope, waiting)
    work.pushed += bool(remote or (twin and event is None))
    return None


def _send(service: Calendars, calendar: Collection, twin: Twin, event: Event | None) -> Remote[Event] | None:
    if event is None:
        service.delete(calendar, twin.key, twin.etag)
        return None
    if twin.etag is None or not isinstance(twin.base, Event):
        return service.create(calendar, twin.key, event)
    return service.update(calendar, twin.key, twin.etag, twin.base, event) if twins.differ(twin.base, event) else None


def _give_way(
    work: Work, service: Calendars, calendar: Collection, waiting: Push, twin: Twin, trouble: Trouble
) -> None:
    remote = Remote[Event](twin.key, "", None)
    if twin.etag and trouble.why != "gone":
        remote = service.get(calendar, twin.key)
    with work.write() as scope:
        if twin.etag:
            take(work, calendar, scope, remote, str(trouble) if trouble.why == "refused" else None)
            if trouble.why == "changed" and remote.record and not twins.differ(twin.base, remote.record):
                return  # Only its etag had moved, so the push is tried again with the new one.
        elif event := changes.get(scope, Event, twin.ref.id):
            lines = (
                f"⚠️ {calendar.name} wouldn't take this ({trouble}), so it is only here.",
                describe(event, scope.local),
            )
            notices.post(
                scope, Draft(lines), key=f"unsent:{twin.key}", source="system", title=f"{event.title} was not synced"
            )
        if twin.etag is None:
            twins.drop(scope, twin)
        twins.pushed(scope, waiting)


def drop(scope: Scope, calendar: Collection) -> None:
    """For a calendar that is no longer connected. Events that were made here stay."""
    for twin in twins.within(scope, calendar.id):
        twins.drop(scope, twin)
        if (event := changes.get(scope, Event, twin.ref.id)) and event.source != "local":
            changes.delete(scope, event)
            events.realign(scope, event.id)
    for waiting in twins.queued(scope, calendar.id):
        twins.pushed(scope, waiting)
