"""A record in one line, always from what is stored."""

from routines import agenda
from store.records import Preferences, Record, Reminder, Routine, Task
from store.wording import Local, counted, headline


def describe(record: Record, local: Local) -> str:
    match record:
        case Reminder():
            return f"⏰ {_reminder(record, local)}"
        case Task():
            return agenda.task_entry(record, local).text
        case Routine():
            return f"{'🔁' if record.enabled else '⏸'} {_routine(record, local)}"
        case Preferences():
            clock, order = "12-hour" if local.twelve_hour else "24-hour", "day" if local.day_first else "month"
            return f"⚙️ {record.zone}, {clock} clock, {order} first"
        case _:
            return headline(record.label)


def _reminder(reminder: Reminder, local: Local) -> str:
    title, repeat = headline(reminder.title), reminder.schedule.repeat
    if reminder.wakes_at is None:
        return f"{title} · {'done' if reminder.done_for else 'already sent'}"
    if repeat is None:
        return f"{title} · {local.when(reminder.wakes_at)}"
    elsewhere = f" ({reminder.schedule.zone} time)" if reminder.schedule.zone != local.zone.key else ""
    return (
        f"{title} · {local.repeat(repeat)}{'' if repeat.stride else elsewhere} · next {local.when(reminder.wakes_at)}"
    )


def _routine(routine: Routine, local: Local) -> str:
    if routine.schedule and routine.schedule.repeat:
        repeat = routine.schedule.repeat
        timing = local.repeat(repeat) + ("" if repeat.hours else f" at {local.clock(routine.schedule.start.time())}")
    else:
        hours = routine.due_within_hours or 0
        window = counted(hours // 24, "day") if hours > 48 and hours % 24 == 0 else counted(hours, "hour")
        timing = f"warns once of each task due within {window}{', or overdue' if routine.include_overdue else ''}"
    coming = f"next {local.when(routine.next_run)}" if routine.next_run else None
    state = coming if routine.enabled else "paused"
    return " · ".join(filter(None, (routine.name, timing, state)))
