"""A record in words, always from what is stored."""

from collections.abc import Sequence
from typing import Any

from gateway.actions.declaring import NEVER_MIND, Call, Reply
from gateway.actions.finding import Hit, stems
from routines import agenda
from store import changes
from store.messages import Offer
from store.records import Event, Link, Note, Person, Preferences, Record, Reminder, Routine, Task
from store.wording import MONTHS, Local, counted, headline, length, listed

NOUNS = {
    **{kind: kind[:-1] for kind in ("tasks", "reminders", "events", "notes", "links", "routines")},
    "people": "contact",
}
_MOST_CHOICES = 6


def describe(record: Record, local: Local) -> str:
    """In one line."""
    match record:
        case Reminder():
            return f"⏰ {_reminder(record, local)}"
        case Task():
            return agenda.task_entry(record, local).text
        case Event():
            return _event(record, local)
        case Note():
            sender = record.shared.sender if record.shared else None
            notes = (sender and f"from {sender}", _tags(record.tags), "archived" if record.archived else None)
            return _dotted(f"{'📌' if record.pinned else '📝'} {headline(record.title)}", *notes)
        case Person():
            ways = (ways[0].value for ways in (record.phones, record.emails) if ways)
            return _dotted(f"👤 {record.name}", record.relationship, _work(record), *ways)
        case Link():
            return _dotted(f"🔗 {headline(record.title)}", record.url, _tags(record.tags))
        case Routine():
            return f"{'🔁' if record.enabled else '⏸'} {_routine(record, local)}"
        case Preferences():
            clock, order = "12-hour" if local.twelve_hour else "24-hour", "day" if local.day_first else "month"
            return f"⚙️ {record.zone}, {clock} clock, {order} first"
        case _:
            return headline(record.label)


def describe_hit(hit: Hit, local: Local) -> str:
    one = hit.record.occurrence(hit.occurrence) if isinstance(hit.record, Event) and hit.occurrence else None
    return agenda.describe_occurrence(one, local) if one else describe(hit.record, local)


def in_full(call: Call, record: Record) -> list[str]:
    local = call.local
    more: Sequence[str | None] = ()
    match record:
        case Person():
            return [_dotted(f"👤 {record.name}", record.relationship), *person_details(record, local)]
        case Note():
            noted = f"Noted {local.when(local.date_of(record.written_at))}."
            if record.content.startswith(record.title.removesuffix("…")):
                return [describe(record.but(title=record.content), local), noted]
            more = (record.content, noted)
        case Event():
            names = [person.name for one in record.people if (person := changes.get(call.scope, Person, one))]
            more = (f"With {listed(names)}" if names else None, record.description)
        case Task():
            more = (record.details,)
        case Link():
            more = (record.summary,)
    return [describe(record, local), *filter(None, more)]


def person_details(person: Person, local: Local, field: str | None = None, label: str | None = None) -> list[str]:
    """All of them, or those of one field. A label narrows that only if they have something under it."""
    lines: dict[str, list[str]] = {}
    for name, sign in (("phones", "📞"), ("emails", "✉️")):
        ways = [way for way in getattr(person, name) if way.label == label and label] or getattr(person, name)
        lines[name] = [f"{sign} {way.value}{f' ({way.label})' if way.label else ''}" for way in ways]
    born = (
        person.birthday
        and f"{int(person.birthday[-2:])} {MONTHS[int(person.birthday[-5:-3]) - 1]} {person.birthday[:-6].strip('-')}"
    )
    plain = {
        "company": _work(person) and f"💼 {_work(person)}",
        "location": person.location and f"📍 {person.location}",
        "birthday": born and f"🎂 {born.strip()}",
        "last_contact": f"Last contact: {local.when(person.last_contact)}" if person.last_contact else None,
        "notes": person.notes,
    }
    lines |= {name: [line] for name, line in plain.items() if line}
    if field == "relationship":
        return [headline(person.relationship)] if person.relationship else []
    return (
        lines.get("company" if field == "title" else field, [])
        if field
        else [one for some in lines.values() for one in some]
    )


def choices(call: Call, question: str, options: Sequence[tuple[Hit, str, dict[str, Any]]]) -> Reply:
    """A numbered list with a button for each, which runs an action with some arguments."""
    shown, lines, offers = options[:_MOST_CHOICES], [question], []
    for number, (hit, name, arguments) in enumerate(shown, 1):
        label = hit.record.label
        typed = (
            str(number),
            *stems(label, stemmed=False),
            NOUNS[hit.record.KIND],
            *(["yes"] if len(shown) == 1 else []),
        )
        lines.append(f"{number}. {describe_hit(hit, call.local)}")
        offers.append(Offer(f"{number}. {headline(label)}", name, arguments, once=True, typed=typed))
    if options[_MOST_CHOICES:]:
        lines.append(f"…and {len(options) - len(shown)} more: name it more fully.")
    return Reply(tuple(lines), (*offers, NEVER_MIND), tuple(hit.ref for hit, _, _ in shown))


def _dotted(*parts: str | None) -> str:
    return " · ".join(filter(None, parts))


def _tags(tags: tuple[str, ...]) -> str:
    return " ".join(f"#{tag}" for tag in tags)


def _work(person: Person) -> str:
    return " at ".join(filter(None, (person.title, person.company)))


def _event(event: Event, local: Local) -> str:
    one = next(event.ending_after(local.now), None) or event.plain(event.schedule.first)
    line, repeat = agenda.describe_occurrence(one, local), event.schedule.repeat
    skipped = [
        local.date(event.plain(gone.original).days(local)[0])
        for gone in sorted(event.exceptions, key=lambda one: one.original)
        if gone.start is None and gone.original > local.now
    ]
    return _dotted(line, local.repeat(repeat) if repeat else None, f"not {listed(skipped[:4])}" if skipped else None)


def _reminder(reminder: Reminder, local: Local) -> str:
    title, repeat = headline(reminder.title), reminder.schedule.repeat
    if reminder.paused:
        return _dotted(title, local.repeat(repeat) if repeat else None, "paused")
    if reminder.wakes_at is None:
        return f"{title} · {'done' if reminder.done_for else 'already sent'}"
    lead = reminder.lead_minutes
    notes = (
        f"{length(abs(lead))} {'before' if lead > 0 else 'after'}" if lead else None,
        f"again every {length(reminder.nag_minutes)} until done" if reminder.nag_minutes else None,
    )
    if repeat is None:
        return _dotted(title, local.when(reminder.wakes_at), *notes)
    is_elsewhere = reminder.schedule.zone != local.zone.key and not repeat.stride
    rule = local.repeat(repeat) + (f" ({reminder.schedule.zone} time)" if is_elsewhere else "")
    return _dotted(title, rule, f"next {local.when(reminder.wakes_at)}", *notes)


def _routine(routine: Routine, local: Local) -> str:
    if routine.schedule and routine.schedule.repeat:
        repeat = routine.schedule.repeat
        timing = local.repeat(repeat) + ("" if repeat.hours else f" at {local.clock(routine.schedule.start.time())}")
    else:
        hours = routine.due_within_hours or 0
        window = counted(hours // 24, "day") if hours > 48 and hours % 24 == 0 else counted(hours, "hour")
        timing = f"warns once of each task due within {window}{', or overdue' if routine.include_overdue else ''}"
    coming = f"next {local.when(routine.next_run)}" if routine.next_run else None
    return _dotted(routine.name, timing, coming if routine.enabled else "paused")
