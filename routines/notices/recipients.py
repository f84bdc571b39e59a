"""Who gets a record's alert."""

from store.db.scope import Scope
from store.records.base import Record
from store.spaces.shareable import Assignable


def for_alert(scope: Scope, record: Record) -> list[Scope]:
    """List the views of those who are to be alerted, given that of the record's owner or space.

    That is a group's chat, or else the assignee, or else every member. Until an assignee has accepted, the others are.
    """
    space = scope.household.own_space
    if space is None or space.has_chat:
        return [scope]
    assignee = record.assignee if isinstance(record, Assignable) else None
    return [scope.of(member) for member in space.members if member == assignee or assignee not in space.members]


def sharing_lines(reader: Scope, record: Assignable) -> list[str]:
    """Say whose a shared record is, and why the reader has its alert if it is another's."""
    household, space = reader.household, record.space(reader.local)
    if space and record.assignee in space.invited:
        return [f"This is for {household.name(record.assignee)}, who has yet to accept, so I'm telling you."]
    is_plainly_theirs = record.assignee == reader.user_id and not record.rotation
    sharing = (record.but(assignee=None) if is_plainly_theirs else record).but(done_by=None).sharing(reader.local)
    return [sharing[0].upper() + sharing[1:]] if sharing else []
