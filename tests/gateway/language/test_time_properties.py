"""The reader never raises, and reads back what we print."""

from dataclasses import replace
from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bot.subjects import registry
from gateway.language.reading import read, read_time
from store.messages.wording import Local
from store.time.repeats import Repeat
from store.time.schedules import wall_time
from tests.support.user import User

pytestmark = pytest.mark.slow

ZONES = ["UTC", "Europe/Berlin", "America/New_York", "Asia/Kolkata", "Australia/Lord_Howe", "Pacific/Kiritimati"]
LOCALS = st.builds(
    Local,
    now=st.datetimes(datetime(2020, 1, 1), datetime(2060, 1, 1), timezones=st.just(UTC)),
    zone=st.sampled_from(ZONES).map(ZoneInfo),
    twelve_hour=st.booleans(),
    day_first=st.booleans(),
)
PIECES = [
    *("0", "1", "2", "5", "12", "24", "30", "31", "60", "99", "2027", "9999", "1.5", "3/4", "29/2", "31/4/27", "0:00"),
    *("23:59", "24:00", "2027-02-30", "1st", "5th", "31st", "-", ",", "and", "to", "at", "on", "in", "for", "from"),
    *("until", "every", "other", "next", "last", "this", "the", "of", "before", "after", "except", "starting", "ago"),
    *("am", "pm", "noon", "midnight", "half", "past", "quarter", "morning", "night", "today", "tomorrow", "monday"),
    *("fridays", "weekday", "weekend", "february", "may", "seconds", "minutes", "hours", "days", "weeks", "months"),
    *("years", "times", "daily", "twice a day", "UTC", "PST", "all day", "christmas", "end"),
]
TIME_SOUP = st.lists(st.sampled_from(PIECES), min_size=1, max_size=9).map(" ".join)
FRAMES = st.sampled_from(
    ["remind me {} to go", "todo: go {}", "schedule review {}", "move it to {}", "am I free {}", "{}"]
)


@settings(max_examples=400)
@given(st.text(max_size=60) | st.builds(str.format, FRAMES, TIME_SOUP), LOCALS)
def test_reading_never_raises_and_gives_arguments_that_its_action_takes(text, local):
    for intent in read(text, local, registry().phrasebook).intents:
        registry().actions[intent.action].arguments.model_validate(intent.arguments)


@settings(max_examples=150)
@given(
    FRAMES, TIME_SOUP, st.sampled_from(["schedule retro every friday at 3pm", "remind me daily at 8 to go", "todo: go"])
)
def test_acting_on_any_time_never_ends_in_an_apology(frame, soup, before):
    assert "Sorry" not in User().ask(before, frame.format(soup))


@given(LOCALS, st.integers(2, 5 * 365 * 24 * 60))
def test_a_printed_moment_and_day_read_back(local, minutes):
    moment = local.now.replace(second=0, microsecond=0) + timedelta(minutes=minutes)
    assert read_time(local.when(moment), local).start == wall_time(moment, local.zone).replace(fold=0)
    day = local.date_of(moment)
    assert read_time(local.when(day), local).as_said(local) == day


def days(most):
    return st.lists(st.integers(0, most), min_size=1, max_size=4, unique=True).map(sorted)


REPEATS = st.one_of(
    st.builds(Repeat, st.sampled_from(["MINUTELY", "HOURLY", "DAILY"]), st.integers(1, 6)),
    st.builds(Repeat, st.just("WEEKLY"), st.integers(1, 4), days(6).map(lambda some: tuple((0, day) for day in some))),
    st.builds(
        Repeat,
        st.just("MONTHLY"),
        st.integers(1, 6),
        monthdays=days(30).map(lambda some: tuple(day + 1 for day in some)),
    ),
    st.builds(
        Repeat, st.just("MONTHLY"), weekdays=st.tuples(st.tuples(st.sampled_from([1, 2, 4, -1]), st.integers(0, 6)))
    ),
    st.builds(Repeat, st.just("YEARLY"), monthdays=st.tuples(st.integers(1, 28)), months=st.tuples(st.integers(1, 12))),
    st.builds(
        Repeat, st.just("DAILY"), hours=days(23).filter(lambda some: len(some) > 1).map(tuple), minutes=st.just((15,))
    ),
)


@settings(max_examples=200)
@given(LOCALS, REPEATS, st.none() | st.integers(2, 30))
def test_a_printed_repeat_reads_back(local, repeat, count):
    repeat = replace(repeat, count=count)
    when = read_time(local.repeat(repeat), local)
    assert when is not None, local.repeat(repeat)
    assert when.rrule == str(repeat), local.repeat(repeat)
