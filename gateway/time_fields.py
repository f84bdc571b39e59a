"""Reads the times and repeats that a program or a form gives: as ISO 8601, as RFC 5545, or in words."""

import re
from collections.abc import Mapping
from dataclasses import replace
from datetime import date, datetime, time, timedelta
from typing import Any

from connectors.formats import series
from connectors.formats.batch import EntryError
from gateway import timing
from gateway.base import Call
from gateway.language.reading import read_time
from gateway.language.times.when import When
from store.errors import FieldError
from store.messages.wording import Due, Local
from store.patches import Start, check_year, due_of, wall_start
from store.records.base import Record
from store.records.events import Event
from store.records.reminders import Reminder
from store.text import clean_text
from store.time.repeats import Repeat
from store.time.schedules import Schedule, day_start

_TIME_HINT = "give a day such as 2027-03-11, a moment, or words."
_RULE_HINT = "give a rule such as FREQ=WEEKLY;BYDAY=MO, or words such as “every Monday”."
_PLAIN_RULE_HINT = "I can't follow that. Try words such as “every Monday” or “every 2 weeks until 1 June”."


def read_timing(
    call: Call, main: str, texts: Mapping[str, Any], *, record: Record | None, occurrence: Start | None
) -> dict[str, Any]:
    """Return a patch's fields for the `main` time, `end` and `rrule`. Words in one can say something of another."""
    current, shape = (record.planned_for, record.shape(call.local)) if record else (None, {})
    current = due_of(occurrence) if occurrence else current
    start, when = read_start(call, main, texts[main], current) if texts.get(main) else (None, None)
    values = _length_and_gaps(when)
    # A due time that is sent back as it was read is no change. It may be only a snooze.
    if main in texts and not (start and call.local.iso(due_of(start)) == shape.get("due")):
        values[main] = start
    if texts.get("end"):
        values["end"] = read_start(call, "end", texts["end"], due_of(start) if start else current)[0]
    rule = (texts.get("rrule") or (when and when.rrule) or "").strip().removeprefix("RRULE:")
    if rule and rule != shape.get("rrule"):
        values |= _read_rule(call, rule, main=main, start=values.get(main), record=record)
    elif "rrule" in texts:
        values["rrule"] = rule or None
    is_series = values.get("rrule", shape.get("rrule")) and not (when and when.instant)
    if is_series and isinstance(values.get(main), Schedule):
        values[main] = values[main].but(follows=True)  # A series keeps its wall time in a new zone, offset or none.
    return values


def read_start(call: Call, field: str, text: str, current: Due | None = None) -> tuple[Start, When | None]:
    """Read a day or a moment. With no offset it is the user's wall time; a bare time of day is on the current day."""
    text, local = text.strip(), call.as_sent
    try:
        if re.fullmatch(r"\d{4}-\d\d-\d\d", text):
            return check_year(date.fromisoformat(text)), None
        if re.match(r"\d{4}-\d\d-\d\d[T ]\d\d:", text):
            # A plus sign that was not escaped in an address arrives as a space.
            moment = datetime.fromisoformat(re.sub(r"(?<=:\d\d) (?=\d\d:\d\d$)", "+", text))
            check_year(moment)
            return Schedule.fixed(moment, local.zone) if moment.tzinfo else wall_start(moment, local.zone), None
        clock = time.fromisoformat(text) if re.fullmatch(r"\d\d:\d\d", text) else None
    except ValueError as error:
        raise FieldError(field, f"{error}.") from None
    if clock:  # A form's 10:00 is never the evening's.
        day = local.today + timedelta(days=clock <= local.wall.time())
        when = When(start=datetime.combine(day, clock), day_said=False)
    elif words := read_time(clean_text(text), local, spans=field == "start"):
        _check(field, when := words)
    else:
        raise FieldError(field, _TIME_HINT)
    if current and not (when.day_said or when.rrule):
        when = when.applied_to(timing.as_when(current, None, local), local)
    return timing.due_fields(when, local)["due"] if field == "due" else timing.to_start(when, local), when


def followable(call: Call, rule: str, first: Due) -> str:
    """Check a rule, and spell out the days that it takes from its start."""
    start = first.astimezone(call.local.zone) if isinstance(first, datetime) else first
    try:
        is_day = not isinstance(start, datetime)
        return series.normalize_rule(rule.removeprefix("RRULE:"), series.schedule_from(start), all_day=is_day)
    except EntryError as error:
        raise FieldError("rrule", f"{clean_text(str(error))}.", _PLAIN_RULE_HINT) from None


def _read_rule(call: Call, rule: str, *, main: str, start: Start | None, record: Record | None) -> dict[str, Any]:
    """Return a patch's fields for a new rule, which may also settle the first day and the time of day."""
    local, current, values = call.as_sent, record.planned_for if record else None, {}
    if "=" not in rule:
        new_start = start if start and due_of(start) != current else None
        when = read_time(clean_text(rule), _as_it_begins(local, rule, new_start, record), spans=True)
        if when is None or not (when.rrule or when.fault):
            raise FieldError("rrule", _RULE_HINT, _PLAIN_RULE_HINT)
        _check("rrule", when)
        values, rule = _length_and_gaps(when), when.rrule or ""
        if when.rule_implied:
            rule = re.sub(r";BY(?:DAY|MONTHDAY|MONTH)=[^;]*", "", rule)
        if record and (old_rule := record.shape(local).get("rrule")) and not when.timed:
            rule = str(Repeat.parse(rule).with_times_of(Repeat.parse(old_rule)))
        start = _start_with(when, new_start, current, local=local, keeps_day=main == "start") or start
    if (first := due_of(start) if start else current) is None:
        raise FieldError(main, "a repeat needs a day to start on.")
    if not isinstance(first, datetime) and (hour := re.search(r"(?i)BYHOUR=([01]?\d|2[0-3])\b", rule)):
        start = wall_start(datetime.combine(first, time(int(hour[1]))), local.zone)
        first = start.first
    return values | {"rrule": followable(call, rule, first)} | ({main: start} if start else {})


def _as_it_begins(local: Local, words: str, new_start: Start | None, record: Record | None) -> Local:
    """Return the user's time as on the day that a new rule takes effect, from which "for 4 weeks" counts."""
    if isinstance(record, Event) and re.search(r"(?i)\bfor (?!the next)", words):
        new_start = new_start or local.date_of(record.planned_for)
    if new_start:
        day = local.date_of(due_of(new_start))
    elif record and record.planned_for and not (isinstance(record, Reminder) and record.schedule.first <= local.now):
        day = local.date_of(record.planned_for)
    else:
        return local
    return replace(local, now=day_start(day, local.zone)) if new_start or day > local.today else local


def _start_with(
    when: When, new_start: Start | None, current: Due | None, *, local: Local, keeps_day: bool
) -> Start | None:
    """Return the start that a repeat in words leads to, or None if it stays. A time of day given apart from it wins."""
    if new_start is None and current is None:
        return timing.to_start(when, local)
    if when.instant:
        return new_start
    if isinstance(new_start, Schedule):
        return new_start.but(start=datetime.combine(when.start.date(), new_start.start.time()))
    if not when.timed or Repeat.parse(when.rrule or "").hours:
        return new_start and when.start.date()
    if current and not new_start and (keeps_day or when.rule_implied):
        return wall_start(datetime.combine(local.date_of(current), when.start.time()), local.zone)
    return wall_start(when.start, local.zone)


def _check(field: str, when: When) -> None:
    if when.fault:
        raise FieldError(field, when.fault)
    if when.more:
        raise FieldError(field, "one rule cannot hold all of those times. Make one for each.")
    if when.more_clocks:
        raise FieldError(field, "its times of day have to be at the same minutes past the hour. Make one for each.")


def _length_and_gaps(when: When | None) -> dict[str, Any]:
    values = {"minutes": timing.duration_minutes(when), "except_days": when.except_days} if when else {}
    return {name: value for name, value in values.items() if value}
