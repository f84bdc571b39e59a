"""A meeting within a day that has no place and no link."""

from collections.abc import Iterator
from datetime import timedelta

from routines.kinds import pre_meeting
from routines.memory.related import Meeting
from routines.observer.detectors import clashes
from routines.observer.detectors.base import DetectorContext, short, suggestion
from store.messages import evidence
from store.messages.findings import Finding

_AHEAD = timedelta(hours=24)


def detect(context: DetectorContext) -> Iterator[Finding]:
    """Find such meetings. Skip a clash, which may do away with the meeting, and one whose brief will offer the same."""
    scan = context.scan
    clashing = {occurrence.event.id for pair in clashes.overlapping(scan.occurrences) for occurrence in pair}
    for occurrence in scan.occurrences:
        event, title = occurrence.event, occurrence.title
        if not scan.now < occurrence.start <= scan.now + _AHEAD or event.id in clashing:
            continue
        if Meeting(scan.scope, occurrence, scan.people).lacks_place and not pre_meeting.will_brief(scan, occurrence):
            yield context.finding(
                event.id,
                f"{title} has no place",
                ("📍 This has no place or link yet:", occurrence.describe(context.local)),
                suggestion(f"Add a place to {short(title)}", "events.ask_for", id=event.id, detail="location"),
                why="It is a meeting within the next day, with no place or link.",
                proofs=[evidence.occurrence_state(occurrence, with_place=True)],
                until=occurrence.start,
            )
