"""Bringing a member into a space. The first time between two people, that waits for the receiver's tap."""

from dataclasses import replace

from store.accounts import users
from store.changelog import changes
from store.db.scope import Scope
from store.errors import ActionError
from store.messages import buttons, notices
from store.messages.model import Draft, Offer
from store.messages.wording import capitalize
from store.records.tasks import Task
from store.spaces import connections, memberships
from store.spaces.model import Space

SOURCE = "shared"
"""The source of all notices about what other members have done."""


def tell(member: Scope, *lines: str, offers: tuple[Offer, ...] = (), silent: bool = True) -> None:
    """Send a member news of sharing. In their quiet hours it makes no sound."""
    is_quiet = member.preferences.quiet.contains(member.local.wall.time())
    draft = Draft((capitalize(lines[0]), *lines[1:]), offers, silent=silent or is_quiet, outside=True)
    notices.post(member, draft, key=f"{SOURCE}:{buttons.new_token()}", source=SOURCE, title=capitalize(lines[0]))


def private_items(member: Scope, space: Space) -> list[Task]:
    """List the open tasks that a member has privately under a shared list's name."""
    listed = changes.find(member, Task, user_id=member.user_id, list=space.name) if space.kind == "list" else []
    return [task for task in listed if not task.is_over]


def _has_namesake(member: Scope, space: Space) -> bool:
    return space.kind != "people" and any(
        one.id != space.id for one in member.household.of_kind(space.kind, space.name)
    )


def add(scope: Scope, space: Space, user_id: int) -> None:
    """Put a member in one of the user's spaces if they take the user's shares, and otherwise ask them."""
    if user_id in space.everyone:
        return
    member = scope.of(user_id)
    connection, has_own = connections.get(member, scope.user_id), bool(private_items(member, space))
    memberships.invite(member, space)
    scope.refresh()
    sender, name = member.household.name(scope.user_id), capitalize(scope.household.name(user_id))
    if connection.has_declined(scope.now):
        raise ActionError(f"{name} said no to sharing in the last week, so I won't ask again yet.")
    if _has_namesake(member, space):
        raise ActionError(f"{name} already shares a {space.label} with someone else. Give yours another name.")
    if connection.accepts_shares and not has_own:
        memberships.join(member, space.id)
        scope.refresh()
        if space.kind != "people":
            leave = Offer("Leave it", "spaces.leave", {"id": space.id}, once=True)
            tell(member, f"🤝 {capitalize(sender)} has shared the {space.label} with you.", offers=(leave,))
        return
    what = space.label if space.kind == "people" else f"the {space.label}"
    own = ["What is on your own stays private. What you add to it from now on is shared."] if has_own else []
    answers = (
        Offer("Accept", "spaces.accept", {"id": space.id}, once=True, typed=("yes", "accept")),
        Offer("Decline", "spaces.decline", {"id": space.id}, once=True, typed=("decline",)),
    )
    tell(member, f"🤝 {capitalize(sender)} would like to share {what} with you.", *own, offers=answers, silent=False)


def _pending(member: Scope, space_id: int) -> Space:
    space = memberships.get(member, space_id)
    if space is None or member.user_id not in space.invited:
        raise ActionError("You are in that already." if space else "That is no longer on offer.")
    return space


def accept(member: Scope, space_id: int) -> list[Space]:
    """Join a space, and the others that its owner has offered meanwhile. Return them."""
    space = _pending(member, space_id)
    if _has_namesake(member, space):
        raise ActionError(f"You already share a {space.label}. Leave that one first.")
    owner = member.of(space.owner_id)
    connections.update(member, owner.user_id, accepts_shares=True, declined_at=None)
    connections.update(owner, member.user_id, accepts_shares=True, declined_at=None)
    offered = (other for other in memberships.invitations(member) if other.owner_id == space.owner_id)
    joined = [
        other
        for other in offered
        if other == space or not (private_items(member, other) or _has_namesake(member, other))
    ]
    for other in joined:
        memberships.join(member, other.id)
    tell(owner, f"🤝 {capitalize(owner.household.name(member.user_id))} has accepted: {space.label}.")
    return joined


def decline(member: Scope, space_id: int) -> Space:
    space = _pending(member, space_id)
    connections.update(member, space.owner_id, declined_at=member.now)
    memberships.leave(member, space.id)
    owner = member.of(space.owner_id)
    tell(owner, f"{owner.household.name(member.user_id)} has declined: {space.label}. Nothing of yours is lost.")
    return space


def rename_list(scope: Scope, space: Space, name: str) -> None:
    """Rename a shared list for all its members. Another's own list of that name would begin to be shared."""
    others = [scope.of(user_id) for user_id in space.everyone if user_id != scope.user_id]
    renamed = replace(space, name=name)
    if any(_has_namesake(one, renamed) or private_items(one, renamed) for one in (scope, *others)):
        raise ActionError("One of those who share it has a list of that name already. Choose another.")
    users.set_names(scope.connection, space.id, name)
    scope.refresh()
    memberships.move(scope, (task.but(list=name) for task in changes.find(scope, Task, user_id=space.id)), space.id)
    for member in (other for other in others if other.user_id in space.members):
        tell(
            member,
            f"{member.household.name(scope.user_id)} has renamed the {space.label} to “{name}”.",
        )
