"""Syncs a calendar both ways: pulls the provider's changes, and then pushes ours."""

import uuid
from dataclasses import replace
from functools import partial

from connectors.services import Calendars, ChangeSet, ProviderError, Remote
from routines.sync.context import SyncContext
from routines.sync.equivalence import in_our_form
from store.accounts import accounts, sync_mappings
from store.accounts.accounts import Collection
from store.accounts.sync_mappings import Push, SyncMapping
from store.changelog import changes
from store.db.scope import Scope
from store.messages import notices
from store.messages.model import Draft
from store.records import events
from store.records.base import Ref
from store.records.events import SYNCED_FIELDS, Event
from store.time.occurrences import Override

_UNKNOWN_ETAG = "unknown"
"""An etag that is no provider's, so that the next pull compares their version."""


def pull(sync: SyncContext, service: Calendars, calendar: Collection) -> None:
    with sync.read() as scope:
        known = sync_mappings.in_collection(scope, calendar.id)
    listing = service.changes(calendar, {mapping.key: mapping.etag for mapping in known})
    listed = listing.unchanged | {key for remote in listing.changed for key in (remote.key, remote.previous_key)}

    def drop_unlisted(scope: Scope, mapping: SyncMapping) -> None:
        event = changes.get(scope, Event, mapping.ref.id)
        if event is None or _is_in_range(listing, event):
            _apply_remote(scope, Remote(mapping.key, "", None), sync=sync, calendar=calendar)

    if listing.is_whole:
        with sync.write() as scope:
            _relink(scope, calendar, listing)
    sync.in_batches(listing.changed, partial(_apply_remote, sync=sync, calendar=calendar))
    if listing.is_whole:
        sync.in_batches([mapping for mapping in known if mapping.etag and mapping.key not in listed], drop_unlisted)
    sync.finish_pull(calendar, listing)


def _is_in_range(listing: ChangeSet[Event], event: Event) -> bool:
    first = next(event.ending_after(listing.since), None) if listing.since else None
    return listing.since is None or (first is not None and (listing.until is None or first.start < listing.until))


def _relink(scope: Scope, calendar: Collection, listing: ChangeSet[Event]) -> None:
    """Match local events to their copies at the provider, so that connecting again does not double them."""
    local_events = changes.find(scope, Event, source="local")
    unmapped = (event for event in local_events if not sync_mappings.for_record(scope, event.ref))
    unmatched = {(event.title, event.schedule.first): event for event in unmapped}
    queues = (sync_mappings.queued_pushes(scope, collection.id) for collection in accounts.collections(scope))
    queued = {push.event_id: push for queue in queues for push in queue}
    for remote in listing.changed:
        identity = remote.record and (remote.record.title, remote.record.schedule.first)
        if identity and identity in unmatched and not sync_mappings.get(scope, calendar.id, Event.KIND, remote.key):
            event = unmatched.pop(identity)
            sync_mappings.save(scope, SyncMapping(calendar.id, remote.key, event.ref, etag=_UNKNOWN_ETAG, base=event))
            if event.id in queued:
                sync_mappings.finish_push(scope, queued[event.id])


def _apply_remote(
    scope: Scope, remote: Remote[Event], *, sync: SyncContext, calendar: Collection, refusal: str | None = None
) -> None:
    """Apply the provider's version, which wins. If that loses a change of the user's, show them that change."""
    mapping = sync_mappings.get(scope, calendar.id, Event.KIND, remote.key)
    mapping = mapping or (
        sync_mappings.get(scope, calendar.id, Event.KIND, remote.previous_key) if remote.previous_key else None
    )
    ours = changes.get(scope, Event, mapping.ref.id) if mapping else None
    theirs = in_our_form(remote, (mapping and mapping.base) or ours).record
    is_known = mapping and (mapping.etag in (None, remote.etag) or not events.differ_remotely(mapping.base, theirs))
    if mapping and theirs and is_known and not refusal:
        # It is our own event, whose creation was never confirmed; or nothing that we keep has changed.
        base = mapping.base if mapping.etag else theirs
        sync_mappings.delete(scope, mapping)
        sync_mappings.save(scope, replace(mapping, key=remote.key, etag=remote.etag, base=base))
        return
    if (
        mapping
        and theirs
        and not refusal
        and _only_adds_flags(mapping, theirs)
        and _is_queued(scope, calendar, mapping)
    ):
        sync_mappings.save(scope, replace(mapping, etag=remote.etag))  # They are taken in once our change is there.
        return
    is_conflict = mapping and events.differ_remotely(ours, mapping.base) and events.differ_remotely(ours, theirs)
    if mapping and is_conflict and _is_queued(scope, calendar, mapping):
        _post_conflict(scope, calendar, ours=ours, theirs=theirs, refusal=refusal)
    if theirs is None:
        if mapping:
            sync_mappings.delete(scope, mapping)
        if ours:
            changes.delete(scope, ours)
    else:
        ours = _save_theirs(scope, ours, theirs.but(source=sync.account.provider))
        sync_mappings.save(scope, SyncMapping(calendar.id, remote.key, ours.ref, etag=remote.etag, base=theirs))
    if ours:
        events.realign_reminders(scope, ours.id)
        sync.changes += 1
    for push in sync_mappings.queued_pushes(scope, calendar.id) if mapping else ():
        if mapping and push.event_id == mapping.ref.id:
            sync_mappings.finish_push(scope, push)


def _only_adds_flags(mapping: SyncMapping, theirs: Event) -> bool:
    """Whether their version differs only in being free, from one that was read before that was stored."""
    plain = [override.but(free=None) for override in theirs.exceptions]
    exceptions = tuple(one for one in plain if one != Override(original=one.original, start=one.original))
    unflagged = theirs.but(free=False, exceptions=exceptions)
    return mapping.etag == _UNKNOWN_ETAG and not events.differ_remotely(mapping.base, unflagged)


def _is_queued(scope: Scope, calendar: Collection, mapping: SyncMapping) -> bool:
    return any(push.event_id == mapping.ref.id for push in sync_mappings.queued_pushes(scope, calendar.id))


def _save_theirs(scope: Scope, ours: Event | None, theirs: Event) -> Event:
    event = ours.but(**{name: getattr(theirs, name) for name in SYNCED_FIELDS}) if ours else theirs
    return changes.save(scope, events.with_derived_fields(scope, event))


def _post_conflict(
    scope: Scope, calendar: Collection, *, ours: Event | None, theirs: Event | None, refusal: str | None
) -> None:
    local, event = scope.local, ours or theirs
    assert event is not None
    if refusal:
        cause = f"{calendar.name} wouldn't take your change ({refusal})"
    else:
        cause = f"This was {'changed' if theirs else 'deleted'} in {calendar.name} too"
    lines = (
        f"⚠️ {cause}, so its version stands.",
        f"Now: {theirs.describe(local) if theirs else 'deleted'}",
        f"Yours was: {ours.describe(local) if ours else 'deleted'}",
        *filter(None, [ours.description if ours and theirs and ours.description != theirs.description else None]),
    )
    key = f"conflict:{calendar.id}:{uuid.uuid4().hex}"
    notices.post(scope, Draft(lines, outside=True), key=key, source="system", title=f"A conflict over {event.title}")


def push(sync: SyncContext, service: Calendars, calendar: Collection) -> None:
    with sync.read() as scope:
        queued = sync_mappings.queued_pushes(scope, calendar.id)
    for change in queued:
        if not _push_change(sync, service, calendar, change=change):
            _push_change(sync, service, calendar, change=change)


def _push_change(sync: SyncContext, service: Calendars, calendar: Collection, *, change: Push) -> bool:
    """Send one queued change. Return False if it is worth trying again at once."""
    with sync.write() as scope:
        event = changes.get(scope, Event, change.event_id)
        mapping = next(iter(sync_mappings.for_record(scope, Ref(kind=Event.KIND, id=change.event_id))), None)
        is_first_try = mapping is None
        if event and mapping is None:
            mapping = _reserve(scope, service, calendar, ref=event.ref)
    try:
        remote = _send(service, calendar, mapping, event=event) if mapping else None
    except ProviderError as error:
        if error.reason not in ("changed", "gone", "refused") or mapping is None:
            raise
        return _handle_rejection(sync, service, calendar, change=change, mapping=mapping, error=error)
    with sync.write() as scope:
        if mapping and (remote or event is None):
            sync_mappings.delete(scope, mapping)
        if mapping and event is None:  # If the deletion is undone, the event goes back where it was.
            _reserve(scope, service, calendar, ref=mapping.ref)
        if mapping and event and remote:
            theirs = in_our_form(remote, event).record
            sync_mappings.save(scope, SyncMapping(calendar.id, remote.key, event.ref, etag=remote.etag, base=theirs))
            if theirs and events.differ_remotely(event, theirs):
                if mapping.etag is None and not is_first_try:
                    return False  # An earlier try may have made it as it was then.
                # Unless the user has changed it again meanwhile, it becomes what the provider made of it.
                if changes.get(scope, Event, event.id) == event:
                    _save_theirs(replace(scope, origin="routine"), event, theirs)
        sync_mappings.finish_push(scope, change)
    sync.pushed += bool(remote or (mapping and event is None))
    return True


def _reserve(scope: Scope, service: Calendars, calendar: Collection, *, ref: Ref) -> SyncMapping:
    """Store an event's key before the event is sent, so that trying again cannot create a second."""
    sync_mappings.save(scope, mapping := SyncMapping(calendar.id, service.key_for(calendar, uuid.uuid4().hex), ref))
    return mapping


def _send(service: Calendars, calendar: Collection, mapping: SyncMapping, event: Event | None) -> Remote[Event] | None:
    if event is None:
        service.delete(calendar, mapping.key, mapping.etag)
        return None
    if mapping.etag is None or not isinstance(mapping.base, Event):
        return service.create(calendar, mapping.key, event)
    if not events.differ_remotely(mapping.base, event):
        return None
    return service.update(calendar, mapping.key, mapping.etag, mapping.base, event)


def _handle_rejection(
    sync: SyncContext,
    service: Calendars,
    calendar: Collection,
    change: Push,
    mapping: SyncMapping,
    error: ProviderError,
) -> bool:
    """Handle a push that the provider turned down. Return False if it is worth trying again at once."""
    remote = Remote[Event](mapping.key, "", None)
    if mapping.etag:  # What is gone may be only one occurrence.
        try:
            remote = in_our_form(service.get(calendar, mapping.key), mapping.base)
        except ProviderError as get_error:
            if get_error.reason != "gone":
                raise
    with sync.write() as scope:
        if mapping.etag:
            is_refused = remote.record and error.reason != "changed"
            _apply_remote(scope, remote, sync=sync, calendar=calendar, refusal=str(error) if is_refused else None)
            if error.reason == "changed" and remote.record and not events.differ_remotely(mapping.base, remote.record):
                return False  # Only its etag had moved.
        elif event := changes.get(scope, Event, mapping.ref.id):
            warning = f"⚠️ {calendar.name} wouldn't take this ({error}), so it is only here."
            draft, title = Draft((warning, event.describe(scope.local))), f"{event.title} was not synced"
            notices.post(scope, draft, key=f"unsent:{mapping.key}", source="system", title=title)
        if mapping.etag is None:
            sync_mappings.delete(scope, mapping)
        sync_mappings.finish_push(scope, change)
    return True


def unlink(scope: Scope, mapping: SyncMapping) -> None:
    """Remove an event of a calendar that is no longer connected. One that was created here stays."""
    sync_mappings.delete(scope, mapping)
    if (event := changes.get(scope, Event, mapping.ref.id)) and event.source != "local":
        changes.erase(scope, event)
        events.realign_reminders(scope, event.id)
