"""Sharing one record, handing it to a member, or putting it on a shared calendar."""

from dataclasses import replace
from typing import Literal

from gateway.base import ById, Call, NoMatchError, Reply, say
from gateway.language.intents import US, Target
from gateway.references import members
from gateway.registry import Action, action
from gateway.subjects.spaces import naming, sharing
from gateway.subjects.spaces.naming import Named
from store.accounts import sync_mappings
from store.changelog import changes
from store.errors import ActionError
from store.messages.wording import capitalize
from store.records.events import Event
from store.records.notes import Note
from store.records.reminders import Reminder
from store.records.tasks import Task
from store.spaces import invitations, memberships
from store.spaces.model import Space
from store.spaces.shareable import Assignable, Shareable


def _space_with(call: Call, record: Shareable, user_ids: list[int]) -> Space:
    """Return the space in which some members see a record: its own if they are in that, else one of just them."""
    scope, space = call.scope, record.space(call.local)
    if space and set(user_ids) <= set(space.everyone):
        return space
    if space and space.kind != "people":
        missing = [user_id for user_id in user_ids if user_id not in space.everyone]
        raise ActionError(f"That is in the {space.label}, which {naming.listed(call, missing)} can't see.")
    return space_of(call, {scope.user_id, *user_ids, *(space.everyone if space else ())})


def space_of(call: Call, everyone: set[int]) -> Space:
    """Return the space for what exactly these people share singly, made if need be."""
    scope = call.scope
    space = next((space for space in scope.household.of_kind("people") if set(space.everyone) == everyone), None)
    space = space or memberships.create(scope, "people")
    for user_id in sorted(everyone):
        invitations.add(scope, space, user_id)
    return scope.household.spaces[space.id]


def _saved(call: Call, record: Shareable, changed: Shareable) -> Reply:
    saved, synced = changes.save(call.scope, changed), sync_mappings.for_record(call.scope, record.ref)
    space = saved.space(call.local)
    left = "It leaves your connected calendar, since shared events are not synced." if synced and space else None
    waiting = sharing.waiting_line(call, space) if space else None
    return replace(say(saved.describe(call.local), waiting, left, about=(saved,)), outside=True)


class Share(ById, Named):
    calendar: str | None = None
    stops: bool = False


def _share(call: Call, kind: type[Shareable], args: Share) -> Reply:
    record = call.record(kind, args.id)
    user_ids, space = naming.resolve(call, f"{kind.KIND}.share", args), record.space(call.local)
    if args.stops:
        if space is None or space.kind == "group":
            raise ActionError("That belongs to the group." if space else "That is private already.")
        staying = set(space.everyone) - set(user_ids) if user_ids and space.kind == "people" else set()
        return _saved(call, record, record.but(space_id=space_of(call, staying).id if len(staying) > 1 else None))
    if args.calendar is None:
        return _saved(call, record, record.but(space_id=_space_with(call, record, user_ids).id))
    if not isinstance(record, Event):
        raise NoMatchError(say("Only an event can go on a calendar."))
    name = sharing.calendar_name(call, args.calendar)
    if not (user_ids or call.scope.household.of_kind("calendar", name)):
        user_ids = naming.resolve(call, "events.share", args.but(names=(US,)))
    return _saved(call, record, record.but(space_id=sharing.with_members(call, "calendar", name, user_ids).id))


class Assign(ById, Named):
    takes_turns: bool = False
    title: str | None = None
    group: str | None = None


def _assign(call: Call, kind: type[Assignable], args: Assign) -> Reply:
    scope, record = call.scope, call.record(kind, args.id)
    if args.group is not None:
        if len(groups := sharing.groups_called(call, args.group)) != 1:
            raise ActionError("I can't tell which group you mean. /shared lists yours, and /start in one links it.")
        return _saved(call, record, record.but(space_id=groups[0].id))
    others = naming.resolve(call, f"{kind.KIND}.assign", args)
    everyone = members.resolve(scope, args.names)
    if not (others or record.space_id):
        return say(record.describe(call.local), about=(record,))
    if args.takes_turns and not getattr(getattr(record, "schedule", None), "rrule", None):
        raise ActionError(f"Say how often, and you can take turns: “{capitalize(record.label)} every Tuesday”.")
    turns = tuple(dict.fromkeys((*everyone, *([] if everyone[1:] else [scope.actor_id])))) if args.takes_turns else ()
    whose = {"assignee": everyone[0] if turns or not (everyone[1:] or US in args.names) else None, "rotation": turns}
    space = record.space(call.local)
    is_own = space is not None and space.kind == "people" and record.added_by == scope.user_id
    space_id = (
        None if is_own and not others else _space_with(call, record.as_private() if is_own else record, others).id
    )
    changed = record.but(space_id=space_id, title=args.title or record.label, **whose)
    return _saved(call, record, changed)


def _share_action(kind: type[Shareable]) -> Action[Share]:
    about = f"Share a {kind.NOUN} with other members, or stop sharing it."
    return Action(f"{kind.KIND}.share", about, Share, "write", lambda call, args: _share(call, kind, args))


def _assign_action(kind: type[Assignable]) -> Action[Assign]:
    about = f"Give a {kind.NOUN} to a member, to several, or to several by turns."
    return Action(f"{kind.KIND}.assign", about, Assign, "write", lambda call, args: _assign(call, kind, args))


share_task, share_reminder = _share_action(Task), _share_action(Reminder)
share_event, share_note = _share_action(Event), _share_action(Note)
assign_task, assign_reminder = _assign_action(Task), _assign_action(Reminder)


class Apply(Named):
    verb: Literal["share", "assign"]
    target: Target = Target()
    kind: str | None = None
    calendar: str | None = None
    stops: bool = False
    takes_turns: bool = False


@action("spaces.apply", "write")
def apply(call: Call, args: Apply) -> Reply:
    """Share or assign the record that some words name. Unless they name members too, they mean something else."""
    naming.resolve(call, apply.name, args)
    return call.actions["items.apply"](call, **args.model_dump(exclude_defaults=True))
