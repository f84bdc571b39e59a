"""One search over everything, and questions that a record answers."""

from collections.abc import Collection
from dataclasses import dataclass, replace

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
from store import changes, index, pieces, ranking
from store.records import Brief, Capture, Mail, Note, Record, Ref, Reminder, Routine, Task
from store.records.base import opening
from store.vectors import Near

_KINDS = pieces.KINDS
_MOST_HITS = 200
_LONG = 500
_BESIDE_AN_ANSWER = 4


class Find(Paged):
    text: str | None = None
    kind: str | None = None
    list: str | None = None
    """The list that was asked about. It narrows nothing, since each hit says which list it is on."""


@action("search.find", "read")
def find(call: Call, given: Find) -> Reply:
    """Search tasks, reminders, events, notes, people, links and captures, by words and by meaning."""
    if not given.text:
        return find.ask(given, "text", "What shall I look for?")
    scope, kinds = call.scope, [given.kind] if given.kind and given.kind in (*_KINDS, Brief.KIND) else _KINDS
    query = given.text.rstrip("?").strip(' "“”') or given.text
    terms, telling = _terms(query), guessing.telling_words(Text(query, call.local))
    if (found := hits(call, query, kinds)).refs:
        return _results(call, "I found" if found.is_sure else "The nearest I have", found, terms, given)
    if near := index.matching(scope, telling, kinds, _MOST_HITS, every=False):
        raise Missing(
            _results(call, f"Nothing has all of “{opening(query)}”. The nearest", Hits(near, {}, False), terms, given)
        )
    noun = f"no {NOUNS[given.kind]}" if given.kind in _KINDS and given.kind else "nothing"
    raise Missing(replace(say(f"I have {noun} about “{opening(query)}”."), topic=given.kind))


def _terms(query: str) -> list[str]:
    return [term for term in query.split() if term.lower() not in words.SMALL_WORDS] or query.split()


@dataclass(frozen=True)
class Hits:
    refs: list[Ref]
    """Best first."""
    near: dict[Ref, Near]
    is_sure: bool
    """The first has all the words, or plainly means the same."""


def _with_all_words(call: Call, query: str, telling: list[str], kinds: Collection[str]) -> list[Ref]:
    scope, has_marks = call.scope, not all(character.isalnum() or character.isspace() for character in query)
    return (
        (index.containing(scope, query, kinds, _MOST_HITS) if has_marks and " " not in query else [])
        or index.matching(scope, _terms(query), kinds, _MOST_HITS, every=True)
        or index.matching(scope, telling, kinds, _MOST_HITS, every=True)
        or (
            index.containing(scope, query, kinds, _MOST_HITS)
            if (not query.isascii() and " " not in query) or query.isdigit()
            else []
        )
    )


def hits(call: Call, query: str, kinds: Collection[str] = _KINDS, *, is_question: bool = False) -> Hits:
    """By words and by meaning. Beside what has all the words, only what plainly means the same is added."""
    scope, telling = call.scope, guessing.telling_words(Text(query[:500], call.local))
    near = call.fetcher.near(scope.user_id, query, kinds) if call.fetcher and telling else []
    exact = (
        index.matching(scope, telling, kinds, _MOST_HITS, every=True)
        if is_question
        else _with_all_words(call, query, telling, kinds)
    )
    meant, merged = ranking.by_meaning(near), ranking.merged(scope, telling, near, kinds) if near else []
    strong = {ref for ref, one in meant.items() if one.cosine >= ranking.STRONG}
    sure = strong.union(exact)
    wanted = [ref for ref in merged if not exact or ref in sure]
    kept = set(exact) | index.present(scope, wanted)  # Vectors lag a little behind a deletion.
    refs = [ref for ref in dict.fromkeys((*wanted, *exact)) if ref in kept]
    return Hits(refs, meant, is_sure=bool(exact) or not strong.isdisjoint(refs[:1]))


def _results(call: Call, title: str, found: Hits, terms: list[str], given: Find) -> Reply:
    records = sorted(filter(None, (changes.follow(call.scope, ref) for ref in found.refs)), key=_is_over)
    if len(records) == 1 and title == "I found":
        return replace(say(*_in_full(call, records[0], found, terms), about=(records[0],)), topic=records[0].KIND)
    entries = [Entry(_line(call, record, found, terms), record.ref) for record in records]
    return replace(page(title, entries, find.name, given), topic=records[0].KIND)


def _passage(record: Record, found: Hits, terms: list[str]) -> str:
    """Of a long record, the piece with the most of the words, or else the nearest in meaning."""
    texts, nearest = list(enumerate(pieces.of(record))), found.near[record.ref].piece if record.ref in found.near else 0
    return max(
        texts,
        key=lambda one: (sum(term.lower() in one[1].lower() for term in terms), one[0] == nearest),
        default=(0, ""),
    )[1]


def _is_long(record: Record) -> bool:
    return isinstance(record, Capture) or len(record.body or "") > _LONG


def _in_full(call: Call, record: Record, found: Hits, terms: list[str]) -> list[str]:
    if isinstance(record, Note) or not _is_long(record):
        return in_full(call, record)
    return [describe(record, call.local), f"“{_passage(record, found, terms)}”"]


def _is_over(record: Record) -> bool:
    if isinstance(record, Reminder):
        return record.wakes_at is None
    return (isinstance(record, Task) and record.status == "done") or (isinstance(record, Note) and record.archived)


def _line(call: Call, record: Record, found: Hits, terms: list[str]) -> str:
    """With the part that matched, where its one line does not show that."""
    line = describe(record, call.local)
    if not (isinstance(record, Note) or _is_long(record)) or any(term.lower() in line.lower() for term in terms):
        return line
    passage = _passage(record, found, terms)
    places = [place for term in terms if (place := passage.lower().find(term.lower())) >= 0]
    start = passage.rfind(" ", 0, max(0, min(places, default=0) - 30)) + 1
    return f"{line} · …{opening(passage[start:], 120)}" if places or _is_long(record) else line


class Answer(Arguments):
    text: str
    likely: str | None = None
    """The kind that the question seems to be about, in which a partial match is worth showing."""


@action("search.answer", "read")
def answer(call: Call, given: Answer) -> Reply:
    """Answer a question with the record that best fits it, and a few more that may."""
    terms = guessing.telling_words(Text(given.text, call.local))
    asked = Find(text=" ".join(terms), kind=given.likely)
    found = hits(call, given.text, is_question=True)
    if found.refs and not found.near:
        return _results(call, "I found", found, terms, asked.but(kind=None))
    if records := list(filter(None, (changes.follow(call.scope, ref) for ref in found.refs[: _BESIDE_AN_ANSWER + 1]))):
        others = [_line(call, record, found, terms) for record in records[1:]]
        opener, also = None if found.is_sure else "The nearest I have:", ["", "Also:", *others] if others else []
        reply = say(opener, *_in_full(call, records[0], found, terms), *also, about=tuple(records))
        return replace(reply, topic=records[0].KIND, is_a_guess=not found.is_sure)
    if given.likely and (near := index.matching(call.scope, terms, [given.likely], _MOST_HITS, every=False)):
        return replace(_results(call, "The nearest I have", Hits(near, {}, False), terms, asked), is_a_guess=True)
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
