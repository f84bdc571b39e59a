"""The free stretches between busy ones."""

from collections.abc import Iterable
from datetime import datetime, timedelta

Stretch = tuple[datetime, datetime]


def free_between(start: datetime, end: datetime, busy: Iterable[Stretch], *, at_least: timedelta) -> list[Stretch]:
    """List the gaps in a period. `busy` must be in order of starts."""
    gaps, free_from = [], start
    for busy_from, busy_until in (*(stretch for stretch in busy if stretch[0] < end), (end, end)):
        if busy_from - free_from >= at_least:
            gaps.append((free_from, busy_from))
        free_from = max(free_from, busy_until)
    return gaps
