"""The open parts of a sentence. Each reader turns its words into arguments, or declines them."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from gateway.language import places
from gateway.language.slots import (
    activities,
    authoring,
    errands,
    events,
    habits,
    library,
    mail,
    members,
    memory,
    people,
    planning,
    routines,
    targets,
    times,
    titles,
    trips,
)
from gateway.language.slots.titles import Found
from gateway.language.text import Span, Text

Reader = Callable[[Text, Span, Found], bool]

_LONGEST_BY_CUES = 220


@dataclass(frozen=True)
class Slot:
    read: Reader
    most_words: int
    """The most that it takes when more of the sentence follows."""
    to_the_end: bool = False
    """Whether it may also be all the rest of the message, however much or little that is."""
    is_open: bool = False
    """An open slot takes any words. It is read last, so that it knows what the others have found."""


def _open(read: Reader, most_words: int = 60) -> Slot:
    return Slot(read, most_words, to_the_end=True, is_open=True)


def _by_cues(read: Reader) -> Slot:
    """Make a slot that is a whole short message. Such a reader is tried on every message, so a long one is declined."""
    return Slot(
        lambda text, span, found: len(text.raw) <= _LONGEST_BY_CUES and read(text, span, found), 0, to_the_end=True
    )


def _place(text: Text, span: Span, found: Found) -> bool:
    found["place"] = text.cut(span) if text.tokens[span.start].word != "-" else "-" + text.cut(span)
    return True


def _known_place(text: Text, span: Span, found: Found) -> bool:
    """Mumbai, but not "a meeting"."""
    words = text.word_positions(span)
    found["place"] = text.cut(Span(words[0], words[-1] + 1))
    return bool(places.find(found["place"], in_passing=True))


def _day_part(text: Text, span: Span, found: Found) -> bool:
    names = {"lunchtime": "lunch", "tonight": "night", "eod": "closing", "end of day": "closing"}
    said = " ".join(text.words(span))
    found["part"] = names.get(said, said.removesuffix("s"))
    return found["part"] in type(text.local.hours).model_fields


def _kind(text: Text, span: Span, found: Found) -> bool:
    """my notes; the calendar"""
    others = {"calendar": "events", "diary": "events", "schedule": "events", "library": "links", "people": "people"}
    others["briefs"] = "briefs"
    found["kind"] = {**targets.KIND_WORDS, **others}.get(text.words(span)[0])
    return found["kind"] not in (None, "routines")


SLOTS = {
    "colon": Slot(titles.has_colon, 0),
    "comma": Slot(lambda text, span, _: span.end > span.start, 0),
    "from_now_on": Slot(targets.from_now_on, 3),
    "anything": Slot(lambda *_: True, 30, to_the_end=True),
    "whatever": Slot(lambda *_: True, 16),
    "title": Slot(titles.title, 60, is_open=True),
    "target": Slot(targets.target, 24, is_open=True),
    "named_target": Slot(targets.named_target, 24, is_open=True),
    "occasion": Slot(targets.occasion, 12, is_open=True),
    "kind": Slot(_kind, 1),
    # Reminders and tasks
    "errand": _open(errands.errand),
    "telling": _open(errands.telling),
    "task": _open(errands.task),
    "items": _open(errands.items),
    "steps": _open(errands.steps, 30),
    "several_steps": _open(partial(errands.steps, at_least=2), 0),
    "count": Slot(lambda text, span, _: text.times.number(span.start, span.end) is not None, 1),
    "estimate": Slot(partial(times.minutes, name="estimate_minutes"), 6),
    "addition": Slot(errands.addition, 5, is_open=True),
    "list": Slot(errands.list_name, 4),
    "to_list": Slot(errands.other_list, 4),
    "priority": Slot(errands.priority, 2),
    "level": Slot(errands.level, 1),
    # The calendar
    "event": _open(events.event),
    "event_rest": Slot(events.rest, 0, to_the_end=True),
    "room": Slot(events.room, 8, is_open=True),
    "timed_event": _open(events.timed_event),
    "location": Slot(events.location, 12, is_open=True),
    # Notes and links
    "note": _open(library.note),
    "text": _open(library.words, 30),
    "tags": Slot(library.tags, 6),
    "hashtags": Slot(library.hashtags, 6),
    "link": _open(library.link, 30),
    "bare_link": _open(library.bare_link, 0),
    "file": Slot(partial(library.file, name="file"), 8, is_open=True),
    "file_words": Slot(partial(library.file, name="text"), 8, is_open=True),
    "named_file": Slot(library.named_file, 8, is_open=True),
    # People
    "card": _open(people.card),
    "more_card": _open(people.card, 0),
    "reachable_card": _open(people.reachable_card, 0),
    "person": Slot(people.person, 4),
    "other_person": Slot(people.other_person, 4),
    "whose": Slot(people.whose, 4),
    "field": Slot(people.field, 4),
    "value": Slot(people.value, 14, is_open=True),
    "tie": Slot(people.tie, 4),
    "job": Slot(people.job, 5),
    "past": Slot(people.past, 5),
    # Sharing
    "members": Slot(members.members, 8),
    "member": Slot(members.members, 1),
    "members_own": Slot(members.members_own, 3),
    "shared_calendar": Slot(members.shared_calendar, 3),
    "group": Slot(members.group, 5),
    # Mail and accounts
    "recipients": Slot(partial(mail.people, name="to"), 7),
    "guests": Slot(partial(mail.people, name="who"), 7),
    "sender": Slot(partial(mail.people, name="sender"), 4),
    "senders": Slot(mail.senders, 3),
    "mail_about": Slot(partial(mail.about, name="about"), 8, is_open=True),
    "subject": Slot(partial(mail.about, name="subject"), 8, is_open=True),
    "calendar_name": Slot(partial(mail.about, name="name"), 5, is_open=True),
    "since": Slot(mail.since, 2),
    "body": _open(mail.body, 0),
    "mail_when": Slot(mail.at, 8),
    # Memory
    "new_kind": Slot(partial(memory.kind, name="to"), 2),
    "old_kind": Slot(partial(memory.kind, name=None), 2),
    "entity": Slot(partial(memory.subject, name="name"), 5),
    "alias": Slot(partial(memory.subject, name="alias"), 4),
    "owner": Slot(memory.owner, 3),
    "bare_name": Slot(memory.bare_name, 3),
    "phrase": Slot(partial(memory.phrase, name="said"), 6),
    "meaning": Slot(partial(memory.phrase, name="means"), 16),
    "plugin": Slot(partial(memory.phrase, name="plugin"), 3),
    "my_meeting": Slot(routines.my_meeting, 16, is_open=True),
    "past_days": Slot(memory.past_days, 6),
    "jargon": Slot(memory.jargon, 4),
    "equation": Slot(memory.equation, 0, to_the_end=True),
    "prediction": Slot(memory.prediction, 0, to_the_end=True),
    # Habits, plans for the day and trips
    "habit_question": _by_cues(habits.question),
    "activity": _by_cues(activities.activity),
    "what_next": _by_cues(planning.what_next),
    "day_plan": _by_cues(planning.day_plan),
    "trip": _by_cues(trips.trip),
    "trip_change": _by_cues(trips.change),
    # Routines
    "topic": Slot(routines.topic, 12, is_open=True),
    "one_topic": Slot(routines.one_topic, 12, is_open=True),
    "one_meeting": Slot(routines.one_meeting, 16, is_open=True),
    "watched": Slot(routines.watched, 12, is_open=True),
    "a_brief": Slot(routines.a_brief, 10, is_open=True),
    "name_of_topic": Slot(routines.name_of_topic, 6, is_open=True),
    "a_routine": Slot(routines.a_routine, 12, is_open=True),
    "routine": Slot(authoring.routine, 0, to_the_end=True),
    "cadence": Slot(routines.cadence, 14),
    "also_cadence": Slot(routines.cadence, 14),
    "repeat": Slot(routines.repeat, 14),
    "days_off": Slot(routines.days_off, 5),
    "channel": Slot(routines.channel, 3),
    "detector": Slot(routines.detector, 6),
    "quiet_hours": Slot(routines.quiet_hours, 9),
    "how_often": Slot(routines.how_often, 5),
    # Times and settings
    "when": Slot(times.when, 16),
    "plain_when": Slot(times.plain, 8),
    "span": Slot(times.stretch, 16),
    "also_span": Slot(times.stretch, 16),
    "old_when": Slot(times.old, 6),
    "correction": Slot(times.correction, 12),
    "delay": Slot(times.delay, 10),
    "back_on": Slot(times.back_on, 8),
    "later_by": Slot(partial(times.minutes, name="shift"), 6),
    "earlier_by": Slot(partial(times.minutes, name="shift", sign=-1), 6),
    "lasting": Slot(partial(times.minutes, name="minutes"), 6),
    "longer_by": Slot(partial(times.minutes, name="longer_by"), 6),
    "shorter_by": Slot(partial(times.minutes, name="longer_by", sign=-1), 6),
    "ahead": Slot(partial(times.minutes, name="alert_minutes"), 6),
    "nag_gap": Slot(partial(times.minutes, name="nag_minutes"), 4),
    "window": Slot(times.window, 5),
    "day_part": Slot(_day_part, 3),
    "clock": Slot(times.clock, 5, is_open=True),
    "place": Slot(_place, 6),
    "known_place": Slot(_known_place, 6),
}
