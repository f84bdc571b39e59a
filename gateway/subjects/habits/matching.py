"""Finds the habits that some words name."""

from gateway.base import Call
from gateway.language import medicine, words
from gateway.references import names
from routines.memory import habits
from routines.memory.habits import Habit
from store.search.similarity import plain_words

_LIGHT = frozenset(
    names.stems("do go take have get use put make practise practice play write give check out been daily")
)
"""Verbs that say little of which habit is meant."""
_VERBS = frozenset(names.stems(" ".join(words.ERRAND_VERBS)))
_SHORTEST_PREFIX = 3


def _fit(typed: list[str], habit: Habit) -> tuple[int, int] | None:
    """Count the telling words that are shared, and then all. Decline where the user's verb or object is another."""
    own = names.stems(habit.name)
    if " up " in habit.name:  # "Back up the laptop" is "the laptop backup".
        typed = [own[0] if word == f"{own[0]}up" else word for word in typed]
    pairs = [(word, other) for word in typed for other in own if _is_same(word, other)]
    heard, shared = {word for word, _ in pairs}, {other for _, other in pairs}
    telling, extra = set(own) - _LIGHT or set(own), set(typed) - heard - _LIGHT
    things = telling - {own[0]} if own[0] in _VERBS and telling - {own[0]} else telling
    if not shared & telling or (extra & _VERBS and typed[0] in extra):
        return None
    # Beside other words, only its whole object will do: "the front door" is not "the back door".
    return (len(shared & telling), len(shared)) if not extra or things <= shared else None


def _is_same(typed: str, own: str) -> bool:
    return names.is_alike(typed, own) or (
        len(typed) >= _SHORTEST_PREFIX and (len(own) > 9 or medicine.is_named(own)) and own.startswith(typed)
    )


def find(call: Call, text: str) -> list[Habit]:
    """List the habits that fit best. A word such as "pills" that is in no name stands for every medicine."""
    if not text:
        return []
    typed, known = names.stems(text), habits.list_all(call.scope)
    fits = [(fit, habit) for habit in known if typed and (fit := _fit(typed, habit))]
    best = [habit for fit, habit in fits if fit == max(fit for fit, _ in fits)]
    said = [word for word in plain_words(text) if not _LIGHT.issuperset(names.stems(word))]
    if said and all(word in medicine.GENERIC for word in said):
        return [habit for habit in known if medicine.is_habit(habit.name) and (habit.series or habit in best)]
    return best or [habit for habit in known if len(said) == 1 and medicine.is_of_kind(said[0], habit.name)]
