"""Rules expand as dateutil expands them, from any moment on, and one that cannot be followed says why."""

from dataclasses import replace
from datetime import datetime, timedelta
from itertools import islice
from random import Random

import pytest
from dateutil.rrule import rrulestr

from store import time_limit
from store.time.expansion import Expansion
from store.time.repeats import Repeat

START = datetime(2026, 12, 21, 9)


def random_rule(random):
    def some(values, chance, most=3):
        return tuple(sorted(random.sample(values, random.randint(1, most)))) if random.random() < chance else ()

    frequency = random.choice(["MINUTELY", "HOURLY", "DAILY", "WEEKLY", "WEEKLY", *["MONTHLY", "YEARLY"] * 3])
    is_long, is_yearly = frequency in ("MONTHLY", "YEARLY"), frequency == "YEARLY"
    nths = [1, 2, 4, 5, -1, -2] if is_long and random.random() < 0.5 else [0]
    return Repeat(
        frequency,
        interval=random.choice([1, 1, 2, 3, 7] if frequency != "MINUTELY" else [7, 45, 90, 700]),
        weekdays=tuple((random.choice(nths), day) for day in some(range(7), 0.5)),
        monthdays=some([1, 13, 28, 29, 30, 31, -1, -3], 0.3),
        months=some(range(1, 13), 0.3),
        hours=some(range(24), 0.3),
        minutes=some([0, 15, 30, 45], 0.3),
        positions=some([1, 2, 3, -1, -2], 0.25 * (frequency != "MINUTELY"), 2),
        year_days=some([1, 60, 200, 366, -1], 0.15 * is_yearly),
        weeks=some([1, 2, 20, 51, -1], 0.15 * is_yearly),
        week_start=random.choice([0, 0, 6, 2]),
        count=random.choice([None, None, 1, 9]),
    )


@pytest.mark.parametrize("seed", range(6))
def test_a_random_rule_gives_what_dateutil_gives(seed, monkeypatch):
    random, compared = Random(seed), 0
    for _ in range(50):
        rule, start = random_rule(random), datetime(1995, 1, 1) + timedelta(minutes=random.randrange(16_000_000))
        rule, last_year = Repeat.parse(str(rule)), start.year + (1 if rule.frequency in ("MINUTELY", "HOURLY") else 20)
        monkeypatch.setattr("datetime.MAXYEAR", last_year + 1)  # Where dateutil gives up its search.
        with time_limit.limited():
            ours = first_few(rule.expand(start, strict=True), last_year)
        assert ours == by_dateutil(rule, start, last_year), (str(rule), start)
        if ours:
            near = random.choice(ours) - timedelta(minutes=random.choice([0, 1, 5000]))
            later = [moment for moment in ours if moment >= near]
            assert list(islice(rule.expand(start, near, strict=True), len(later))) == later, (str(rule), start, near)
            compared += 1
    assert compared > 25


def first_few(moments, last_year):
    return [moment for moment in islice(moments, 20) if moment.year <= last_year]


def by_dateutil(rule, start, last_year):
    try:
        return first_few(rrulestr(str(rule), dtstart=start), last_year)
    except ValueError:  # Its steps never meet its hours.
        return []


def test_an_old_rule_looks_at_no_more_days_than_a_new_one(monkeypatch):
    looked_at, days_of_month = [], Expansion._days_of_month
    monkeypatch.setattr(Expansion, "_days_of_month", lambda *args: looked_at.append(args[1]) or days_of_month(*args))
    for rule in ("FREQ=YEARLY", "FREQ=MONTHLY;BYDAY=2TU", "FREQ=WEEKLY;INTERVAL=2", "FREQ=HOURLY;BYDAY=FR"):
        assert next(Repeat.parse(rule).expand(START.replace(year=1900), START)) >= START
    assert min(looked_at) >= START.date()


def test_a_rare_day_is_still_found():
    rule = Repeat.parse("FREQ=DAILY;BYMONTH=2;BYMONTHDAY=29;BYDAY=MO")
    assert [moment.year for moment in islice(rule.expand(START, strict=True), 3)] == [2044, 2072, 2112]


def test_a_day_that_a_month_lacks_is_its_last_unless_strict():
    rule, start = Repeat.parse("FREQ=MONTHLY;BYMONTHDAY=30;COUNT=3"), datetime(2027, 1, 30)
    assert [f"{day:%m-%d}" for day in rule.expand(start)] == ["01-30", "02-28", "03-30"]
    assert [f"{day:%m-%d}" for day in rule.expand(start, strict=True)] == ["01-30", "03-30", "04-30"]


@pytest.mark.parametrize(
    ("rule", "reason"),
    [
        ("FREQ=MINUTELY;INTERVAL=14;BYDAY=WE;BYHOUR=9;BYMINUTE=0", "never comes"),
        ("FREQ=YEARLY;BYMONTH=2;BYMONTHDAY=30", "never comes"),
        ("FREQ=HOURLY;INTERVAL=2;BYHOUR=10", "never comes"),
        ("FREQ=WEEKLY;BYDAY=MO;BYSETPOS=2", "never comes"),
        ("FREQ=DAILY;BYHOUR=25", "out of range"),
        ("FREQ=YEARLY;BYMONTH=13", "out of range"),
        ("FREQ=DAILY;INTERVAL=99999999999999999999", "out of range"),
        ("FREQ=DAILY;COUNT=99999999", "out of range"),
    ],
)
def test_a_rule_that_cannot_be_followed_says_why(rule, reason):
    assert reason in Repeat.parse(rule).fault(START)


def test_a_dense_rule_is_too_dense_only_if_it_goes_on():
    dense = Repeat.parse("FREQ=MINUTELY;INTERVAL=5")
    assert dense.is_too_dense(START)
    assert not replace(dense, count=12).is_too_dense(START)
    assert not replace(dense, until=START + timedelta(hours=8)).is_too_dense(START)
    assert not replace(dense, interval=15).is_too_dense(START)
    assert not replace(dense, hours=(9, 10)).is_too_dense(START)
