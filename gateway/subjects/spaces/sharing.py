"""Sharing a list or a calendar, and answering an invitation."""

from dataclasses import replace
from typing import Literal

from pydantic import Field

from gateway.base import Arguments, Call, Reply, say
from gateway.language.intents import US
from gateway.references import members
from gateway.registry import action
from gateway.subjects.spaces import naming
from gateway.subjects.spaces.naming import Named
from gateway.subjects.tasks.actions import resolve_list
from store import time_limit
from store.changelog import changes
from store.errors import ActionError
from store.messages.model import Offer
from store.messages.wording import capitalize, join_words, pluralize
from store.patches import Id
from store.records.tasks import Task
from store.search.similarity import plain_words
from store.spaces import group_lists, invitations, memberships
from store.spaces.model import Space

FAMILY = "family"
"""The name of a shared calendar that has been given none."""


class SpaceId(Arguments):
    id: Id


def with_members(call: Call, kind: Literal["list", "calendar"], name: str, user_ids: list[int]) -> Space:
    """Return the user's shared list or calendar of a name, made if need be, with some more members in it."""
    scope = call.scope
    space = next(iter(scope.household.of_kind(kind, name)), None) or memberships.create(scope, kind, name)
    if space.owner_id != scope.user_id and not set(user_ids) <= set(space.everyone):
        raise ActionError(
            f"The {space.label} is {scope.household.name(space.owner_id)}'s, so only they can share it further."
        )
    for user_id in user_ids:
        invitations.add(scope, space, user_id)
    return scope.household.spaces[space.id]


def waiting_line(call: Call, space: Space) -> str | None:
    if not space.invited:
        return None
    return f"{capitalize(naming.listed(call, space.invited))} will see it once they accept. I've asked."


def _share(call: Call, kind: Literal["list", "calendar"], name: str, user_ids: list[int]) -> Reply:
    already = {member for space in call.scope.household.of_kind(kind, name) for member in space.everyone}
    space, user_ids = with_members(call, kind, name, user_ids), [one for one in user_ids if one not in already]
    time_limit.lift()
    memberships.move(call.scope, invitations.private_items(call.scope, space), space.id)
    hint = f"Try “put swimming on the {space.label}, Tuesday at 4”." if kind == "calendar" else None
    line = f"🤝 Your {space.label} is shared with {join_words(call.scope.household.others(space))}."
    stopping = {"id": space.id, "names": list(map(members.by_id, user_ids))}
    undo = Offer("Undo", "spaces.stop", stopping, once=True, typed=("undo",))
    return replace(
        say(line, waiting_line(call, space), hint, offers=(undo,) if user_ids else ()), did_write=True, outside=True
    )


class ShareList(Named):
    list: str | None = Field(None, description="The list's name.")


@action("spaces.share_list", "outbound", tool=True)
def share_list(call: Call, args: ShareList) -> Reply:
    """Share a named list with other members of this Second Brain."""
    if not (name := resolve_list(call, args.list)):
        raise ActionError("Only a named list can be shared. Say “share my shopping list with Tom”.")
    if not (user_ids := naming.resolve(call, share_list.name, args.but(list=name, names=args.names or (US,)))):
        raise ActionError("Say whom to share it with.")
    return _share(call, "list", name, user_ids)


class ShareCalendar(Named):
    calendar: str | None = None
    """With none, the user has asked to share their own."""


@action("spaces.share_calendar", "outbound")
def share_calendar(call: Call, args: ShareCalendar) -> Reply:
    """Start a shared calendar with some members, or add them to it."""
    if not (user_ids := naming.resolve(call, share_calendar.name, args)):
        raise ActionError("Say whom to share it with.")
    if args.calendar is None:
        offers = (
            share_calendar.offer("A family calendar", once=True, **args.stored(calendar="")),
            Offer("Only when I'm free", "spaces.show_free_time", {"names": args.names}, once=True),
        )
        return say(
            "Your own calendar stays private. You can keep one together, or show them only when you're free.",
            offers=offers,
        )
    return _share(call, "calendar", calendar_name(call, args.calendar), user_ids)


def calendar_name(call: Call, said: str) -> str:
    """Return the stored name of the calendar that is meant. "Ours" and "the family calendar" mean the only one."""
    names = [space.name for space in call.scope.household.of_kind("calendar")]
    return names[0] if said in ("", FAMILY) and names and said not in names else said or FAMILY


@action("spaces.accept", "write", on_page=True)
def accept(call: Call, args: SpaceId) -> Reply:
    """Join a space that the user has been invited to."""
    time_limit.lift()
    joined, offers = invitations.accept(call.scope, args.id), []
    for space in (space for space in joined if space.kind == "list"):
        offers.append(Offer(f"Show the {space.label}", "tasks.list", {"list": space.name}))
        if own := invitations.private_items(call.scope, space):
            offers.append(
                add_own.offer(
                    f"Share my {pluralize(len(own), 'item')} too",
                    once=True,
                    id=space.id,
                    task_ids=[task.id for task in own],
                )
            )
    what = join_words(space.label if space.kind == "people" else f"the {space.label}" for space in joined)
    line = f"🤝 You and {call.scope.household.name(joined[0].owner_id)} now share {what}. See /shared."
    return replace(say(line, offers=tuple(offers)), did_write=True, outside=True)


@action("spaces.decline", "write", on_page=True)
def decline(call: Call, args: SpaceId) -> Reply:
    """Turn down an invitation. Its sender cannot ask again for a week."""
    time_limit.lift()
    invitations.decline(call.scope, args.id)
    return replace(say("Declined. Nothing is shared."), did_write=True)


class AddOwn(SpaceId):
    task_ids: tuple[int, ...]


@action("spaces.add_own", "write")
def add_own(call: Call, args: AddOwn) -> Reply:
    """Move some of the user's private tasks to a shared list. A group's list then takes their later additions too."""
    scope = call.scope
    own = [task for number in args.task_ids if (task := changes.get(scope, Task, number)) and task.space_id is None]
    changes.save_all(scope, (task.but(space_id=args.id) for task in own))
    space, name = scope.household.spaces.get(args.id), own[0].list if own else None
    if not (space and space.kind == "group" and name):
        return say(f"Shared {pluralize(len(own), 'item')}.", about=tuple(own))
    group_lists.choose(scope, name, space.id)
    line = f"What you add to your {name} list now goes to the {space.label}. “Stop sharing my {name} list” ends that."
    return replace(say(line, about=tuple(own)), outside=True)


def groups_called(call: Call, said: str) -> list[Space]:
    groups = call.scope.household.of_kind("group")
    return [group for group in groups if set(plain_words(said)) <= set(plain_words(group.name))]
