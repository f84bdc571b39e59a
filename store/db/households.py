"""Loads the spaces that a user is in."""

from collections import defaultdict

from sqlalchemy import Connection, bindparam, select

from store.db.tables import memberships, spaces, users
from store.spaces.model import Household, Space

PEOPLE = users.c.role.in_(("owner", "member"))
"""Matches the rows of `users` that are not spaces."""

_IS_SHARING = select(users.c.is_sharing).where(users.c.id == bindparam("user"))
_JOINED = select(memberships.c.space_id).where(memberships.c.user_id == bindparam("user"), memberships.c.is_active)
_SPACES = (
    select(spaces, users.c.name, users.c.telegram_id)
    .join(users, users.c.id == spaces.c.user_id)
    .where(spaces.c.user_id.in_(_JOINED) | (spaces.c.user_id == bindparam("user")))
    .order_by(spaces.c.user_id)
)
_MEMBERS = (
    memberships.select().where(memberships.c.space_id.in_(bindparam("ids", expanding=True))).order_by(memberships.c.id)
)
_NAMES = select(users.c.id, users.c.name, users.c.role).where(PEOPLE, users.c.is_sharing)


def person_name(name: str | None, role: str) -> str:
    return name or ("the owner" if role == "owner" else "someone")


def load(connection: Connection, user_id: int) -> Household:
    if not connection.scalar(_IS_SHARING, {"user": user_id}):
        return Household(user_id)
    rows = connection.execute(_SPACES, {"user": user_id}).all()
    people = defaultdict[tuple[int, bool], list[int]](list)
    for membership in connection.execute(_MEMBERS, {"ids": [row.user_id for row in rows]}):
        people[membership.space_id, membership.is_active].append(membership.user_id)
    joined = {
        row.user_id: Space(
            id=row.user_id,
            kind=row.kind,
            name=row.name,
            owner_id=row.owner_id,
            members=tuple(people[row.user_id, True]),
            invited=tuple(people[row.user_id, False]),
            has_chat=row.telegram_id is not None,
        )
        for row in rows
    }
    return Household(user_id, joined, {row.id: person_name(row.name, row.role) for row in connection.execute(_NAMES)})
