"""New mentions of a subject, read from the change log. The user's own entries wait for the day's digest."""

from datetime import datetime, time, timedelta
from zlib import crc32

from routines.briefs import writing
from routines.kinds.base import Capability, RoutineResult
from routines.notices import candidates
from routines.runner.context import ScanContext
from store.changelog import changes, history
from store.messages import evidence, lists, notices
from store.messages.evidence import Evidence
from store.messages.model import Offer
from store.messages.wording import Local
from store.records.base import Record
from store.records.briefs import Brief
from store.records.routines import Routine
from store.time.schedules import TICK, instant

_DIGEST_AT = time(18)
_MAX_SHOWN = 15


def _digest_cutoff(context: ScanContext, watch: Routine) -> datetime:
    """Return the moment before which the user's own entries are reported. Later ones wait for the next digest."""
    if watch.schedule:
        return context.now + TICK
    days = context.local.today, context.local.today - timedelta(days=1)
    today, yesterday = (instant(datetime.combine(day, _DIGEST_AT), context.local.zone) for day in days)
    return today if context.reached(today) else yesterday


def _text(record: Record | None) -> str | None:
    return f"{record.label}\n{record.body}" if record else None


def _key(watch: Routine, record: Record) -> str:
    return f"topic-watch:{watch.id}:{record.KIND}:{record.id}:{crc32((_text(record) or '').encode())}"


def _is_news(context: ScanContext, watch: Routine, record: Record) -> bool:
    """Whether to report a record. A brief sent on this watch's channel only repeats what the user has read."""
    if isinstance(record, Brief) and not record.edited:
        author = next((routine for routine in context.routines if routine.id == record.routine_id), None)
        return author is not None and author.delivery != watch.delivery and context.covers(watch, record)
    return record.is_watched and context.covers(watch, record)


def _purpose(watch: Routine, local: Local) -> str:
    digest = "" if watch.schedule else f"; your own entries come together at {local.clock(_DIGEST_AT)}"
    return CAPABILITY.description + digest


def check(context: ScanContext, watch: Routine) -> RoutineResult:
    scope, cutoff = context.scope, _digest_cutoff(context, watch)
    watched = [kind for kind in scope.kinds.codes if scope.kinds[kind].IS_WATCHED]
    log = history.entries_for_watch(scope, watch.cursor or 0, watched, cutoff)
    cursor = max((entry.sequence for entry in log if entry.at < cutoff), default=watch.cursor)
    refs = dict.fromkeys(entry.ref for entry in log if entry.after and _text(entry.after) != _text(entry.before))
    records = filter(None, (changes.get_by_ref(scope, ref) for ref in refs))
    matches = {_key(watch, record): record for record in records if _is_news(context, watch, record)}
    mentioned = notices.mentioned(scope, matches)
    news = {key: record for key, record in matches.items() if key not in mentioned}
    if not news:
        return RoutineResult(watch, cursor=cursor)
    title, shown = f"New on {watch.topic}", lists.capped(writing.brief_rows(news.values(), context.local), _MAX_SHOWN)
    draft = candidates.list_draft(f"👁 {title}", shown, [Offer("Show all", "search.find", {"text": watch.topic})])
    grounds = Evidence(
        why=f"You asked to hear when anything mentions {watch.topic}.",
        proofs=tuple(map(evidence.record_state, news.values())),
        needs_all=False,
        mentions=tuple(news),
    )
    key = next(iter(news)).partition(":")[2]
    return RoutineResult(watch, [candidates.for_routine(watch, key, draft, title=title, grounds=grounds)], cursor)


CAPABILITY = Capability(
    key="topic-watch",
    name="Topic Watch",
    rank=7,
    description="tells you of new mentions",
    purpose=_purpose,
    timing="watching",
    needs_topic=True,
    reads_changes=True,
    check=check,
)
