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
from store.search.similarity import plain_words
from store.spaces import invitations, memberships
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


def _receipt(call: Call, space: Space, user_ids: list[int], *hints: str) -> Reply:
    line = f"🤝 Your {space.label} is shared with {join_words(call.scope.household.others(space))}."
    stopping = {"id": space.id, "names": list(map(members.by_id, user_ids))}
    undo = Offer("Undo", "spaces.stop", stopping, once=True, typed=("undo",))
    return replace(say(line, waiting_line(call, space), *hints, offers=(undo,)), did_write=True, outside=True)


class ShareList(Named):
    list: str | None = Field(None, description="The list's name.")


@action("spaces.share_list", "outbound", tool=True)
def share_list(call: Call, args: ShareList) -> Reply:
    """Share a named list with other members of this Second Brain."""
    if not (name := resolve_list(call, args.list)):
        raise ActionError("Only a named list can be shared. Say “share my shopping list with Tom”.")
    if not (user_ids := naming.resolve(call, share_list.name, args.but(list=name, names=args.names or (US,)))):
        raise ActionError("Say whom to share it with.")
    space = with_members(call, "list", name, user_ids)
    time_limit.lift()
    memberships.move(call.scope, invitations.private_items(call.scope, space), space.id)
    return _receipt(call, space, user_ids)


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
    space = with_members(call, "calendar", calendar_name(call, args.calendar), user_ids)
    return _receipt(call, space, user_ids, f"Try “put swimming on the {space.label}, Tuesday at 4”.")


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
    """Move some of the user's private tasks to the shared list of the same name."""
    space = call.scope.household.spaces.get(args.id)
    own = [task for task in invitations.private_items(call.scope, space) if task.id in args.task_ids] if space else []
    changes.save_all(call.scope, (task.but(space_id=args.id) for task in own))
    return say(f"Shared {pluralize(len(own), 'item')}.", about=tuple(own))


def groups_called(call: Call, said: str) -> list[Space]:
    groups = call.scope.household.of_kind("group")
    return [group for group in groups if set(plain_words(said)) <= set(plain_words(group.name))]
