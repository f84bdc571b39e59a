"""The lists whose additions a member has chosen to send to a group from their private chat."""

from store.db.scope import Scope
from store.db.tables import mentions
from store.spaces.model import Space


def _key(name: str, space_id: int) -> str:
    return f"adds to:{space_id}:{name}"


def choose(scope: Scope, name: str, space_id: int) -> None:
    scope.put(mentions, {"key": _key(name, space_id)}, at=scope.now)


def chosen(scope: Scope, name: str) -> Space | None:
    groups = scope.household.of_kind("group")
    return next((group for group in groups if scope.rows(mentions, key=_key(name, group.id)).first()), None)


def forget(scope: Scope, name: str, space_id: int) -> None:
    scope.connection.execute(scope.delete(mentions, mentions.c.key == _key(name, space_id)))
