"""Making a space, joining it and leaving it. A space that is left with one person becomes their private records."""

from collections.abc import Iterable
from dataclasses import replace

from store.accounts import users
from store.changelog import changes, fan_out
from store.changelog.entries import Change
from store.db import locking, tables
from store.db.scope import Scope
from store.db.tables import memberships, spaces
from store.queues import jobs
from store.records.preferences import Preferences
from store.records.reminders import Reminder
from store.spaces import connections
from store.spaces.model import Space, SpaceKind
from store.spaces.shareable import Assignable, Shareable


def _begin_sharing(scope: Scope) -> None:
    locking.lock_for_sharing(scope.connection)
    scope.connection.execute(tables.users.update().where(tables.users.c.id == scope.user_id).values(is_sharing=True))
    scope.refresh()


def create(scope: Scope, kind: SpaceKind, name: str = "") -> Space:
    """Make a space with the user as its owner and only member, and with their zone and formats."""
    _begin_sharing(scope)
    row = {"role": "group" if kind == "group" else "space", "name": name, "is_sharing": True}
    insert = tables.users.insert().values(**row, last_change=0, created_at=scope.now).returning(tables.users.c.id)
    inside = scope.of(scope.connection.execute(insert).scalar_one())
    inside.insert(spaces, kind=kind, owner_id=scope.user_id)
    changes.seed(inside, Preferences(**scope.preferences.model_dump(exclude={"id", "muted"})))
    jobs.schedule(inside, jobs.HOUSEKEEPING, 0, scope.now)
    scope.insert(memberships, space_id=inside.user_id, is_active=True)
    scope.refresh()
    return scope.household.spaces[inside.user_id]


def get(scope: Scope, space_id: int) -> Space | None:
    """Return a space that the user is in or is invited to."""
    if scope.rows(memberships, space_id=space_id).first() is None:
        return None
    return scope.of(space_id).household.own_space


def invitations(scope: Scope) -> list[Space]:
    return [space for row in scope.rows(memberships, is_active=False).all() if (space := get(scope, row.space_id))]


def records_in(scope: Scope, space_id: int) -> list[Shareable]:
    kinds = (kind for kind in scope.kinds.values() if issubclass(kind, Shareable))
    return [record for kind in kinds for record in changes.find(scope, kind, user_id=space_id)]


def move(scope: Scope, records: Iterable[Shareable], space_id: int | None) -> None:
    """Move records as part of sharing or leaving, which Undo does not take back."""
    mover = replace(scope, origin="membership", turn=None)
    changes.save_all(mover, (record.but(space_id=space_id) for record in records))


def invite(member: Scope, space: Space) -> None:
    _begin_sharing(member)
    if member.rows(memberships, space_id=space.id).first() is None:
        member.insert(memberships, space_id=space.id, is_active=False)


def join(member: Scope, space_id: int) -> None:
    _begin_sharing(member)
    if space_id not in member.household.spaces:
        member.put(memberships, {"space_id": space_id}, is_active=True)
        member.refresh()
        _log(member, [Change(None, record) for record in records_in(member, space_id)])


def _log(member: Scope, made: list[Change]) -> None:
    if made:
        fan_out.to_member(replace(member, origin="routine", turn=None), made, "membership", actor_id=member.user_id)


def leave(member: Scope, space_id: int, *, takes_own: bool = True) -> None:
    """Take a member out of a space, or withdraw their invitation. What they shared singly goes with them.

    The last to leave a space takes its records, so that they are not lost. A group's chat keeps its own.
    """
    member.refresh()
    if (space := get(member, space_id)) is None:
        return None
    if space.members == (member.user_id,) and not space.has_chat:
        return _dissolve(member, space)
    records = records_in(member, space_id)
    if space.kind == "people" and takes_own:
        _take_back(member, [record for record in records if record.added_by == member.user_id])
        records = records_in(member, space_id)
    member.connection.execute(member.delete(memberships, memberships.c.space_id == space_id))
    member.refresh()
    _log(member, [Change(record, None) for record in records])
    heir = member.of(next(other for other in (*space.members, space.id) if other != member.user_id))
    if space.owner_id == member.user_id:
        member.of(space_id).update_rows(spaces, {}, owner_id=heir.user_id)
    if len(space.everyone) == 2 and space.kind != "group":
        return _dissolve(heir, space)
    _reassign(heir, space_id, member.user_id)
    return _merge_with_twin(heir, heir.household.spaces[space_id])


def _merge_with_twin(member: Scope, space: Space) -> None:
    """Fold a space for single records into another that now has the same people."""
    twins = (other for other in member.household.of_kind("people") if other.id != space.id and space.kind == "people")
    if twin := next(
        (other for other in twins if set(other.members) == set(space.everyone) and not other.invited), None
    ):
        move(member, records_in(member, space.id), twin.id)
        users.remove(member.of(space.id))
        member.refresh()


def _reassign(member: Scope, space_id: int, leaver_id: int) -> None:
    """Pass a leaver's turns to the next in line, and their other jobs to everyone."""
    records = (record for record in records_in(member, space_id) if isinstance(record, Assignable))
    theirs = (record for record in records if leaver_id in (record.assignee, *record.rotation))
    passed_on = (record.next_turn() if record.assignee == leaver_id else record for record in theirs)
    mover = replace(member, origin="membership", turn=None)
    changes.save_all(mover, (record.checked(mover, record) for record in passed_on))


def _take_back(scope: Scope, records: Iterable[Shareable]) -> None:
    """Make records private. A reminder that the user set for another becomes one to tell them."""

    def own(record: Shareable) -> Shareable:
        if isinstance(record, Reminder) and not (record.is_for(scope.user_id) or record.rotation or record.is_over):
            return record.but(title=f"tell {scope.household.name(record.assignee)}: {record.title}")
        return record

    move(scope, map(own, records), None)


def _dissolve(heir: Scope, space: Space) -> None:
    _take_back(heir, records_in(heir, space.id))
    users.remove(heir.of(space.id))
    heir.refresh()


def leave_all(scope: Scope) -> None:
    """Take out a user who is being erased. What they have shared stays with the others."""
    for row in scope.rows(memberships).all():
        leave(scope, row.space_id, takes_own=False)
    connections.delete_all(scope)
