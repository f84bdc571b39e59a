"""What to say when a name is no member's, or fits several."""

from dataclasses import replace
from typing import Any

from pydantic import Field

from gateway.base import NEVER_MIND, Arguments, Call, NoMatchError, Reply, say
from gateway.language.intents import US
from gateway.references import members
from gateway.references.members import UnclearMemberError
from gateway.registry import action
from store.accounts import users
from store.messages.model import Offer
from store.messages.wording import capitalize, join_words
from store.spaces import connections
from store.text import first_line

_MOST_OFFERED = 6


class Named(Arguments):
    names: tuple[str, ...] = Field((), max_length=20, description="The members, as the user calls them.")


def choices(unclear: UnclearMemberError, action_name: str, arguments: dict[str, Any]) -> tuple[Offer, ...]:
    """Offer the same action again for each member that a name may mean."""

    def with_member(user_id: int) -> list[str]:
        meant = ["me", members.by_id(user_id)] if unclear.name == US else [members.by_id(user_id)]
        return [each for name in arguments["names"] for each in (meant if name == unclear.name else [name])]

    return tuple(
        Offer(members.full_name(user), action_name, {**arguments, "names": with_member(user.id)}, once=True)
        for user in unclear.candidates[:_MOST_OFFERED]
    )


def resolve(call: Call, action_name: str, args: Named) -> list[int]:
    """Return the other members that some arguments name, or else raise the reply that asks or offers to invite."""
    scope = call.scope
    try:
        return [user_id for user_id in members.resolve(scope, args.names) if user_id != scope.actor_id]
    except UnclearMemberError as error:
        unclear, name = error, capitalize(first_line(error.name, 40))
    arguments = args.stored()
    if unclear.candidates:
        question = "With whom?" if unclear.name == US else f"Which {name}?"
        raise NoMatchError(
            replace(say(question, offers=(*choices(unclear, action_name, arguments), NEVER_MIND)), outside=True)
        )
    is_owner, known = (
        users.get(scope.connection, scope.user_id).is_owner,
        {one.other_id for one in connections.list_all(scope)},
    )
    again: dict[str, Any] = {"name": unclear.name, "action": action_name, "arguments": arguments}
    offers = [
        alias.offer(f"{name} is {members.full_name(user)}", once=True, id=user.id, **again)
        for user in members.others(scope)
        if unclear.name != US and (is_owner or user.is_owner or user.id in known)
    ][:_MOST_OFFERED]
    missing = "Nobody else uses this Second Brain yet" if unclear.name == US else f"{name} isn't a member here yet"
    advice = "Invite them, and say it again once they have joined." if is_owner else "The owner can /invite them."
    invite = [
        Offer(
            "Invite them" if unclear.name == US else f"Invite {name}",
            "members.invite",
            {},
            once=True,
            typed=("yes", "invite"),
        )
    ]
    raise NoMatchError(
        replace(say(f"{missing}, so nothing is shared. {advice}", offers=(*invite * is_owner, *offers)), outside=True)
    )


def listed(call: Call, user_ids: list[int] | tuple[int, ...]) -> str:
    everyone = {user.id: user.name or members.full_name(user) for user in users.list_all(call.scope.connection)}
    return join_words("you" if user_id == call.scope.user_id else everyone[user_id] for user_id in user_ids)


class Alias(Arguments):
    id: int
    name: str
    action: str
    arguments: dict[str, Any]


@action("spaces.alias", "write")
def alias(call: Call, args: Alias) -> Reply:
    """Remember what the user calls a member, and do what they had asked."""
    if any(user.id == args.id for user in members.others(call.scope)):
        connections.update(call.scope, args.id, alias=args.name)
    return call.actions[args.action](call, **args.arguments)
