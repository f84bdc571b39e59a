"""Builds the intents that change a saved record. Which record is meant is settled later, against the store."""

import re
from dataclasses import replace
from typing import Any

from gateway.language import words
from gateway.language.intents import Intent, Target
from gateway.language.interpret import change_repairs, change_targets, clauses, doubts, new_values, questions
from gateway.language.interpret.change_repairs import RENAMING, VALUE_TAGS
from gateway.language.interpret.times import read_spans
from gateway.language.tagger.decoding import Request, Tagging
from gateway.language.text import Span
from gateway.language.times.when import When

_VERBS = {"done": "complete", "started": "update", "change": "update"}
_SURE_DELETE = 0.9
_REMOVING = words.word_set(
    "delete remove cancel cancelled canceled scrap scratch bin drop ditch kill clear rid take forget need stop reminder"
)
_APOLOGY = words.word_set("sorry oops whoops meant mean actually typo no wait its it should be that was make spelt")
_RESUMING = re.compile(
    r"(?i)\b(?:resume|un-?pause|re-?start|re-?enable|reactivate|back on|on again|start\b.*\bagain)\b"
)
_GRUMBLING = re.compile(
    r"(?i)^(?!.*\b(?:cancel|skip|delete|remove|scrap))"
    r".*\b(?:(?:don['’]?t|do not) (?:really )?(?:want to|wanna|feel like)|can['’]?t (?:face|be bothered)|wish|dread)"
)
_FURTHER = words.word_set("another more second third extra additional")
_ADDING = words.word_set("too also well add plus")
_LONGEST_SLIP = 3


def intents(tagging: Tagging, request: Request, *, is_sure: bool) -> list[Intent]:
    """Return an intent for each record that is named, or nothing if the change cannot be made out."""
    request = change_repairs.repaired(tagging, request)
    if any(tagging.text.words(span)[:1] == ["swap"] for span in request.all("title")):
        return []  # It is a request that we have no action for, and no new name.
    act, fields = request.act, new_values.read(tagging, request)
    if act == "pause" and fields and "when" in fields:  # A pause for some days skips them.
        act = "skip"
    named = change_targets.read(tagging, request)
    if named[0].every and read_spans(tagging, request.all("was")).unread:
        return []  # "All of them" would be far more than was meant.
    if fields == {} and act in ("change", "pause", "started") and _RESUMING.search(tagging.text.raw):
        act = "resume"
    elif fields and act == "change" and (days := _some_days(tagging, request, fields.get("when"))):
        fields["when"] = days
    if act in ("change", "snooze", "skip", "pause"):  # These show what they did, and lose nothing.
        is_sure = is_sure or doubts.is_clear_change(tagging, request)
    is_sure = is_sure and not (act in ("skip", "delete") and _GRUMBLING.search(tagging.text.raw))
    built = _built(tagging, request, named, act, fields, is_sure=is_sure) if fields is not None else []
    slip = _slip(tagging, request) if act == "change" and not request.first("target") else None
    return [replace(slip, fallback=next(iter(built), None))] if slip else built


def _built(
    tagging: Tagging, request: Request, named: list[Target], act: str, fields: dict[str, Any], *, is_sure: bool
) -> list[Intent]:
    edits = _word_edits(tagging, request, named[0], fields) if act == "change" else []
    end = fields.pop("ends", None)
    verbs = [(_VERBS.get(act, act), fields)] if fields or act != "change" else []
    verbs += [("end", {"when": end})] if end else []
    requests = ({"verb": verb, "target": target, **values} for target in named for verb, values in verbs)
    built = [_apply(tagging, request, arguments, is_sure=is_sure) for arguments in requests]
    return [*built, *edits] if is_sure or not edits else []


def as_news(tagging: Tagging, request: Request) -> Intent | None:
    """Read "football is at 10" as a change, which holds if there is such a record."""
    title = request.first("title") or (None if request.first("lead") else request.first("target"))
    value = next(iter(request.all(*VALUE_TAGS)), None)
    if title is None or value is None or len(request.all("title")) > 1 or tagging.pasted:
        return None
    between = tagging.text.words(Span(title.end, value.start + 1))
    says_is = len(between) < 6 and not {"is", "are"}.isdisjoint(between)
    if not (says_is or request.acts["change"] > 0.1) or not words.REQUEST_WORDS.isdisjoint(tagging.own_words):
        return None
    if not _FURTHER.isdisjoint(tagging.text.words(Span(0, title.start))):
        return None
    read = intents(tagging, request.taken_as("change").retagged(title, "target"), is_sure=True)
    if len(read) != 1 or read[0].action != "items.apply" or not (target := read[0].arguments["target"]).words:
        return None
    is_priority = "priority" in read[0].arguments
    arguments = {**read[0].arguments, "sure_only": True, "target": target.but(in_full=True, may_be_errand=is_priority)}
    return Intent("items.apply", arguments, loose=True, tentative=True)


def _some_days(tagging: Tagging, request: Request, when: When | None) -> When | None:
    """Read a change that adds weekdays to a series, or swaps some of them, and so leaves its other days."""
    if when is None or not when.names_weekdays:
        return None
    was = read_spans(tagging, request.all("was")).parts
    old = tuple(day for _, day in was.weekdays or ()) if was and was.repeats and not when.timed else ()
    return when.but(replaces_days=old) if old or not _ADDING.isdisjoint(tagging.own_words) else None


def _slip(tagging: Tagging, request: Request) -> Intent | None:
    """Read a lone number, or a word or two with an apology, as what was meant in the title just saved."""
    text, spans = tagging.text, [tagged.span for tagged in request.spans]
    if len(spans) == 1 and re.fullmatch(r"\d+", number := text.as_typed(spans[0])):
        return Intent("items.correct", {"title": number}, loose=True, tentative=True)
    meant = [at for at in text.word_positions(text.whole) if text.tokens[at].word not in _APOLOGY | {"i"}]
    is_marked = len(meant) < len(text.words(text.whole)) or "*" in text.raw
    if spans or not (is_marked and meant and meant[-1] - meant[0] < _LONGEST_SLIP):
        return None
    arguments = {"title": text.cut(Span(meant[0], meant[-1] + 1)), "if_alike": True}
    return Intent("items.correct", arguments, loose=True)


def _apply(tagging: Tagging, request: Request, arguments: dict[str, Any], *, is_sure: bool) -> Intent:
    verb, target = arguments["verb"], arguments["target"]
    is_named = target.words or target.position or target.every or target.when
    is_sure &= verb != "delete" or (request.acts["delete"] >= _SURE_DELETE and bool(is_named))
    intent = Intent("items.apply", arguments | ({} if is_sure else {"confirm": True}), loose=True, doubtful=not is_sure)
    if verb == "delete" and is_sure and _REMOVING.isdisjoint(tagging.own_words):
        # "It's off" cancels an event, but of milk it may be only a remark.
        event = {**arguments, "kind": "events", "sure_only": True}
        return replace(intent, arguments=event, tentative=True, fallback=asking(intent))
    fallback = _otherwise(tagging, request, intent) if verb in ("update", "end") and not target.every else None
    if verb == "complete" and target.words and len(tagging.requests) == 1:  # What was no task may be worth a note.
        return replace(intent, fallback=questions.unread(tagging.text))
    return replace(intent, tentative=fallback is not None and not target.words, fallback=fallback)


def asking(intent: Intent) -> Intent:
    return replace(intent, arguments={**intent.arguments, "confirm": True}, doubtful=True)


def _otherwise(tagging: Tagging, request: Request, intent: Intent) -> Intent | None:
    """Return the reading of a change for when no record has its name or its old time."""
    target: Target = intent.arguments["target"]
    if span := new_values.as_range(tagging, request):  # "From 2 to 3" is then the new start and end.
        return replace(intent, arguments={**intent.arguments, "when": span, "target": target.but(when=None)})
    in_view = replace(intent, arguments={**intent.arguments, "target": Target(), "correcting": True}, tentative=True)
    if target.when and not target.words:  # "Not 4, 5" corrects what was just spoken of, whatever its time was.
        return asking(in_view) if target.when.day_said else in_view
    name, values = request.first("target"), request.all(*VALUE_TAGS)
    if name is None or not values or clauses.is_same(tagging.text, name, values[-1]):
        return None
    # "I reread the flyer, and it's at 6": the name was only the reason.
    return in_view if clauses.has_pronoun(tagging.text, values[-1]) else asking(in_view)


def _word_edits(tagging: Tagging, request: Request, target: Target, fields: dict[str, Any]) -> list[Intent]:
    """Build the intents that change some of a title's words, and take those out of `fields`."""
    text, old = tagging.text, next(reversed(request.all("old")), None)
    people = [text.cut(span) for span in request.all("name")]
    if old and (new := fields.pop("title", None) or next(iter(people), None)):
        return [Intent("items.reword", {"target": Target(words=text.cut(old)), "title": new, "of": target}, loose=True)]
    if fields.keys() == {"title"} and not target.position and RENAMING.isdisjoint(tagging.own_words):
        arguments = {"title": fields.pop("title"), **({"target": target} if target.words else {})}
        return [Intent("items.reword" if target.words else "items.correct", arguments, loose=True)]
    if old and not fields:
        return [Intent("items.take_out", {"target": target, "text": text.cut(old)}, loose=True)]
    return [Intent("events.add_person", {"target": target, "name": name}, loose=True) for name in people]
