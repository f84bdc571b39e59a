"""A record in full, and a choice among records."""

from collections.abc import Sequence
from typing import Any

from gateway.actions.declaring import NEVER_MIND, Call, Reply
from gateway.actions.finding import Hit, stems
from routines import agenda
from routines.lines import describe, dotted, person_details
from store import changes
from store.messages import Offer
from store.records import Brief, Capture, Event, Link, Mail, Note, Person, Record, Task
from store.records.base import opening
from store.wording import Local, headline, listed

NOUNS = {
    **{kind: kind[:-1] for kind in ("tasks", "reminders", "events", "notes", "links", "routines", "briefs", "mails")},
    **{kind: kind[:-1] for kind in ("captures", "predictions", "lessons")},
    "people": "contact",
}
_MOST_CHOICES = 6


def describe_hit(hit: Hit, local: Local) -> str:
    one = hit.record.occurrence(hit.occurrence) if isinstance(hit.record, Event) and hit.occurrence else None
    return agenda.describe_occurrence(one, local) if one else describe(hit.record, local)


def in_full(call: Call, record: Record) -> list[str]:
    local = call.local
    more: Sequence[str | None] = ()
    match record:
        case Person():
            return [dotted(f"👤 {record.name}", record.relationship), *person_details(record, local)]
        case Note():
            noted = f"Noted {local.when(local.date_of(record.written_at))}."
            if record.content.startswith(record.title.removesuffix("…")):
                return [describe(record.but(title=record.content), local), noted]
            more = (record.content, noted)
        case Event():
            names = [person.name for one in record.people if (person := changes.get(call.scope, Person, one))]
            guests = f"Guests: {', '.join(record.attendees)}" if record.attendees else None
            more = (f"With {listed(names)}" if names else None, guests, record.description)
        case Mail():
            more = (record.snippet,)
        case Task():
            more = (record.details,)
        case Link():
            more = (record.summary,)
        case Capture():
            more = (opening(" ".join(record.text[:1000].split()), 400),)
        case Brief():
            return record.content.split("\n")
    return [describe(record, local), *filter(None, more)]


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
