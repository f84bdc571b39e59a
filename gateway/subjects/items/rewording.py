"""Changing or taking out some of a record's words, and leaving the rest."""

import re
from datetime import datetime
from itertools import islice
from typing import Literal

import regex
from rapidfuzz import fuzz

from gateway.base import NEVER_MIND, Arguments, Ask, Call, NoMatchError, Reply, say
from gateway.language import words
from gateway.language.intents import Target
from gateway.language.reading import read_time
from gateway.references import resolve
from gateway.references.choices import choices
from gateway.references.resolve import RecordHit
from gateway.registry import action
from store.errors import ActionError
from store.messages.wording import capitalize
from store.records.base import Record
from store.records.events import Event
from store.records.notes import Note
from store.records.reminders import Reminder
from store.records.tasks import Task

_ALIKE = 55
_MOST_WORDS = 200
_WORDED = (Task.KIND, Reminder.KIND, Event.KIND, Note.KIND)
_NAME = r"\p{Lu}\p{Ll}+(?:[ -]\p{Lu}\p{Ll}+)*\b"
_UNCLEAR = "I'm not sure what you'd like changed, so nothing has."


def _single_record(call: Call, target: Target, kinds: tuple[str, ...]) -> Record:
    spoken_of = call.last_record()
    if target.words or target.when:
        hits = resolve.resolve(call, target, kinds).sure
    else:
        hits = [RecordHit(spoken_of)] if spoken_of and spoken_of.KIND in kinds else []
    records = list({hit.record.ref: hit.record for hit in hits}.values())
    if len(records) != 1 and spoken_of not in records:
        raise NoMatchError(say(_UNCLEAR))
    return spoken_of if spoken_of and spoken_of in records else records[0]


def _phrase_pattern(phrase: str) -> str:
    return rf"(?<!\w){re.escape(re.sub(r'^(?:the|my) ', '', phrase, flags=re.IGNORECASE))}(?!\w)"


def _has_words(record: Record, pattern: str) -> bool:
    text = f"{_text_of(record)} {getattr(record, 'location', None) or ''}"
    return record.KIND in _WORDED and re.search(pattern, text, re.IGNORECASE) is not None


class Reword(Arguments):
    target: Target
    """Names the record by the words that are to change."""
    title: str
    of: Target = Target()
    """The record, if it is named apart from those words."""
    sure_only: bool = True


@action("items.reword", "write")
def reword(call: Call, args: Reword) -> Reply:
    """Put new words in the place of some in a title. In a note that says "X is Y", changing X gives it a new Y."""
    if (when := read_time(args.title, call.as_sent)) and when.rrule:
        raise NoMatchError(say(_UNCLEAR))
    old, record = _phrase_pattern(args.target.words or ""), call.last_record()
    if args.of.words or not (record and _has_words(record, old)):
        record = _single_record(call, args.of if args.of.words else args.target, _WORDED)
    update = call.actions[f"{record.KIND}.update"]
    if isinstance(record, Event) and not re.search(old, record.label, re.IGNORECASE) and _has_words(record, old):
        place = re.sub(old, lambda _: args.title, record.location or "", count=1, flags=re.IGNORECASE)
        return update(call, id=record.id, which="all", location=place)
    if args.of.words and not _has_words(record, old):
        raise NoMatchError(say(_UNCLEAR))
    if args.target.words is None or not isinstance(record, Note):
        title, count = re.subn(old, lambda _: args.title, record.label, count=1, flags=re.IGNORECASE)
        is_part = count and args.target.words and args.target.kind is None
        return update(call, id=record.id, which="all", title=title if is_part else args.title)
    is_definition = re.search(rf"{old}(?: is |: | = )", record.content, re.IGNORECASE)
    pattern = re.compile(rf"({old}(?: is|:| =)? ).+" if is_definition else f"(){old}", re.IGNORECASE)
    content, count = pattern.subn(lambda match: match[1] + args.title, record.content, count=1)
    if not count:
        raise NoMatchError(say(_UNCLEAR))
    return update(call, id=record.id, text=content, rewrite=True)


class Correct(Arguments):
    title: str
    if_alike: bool = False
    """The words may be no correction at all, so they count only if they are like some of the title's."""


@action("items.correct", "write")
def correct(call: Call, args: Correct) -> Reply:
    """Put words that were meant in the place of the likest in what was just saved: "sorry, I meant oat milk"."""
    hits = [
        hit
        for hit in resolve.load(call, call.recent[0] if call.recent and call.is_fresh else ())
        if hit.record.KIND in _WORDED
    ]
    if args.title.isdigit():  # Of something with a time of day, a small number is its new hour.
        hits = [hit for hit in hits if int(args.title) > 24 or not isinstance(hit.record.planned_for, datetime)]
    fits = [(*_likest(args.title, _text_of(hit.record)), hit.record) for hit in hits]
    likeness, text, record = max(fits, key=lambda fit: fit[0], default=(0, "", None))
    if record and likeness >= _ALIKE:
        return _rewrite(call, record, text)
    if record is None or args.if_alike or args.title.isdigit() or isinstance(record, Note):
        raise NoMatchError(say(_UNCLEAR))
    if len(hits) == 1 and (renamed := _with_its_like(record.label, args.title)):
        return _rewrite(call, record, renamed)
    if len(hits) == 1 and (isinstance(record, Event) or len(record.label.split()) <= len(args.title.split())):
        return _rewrite(call, record, args.title)
    renames = [
        (hit, f"{hit.record.KIND}.update", {"id": hit.record.id, "which": "all", "title": args.title}) for hit in hits
    ]
    return choices(call, f"Shall I rename this to “{args.title}”?", renames)


def _with_its_like(title: str, meant: str) -> str | None:
    """Put a name in the place of a title's only name, or "dinner" in that of its only word for an event."""
    if meant.lower() in words.EVENT_NOUNS:
        likes = [word for word in regex.finditer(r"\w+", title) if word[0].lower() in words.EVENT_NOUNS]
    elif regex.fullmatch(_NAME, meant):
        # A first word has its capital anyway, so it is known for a name only by its "'s".
        names = regex.finditer(rf"(?<= ){_NAME}|^{_NAME}(?=['’]s )", title)
        likes = [name for name in names if words.EVENT_NOUNS.isdisjoint(name[0].lower().split())]
    else:
        return None
    return title[: likes[0].start()] + meant + title[likes[0].end() :] if len(likes) == 1 else None


def _text_of(record: Record) -> str:
    return record.content if isinstance(record, Note) else record.label


def _rewrite(call: Call, record: Record, text: str) -> Reply:
    change = {"text": text, "rewrite": True} if isinstance(record, Note) else {"title": text, "which": "all"}
    return call.actions[f"{record.KIND}.update"](call, id=record.id, **change)


def _likest(meant: str, text: str) -> tuple[float, str]:
    """Find the run of words that is most like some others. Return how alike, and the text with those in its place."""
    old, size = list(islice(re.finditer(r"[\w'’-]+", text), _MOST_WORDS)), len(meant.split())

    def likeness(start: int, end: int) -> float:  # One number is as like another as can be.
        run = text[old[start].start() : old[end - 1].end()]
        shapes = (re.sub(r"\d+", "0", side.lower()) for side in (meant, run))
        return 0.9 * fuzz.ratio(*shapes) + 0.1 * fuzz.ratio(meant.lower(), run.lower())

    runs = ((start, end) for start in range(len(old)) for end in range(start + 1, min(len(old), start + size + 1) + 1))
    best, start, end = max(((likeness(*run), *run) for run in runs), default=(0, 0, 0))
    # "Oat milk" for "buy soy milk" takes the place of "soy" too, but never of the errand's verb.
    while end - start < size and start > 0 and old[start - 1][0].lower() not in words.ERRAND_VERBS | words.SMALL_WORDS:
        start -= 1
    return best, text[: old[start].start()] + meant + text[old[end - 1].end() :] if old else meant


class TakeOut(Arguments):
    target: Target = Target()
    text: str


@action("items.take_out", "write")
def take_out(call: Call, args: TakeOut) -> Reply:
    """Take some words out of a note, or a name out of an event."""
    record = _single_record(call, args.target, (Event.KIND, Note.KIND))
    text, phrase = _text_of(record), _phrase_pattern(args.text)
    # With the comma, "and" or "with" that tied it in.
    for pattern in (rf"{phrase}(?:, | and | & )", rf"(?:, | and | & | with |\n){phrase}", phrase):
        rest, count = re.subn(pattern, "", text, count=1, flags=re.IGNORECASE)
        if count and rest.strip():
            return _rewrite(call, record, rest.strip())
    raise ActionError(f"I can't take “{args.text}” out of that, so nothing has changed.\n{record.describe(call.local)}")


class AddPerson(Arguments):
    target: Target = Target()
    name: str
    sure_only: bool = True


@action("events.add_person", "write")
def add_person(call: Call, args: AddPerson) -> Reply:
    """Name one more person in an event's title. They are linked if they are a contact, and not invited."""
    event = _single_record(call, args.target, (Event.KIND,))
    title = f"{event.label} {'and' if ' with ' in event.label else 'with'} {args.name}"
    return call.actions["events.update"](call, id=event.id, which="all", title=title)


class AskFor(Arguments):
    id: int
    detail: Literal["location", "text"]


@action("events.ask_for", "write")
def ask_for(call: Call, args: AskFor) -> Reply:
    """Ask for an event's place or link, or for a note to add to it."""
    event = call.record(Event, args.id)
    question = "Where is it? A link will do." if args.detail == "location" else "What shall I note about it?"
    asking = Ask("events.update", {"id": event.id, "which": "all"}, args.detail)
    return Reply((f"{question} ({capitalize(event.title)})",), (NEVER_MIND,), asking=asking)
