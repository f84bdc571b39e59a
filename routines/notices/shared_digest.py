"""The quiet digest of what other members have done in the spaces that a user shares."""

from collections import defaultdict

from routines.notices import gate
from routines.scheduler.job_run import JobRun
from store.changelog import changes, history
from store.changelog.entries import Change
from store.db.scope import Scope
from store.db.tables import cursors
from store.messages import lists, notices
from store.messages.evidence import Evidence
from store.messages.lists import ListItem
from store.messages.model import Draft, Offer
from store.messages.wording import capitalize, join_dotted
from store.queues import jobs
from store.records.activities import Activity
from store.records.base import Record, Ref
from store.records.events import Event
from store.records.tasks import Task
from store.spaces.invitations import SOURCE
from store.spaces.shareable import Assignable, space_of

MUTE = "shared-digest"
"""Its name among the user's mutes."""
_MOST_EACH = 12
_WHY = "Someone that you share with has changed these."


def run(run: JobRun) -> None:
    with run.write() as scope:
        if gate.is_quiet(scope):
            return jobs.schedule(scope, jobs.DIGEST, 0, scope.preferences.quiet.next_end(scope.local))
        cursor, last = scope.rows(cursors, name=jobs.DIGEST).first(), changes.last_sequence(scope)
        rows = _rows(scope, history.members_entries_after(scope, cursor.sequence if cursor else 0))
        scope.put(cursors, {"name": jobs.DIGEST}, sequence=last, piece=0)
        if rows and MUTE not in scope.preferences.muted:
            mute, about = (
                Offer("Less of this", "spaces.digest", {"on": False}),
                tuple(row.ref for row in rows if row.ref),
            )
            draft = Draft(tuple(row.line for row in rows), (mute,), about, silent=True, outside=True)
            key, grounds = f"{jobs.DIGEST}:{last}", Evidence(why=_WHY)
            notices.post(scope, draft, key=key, source=SOURCE, title="Changes to what you share", grounds=grounds)
        return jobs.schedule(scope, jobs.DIGEST, 0, None)


def _rows(scope: Scope, entries: list[history.LogEntry]) -> list[ListItem]:
    """List each member's net changes under what they did, leaving out what the user can no longer see."""
    net: dict[tuple[int | None, Ref], Change] = {}
    for entry in entries:
        key = entry.actor_id, entry.ref
        net[key] = Change(net[key].before if key in net else entry.before, entry.after)
    made = {key: change for key, change in net.items() if change.before != change.after}
    logged = [change.after for change in made.values() if isinstance(change.after, Activity)]
    ticked = {ref for entry in logged if entry.outcome == "done" for ref in entry.series}
    sections = defaultdict[str, list[ListItem]](list)
    for (actor_id, ref), change in made.items():
        record = changes.get_by_ref(scope, ref) if change.after else change.before
        verb = "ticked off" if ref in ticked else _verb(change)
        if verb and record and space_of(record) in scope.household.spaces and not record.is_side_effect:
            title = f"{capitalize(scope.household.name(actor_id))} {verb}"
            sections[title].append(
                ListItem(_line(scope, record, verb), ref if change.after else None, is_heading=False)
            )
    return [row for title, rows in sections.items() for row in lists.section(title, lists.capped(rows, _MOST_EACH))][1:]


def _verb(change: Change) -> str | None:
    before, after = change.before, change.after
    if after is None:
        return "removed"
    if isinstance(after, Assignable) and after.completion and after.completion != getattr(before, "completion", None):
        return "ticked off"
    if before is None:
        return "added"
    is_same = before.model_dump(exclude=after.BOOKKEEPING) == after.model_dump(exclude=after.BOOKKEEPING)
    return None if is_same else "changed"


def _line(scope: Scope, record: Record, verb: str) -> str:
    if verb in ("removed", "ticked off"):
        where = f" · {record.list} list" if isinstance(record, Task) and record.list else ""
        return f"{'🗑' if verb == 'removed' else '☑'} {capitalize(record.label)}{where}"
    if isinstance(record, Assignable):
        return join_dotted(record.as_private().describe(scope.local), record.whose_job(scope.local))
    return (record.but(added_by=scope.user_id) if isinstance(record, Event) else record).describe(scope.local)
