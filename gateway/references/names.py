"""Compares the words that name a record with the record's own, allowing for typos and words of near meaning."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

from rapidfuzz.distance import OSA

from gateway.language import words
from store.records.base import Record
from store.records.events import Event
from store.records.files import StoredFile
from store.records.links import Link
from store.records.notes import Note
from store.records.people import Person
from store.records.tasks import Task
from store.search import similarity

EXACT, COMPLETE, CLOSE, PARTIAL = 4, 3, 2, 1
"""The name itself; all of its words; all but some that contradict nothing; some of its words."""

_SYNONYMS = Path(__file__).with_name("synonyms.txt")
"""A line for each thing that has several everyday names."""


def stems(text: str) -> list[str]:
    """Reduce words to their stems, twice over for the likes of "viewings"."""
    plain = (words.PAST_FORMS.get(word, word) for word in similarity.keywords(text))
    return [similarity.stem(word.removesuffix("s") if word.endswith("ings") else word) for word in plain]


_SENSES = {
    stem: sense for sense, group in enumerate(_SYNONYMS.read_text("utf-8").splitlines()) for stem in stems(group)
}
VAGUE = frozenset(stems(" ".join((*words.OCCASIONS, "session thing stuff"))))
_SLIGHT = VAGUE | set(
    stems(
        """lesson class practice training visit checkup check trip game match deadline date reminder alarm ping nudge
        one daily weekly monthly usual regular time job slot run s all done finally just sort do go take have been"""
    )
)
_VERBS = frozenset(stems(" ".join(words.ERRAND_VERBS)))
_TIME_WORDS = frozenset(stems("minute hour day week weekday weekend month year"))
_BUYING = stems("buy")


@dataclass(frozen=True, order=True)
class Fit:
    level: int
    matched: int
    """How many of the typed words it has."""
    literal: int
    """How many of those it has as they were typed."""


def is_alike(typed: str, stored: str) -> bool:
    """Whether a word is another mistyped, cut short or put differently."""
    if similarity.stems_match(typed, stored) or _SENSES.get(typed, -1) == _SENSES.get(stored):
        return True
    shorter, longer = sorted((typed, stored), key=len)
    if not (typed.isalpha() and stored.isalpha()) or len(shorter) < (3 if typed[0] == stored[0] else 7):
        return False
    distance = OSA.distance(typed, stored, score_cutoff=2)
    # In a short word one changed letter makes another word, but two letters that swap places don't.
    is_slip = distance == 1 and (sorted(typed) == sorted(stored) or len(longer) >= 5 > len(shorter))
    return is_slip or (distance == 2 and len(shorter) >= 7) or (len(shorter) >= 5 and longer.startswith(shorter))


def _shared(first: list[str], second: Iterable[str], *, is_strict: bool) -> set[str]:
    """Find those of some words that others have too. "Hair cut" has "haircut", and the other way round."""
    others = list(second)
    if is_strict:
        return set(first) & set(others)
    joined = {left + right for left, right in pairwise(others)}
    pairs = {word for left, right in pairwise(first) if left + right in others for word in (left, right)}
    return pairs | {word for word in first if word in joined or any(is_alike(word, other) for other in others)}


def _other_words(record: Record) -> list[str]:
    """List the words besides its title by which a record may be named."""
    if isinstance(record, Person):
        return stems(record.relationship or "")
    if isinstance(record, Note | Link):
        return stems(record.body)
    if isinstance(record, StoredFile):
        return stems(f"{record.name} {record.name.replace('.', ' ')} {record.caption}")
    if isinstance(record, Task) and record.list:  # Anything on a list may be bought.
        return _BUYING
    return []


def _proper_names(text: str) -> set[str]:
    return {stem for word in text.split() if word[:1].isupper() for stem in stems(word)}


def fit(typed: str, record: Record) -> Fit | None:
    """Say how well some words name a record, or return None if they have nothing in common."""
    wanted, title = stems(typed), stems(record.label)
    if record.label.casefold() == typed.casefold() or (wanted and wanted == title):
        return Fit(EXACT, len(wanted), len(wanted))
    stored, is_strict = [*title, *_other_words(record)], isinstance(record, Person)  # Karen is not Karin.
    matched = _shared(wanted, stored, is_strict=is_strict)
    if matched and not is_strict:  # Beside a word that is its own, one may be cut short: "chem report".
        matched |= {word for word in wanted if len(word) > 2 and any(own.startswith(word) for own in title)}
    by_place = set(wanted) & set(stems(record.location or "")) if isinstance(record, Event) else set()
    if not (telling := (matched | by_place) - _shared(wanted, _BUYING, is_strict=False)) and len(matched) < len(wanted):
        return None
    missing, counts = set(wanted) - matched - by_place, (len(matched | by_place), len(set(wanted) & set(stored)))
    if isinstance(record, Note | Link | Person):
        return Fit(PARTIAL if missing else COMPLETE, *counts)
    if matched and (not missing or (missing <= VAGUE and matched - VAGUE)):
        return Fit(COMPLETE, *counts)
    unsaid = set(title) - _shared(title, wanted, is_strict=False) - _SLIGHT
    return Fit(CLOSE if _is_close(typed, record, telling - _SLIGHT, missing - _SLIGHT, unsaid) else PARTIAL, *counts)


def _is_close(typed: str, record: Record, telling: set[str], missing: set[str], unsaid: set[str]) -> bool:
    """Whether the words that differ could not be telling two things apart, as in "gas bill" and "water bill"."""
    names = _proper_names(record.label.partition(" ")[2]) | _proper_names(typed.partition(" ")[2])
    if not telling or not missing:
        return bool(telling)
    if missing & _TIME_WORDS or any(map(str.isdigit, missing)):  # They say when or how long, and must not be dropped.
        return False
    if telling <= _VERBS or (telling <= names and unsaid):  # "Call Tom" is neither "call Ana" nor "lunch with Tom".
        return False
    is_owner = missing <= _proper_names(typed) and not unsaid & _proper_names(record.label)  # "Mia's swimming"
    return not unsaid or is_owner or (missing | unsaid) <= _VERBS


def is_about(typed: str, record: Record) -> bool:
    """Whether a record has enough of a question's words to be its answer: those that tell, bar a third of them."""
    wanted = [word for word in stems(typed) if word not in _SLIGHT] or stems(typed)
    matched = _shared(wanted, stems(f"{record.label} {record.body or ''}"), is_strict=False)
    things = set(wanted) - _VERBS or set(wanted)
    return bool(things) and 3 * len(things & matched) >= 2 * len(things)


def is_hinted_at(hints: str, record: Record) -> bool:
    """Whether loose words have one of a title's telling words."""
    return not set(stems(record.label)).difference(_SLIGHT, _VERBS).isdisjoint(stems(hints))


def is_errand(label: str) -> bool:
    return not _VERBS.isdisjoint(stems(label)[:1])
