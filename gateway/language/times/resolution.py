"""Resolves the parts of a time against the present."""

from dataclasses import replace
from datetime import date, datetime, timedelta
from zoneinfo import ZoneInfo

from dateutil.relativedelta import relativedelta

from gateway.language.times.clocks import DAY
from gateway.language.times.days import next_weekday
from gateway.language.times.hours import at_minutes, clock_minutes, clock_readings
from gateway.language.times.parts import ClockTime, Parts
from gateway.language.times.recurring import resolve_repeat
from gateway.language.times.when import When
from store.messages.wording import Local
from store.time.schedules import instant, wall_time


def resolve_time(parts: Parts, local: Local) -> When:
    if parts.fault:
        return When(start=local.wall, fault=parts.fault)
    if parts.others:
        return _several([resolve_time(alone, local) for alone in parts.each()])
    if parts.zone:
        in_zone = replace(local, zone=ZoneInfo(parts.zone))
        whens = resolve_time(replace(parts, zone=None), in_zone).each(in_zone)
        moments = [(when, instant(when.start, in_zone.zone)) for when in whens]
        return _several(
            [when.but(start=wall_time(at, local.zone), instant=at, zone=parts.zone) for when, at in moments]
        )
    if parts.repeats or len(parts.weekdays or ()) > 1 or len(parts.monthdays or ()) > 1:
        return _repeating(parts, local)
    if parts.elapsed is not None:
        moment = (local.now + parts.elapsed).replace(microsecond=0)
        return When(start=wall_time(moment, local.zone), instant=moment)
    whens = _once(parts, local)
    if parts.other_day:
        whens[1:] = _once(replace(parts, day=parts.other_day), local)[:1]
    return whens[0].but(other=whens[1]) if len(whens) > 1 else whens[0]


def resolve_half(hour: int, day: date | None, local: Local) -> When:
    """Resolve "am" or "pm" alone, given as the hour at which it begins, for a correction."""
    return resolve_time(Parts(day=day or local.today), local).but(day_said=day is not None, half=hour)


def _several(whens: list[When]) -> When:
    first, *more = sorted(whens, key=lambda when: (not when.fault, when.start))
    return first.but(more=tuple(more), other=None)


def _repeating(parts: Parts, local: Local) -> When:
    when, clocks = resolve_repeat(parts, local), parts.clocks or ()
    options = clock_readings(clocks[0], parts.part) if len(clocks) == 1 and not parts.end_clock else []
    others = [minutes for minutes in options if at_minutes(when.start.date(), minutes % DAY) != when.start]
    if len(options) != 2 or len(others) != 1 or when.instant or when.fault:
        return when
    return when.but(other=resolve_repeat(replace(parts, clocks=(ClockTime(others[0], settled=True),)), local))


def _once(parts: Parts, local: Local) -> list[When]:
    """List the readings of a time that does not repeat, the likelier first."""
    now, today, day = local.wall, local.today, parts.day or parts.start
    first, *more = clock_minutes(parts, local)
    options = clock_readings(parts.clocks[0], parts.part) if parts.clocks and not more else [first]
    if parts.or_today and (parts.clocks or parts.part) and at_minutes(today, options[0]) > now:
        day = today
    if day is None:
        starts = [at_minutes(today, minutes % DAY) for minutes in options]
        starts = [start if start > now else start + timedelta(days=1) for start in starts]
        # The nearest comes first unless it is in the small hours; but late at night "at 6:30" is the morning's.
        night = now.hour >= 21 or now.hour < 5
        starts.sort(key=lambda start: (start.hour < (5 if night else 7), start))
    else:  # "At 10 this week" is on no day yet, so neither reading of it has passed.
        now = datetime.min if parts.vague else now
        starts = sorted((at_minutes(day, minutes) for minutes in options), key=lambda start: start < now)
    when = When(
        start=starts[0],
        day_said=day is not None,
        clock_said=bool(parts.clocks),
        part_said=bool(parts.part),
        part=parts.part,
        last_day=parts.last_day,
        vague=bool(parts.vague),
        by_weekday=bool(parts.weekdays and not parts.monthdays and not parts.weekdays[0][0]),
        by_monthday=bool(parts.is_bare_monthday),
        onwards=parts.start is not None and parts.day is None,
        more_clocks=tuple(at_minutes(today, minutes).time() for minutes in more),
    )
    return [when, *(when.but(start=start) for start in starts[1:] if start > now)]


def resolve_span(parts: Parts, local: Local) -> When:
    """Resolve a time that lasts: "2-3:30pm", "for 45 minutes", "Monday to Wednesday", "Friday 6pm to Sunday 2pm"."""
    if parts.others:
        return _several([resolve_span(alone, local) for alone in parts.each()])
    if parts.run and not (parts.period or parts.until or parts.count or parts.start):
        first = next_weekday(local.today - timedelta(days=1), parts.run[0])
        parts = replace(parts, day=first, last_day=first + timedelta(days=(parts.run[1] - parts.run[0]) % 7))
        parts = replace(parts, habit=None, weekdays=None)
    if parts.clocks and parts.day and parts.last_day and not parts.repeats and (parts.end_clock or parts.run):
        # "3-5 June, 9am to 5pm" is those hours on each of the days.
        parts = replace(parts, period=("DAILY", 1), start=parts.day, until=parts.last_day, day=None, last_day=None)
    lasting, end_clock = parts.lasting, parts.end_clock or parts.until_clock
    is_length = lasting is not None and (not parts.repeats or bool(lasting.hours or lasting.minutes))
    when = resolve_time(replace(parts, lasting=None if is_length else lasting, until_clock=None), local)
    zone = ZoneInfo(when.zone) if when.zone else local.zone
    begins = when.schedule(local).first
    start, end = wall_time(begins, zone), None
    last_day = None if when.rrule else parts.until or parts.last_day
    while last_day and last_day < start.date():
        last_day += timedelta(weeks=1)
    if end_clock:
        day = last_day if parts.until and last_day else start.date()
        ends = [at_minutes(day, minutes) for minutes in clock_readings(end_clock, None)]
        later = [end if end > start else end + timedelta(days=1) for end in ends]
        end = later[0] if day > start.date() else min(later)
    elif lasting and is_length and not when.timed and not (lasting.hours or lasting.minutes):
        return when.but(last_day=start.date() + lasting - timedelta(days=1))
    elif lasting and is_length:
        end = start + lasting
    if end is None or when.fault:
        return when.but(last_day=last_day)
    minutes = max(1, (instant(end, zone) - begins) // timedelta(minutes=1))
    return when.but(minutes=minutes, last_day=None, other=when.other and when.other.but(minutes=minutes))


def past_day(parts: Parts, local: Local) -> date | None:
    """Return the day of something that has happened, for which "Monday" and "3 March" are the last ones."""
    day = parts.day or local.today
    if day > local.today and parts.weekdays:
        day -= timedelta(weeks=1)
    elif day > local.today and parts.monthdays:
        day -= relativedelta(years=1) if parts.months else relativedelta(months=1)
    return day if day <= local.today and not parts.repeats and not parts.fault else None
