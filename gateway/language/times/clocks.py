"""Times of day, and times that count from now."""

import re
from dataclasses import replace
from datetime import timedelta

from gateway.language.times.numbers import Length, token_pattern
from gateway.language.times.parts import BARE, LIKELY, SURE, TIMES, WEAK, ClockTime, DayPart, Parts
from store.messages.wording import Local

NOON = 12 * 60
DAY = 24 * 60

token_pattern("with_colon", r"([0-9]{1,2}):([0-9]{2})(?::[0-5][0-9])?")
token_pattern("with_point", r"([0-9]{1,2})\.([0-5][0-9])")
token_pattern("run_together", r"([0-9]{1,2})([0-5][0-9])")
TIMES.vocabulary("meridiem_word", {"am": 0, "pm p": NOON})
TIMES.rule("meridiem", "{meridiem_word}")(lambda _, meridiem_word: meridiem_word)
TIMES.rule("meridiem", "a m")(lambda _: 0)
TIMES.rule("meridiem", "p m")(lambda _: NOON)
TIMES.vocabulary(
    "day_part",
    {"morning dawn": "morning", "afternoon": "afternoon", "evening": "evening", "night": "night", "lunchtime": "lunch"},
)


def _at(minutes: int, *, settled: bool, strength: int) -> Parts:
    return Parts(strength, clocks=(ClockTime(minutes, settled),))


def _face(hour: int, minute: int, strength: int, *, padded: bool = False) -> Parts | None:
    if minute > 59 or hour * 60 + minute > DAY:
        return None
    return _at(hour * 60 + minute, settled=padded or not 1 <= hour <= 12, strength=strength)


def only_clock(parts: Parts) -> ClockTime:
    assert parts.clocks
    return parts.clocks[0]


@TIMES.rule("face", "{with_colon}", "{with_point}", "{run_together}")
def _face_in_digits(_: Local, **shapes: re.Match[str]) -> Parts | None:
    """15:30, 6.45, 1030"""
    [(shape, match)] = shapes.items()
    strength = LIKELY if shape == "with_colon" else BARE
    return _face(int(match[1]), int(match[2]), strength, padded=match[1].startswith("0"))


@TIMES.rule("face", "{number:hour}", "{number:hour} [-] {number:minute}", "{number:hour} (oh|o) {number:early}")
def _face_in_numbers(_: Local, hour: int, minute: int | None = None, early: int = 0) -> Parts | None:
    """5, nine thirty, ten oh five"""
    if hour == 0 or (minute is not None and 0 < minute < 13):
        return None
    return _face(hour, minute or early, BARE)


@TIMES.rule("face", "{small:hour} [-] {small:minute}")
def _face_in_words(_: Local, hour: int, minute: int) -> Parts | None:
    """eleven ten. In figures that would be two hours."""
    return _face(hour, minute, BARE) if 10 <= minute < hour or minute == 10 else None


@TIMES.rule("clock", "[oh|zero] {number:hour} hundred [hours|hrs]", "zero {small:hour} {number:minute} [hours|hrs]")
def _hundred_hours(_: Local, hour: int, minute: int = 0) -> Parts | None:
    return _face(hour, minute, BARE, padded=True)


@TIMES.rule("clock", "{face} [[-] (oclock|o clock|ish)|in the] {meridiem}")
def _with_meridiem(_: Local, face: Parts, meridiem: int) -> Parts | None:
    """3pm, 11.00 a.m."""
    minutes = only_clock(face).minutes
    if minutes >= NOON + 60 and not meridiem:
        return None
    return _at(minutes % NOON + meridiem, settled=True, strength=SURE)


@TIMES.rule("clock", "{with_colon} a")
def _with_short_am(_: Local, with_colon: re.Match[str]) -> Parts | None:
    """3:18a"""
    hour, minute = int(with_colon[1]), int(with_colon[2])
    return _face(hour % 12, minute, LIKELY, padded=True) if hour <= 12 else None


@TIMES.rule("clock", "{face} ([-] (oclock|o clock|ish)|sharp)")
def _marked_as_a_time(_: Local, face: Parts) -> Parts:
    return face.stronger(SURE)


@TIMES.rule("clock", "{digits:hour} h [{digits:minute}]")
def _continental(_: Local, hour: re.Match[str], minute: re.Match[str] | None = None) -> Parts | None:
    """15h30"""
    return _face(int(hour[0]), int(minute[0]) if minute else 0, LIKELY if minute else WEAK, padded=True)


@TIMES.rule("clock", "{run_together} (hrs|hours|h)")
def _military(_: Local, run_together: re.Match[str]) -> Parts | None:
    """1400hrs. With three digits it is more likely a length."""
    hour, minute = run_together.groups()
    return _face(int(hour), int(minute), LIKELY, padded=True) if len(hour) == 2 else None


@TIMES.rule("clock", "[12|twelve|the|high] [oclock] (noon|noonish|midday|mid [-] day)")
def _noon(_: Local) -> Parts:
    return _at(NOON, settled=True, strength=LIKELY)


@TIMES.rule("clock", "[12|twelve] [oclock] (midnight|mid [-] night)")
def _midnight(_: Local) -> Parts:
    """The one that ends the day, so "Friday at midnight" is Friday night."""
    return _at(DAY, settled=True, strength=LIKELY)


@TIMES.rule("clock", "{face}")
def _plain(_: Local, face: Parts) -> Parts:
    return face


@TIMES.rule("offset", "[a] quarter")
def _quarter(_: Local) -> int:
    return 15


@TIMES.rule("offset", "three [-] quarters")
def _three_quarters(_: Local) -> int:
    return 45


@TIMES.rule("offset", "{number} (min|mins|minute|minutes)")
def _minutes(_: Local, number: int) -> int | None:
    return number if 0 < number < 60 else None


@TIMES.rule("round_offset", "{offset}", "{number}")
def _round_minutes(_: Local, offset: int = 0, number: int = 0) -> int | None:
    return offset or (number if number in (5, 10, 15, 20, 25) else None)


def _shifted(clock: Parts, minutes: int, strength: int) -> Parts:
    base = only_clock(clock)
    return _at((base.minutes + minutes) % DAY, settled=base.settled, strength=strength + clock.strength)


@TIMES.rule("time", "{round_offset} [-] (past|after) [-] {clock}", "{offset:round_offset} from {clock}")
def _past(_: Local, round_offset: int, clock: Parts) -> Parts:
    """quarter past 3, 20 minutes after noon"""
    return _shifted(clock, round_offset, LIKELY)


@TIMES.rule("time", "{offset} [-] (to|before|until|of) [-] {clock}")
def _to(_: Local, offset: int, clock: Parts) -> Parts | None:
    """quarter to five, three minutes to eight"""
    return None if only_clock(clock).minutes % 60 else _shifted(clock, -offset, LIKELY)


@TIMES.rule("time", "{round_offset} [-] (to|before|until|of) [-] {clock}")
def _bare_minutes_to(local: Local, round_offset: int, clock: Parts) -> Parts | None:
    """ten to five. "10 to 11" and "5 to 6pm" are left to be ranges."""
    time = _to(local, round_offset, clock) if round_offset >= (only_clock(clock).minutes // 60 % 12 or 12) else None
    return time and time.stronger(WEAK - LIKELY)


@TIMES.rule("time", "{length} ({direction}|past) {clock}")
def _counted_from_time(_: Local, length: Length, clock: Parts, direction: int = 1) -> Parts | None:
    """two hours before midnight"""
    base = only_clock(clock)
    minutes = base.minutes + direction * length.minutes
    is_same_day = length.elapsed is not None and base.settled and 0 <= minutes <= DAY
    return _at(minutes, settled=True, strength=SURE) if is_same_day else None


@TIMES.rule("time", "half [-] [(past|after) [-]] {clock}")
def _half_past(_: Local, clock: Parts) -> Parts:
    return _shifted(clock, 30, LIKELY)


@TIMES.rule("time", "{clock}")
def _time(_: Local, clock: Parts) -> Parts:
    return clock


@TIMES.rule("times", "{time} [<and> [at] {times}]")
def _times(_: Local, time: Parts, times: Parts | None = None) -> Parts | None:
    """8am and 8pm; 10, 12 and 17"""
    if times is None:
        return time
    clocks = (only_clock(time), *(times.clocks or ()))
    return Parts(max(time.strength, times.strength), clocks=clocks) if len(clocks) <= 12 else None


@TIMES.rule("times", "{time} [/] {times}")
def _times_with_no_and(local: Local, time: Parts, times: Parts) -> Parts | None:
    """8am 2pm and 8pm. Each has to be plainly a time of day, and later than the one before."""
    are_plain = min(time.strength, times.strength) >= LIKELY and only_clock(time).minutes < only_clock(times).minutes
    return _times(local, time, times) if are_plain else None


@TIMES.rule("time_in_part", "{time} (in the|at) {day_part}")
def _settled_by_part(_: Local, time: Parts, day_part: DayPart) -> Parts | None:
    clock = only_clock(time)
    minutes = clock.minutes if clock.settled else clock.minutes % NOON + NOON * (day_part != "morning")
    is_small_hours = day_part == "night" and clock.minutes % NOON < 6 * 60
    return None if is_small_hours else _at(minutes, settled=True, strength=SURE)


@TIMES.rule("times", "{time_in_part:time} <and> [at] ({time_in_part:times}|{times})")
def _times_in_parts(local: Local, time: Parts, times: Parts) -> Parts | None:
    """9 in the morning and 6 in the evening"""
    return _times(local, time, times) if all(clock.settled for clock in times.clocks or ()) else None


@TIMES.rule("half", "[to|in|at] [the] {meridiem}")
def _half(_: Local, meridiem: int) -> int:
    """The "pm" of "pm, sorry", as the minute at which that half of the day begins."""
    return meridiem


@TIMES.rule("hours", "{clock:start} (to|until) {clock:end}")
def _range_or_minutes(local: Local, start: Parts, end: Parts) -> Parts | None:
    """10 to 11 is a range, but ten to five is one time."""
    hours, until = only_clock(start).minutes / 60, only_clock(end).minutes / 60
    is_minutes = start.strength == BARE and hours in (10, 15, 20) and until % 1 == 0 and (until % 12 or 12) < hours
    return None if is_minutes else _range(local, start, end)


@TIMES.rule("hours", "from {time:start} <through> {time:end}", "between {time:start} (and|-|to) {time:end}")
def _stated_range(local: Local, start: Parts, end: Parts) -> Parts:
    return _range(local, start, end).stronger(WEAK)


@TIMES.rule("hours", "{time:start} (-|through) {time:end}")
def _range(_: Local, start: Parts, end: Parts) -> Parts:
    """2-3:30pm"""
    first, last = only_clock(start), only_clock(end)
    if last.settled and not first.settled:
        first = ClockTime((last.minutes - ((last.minutes - first.minutes) % NOON or NOON)) % DAY, settled=True)
    return Parts(max(start.strength, end.strength, WEAK), clocks=(first,), end_clock=last)


@TIMES.rule("hours", "{times}")
def _hours(_: Local, times: Parts) -> Parts:
    return times


@TIMES.rule("piece", "{hours} [{zone}] [approximately|on the dot|or so]")
def _clock_piece(_: Local, hours: Parts, zone: Parts | None = None) -> Parts | None:
    """3pm EST, 9-10 Tokyo time"""
    return hours.plus(zone) if zone else hours


@TIMES.rule("piece", "{with_colon} [{meridiem}]", "{digits} {meridiem}")
def _no_such_time(
    _: Local, with_colon: re.Match[str] | None = None, digits: re.Match[str] | None = None, meridiem: int | None = None
) -> Parts | None:
    """25:70, 14am"""
    typed = with_colon or digits
    if typed is None or (digits and not 12 < int(digits[0]) < 100):
        return None
    ending = "" if meridiem is None else " pm" if meridiem else " am"
    return Parts(WEAK, fault=f"{typed[0]}{ending} is not a time of day.")


@TIMES.rule("piece", "{times} (in the [early|late]|at) {day_part}", "[early|late] {day_part} at {times}")
def _time_in_a_part(_: Local, times: Parts, day_part: DayPart) -> Parts:
    """8 in the morning"""
    return replace(times, part=day_part).stronger(LIKELY)


@TIMES.rule("piece", "in the [early|late] {day_part}")
def _in_the_part(_: Local, day_part: DayPart) -> Parts:
    return Parts(LIKELY, part=day_part)


@TIMES.rule("piece", "[early|late|mid [-]] {day_part}")
def _part(_: Local, day_part: DayPart) -> Parts:
    return Parts(BARE, part=day_part)


@TIMES.rule("piece", "(dinner|tea) time | dinnertime | teatime")
def _mealtime(_: Local) -> Parts:
    return Parts(BARE, part="evening")


@TIMES.rule("piece", "first thing [in the morning]")
def _first_thing(_: Local) -> Parts:
    return Parts(LIKELY, part="morning")


TIMES.vocabulary("daily_stop", {"lunch": "afternoon", "work school": "evening", "dinner": "night"})


@TIMES.rule("piece", "after {daily_stop}", "before (bed|bedtime)", "at bedtime")
def _after_a_daily_stop(_: Local, daily_stop: DayPart = "night") -> Parts:
    """after lunch. It is as often part of the errand, so it counts only where a time must stand."""
    return Parts(WEAK, part=daily_stop)


@TIMES.rule("piece", "this time {day}")
def _this_time(local: Local, day: Parts) -> Parts:
    return replace(day, strength=SURE, clocks=(ClockTime(local.wall.hour * 60 + local.wall.minute, settled=True),))


@TIMES.rule("piece", "[the] same time [on] {day}", "{day} [,] [at] [the] same time")
def _same_time(_: Local, day: Parts) -> Parts:
    """For a move, which keeps the time of day unless told another."""
    return day.stronger(LIKELY)


@TIMES.rule("piece", "[later] this {day_part}", "[later] tonight")
def _this_part(local: Local, day_part: DayPart = "night") -> Parts:
    return Parts(SURE, day=local.today, part=day_part)


@TIMES.rule("piece", "[the] (eod|cob|end of [the] day|close of business)")
def _end_of_day(_: Local) -> Parts:
    return Parts(LIKELY, part="closing")


@TIMES.rule("piece", "(in|within) the next ({length}|{unit:length})")
def _within_the_hour(local: Local, length: Length) -> Parts | None:
    """Of days it is a stretch: "in the next 30 days"."""
    return from_now(local, length, SURE) if length.elapsed is not None else None


@TIMES.rule(
    "piece",
    "(in|after|within) [<roughly>] {length} [time|' time] [from now]",
    "[<roughly>] {length} (from now|later|hence)",
)
def _from_now(local: Local, length: Length) -> Parts:
    """in 20 mins, 3 days from now"""
    return from_now(local, length, SURE)


@TIMES.rule("piece", "in [<roughly>] {number} [']")
def _minutes_unsaid(_: Local, number: int) -> Parts | None:
    """in 15"""
    return Parts(WEAK, elapsed=timedelta(minutes=number)) if 0 < number <= 120 else None


def from_now(local: Local, length: Length, strength: int) -> Parts:
    if length.elapsed is not None:
        return Parts(strength, elapsed=length.elapsed)
    return Parts(strength, day=(local.wall + length.delta).date())
