"""New mentions of a subject, read from the change log. The user's own entries wait for the day's digest."""

from datetime import datetime, timedelta
from zlib import crc32

from routines import catalog, tidings
from routines.briefs import writing
from routines.outlook import Outlook
from routines.tidings import Tiding
from store import changes, evidence, history, notices
from store.evidence import Grounds
from store.messages import Draft, Offer, heading
from store.records import Brief, Capture, Event, Link, Mail, Note, Person, Record, Routine, Task
from store.schedules import TICK, instant

_KINDS = [kind.KIND for kind in (Task, Note, Person, Link, Event, Brief, Mail, Capture)]


def _own_before(outlook: Outlook, watch: Routine) -> datetime:
    if watch.schedule:
        return outlook.now + TICK
    local = outlook.local
    today, yesterday = (
        instant(datetime.combine(local.today - timedelta(days=back), catalog.DIGEST_AT), local.zone) for back in (0, 1)
    )
    return today if outlook.reached(today) else yesterday


def _words(record: Record | None) -> str | None:
    return f"{record.label}\n{record.body}" if record else None


def _is_news(outlook: Outlook, watch: Routine, record: Record) -> bool:
    """A brief that the user was shown where this watch speaks only repeats what they have read."""
    if isinstance(record, Brief) and not record.edited:
        maker = next((one for one in outlook.routines if one.id == record.routine_id), None)
        return maker is not None and maker.delivery != watch.delivery and outlook.covers(watch, record)
    return outlook.covers(watch, record)


def look(outlook: Outlook, watch: Routine, *, everything: bool = False) -> tuple[list[Tiding], int | None]:
    """Also gives the watch's new cursor. With `everything`, nothing waits for the digest."""
    scope = outlook.scope
    own_before = outlook.now + TICK if everything else _own_before(outlook, watch)
    entries = history.after(scope, watch.cursor or 0, _KINDS, own_before)
    cursor = max((entry.sequence for entry in entries if entry.at < own_before), default=watch.cursor)
    refs = dict.fromkeys(entry.ref for entry in entries if entry.after and _words(entry.after) != _words(entry.before))
    records = (record for ref in refs if (record := changes.follow(scope, ref)) and _is_news(outlook, watch, record))
    keyed = {
        f"topic-watch:{watch.id}:{one.KIND}:{one.id}:{crc32((_words(one) or '').encode())}": one for one in records
    }
    told = notices.mentioned(scope, keyed)
    found = {key: record for key, record in keyed.items() if key not in told}
    if not found:
        return [], cursor
    title, shown = f"New on {watch.topic}", writing.capped(writing.entries(found.values(), outlook.local), 15)
    draft = Draft(
        (heading(f"👁 {title}"), *(one.line for one in shown)),
        (Offer("Show all", "search.find", {"text": watch.topic}),),
        tuple(one.ref for one in shown if one.ref),
    )
    grounds = Grounds(
        why=f"You asked to hear when anything mentions {watch.topic}.",
        proofs=tuple(map(evidence.of, found.values())),
        needs_all=False,
        mentions=tuple(found),
    )
    return [tidings.of(watch, next(iter(found)).partition(":")[2], title, draft, grounds, None)], cursor
