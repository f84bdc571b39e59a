"""A record in one line, always from what is stored."""

from routines import agenda, catalog
from store.records import (
    Brief,
    Capture,
    Entity,
    Event,
    Lesson,
    Link,
    Mail,
    Note,
    Person,
    Prediction,
    Preferences,
    Record,
    Reminder,
    Routine,
    Task,
)
from store.schedules import TICK
from store.wording import MONTHS, Local, headline, length, listed, stretch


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
            return dotted(f"{'📌' if record.pinned else '📝'} {headline(record.title)}", *notes)
        case Person():
            ways = (ways[0].value for ways in (record.phones, record.emails) if ways)
            return dotted(f"👤 {record.name}", record.relationship, _work(record), *ways)
        case Link():
            return dotted(f"🔗 {headline(record.title)}", record.url, _tags(record.tags))
        case Routine():
            return f"{'🔁' if record.enabled else '⏸'} {dotted(record.name, *catalog.says(record, local))}"
        case Mail():
            who = (
                f"to {listed(record.recipients[:3])}"
                if record.is_own and record.recipients
                else record.sender_name or record.sender
            )
            return dotted(f"{'📩' if record.unread else '✉️'} {who}", record.label, local.when(record.at))
        case Capture():
            return dotted(f"📥 {record.title}", record.source, local.when(local.date_of(record.at)))
        case Prediction():
            state = {
                None: f"I'll ask {local.when(record.day)}" if record.ask_at else "not settled",
                True: "came true",
                False: "did not",
            }[record.came_true]
            return dotted(f"🔮 {record.percent}%: {headline(record.claim)}", state)
        case Lesson():
            meaning = (
                f"“{record.means}”"
                if record.sort == "phrase"
                else f"{'an' if record.means == 'events' else 'a'} {record.means[:-1]}"
            )
            return (
                f"🎓 “{record.said}” means {meaning}"
                if record.sort == "phrase"
                else f"🎓 What is put like “{record.example}” is {meaning}"
            )
        case Entity():
            return f"🏷 {record.name} is also called {listed(record.aliases)}" if record.aliases else f"🏷 {record.name}"
        case Brief():
            return f"📄 {record.title}"
        case Preferences():
            clock, order = "12-hour" if local.twelve_hour else "24-hour", "day" if local.day_first else "month"
            return f"⚙️ {record.zone}, {clock} clock, {order} first"
        case _:
            return headline(record.label)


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
        "keep_in_touch": f"Keep in touch every {stretch(days)}" if (days := person.keep_in_touch_days) else None,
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


def dotted(*parts: str | None) -> str:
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
        if gone.start is None and gone.original > local.now and event.schedule.next_after(gone.original - TICK)
    ]
    return dotted(line, local.repeat(repeat) if repeat else None, f"not {listed(skipped[:4])}" if skipped else None)


def _reminder(reminder: Reminder, local: Local) -> str:
    title, repeat = headline(reminder.title), reminder.schedule.repeat
    if reminder.paused:
        return dotted(title, local.repeat(repeat) if repeat else None, "paused")
    if reminder.wakes_at is None:
        return f"{title} · {'done' if reminder.done_for else 'already sent'}"
    lead = reminder.lead_minutes
    notes = (
        f"{length(abs(lead))} {'before' if lead > 0 else 'after'}" if lead else None,
        f"again every {length(reminder.nag_minutes)} until done" if reminder.nag_minutes else None,
    )
    if repeat is None:
        return dotted(title, local.when(reminder.wakes_at), *notes)
    is_elsewhere = reminder.schedule.zone != local.zone.key and not repeat.stride
    rule = local.repeat(repeat) + (f" ({reminder.schedule.zone} time)" if is_elsewhere else "")
    return dotted(title, rule, f"next {local.when(reminder.wakes_at)}", *notes)
