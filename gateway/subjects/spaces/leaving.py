"""What is shared, and stopping it."""

from dataclasses import replace

from gateway.base import NEVER_MIND, Arguments, Call, NoArguments, NoMatchError, Reply, say
from gateway.language.commands import Command
from gateway.references import members
from gateway.registry import action, query
from gateway.resources import Cursor
from gateway.subjects.spaces import naming, records
from gateway.subjects.spaces.naming import Named
from gateway.subjects.spaces.sharing import SpaceId, calendar_name, groups_called
from gateway.subjects.tasks.actions import resolve_list
from routines.notices import shared_digest
from store import time_limit
from store.changelog import changes
from store.errors import ActionError
from store.messages.model import Offer, heading
from store.messages.wording import capitalize, join_dotted, join_words
from store.patches import Id
from store.records.base import Shape
from store.records.tasks import Task
from store.spaces import connections, group_lists, invitations, memberships
from store.spaces.model import Space

_MOST_KEPT = 100


def _describe(call: Call, space: Space) -> str:
    household = call.scope.household
    others = [household.name(member) for member in space.members if member != household.viewer]
    waiting = f"waiting for {naming.listed(call, space.invited)}" if space.invited else None
    return join_dotted(capitalize(space.label), f"with {join_words(others)}" if others else None, waiting)


@action("spaces.list", "read", tool=True, commands=(Command("shared"),))
def list_(call: Call, _: NoArguments) -> Reply:
    """List what the user shares with other members, and with whom."""
    scope, household = call.scope, call.scope.household
    lines, offers = [_describe(call, space) for space in household.spaces.values()], []
    for space in household.spaces.values():
        offers.append(Offer(f"Stop: {household.title(space)}", stop.name, {"id": space.id, "asks": True}, alone=True))
    for space in memberships.invitations(scope):
        lines.append(f"{capitalize(space.label)} · offered by {household.name(space.owner_id)}")
        offers.append(Offer(f"Accept: {space.label}", "spaces.accept", {"id": space.id}, alone=True))
    if seeing := [connection.other_id for connection in connections.list_all(scope) if connection.shares_free_time]:
        lines.append(f"When you're free · shown to {naming.listed(call, seeing)}")
        hiding = {"names": list(map(members.by_id, seeing)), "on": False}
        offers.append(Offer("Stop: when I'm free", "spaces.show_free_time", hiding, alone=True))
    if not lines:
        raise NoMatchError(say("You share nothing. Try “share my shopping list with Tom”."))
    if shared_digest.MUTE in scope.preferences.muted:
        offers.append(digest.offer("Tell me of their changes", on=True))
    return Reply((heading("Shared"), *lines), tuple(offers), outside=True)


@query("spaces.query", http="/spaces", mcp="space_list")
def query_(call: Call, args: Cursor) -> Shape:
    """List the shared spaces that the user is in or is invited to. A record's `space_id` names one."""
    scope, names = call.scope, call.scope.household.names
    spaces = [*scope.household.spaces.values(), *memberships.invitations(scope)]
    items = [
        {
            **{name: getattr(space, name) for name in ("id", "kind", "name", "label", "owner_id")},
            "joined": scope.user_id in space.members,
            "members": [{"id": one, "name": names[one], "accepted": one in space.members} for one in space.everyone],
        }
        for space in spaces[args.cursor : args.cursor + args.limit]
    ]
    return args.page(items, len(spaces))


def _offer_copy(call: Call, space: Space, user_id: int) -> tuple[Offer, ...]:
    """Offer a member who is leaving a list what they had put on it."""
    own = (
        changes.find(call.scope, Task, user_id=space.id, added_by=user_id, status="todo")
        if space.kind == "list"
        else []
    )
    first, *more = [task.title for task in own[:_MOST_KEPT]] or [""]
    copy = {"title": first, "more": more, "list": space.name}
    return (Offer("Keep a copy of what I added", "tasks.create", copy, once=True),) if first else ()


@action("spaces.leave", "write")
def leave(call: Call, args: SpaceId) -> Reply:
    """Leave a space. Its owner's next share will need a tap again."""
    scope = call.scope
    if (space := scope.household.spaces.get(args.id)) is None:
        raise ActionError("You don't share that any more.")
    others, name = [member for member in space.members if member != scope.user_id], scope.household.names[scope.user_id]
    line, offers = f"You have left the {space.label}.", _offer_copy(call, space, scope.user_id) if others else ()
    news = f"{name} has left the {space.label}."
    if space.kind == "people":
        line = (
            f"You no longer share {space.label} with {join_words(scope.household.others(space))}. Each keeps their own."
        )
        news = f"{name} has stopped sharing {space.label}. Each keeps their own."
    time_limit.lift()
    memberships.leave(scope, space.id)
    for other in others if space.kind != "group" else ():
        if space.kind == "people" or other == space.owner_id:
            connections.update(scope, other, accepts_shares=False)
        invitations.tell(scope.of(other), news)
    return replace(say(line, offers=offers), did_write=True, outside=True)


class Stop(Named):
    id: Id | None = None
    list: str | None = None
    calendar: str | None = None
    group: str | None = None
    leaves: bool = False
    """The user said "leave", so even an owner leaves it to the others."""
    asks: bool = False
    """It was a single tap, which is easily made by mistake."""


def _meant(call: Call, args: Stop, user_ids: list[int]) -> list[Space]:
    household = call.scope.household
    if args.id:
        return [space for space in household.spaces.values() if space.id == args.id]
    if args.list is not None:
        return household.of_kind("list", resolve_list(call, args.list) or "")
    if args.calendar is not None:
        return household.of_kind("calendar", calendar_name(call, args.calendar))
    if args.group is not None:
        groups = groups_called(call, args.group)
        return [] if groups[1:] else groups
    return [
        space for space in household.spaces.values() if space.kind != "group" and set(user_ids) & set(space.everyone)
    ]


def _remove(call: Call, space: Space, user_ids: list[int]) -> Reply:
    scope, name = call.scope, call.scope.household.names[call.scope.user_id]
    line = f"Your {space.label} is no longer shared with {naming.listed(call, user_ids)}."
    time_limit.lift()
    for user_id in user_ids:
        offers = _offer_copy(call, space, user_id)
        memberships.leave(member := scope.of(user_id), space.id)
        scope.refresh()
        if user_id in space.members:
            invitations.tell(member, f"{name} has stopped sharing the {space.label} with you.", offers=offers)
    return say(line)


def _keep_sharing_with_the_rest(call: Call, space: Space, user_ids: list[int]) -> None:
    scope, rest = call.scope, set(space.everyone) - set(user_ids)
    own = [record for record in memberships.records_in(scope, space.id) if record.added_by == scope.user_id]
    if own and len(rest) > 1:
        memberships.move(scope, own, records.space_of(call, rest).id)


@action("spaces.stop", "write", on_page=True)
def stop(call: Call, args: Stop) -> Reply:
    """Stop sharing a list or a calendar, or everything with some members. The user leaves what is not their own."""
    scope, user_ids, replies = call.scope, naming.resolve(call, stop.name, args), []
    for space in _meant(call, args, user_ids):
        if args.asks:
            offers = (stop.offer("Stop sharing", once=True, typed="yes", id=space.id), NEVER_MIND)
            return replace(say(f"Stop sharing this? {_describe(call, space)}", offers=offers), outside=True)
        removed = [one for one in space.everyone if one != scope.user_id and (one in user_ids or not user_ids)]
        is_own = space.owner_id == scope.user_id and space.kind in ("list", "calendar") and not args.leaves
        if space.kind == "people" and user_ids:
            _keep_sharing_with_the_rest(call, space, user_ids)
        if removed or not user_ids:
            replies.append(_remove(call, space, removed) if is_own else leave(call, id=space.id))
    if user_ids and args == Stop(names=args.names):
        for user_id in user_ids:
            connections.update(scope, user_id, accepts_shares=False, shares_free_time=False)
        replies.append(
            say(f"You now share nothing with {naming.listed(call, user_ids)}, but for any group that you are both in.")
        )
    if (name := resolve_list(call, args.list)) and (group := group_lists.chosen(scope, name)):
        group_lists.forget(scope, name, group.id)
        replies.append(say(f"What you add to your {name} list here is private again. The {group.label} keeps its own."))
    if not replies:
        raise NoMatchError(say("That isn't shared, so nothing has changed. /shared lists what is."))
    lines, buttons = (
        (line for reply in replies for line in reply.lines),
        (offer for reply in replies for offer in reply.offers),
    )
    return Reply(tuple(lines), tuple(buttons), did_write=True, outside=True)


class Digest(Arguments):
    on: bool


@action("spaces.digest", "write")
def digest(call: Call, args: Digest) -> Reply:
    """Switch the digest of other members' changes on or off."""
    muted = set(call.scope.preferences.muted) - {shared_digest.MUTE} | (set() if args.on else {shared_digest.MUTE})
    changes.save(call.scope, call.scope.preferences.but(muted=tuple(sorted(muted))))
    return say(
        "🔔 I'll tell you of others' changes."
        if args.on
        else "🔕 No more news of others' changes. /shared brings it back."
    )
