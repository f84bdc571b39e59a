"""Which records the user's words name."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from rapidfuzz.distance import OSA

from gateway.actions.declaring import Call
from gateway.language.places import key
from store import changes, reminders, tasks
from store.records import Record, Reminder, Routine, Task

KINDS = (Task.KIND, Reminder.KIND, Routine.KIND)

_SMALL_WORDS = {
    *("the", "a", "an", "my", "our", "your", "to", "for", "of", "about", "with", "and", "on", "in", "at", "i", "me"),
    *("that", "this", "is", "are", "up", "out", "off", "from", "it"),
}


def current(call: Call, kind: str) -> list[Record]:
    """The records of a kind that are still in play. A reminder that has just fired is."""
    if kind == Task.KIND:
        return list(tasks.unfinished(call.scope))
    if kind == Routine.KIND:
        return list(changes.every(call.scope, Routine))
    found: dict[int, Record] = {reminder.id: reminder for reminder in reminders.waiting(call.scope)}
    for ref in {ref for about in call.recent for ref in about if ref.kind == kind and ref.id not in found}:
        if (fired := changes.get(call.scope, Reminder, ref.id)) and not fired.done_for:
            found[ref.id] = fired
    return list(found.values())


def _stems(text: str) -> list[str]:
    words = key(text).split()
    telling = [word for word in words if word not in _SMALL_WORDS] or words
    return [re.sub(r"(?<=\w{3})(ing|ed|es|s|e)$", "", word) for word in telling]


def _alike(said: str, stored: str) -> bool:
    if said == stored or said.isdigit() or stored.isdigit():
        return said == stored
    shorter, longer = sorted((said, stored), key=len)
    doubled = len(shorter) >= 3 and longer == shorter + shorter[-1]  # "stopp", from "stopping"
    return doubled or (len(shorter) >= 5 and OSA.distance(said, stored, score_cutoff=1) <= 1)


@dataclass(frozen=True)
class Matches:
    sure: list[Record]
    """Those whose title is the words, or failing that, has them all."""
    near: list[Record]
    """Those that have some of the words, the best first."""


def named(words: str, among: Iterable[Record]) -> Matches:
    said = _stems(words)
    same, whole, partial = [], [], []
    for record in among:
        stored = _stems(record.label)
        shared = sum(any(_alike(word, other) for other in stored) for word in said)
        if record.label.casefold() == words.casefold() or (said and said == stored):
            same.append(record)
        elif shared and shared == len(said):
            whole.append(record)
        elif shared:
            partial.append((shared, record))
    near = [record for _, record in sorted(partial, key=lambda pair: -pair[0])]
    return Matches(same or whole, [*whole, *near] if same else near)
