"""A calendar, both ways: what has changed there comes in, and then what has changed here goes out."""

import uuid
from dataclasses import replace
from functools import partial

from connectors.services import Calendars, Listing, Remote, Trouble
from routines.lines import describe
from routines.sync.forms import in_our_form
from routines.sync.working import Work
from store import accounts, changes, events, notices, twins
from store.accounts import Collection
from store.messages import Draft
from store.records import Event, Ref
from store.scope import Scope
from store.twins import Push, Twin

_UNKNOWN = "unknown"
"""An etag that is no provider's, so that their version is looked at."""


def pull(work: Work, service: Calendars, calendar: Collection) -> None:
    with work.read() as scope:
        known = twins.within(scope, calendar.id)
    listing = service.changes(calendar, {twin.key: twin.etag for twin in known})
    seen = listing.unchanged | {key for remote in listing.changed for key in (remote.key, remote.made_as)}

    def drop_unlisted(scope: Scope, twin: Twin) -> None:
        event = changes.get(scope, Event, twin.ref.id)
        if event is None or _would_be_in(listing, event):
            take(work, calendar, scope, Remote(twin.key, "", None))

    if listing.is_whole:
        with work.write() as scope:
            _reunite(scope, calendar, listing)
    work.each(listing.changed, partial(take, work, calendar))
    work.each([twin for twin in known if listing.is_whole and twin.etag and twin.key not in seen], drop_unlisted)
    with work.write() as scope:
        accounts.set_cursor(scope, calendar, listing.cursor)


def _would_be_in(listing: Listing[Event], event: Event) -> bool:
    first = next(event.ending_after(listing.since), None) if listing.since else None
    return listing.since is None or (first is not None and (listing.until is None or first.start < listing.until))


def _reunite(scope: Scope, calendar: Collection, listing: Listing[Event]) -> None:
    """Events made here outlive a disconnection on both sides. Connecting again must not double them."""
    made_here = changes.every(scope, Event, source="local")
    alone = {(one.title, one.schedule.first): one for one in made_here if not twins.of(scope, one.ref)}
    waiting = {push.event_id: push for one in accounts.collections(scope) for push in twins.queued(scope, one.id)}
    for remote in listing.changed:
        name = remote.record and (remote.record.title, remote.record.schedule.first)
        if name and name in alone and not twins.under(scope, calendar.id, Event.KIND, remote.key):
            event = alone.pop(name)
            twins.keep(scope, Twin(calendar.id, remote.key, event.ref, _UNKNOWN, event))
            if event.id in waiting:
                twins.pushed(scope, waiting[event.id])


def take(work: Work, calendar: Collection, scope: Scope, remote: Remote[Event], why_not: str | None = None) -> None:
    """The provider's version wins. If that loses a change of the user's, they are shown it."""
    twin = twins.under(scope, calendar.id, Event.KIND, remote.key)
    twin = twin or (twins.under(scope, calendar.id, Event.KIND, remote.made_as) if remote.made_as else None)
    ours = changes.get(scope, Event, twin.ref.id) if twin else None
    theirs = in_our_form(remote, (twin and twin.base) or ours).record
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
        if not _push(work, service, calendar, one):
            _push(work, service, calendar, one)


def _push(work: Work, service: Calendars, calendar: Collection, waiting: Push) -> bool:
    """False if it is worth trying again at once."""
    with work.write() as scope:
        event = changes.get(scope, Event, waiting.event_id)
        twin = next(iter(twins.of(scope, Ref(kind=Event.KIND, id=waiting.event_id))), None)
        is_first_try = twin is None
        if event and twin is None:
            twin = _reserve(scope, service, calendar, event.ref)
    try:
        remote = _send(service, calendar, twin, event) if twin else None
    except Trouble as trouble:
        if trouble.why not in ("changed", "gone", "refused") or twin is None:
            raise
        return _give_way(work, service, calendar, waiting, twin, trouble)
    with work.write() as scope:
        if twin and (remote or event is None):
            twins.drop(scope, twin)
        if twin and event is None:  # If the deletion is undone, the event goes back where it was.
            _reserve(scope, service, calendar, twin.ref)
        if twin and event and remote:
            theirs = in_our_form(remote, event).record
            twins.keep(scope, Twin(calendar.id, remote.key, event.ref, remote.etag, theirs))
            if theirs and twins.differ(event, theirs):
                if twin.etag is None and not is_first_try:
                    return False  # An earlier try may have made it as it was then.
                # Unless the user has changed it again meanwhile, it becomes what the provider made of it.
                if changes.get(scope, Event, event.id) == event:
                    _saved(replace(scope, origin="routine"), event, theirs)
        twins.pushed(scope, waiting)
    work.pushed += bool(remote or (twin and event is None))
    return True


def _reserve(scope: Scope, service: Calendars, calendar: Collection, ref: Ref) -> Twin:
    """The key is stored before the event is sent, so that trying again cannot make a second."""
    twins.keep(scope, twin := Twin(calendar.id, service.key_for(calendar, uuid.uuid4().hex), ref))
    return twin


def _send(service: Calendars, calendar: Collection, twin: Twin, event: Event | None) -> Remote[Event] | None:
    if event is None:
        service.delete(calendar, twin.key, twin.etag)
        return None
    if twin.etag is None or not isinstance(twin.base, Event):
        return service.create(calendar, twin.key, event)
    return service.update(calendar, twin.key, twin.etag, twin.base, event) if twins.differ(twin.base, event) else None


def _give_way(
    work: Work, service: Calendars, calendar: Collection, waiting: Push, twin: Twin, trouble: Trouble
) -> bool:
    remote = Remote[Event](twin.key, "", None)
    if twin.etag:  # What is gone may be only one occurrence.
        try:
            remote = in_our_form(service.get(calendar, twin.key), twin.base)
        except Trouble as further:
            if further.why != "gone":
                raise
    with work.write() as scope:
        if twin.etag:
            is_refused = remote.record and trouble.why != "changed"
            take(work, calendar, scope, remote, str(trouble) if is_refused else None)
            if trouble.why == "changed" and remote.record and not twins.differ(twin.base, remote.record):
                return False  # Only its etag had moved.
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
    return True


def drop(scope: Scope, calendar: Collection) -> None:
    """For a calendar that is no longer connected. Events that were made here stay."""
    for twin in twins.within(scope, calendar.id):
        twins.drop(scope, twin)
        if (event := changes.get(scope, Event, twin.ref.id)) and event.source != "local":
            changes.delete(scope, event)
            events.realign(scope, event.id)
    for waiting in twins.queued(scope, calendar.id):
        twins.pushed(scope, waiting)
