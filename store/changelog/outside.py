"""Which records hold words that are not the user's own. The mark outlives the record, as its words do in a chat."""

from collections.abc import Iterable

from sqlalchemy import bindparam

from store.db.scope import Scope, user_select
from store.db.tables import mentions
from store.records.base import Ref

_MARKED = user_select(mentions, mentions.c.key.in_(bindparam("keys", expanding=True))).with_only_columns(mentions.c.key)


def _key(ref: Ref) -> str:
    return f"outside:{ref.kind}:{ref.id}"


def mark(scope: Scope, *refs: Ref) -> None:
    keys = list(dict.fromkeys(map(_key, refs)))
    marked = set(scope.run(_MARKED, keys=keys).scalars()) if keys else set()
    scope.insert_all(mentions, [{"key": key, "at": scope.now} for key in keys if key not in marked])


def among(scope: Scope, refs: Iterable[Ref]) -> set[Ref]:
    """Return those of the records that hold outside text. A brief may quote anything, so every brief counts."""
    refs = list(refs)
    marked = set(scope.run(_MARKED, keys=list(map(_key, refs))).scalars()) if refs else set()
    return {ref for ref in refs if ref.kind == "briefs" or _key(ref) in marked}


def list_all(scope: Scope, kind: str) -> list[Ref]:
    query = scope.select(mentions, mentions.c.key.startswith(f"outside:{kind}:")).with_only_columns(mentions.c.key)
    return [Ref(kind=kind, id=int(key.rpartition(":")[2])) for key in scope.connection.scalars(query)]
