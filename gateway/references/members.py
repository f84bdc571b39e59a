"""Finds the members that the user's words name: by their name in Telegram, a contact's, or a relationship."""

from collections import defaultdict
from collections.abc import Iterable

from gateway.language.intents import ME, US
from store.accounts import users
from store.accounts.users import User
from store.db.scope import Scope
from store.records.people import ContactIndex, Person
from store.search.similarity import plain_words
from store.spaces import connections

_BY_ID = "#"
_PET_NAMES = {
    "husband": ("hubby", "partner", "other half"),
    "wife": ("wifey", "missus", "partner", "other half"),
    "partner": ("other half",),
}


class UnclearMemberError(Exception):
    """A name fits no member, or several."""

    def __init__(self, name: str, candidates: list[User]) -> None:
        self.name, self.candidates = name, candidates


def by_id(user_id: int) -> str:
    """Return the name under which a button holds a member."""
    return f"{_BY_ID}{user_id}"


def full_name(user: User) -> str:
    return " ".join(filter(None, (user.name, user.last_name))) or ("the owner" if user.is_owner else "someone")


def _key(name: str | None) -> str:
    return " ".join(plain_words(name or ""))


def others(scope: Scope) -> list[User]:
    """List those whom the user could mean. In a group, that is its members."""
    group = scope.household.own_space
    return [
        user
        for user in users.list_all(scope.connection)
        if (user.id in group.members if group else user.id != scope.user_id)
    ]


def _is_contact_of(person: Person, user: User, alias: str | None) -> bool:
    """Whether a contact is a member: their first names agree, and so do their last names where both have one."""
    first, *rest = plain_words(person.name) or [""]
    own_first, *own_rest = plain_words(full_name(user)) or ["?"]
    return _key(alias) == _key(person.name) != "" or (
        first == own_first and not (rest and own_rest and rest[-1] != own_rest[-1])
    )


def directory(scope: Scope) -> dict[str, list[User]]:
    """Map each thing that the user may call a member, as plain words, to the members whom it fits."""
    if not (members := others(scope)):
        return {}
    aliases = {connection.other_id: connection.alias for connection in connections.list_all(scope)}
    contacts, named = ContactIndex(scope), defaultdict[str, list[User]](list)
    for user in members:
        alias = aliases.get(user.id)
        names = [user.name, (user.name or "").partition(" ")[0], full_name(user), user.username, alias]
        for person in contacts.matching(f"{user.name or ''} {alias or ''}"):
            names += (
                (person.name, person.name.partition(" ")[0], person.relationship)
                if _is_contact_of(person, user, alias)
                else ()
            )
        names += [pet for relation in names for pet in _PET_NAMES.get(_key(relation), ())]
        for name in set(map(_key, names)) - {"", ME, US}:
            named[name].append(user)
    return dict(named)


def household(scope: Scope) -> list[int]:
    """Return whom "us" means besides the user: a group, a shared calendar's members, or the one person shared with."""
    spaces = [scope.household.own_space] if scope.household.own_space else scope.household.of_kind("calendar")
    if len(spaces) == 1:
        return [member for member in spaces[0].everyone if member != scope.actor_id]
    sharing = {
        member for space in scope.household.spaces.values() if space.kind != "group" for member in space.everyone
    }
    sharing |= {connection.other_id for connection in connections.list_all(scope) if connection.accepts_shares}
    candidates = [user for user in others(scope) if user.id in sharing] or others(scope)
    if len(candidates) != 1:
        raise UnclearMemberError(
            US, candidates if sharing or users.get(scope.connection, scope.user_id).is_owner else []
        )
    return [candidates[0].id]


def resolve(scope: Scope, names: Iterable[str]) -> list[int]:
    """Return the ids of the people that some names mean, in order. One that is unclear raises UnclearMemberError."""
    named, ids = directory(scope), list[int]()
    for name in names:
        if name in (ME, US):
            ids += [scope.actor_id, *(household(scope) if name == US else ())]
            continue
        matches = [user for user in others(scope) if by_id(user.id) == name] or named.get(_key(name), [])
        if len(matches) != 1:
            raise UnclearMemberError(name, matches)
        ids.append(matches[0].id)
    return list(dict.fromkeys(ids))
