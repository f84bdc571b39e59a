"""One search over everything, and questions that a record answers."""

from collections.abc import Collection
from dataclasses import replace

from gateway.actions import finding
from gateway.actions.declaring import Arguments, Call, Missing, Reply, action, say
from gateway.actions.describing import NOUNS, describe_hit, in_full
from gateway.actions.finding import Hit
from gateway.actions.paging import Paged, page
from gateway.language import guessing, words
from gateway.language.intents import Target
from gateway.language.text import Text
from routines.agenda import Entry
from routines.lines import describe
from store import changes, index
from store.records import Brief, Mail, Note, Record, Ref, Reminder, Routine, Task
from store.records.base import opening

_KINDS = ("tasks", "reminders", "events", "notes", "people", "links")
_MOST_HITS = 200


class Find(Paged):
    text: str | None = None
    kind: str | None = None
    list: str | None = None
    """The list that was asked about. It narrows nothing, since each hit says which list it is on."""


@action("search.find", "read")
def find(call: Call, given: Find) -> Reply:
    """Look for words in tasks, reminders, events, notes, people and links."""
    if not given.text:
        return find.ask(given, "text", "What shall I look for?")
    scope, kinds = call.scope, [given.kind] if given.kind and given.kind in (*_KINDS, Brief.KIND) else _KINDS
    query = given.text.rstrip("?").strip(' "“”') or given.text
    terms, telling = _terms(query), guessing.telling_words(Text(query, call.local))
    if refs := hits(call, query, kinds):
        return _results(call, "I found", refs, terms, given)
    if near := index.matching(scope, telling, kinds, _MOST_HITS, every=False):
        raise Missing(_results(call, f"Nothing has all of “{opening(query)}”. The nearest", near, terms, given))
    noun = f"no {NOUNS[given.kind]}" if given.kind in _KINDS and given.kind else "nothing"
    raise Missing(replace(say(f"I have {noun} about “{opening(query)}”."), topic=given.kind))


def _terms(query: str) -> list[str]:
    return [term for term in query.split() if term.lower() not in words.SMALL_WORDS] or query.split()


def hits(call: Call, query: str, kinds: Collection[str] = _KINDS) -> list[Ref]:
    """Best first."""
    scope, has_marks = call.scope, not all(character.isalnum() or character.isspace() for character in query)
    return (
        (index.containing(scope, query, kinds, _MOST_HITS) if has_marks else [])
        or index.matching(scope, _terms(query), kinds, _MOST_HITS, every=True)
        or index.matching(scope, guessing.telling_words(Text(query, call.local)), kinds, _MOST_HITS, every=True)
        or (index.containing(scope, query, kinds, _MOST_HITS) if not query.isascii() or query.isdigit() else [])
    )


def _results(call: Call, title: str, refs: list[Ref], terms: list[str], given: Find) -> Reply:
    records = sorted(filter(None, (changes.follow(call.scope, ref) for ref in refs)), key=_is_over)
    if len(records) == 1 and title == "I found":
        return replace(say(*in_full(call, records[0]), about=(records[0],)), topic=records[0].KIND)
    entries = [Entry(_line(call, record, terms), record.ref) for record in records]
    return replace(page(title, entries, find.name, given), topic=records[0].KIND)


def _is_over(record: Record) -> bool:
    if isinstance(record, Reminder):
        return record.wakes_at is None
    return (isinstance(record, Task) and record.status == "done") or (isinstance(record, Note) and record.archived)


def _line(call: Call, record: Record, terms: list[str]) -> str:
    """For a long note, with the part that matched."""
    line = describe(record, call.local)
    if isinstance(record, Note) and not any(term.lower() in line.lower() for term in terms):
        places = [place for term in terms if (place := record.content.lower().find(term.lower())) >= 0]
        start = record.content.rfind(" ", 0, max(0, min(places, default=0) - 30)) + 1
        return f"{line} · …{opening(' '.join(record.content[start:].split()), 120)}" if places else line
    return line


class Answer(Arguments):
    text: str
    likely: str | None = None
    """The kind that the question seems to be about, in which a partial match is worth showing."""


@action("search.answer", "read")
def answer(call: Call, given: Answer) -> Reply:
    """Answer a question with the records that hold all of its telling words."""
    terms = guessing.telling_words(Text(given.text, call.local))
    asked = Find(text=" ".join(terms), kind=given.likely)
    if refs := index.matching(call.scope, terms, _KINDS, _MOST_HITS, every=True):
        return _results(call, "I found", refs, terms, asked.but(kind=None))
    if given.likely and (near := index.matching(call.scope, terms, [given.likely], _MOST_HITS, every=False)):
        return replace(_results(call, "The nearest I have", near, terms, asked), is_a_guess=True)
    raise Missing(say(f"I have nothing about “{opening(asked.text or given.text)}”."))


class Show(Arguments):
    target: Target


@action("items.show", "read")
def show(call: Call, given: Show) -> Reply:
    """Show in full the record that some words, "it" or a place in the last list refer to."""
    target = given.target
    if target.words or target.when or target.soonest:
        hits = finding.resolve(call, target, finding.KINDS).sure
        if hits and isinstance(hits[0].record, Routine):  # What it wrote is more worth showing.
            hits = finding.resolve(call, target, [Brief.KIND]).sure or hits
    else:
        shown = call.listed if target.position else next(iter(call.recent), ())
        shown = shown[target.position - (target.position > 0) :][:1] if target.position else shown
        hits = [Hit(record, ref.occurrence) for ref in shown if (record := changes.follow(call.scope, ref))]
        hits = [hit for hit in hits if call.is_fresh and target.kind in (None, hit.record.KIND)]
    if not hits:
        raise Missing(say(f"I have nothing called “{target.said}”." if target.said else "Which one? Tell me its name."))
    if len(hits) == 1 and isinstance(hits[0].record, Brief | Mail):
        return call.actions[f"{hits[0].record.KIND}.show"](call, id=hits[0].record.id)
    if len(hits) == 1 and hits[0].occurrence is None:
        return replace(say(*in_full(call, hits[0].record), about=(hits[0].record,)), topic=hits[0].record.KIND)
    lines = tuple(describe_hit(hit, call.local) for hit in hits[:25])
    return Reply(lines, about=tuple(hit.ref for hit in hits[:25]), topic=hits[0].record.KIND)
