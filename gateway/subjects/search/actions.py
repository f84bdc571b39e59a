"""One search over everything, and questions that a record answers."""

from collections.abc import Collection
from dataclasses import dataclass, replace

from pydantic import Field

from gateway.base import Arguments, Call, NoMatchError, Reply, say
from gateway.language import words
from gateway.language.commands import Command
from gateway.language.intents import Target
from gateway.language.keywords import telling_words
from gateway.language.text import Text
from gateway.references import names, resolve
from gateway.references.choices import describe_hit
from gateway.references.paging import Paged, paginate
from gateway.registry import action, query
from gateway.resources import Cursor
from store.changelog import changes
from store.errors import FieldError
from store.messages.lists import ListItem
from store.patches import Short
from store.records.base import Record, Ref, Shape
from store.records.briefs import Brief
from store.records.captures import Capture
from store.records.files import StoredFile
from store.records.mails import Mail
from store.records.notes import Note
from store.records.routines import Routine
from store.search import chunks, index, ranking
from store.search.vectors import VectorHit
from store.text import first_line

_MAX_HITS = 200
_MAX_PARTIAL = 20
_LONG_BODY = 500
_MAX_RUNNERS_UP = 4
_COMMANDS = (Command("search", pattern="(?P<text>.*)"), Command("find", pattern="(?P<text>.*)"))


class Find(Paged):
    text: str | None = None
    kind: str | None = None
    list: str | None = Field(
        None, description="The list that was asked about. It narrows nothing, since each hit says which list it is on."
    )


@action("search.find", "read", tool=True, commands=_COMMANDS)
def find(call: Call, args: Find) -> Reply:
    """Search tasks, reminders, events, notes, people, links, files and captures, by words and by meaning."""
    if not args.text:
        return find.ask(args, "text", "What shall I look for?")
    searched = call.scope.kinds.searched
    scope, kinds = call.scope, [args.kind] if args.kind and args.kind in (*searched, Brief.KIND) else searched
    text = args.text.rstrip("?").strip(' "“”') or args.text
    terms, keywords = _terms(text), telling_words(Text(text, call.local))
    if (results := _search(call, text, kinds)).refs:
        return _reply(call, "I found" if results.is_sure else "The nearest I have", results, terms=terms, args=args)
    if near := index.matching(scope, keywords, kinds, _MAX_HITS, every=False):
        title = f"Nothing has all of “{first_line(text)}”. The nearest"
        raise NoMatchError(_reply(call, title, _Results(near, {}, is_sure=False), terms=terms, args=args))
    noun = f"no {call.scope.kinds[args.kind].NOUN}" if args.kind in searched and args.kind else "nothing"
    raise NoMatchError(replace(say(f"I have {noun} about “{first_line(text)}”."), topic=args.kind))


def _terms(text: str) -> list[str]:
    return [term for term in text.split() if term.lower() not in words.SMALL_WORDS] or text.split()


@dataclass(frozen=True)
class _Results:
    refs: list[Ref]
    """Best first."""
    near: dict[Ref, VectorHit]
    is_sure: bool
    """The first has all the words, or plainly means the same."""


def _with_all_words(call: Call, text: str, keywords: list[str], kinds: Collection[str]) -> list[Ref]:
    scope, has_marks = call.scope, not all(character.isalnum() or character.isspace() for character in text)
    is_one_word = " " not in text
    if has_marks and is_one_word and (refs := index.containing(scope, text, kinds, _MAX_HITS)):
        return refs
    for terms in (_terms(text), keywords):
        if refs := index.matching(scope, terms, kinds, _MAX_HITS, every=True):
            return refs
    is_unindexed = (is_one_word and not text.isascii()) or text.isdigit()
    contained = index.containing(scope, text, kinds, _MAX_HITS) if is_unindexed else []
    return contained or index.partly_typed(scope, text, kinds, _MAX_HITS)


def _search(call: Call, text: str, kinds: Collection[str], *, is_question: bool = False) -> _Results:
    """Search by words and by meaning. If any record has all the words, only strong matches by meaning are added."""
    scope, keywords = call.scope, telling_words(Text(text[:500], call.local))
    near = call.fetcher.near(scope.user_id, text, kinds) if call.fetcher and keywords else []
    if is_question:
        exact = index.matching(scope, keywords, kinds, _MAX_HITS, every=True)
    else:
        exact = _with_all_words(call, text, keywords, kinds)
    by_meaning, merged = (
        ranking.nearest_per_record(near),
        ranking.best_matches(scope, keywords, near, kinds) if near else [],
    )
    strong = {ref for ref, hit in by_meaning.items() if hit.cosine >= ranking.STRONG_COSINE}
    sure = strong.union(exact)
    wanted = [ref for ref in merged if not exact or ref in sure]
    present = set(exact) | index.existing(scope, wanted)  # Vectors lag a little behind a deletion.
    refs = [ref for ref in dict.fromkeys((*wanted, *exact)) if ref in present]
    return _Results(refs, by_meaning, is_sure=bool(exact) or not strong.isdisjoint(refs[:1]))


def _load(call: Call, refs: list[Ref]) -> list[Record]:
    return [record for ref in refs if (record := changes.get_by_ref(call.scope, ref))]


def _reply(call: Call, title: str, results: _Results, *, terms: list[str], args: Find) -> Reply:
    records = sorted(_load(call, results.refs), key=lambda record: record.is_over)
    if len(records) == 1 and results.is_sure:
        return replace(say(*_full_lines(call, records[0], results, terms), about=(records[0],)), topic=records[0].KIND)
    entries = [ListItem(_result_line(call, record, results, terms), record.ref) for record in records]
    return replace(paginate(title, entries, find.name, args), topic=records[0].KIND)


def _best_passage(record: Record, results: _Results, terms: list[str]) -> str:
    """Return the passage of a long record that has the most terms, or else the nearest in meaning."""
    passages, nearest = (
        list(chunks.for_record(record)),
        results.near[record.ref].chunk if record.ref in results.near else 0,
    )
    scores = [(sum(term.lower() in text.lower() for term in terms), at == nearest) for at, text in enumerate(passages)]
    return passages[scores.index(max(scores))] if passages else ""


def _is_long(record: Record) -> bool:
    has_text = isinstance(record, Capture | StoredFile) and bool(record.text)
    return has_text or len(record.body or "") > _LONG_BODY


def _full_lines(call: Call, record: Record, results: _Results, terms: list[str]) -> list[str]:
    if isinstance(record, Note) or not _is_long(record):
        return record.describe_fully(call.scope)
    return [record.describe(call.local), f"“{_best_passage(record, results, terms)}”"]


def _result_line(call: Call, record: Record, results: _Results, terms: list[str]) -> str:
    """Describe a record in one line, adding the passage that matched if that line does not show it."""
    line = record.describe(call.local)
    if not (isinstance(record, Note) or _is_long(record)) or any(term.lower() in line.lower() for term in terms):
        return line
    passage = _best_passage(record, results, terms)
    offsets = [offset for term in terms if (offset := passage.lower().find(term.lower())) >= 0]
    start = passage.rfind(" ", 0, max(0, min(offsets, default=0) - 30)) + 1
    return f"{line} · …{first_line(passage[start:], 120)}" if offsets or _is_long(record) else line


class FindAnswer(Arguments):
    text: str
    likely: str | None = None
    """The kind that the question seems to be about, in which a partial match is worth showing."""


@action("search.answer", "read")
def answer(call: Call, args: FindAnswer) -> Reply:
    """Answer a question with the record that best fits it, and a few more that may."""
    terms = telling_words(Text(args.text, call.local))
    find_args = Find(text=" ".join(terms), kind=args.likely)
    results = _search(call, args.text, call.scope.kinds.searched, is_question=True)
    if results.refs and not results.near:
        return _reply(call, "I found", replace(results, is_sure=True), terms=terms, args=find_args.but(kind=None))
    if records := _load(call, results.refs[: _MAX_RUNNERS_UP + 1]):
        others = [_result_line(call, record, results, terms) for record in records[1:]]
        opener, also = None if results.is_sure else "The nearest I have:", ["", "Also:", *others] if others else []
        reply = say(opener, *_full_lines(call, records[0], results, terms), *also, about=tuple(records))
        return replace(reply, topic=records[0].KIND, is_guess=not results.is_sure)
    some = _load(call, index.matching(call.scope, terms, call.scope.kinds.searched, _MAX_PARTIAL, every=False))
    if fitting := [record.ref for record in some if _may_answer(terms, record)]:
        reply = _reply(call, "I found", _Results(fitting, {}, is_sure=True), terms=terms, args=find_args.but(kind=None))
        return replace(reply, is_guess=True)
    if args.likely and (near := index.matching(call.scope, terms, [args.likely], _MAX_HITS, every=False)):
        reply = _reply(call, "The nearest I have", _Results(near, {}, is_sure=False), terms=terms, args=find_args)
        return replace(reply, is_guess=True)
    raise NoMatchError(say(f"I have nothing about “{first_line(find_args.text or args.text)}”."))


def _may_answer(terms: list[str], record: Record) -> bool:
    """A question's last word is often its verb, which a note puts otherwise: "what does Jonas owe"."""
    subject = " ".join(
        terms[:-1]
        if isinstance(record, Note) and terms[1:] and terms[0].istitle() and not terms[-1].istitle()
        else terms
    )
    return names.is_about(" ".join(terms), record) or (subject != " ".join(terms) and names.is_about(subject, record))


class Show(Arguments):
    target: Target


@action("items.show", "read")
def show(call: Call, args: Show) -> Reply:
    """Show in full the record that some words, "it" or a place in the last list refer to."""
    target = args.target
    if target.words or target.when or target.soonest:
        hits = resolve.resolve(call, target, call.registry.changeable).sure
        if hits and isinstance(hits[0].record, Routine):  # What it wrote is more worth showing.
            hits = resolve.resolve(call, target, [Brief.KIND]).sure or hits
    else:
        hits = (
            resolve.in_last_list(call, target) if target.position else resolve.load(call, next(iter(call.recent), ()))
        )
        hits = [hit for hit in hits if call.is_fresh and target.kind in (None, hit.record.KIND)]
    if not hits:
        line = f"I have nothing called “{target.said}”." if target.said else "Which one? Tell me its name."
        raise NoMatchError(say(line))
    first = hits[0].record
    if len(hits) == 1 and isinstance(first, Brief | Mail):
        return call.actions[f"{first.KIND}.show"](call, id=first.id)
    if len(hits) == 1 and hits[0].occurrence is None:
        return replace(say(*first.describe_fully(call.scope), about=(first,)), topic=first.KIND)
    lines = tuple(describe_hit(hit, call.local) for hit in hits[:25])
    return Reply(lines, about=tuple(hit.ref for hit in hits[:25]), topic=first.KIND)


class SearchQuery(Cursor):
    q: Short
    kind: str | None = Field(
        None, description="Such as tasks, reminders, events, notes, people, links, files, captures or predictions."
    )


@query("search.query", http="/search", mcp="search", returns="hits")
def search(call: Call, args: SearchQuery) -> Shape:
    """Search all records, by words and by meaning. Each hit is its record plus `kind`, best first."""
    searched = call.scope.kinds.searched
    if args.kind is not None and args.kind not in searched:
        raise FieldError("kind", f"it has to be one of {', '.join(searched)}.")
    refs = _search(call, args.q, [args.kind] if args.kind else searched).refs if args.q else []
    records = _load(call, refs[args.cursor : args.cursor + args.limit])
    return args.page([{**record.shape(call.local), "kind": record.KIND} for record in records], len(refs))
