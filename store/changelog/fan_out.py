"""Copies the changes to shared records into the logs of the other members, each as far as they may see it.

Their watches, vectors, pinned agendas and digests then follow their own logs, as for a private record.
"""

from collections.abc import Sequence
from datetime import timedelta

from store.changelog import entries
from store.changelog.entries import Change
from store.db.scope import Origin, Scope
from store.queues import jobs
from store.spaces.shareable import Shareable, space_of

_DIGEST_AFTER = timedelta(minutes=30)


def _readers(scope: Scope, space_id: int | None) -> set[int]:
    space = scope.household.spaces.get(space_id or 0)
    return {*space.members, *([space.id] if space.kind == "group" else ())} - {scope.user_id} if space else set()


def to_members(scope: Scope, made: Sequence[Change]) -> None:
    seen: dict[int, list[Change]] = {}
    for change in made:
        could_see, can_see = (_readers(scope, space_of(side)) for side in (change.before, change.after))
        for user_id in could_see | can_see:
            visible = Change(
                change.before if user_id in could_see else None, change.after if user_id in can_see else None
            )
            seen.setdefault(user_id, []).append(visible)
    origin: Origin = scope.origin
    if origin in ("user", "import"):
        origin = "group" if scope.is_group else "member"
    for user_id in sorted(seen):
        to_member(scope.of(user_id), seen[user_id], origin, actor_id=scope.actor_id)


def to_member(member: Scope, made: Sequence[Change], origin: Origin, *, actor_id: int) -> None:
    entries.append(member, made, origin, actor_id=actor_id)
    if origin == "member" and not member.is_group and not jobs.due_times(member, jobs.DIGEST):
        jobs.schedule(member, jobs.DIGEST, 0, member.now + _DIGEST_AFTER)
    for record in (change.record for change in made if origin != "routine"):
        if isinstance(record, Shareable):
            record.after_others_change(member)
