"""The brief before a meeting, and the follow-up after it."""

import re

from routines import agenda, catalog
from routines.agenda import Entry
from routines.briefs import writing
from routines.briefs.writing import Written, capped, entries
from routines.lines import dotted
from routines.related import Meeting
from store import accounts, likeness
from store.messages import Draft, Line, Offer, heading
from store.records import Brief, BriefKind, Capability, Capture, Link, Mail, Note, Person, Task
from store.scope import Scope
from store.wording import Local, headline, listed

LAST_MET = "Last met"


def _blank(meeting: Meeting, kind: BriefKind, capability: Capability, topic: str | None, local: Local) -> Brief:
    one = meeting.one
    title = dotted(catalog.titled(capability, topic), headline(one.title), local.date(one.days(local)[0]))
    # A meeting needs one follow-up, whichever routine drafts it.
    key = writing.meeting_key(kind, one, topic if kind == "pre_meeting" else None)
    return Brief(
        key=key, kind=kind, title=title, content="", event_id=one.event.id, occurrence=one.original, topic=topic
    )


def _open_tasks(meeting: Meeting) -> list[Task]:
    return [task for task in meeting.related(Task) if task.status != "done"]


def _person(person: Person, local: Local) -> Entry:
    work = " at ".join(filter(None, (person.title, person.company)))
    spoke = f"last contact {local.date(person.last_contact)}" if person.last_contact else None
    return Entry(dotted(f"👤 {person.name}", person.relationship, work, spoke, person.notes), person.ref)


def before(scope: Scope, meeting: Meeting, topic: str | None = None) -> Written | None:
    local, one, last, still_open = scope.local, meeting.one, meeting.last_one(), _open_tasks(meeting)
    known = {way.value.casefold() for person in meeting.people for way in person.emails}
    guests = [Entry(f"👤 {guest}", is_heading=False) for guest in one.event.attendees if guest.casefold() not in known]
    sections = {
        "About": [Entry(one.event.description, is_heading=False)] if one.event.description else [],
        "People": capped([*(_person(person, local) for person in meeting.people), *guests]),
        "Tasks": capped(entries(still_open, local)),
        "Notes": capped(entries((note for note in meeting.related(Note) if not note.archived), local)),
        "Links": capped(entries(meeting.related(Link), local), 3),
        "Captures": capped(entries(meeting.related(Capture), local), 3),
        "Recent mail": entries(sorted(meeting.related(Mail), key=lambda mail: mail.at, reverse=True)[:3], local),
        LAST_MET: [Entry(agenda.describe_occurrence(last, local), last.ref)] if last else [],
    }
    offers = [agenda.tick(task, local) for task in still_open[:3]]
    offers.append(Offer("Add a note", "events.ask_for", {"id": one.event.id, "detail": "text"}, alone=True))
    lead = [Entry(agenda.describe_occurrence(one, local), one.ref)]
    blank = _blank(meeting, "pre_meeting", "pre-meeting-brief", topic, local)
    return writing.written(scope, blank, "📋", sections, offers, lead, catalog.titled("pre-meeting-brief", topic))


def after(scope: Scope, meeting: Meeting, topic: str | None = None) -> Written:
    local, one = scope.local, meeting.one
    names = [person.name.split()[0] for person in meeting.people]
    greeting = listed(names) if names else "all"  # A name that is no contact's may as well be a firm's.
    guests = re.search(r"\bwith (.*?)(?: about |$)", one.title)
    who = set(
        likeness.plain_words(" ".join((guests[1] if guests else "", *(person.name for person in meeting.people))))
    )
    about = next((" ".join(part) for part in meeting.subjects if not who & set(likeness.plain_words(part[0]))), None)
    about = about if about and (" " in about or about[0].isupper() or f"about {about}" in one.title) else None
    day = one.days(local)[0]
    when = {0: "today", 1: "yesterday"}.get((local.today - day).days, f"on {local.date(day)}")
    steps = [f"• {headline(task.title)}" for task in _open_tasks(meeting)[: writing.FEW]]
    blank = _blank(meeting, "follow_up", "follow-up-watch", topic, local)
    lines: tuple[str | Line, ...] = (
        heading(f"✍️ {blank.title}"),
        "",
        f"Hi {greeting},",
        f"Thanks for your time {when}{f' on {about}' if about else ''}.",
        *(("Next steps as I have them:", *steps) if steps else ()),
        "Let me know if I've missed anything.",
    )
    errand = {"title": f"Follow up: {one.title}", "when": "tomorrow"}
    offers = (
        Offer("Remind me tomorrow", "reminders.create", errand, once=True),
        Offer("Make it a task", "tasks.create", errand, once=True),
        Offer("Add a note", "events.ask_for", {"id": one.event.id, "detail": "text"}, alone=True),
    )
    can_send = meeting.addresses and accounts.every(scope, "mail")
    by_mail = (Offer("Send by email", "mails.follow_up", {"key": blank.key}),) if can_send else ()
    draft = Draft(lines, (*by_mail, *offers))
    return Written(blank.but(content=draft.text, made_at=scope.now), draft)
