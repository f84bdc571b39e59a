"""A request that names Google or Microsoft is the same request as for "my calendar", with that provider noted."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace

from gateway.language.intents import Effect, Intent

_OWNED = r"\b(?:(?:my|the|our) )?(?:work |personal )?"
_GOOGLE = re.compile(r"google|\bg(?:cal|drive|mail)|(?<!one )\bdrive\b", re.IGNORECASE)
_MICROSOFT = re.compile(r"outlook|microsoft|office 365|teams|one ?drive|sharepoint|hotmail", re.IGNORECASE)
_AS_OURS = {
    rf"{_OWNED}(?:google|outlook|microsoft) contacts\b": "my contacts",
    rf"{_OWNED}(?:(?:google|microsoft|office 365|teams|outlook) cal(?:endar)?|gcal|outlook)\b": "my calendar",
}
_SUBJECTS = ("events.", "agenda.", "items.", "search.", "people.", "accounts.")


def provider(raw: str) -> str | None:
    return "microsoft" if _MICROSOFT.search(raw) else "google" if _GOOGLE.search(raw) else None


def resolved(raw: str, intent: Intent, read: Callable[[str], Sequence[Intent]]) -> Intent:
    named, ours = provider(raw), raw
    for pattern, words in _AS_OURS.items():
        ours = re.sub(pattern, words, ours, flags=re.IGNORECASE)
    is_open = intent.action.startswith("workspace.") and ours != raw
    effect: Effect = "read" if intent.action.endswith("read") else "write"
    # "Move lunch to 2 in my calendar" may read only once that ending is off.
    for text in dict.fromkeys((ours, re.sub(r",? (?:in|on) my calendar\b", "", ours))) if is_open else ():
        found = read(text)[0]
        if found.action.startswith(_SUBJECTS) and not (found.doubtful or found.tentative):
            return replace(found, route="workspace", provider=named, otherwise=None, taken_as=("workspace", effect))
    return replace(intent, provider=named)
