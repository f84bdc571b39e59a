"""Works out what is wanted of a file, besides keeping it. Its caption may be a request; its own text never is."""

import re
from dataclasses import replace

from gateway.language import pasted
from gateway.language.intents import CREATE_ACTIONS, Intent
from gateway.language.interpret.doubts import UNSURE
from gateway.language.reading import Reading
from gateway.turn.intake import RAMBLE_WORDS
from store.messages.wording import Local
from store.records.files import StoredFile

KEEP = "files.keep"

_JUST_KEEP = re.compile(
    r"(?is)(?:please )?(?:save|keep|capture|read|store|remember|file)(?: (?:this|these|it|them)(?: \w+)??)?"
    r"(?: for (?:me|later))?(?:(?: as|:| -) (?!a note)(?P<name>.+?)|(?: as a note)?\W*(?:please)?)"
)
_LONGEST_CARD = 600
"""A picture with more text than this is a page to search, and not a card, a poster or a ticket."""


def with_caption(caption: str, reading: Reading) -> tuple[Intent, ...]:
    """Return the intents of a file's caption. Most are names, so only a plain request for a record is acted on."""
    if just_keep := _JUST_KEEP.fullmatch(caption):
        return (Intent(KEEP, {"caption": just_keep["name"] or ""}),)
    intents, keep = reading.intents, Intent(KEEP, {"caption": ""})
    named = Intent(KEEP, {"caption": caption}, doubtful=True)
    if intents[0].action == "files.attach":
        return keep, intents[0]
    creations = [_last_reading(intent) for intent in intents]
    if not all(intent.action in CREATE_ACTIONS for intent in creations):
        return (named,)
    if not any(intent.loose or intent.doubts for intent in creations):
        return keep, *creations
    dated = (intent for intent in creations if intent.arguments.get("when"))
    return named, *(replace(intent, doubts=intent.doubts or (UNSURE,)) for intent in dated)


def without_false_attach(reading: Reading, *, has_file: bool) -> Reading:
    """Pass over the reading of "add this to…" as attaching, if there is no file or it goes on "…my calendar"."""
    first = reading.intents[0]
    if first.action != "files.attach" or "file" in first.arguments or (other := first.fallback) is None:
        return reading
    is_new_record = other.action in CREATE_ACTIONS and not (other.loose or other.doubts)
    return reading if has_file and not is_new_record else replace(reading, intents=(other, *reading.intents[1:]))


def _last_reading(intent: Intent) -> Intent:
    return _last_reading(intent.fallback) if intent.fallback else intent


def suggestions(files: tuple[StoredFile, ...], local: Local) -> list[Intent]:
    """Draft the event, task or contact that one short picture, PDF or recording holds."""
    texts = [file.text for file in files if file.text and not file.media_type.startswith("text/")]
    return pasted.suggestions(texts[0], local) if len(texts) == 1 and len(texts[0]) <= _LONGEST_CARD else []


def as_ramble(text: str, reading: Reading) -> tuple[Intent, ...]:
    """Make a long dictation that plainly asks for nothing a note, with its recording. Otherwise return nothing."""
    last = [_last_reading(intent) for intent in reading.intents]
    if len(text.split()) < RAMBLE_WORDS:
        return ()
    if [intent.action for intent in last] == ["notes.create"] and not last[0].doubts:
        return Intent(KEEP), last[0]
    if any(not (intent.action == "general.unsure" or intent.doubts) for intent in last):
        return ()
    for_a_model = any(intent.arguments.get("why") in ("question", "foreign") for intent in last)
    drafts = (intent for intent in last if intent.doubts and intent.arguments.get("when"))
    return Intent(KEEP, doubtful=for_a_model), Intent("notes.create", {"text": text}), *drafts
