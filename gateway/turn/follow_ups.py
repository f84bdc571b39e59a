"""Reads the messages that mean something only after our last one: a thumbs-up, a bare time, "and Friday?"."""

import re
from collections.abc import Callable
from dataclasses import replace
from datetime import timedelta

from gateway.language import commitments, words
from gateway.language.intents import CREATE_ACTIONS, Intent
from gateway.language.reading import read_correction, read_revision, read_time
from gateway.language.times.when import When
from gateway.turn.situation import Situation
from store.messages.model import Message

_TICK = re.compile("(?:[👍👌✅✔☑✓][\ufe0f\U0001f3fb-\U0001f3ff]? ?)+")
_ELLIPSIS = re.compile(r"(?i)^\W*(?:(?:ok|okay|and|so|or|then|what about|how about|what abt)\b\W*)*")
_STEP = re.compile(r"(?i)(?:on )?(?:the )?(?:(day|week) (after|before)(?: that)?|(?:following) (day|week))\W*")
_PLACE = re.compile(r"(?i:at|in) ((?:the )?[A-Z][^.!?]*)[.!]*")
_ABOUT_DAYS = ("agenda.show", "agenda.free", "reminders.list", "tasks.list")
_NOT_UNDERSTOOD = ("general.unsure", "general.unchanged", "search.answer")
_LONGEST = 60


def read(raw: str, situation: Situation, plain: Intent, first_intent: Callable[[str], Intent]) -> tuple[Intent, ...]:
    """Return what a message means as a follow-up, if it is one. `plain` and `first_intent` read with no context."""
    if not situation.last_messages:
        return ()
    short = _short(raw, situation, plain, first_intent) if len(raw) <= _LONGEST else None
    return (short,) if short else _revision(raw, situation, plain)


def read_outcome(raw: str, situation: Situation, plain: Intent) -> Intent | None:
    """Read a message as the answer to what came of a meeting: a reply to that, or an account of it that comes next."""
    meeting = situation.last_messages[0].asks_outcome if situation.last_messages else None
    if meeting is None or raw.startswith("/") or raw.endswith("?"):
        return None
    is_request = not plain.loose and (
        plain.action.startswith(("items.", "notices.", "history.", "reminders.")) or not situation.is_reply
    )
    is_account = situation.is_reply or commitments.is_report(raw)
    arguments = {"id": meeting.id, "occurrence": meeting.occurrence, "text": raw}
    return Intent("briefs.outcome", arguments) if is_account and not is_request else None


def _has_gone_off(message: Message) -> bool:
    return message.due is not None and len(message.about) == 1 and not message.brief


def _revision(raw: str, situation: Situation, plain: Intent) -> tuple[Intent, ...]:
    """Read new values as a change to the one record in view, where by themselves they come to nothing sure."""
    last = situation.last_messages[0]
    is_in_view = len(last.about) == 1 and not last.listing and (_has_gone_off(last) or not last.notice)
    is_nameless = plain.action == "events.create" and plain.arguments.get("title", "meeting") in words.OCCASIONS
    is_unsure = plain.action in _NOT_UNDERSTOOD or plain.arguments.get("confirm") or is_nameless
    if not (is_in_view and is_unsure and (situation.is_reply or situation.just_spoke)):
        return ()
    changes = read_revision(raw, situation.local, has_gone_off=_has_gone_off(last))
    return tuple(replace(change, tentative=True, fallback=change.fallback or plain) for change in changes)


def _short(raw: str, situation: Situation, plain: Intent, first_intent: Callable[[str], Intent]) -> Intent | None:
    last = situation.last_messages[0]
    has_gone_off = _has_gone_off(last)
    if has_gone_off and situation.is_fresh and last.about[0].kind != "events" and _TICK.fullmatch(raw.strip()):
        return Intent("items.apply", {"verb": "complete"})
    if last.listing and situation.just_spoke:
        return _same_question([raw, *situation.earlier_texts], situation, first_intent)
    if "?" in raw or not (situation.is_reply or situation.just_spoke) or len(last.about) != 1:
        return None
    if has_gone_off:
        when = read_time(raw, situation.local) if situation.is_reply or not raw.strip().isdigit() else None
        return Intent("items.apply", {"verb": "snooze", "when": when}) if when and not when.rrule else None
    return None if last.notice else _correction(raw, situation, plain)


def _correction(raw: str, situation: Situation, plain: Intent) -> Intent | None:
    """Read a bare time or place as a change to what was just saved, unless it is read as a change already."""
    if plain.action.startswith("items.") and not plain.arguments.get("confirm") and plain.action != "items.show":
        return None
    if plain.action in CREATE_ACTIONS and not plain.loose and plain.action != f"{situation.recent[0][0].kind}.create":
        return None  # "Remind me at 7" asks for a reminder of the task, not for a new deadline.
    is_named = plain.arguments.get("title", "it").lower() not in words.PRONOUNS
    if plain.action == "reminders.create" and not plain.loose and (is_named or plain.arguments.get("audience")):
        return None  # "Remind me at 2 to go" is a new one, though its words could all be padding.
    when, place = read_correction(raw, situation.local, spans=True), _PLACE.fullmatch(raw)
    # A lone "tomorrow" asks for the agenda, unless it is sent as a reply.
    is_asking = plain.action == "agenda.show" and not (situation.is_reply or plain.loose)
    if when and not is_asking and (situation.is_reply or not raw.strip().isdigit()):
        values: dict[str, object] = {"when": when}
    elif place and not when and plain.route == "general" and situation.recent[0][0].kind == "events":
        values = {"location": place[1]}
    else:
        return None
    return Intent("items.apply", {"verb": "update", "correcting": True, **values}, tentative=True, fallback=plain)


def _same_question(texts: list[str], situation: Situation, first_intent: Callable[[str], Intent]) -> Intent | None:
    """Ask the question before again, of the day that the first of some messages names. They come newest first."""
    said, local = _ELLIPSIS.sub("", texts[0]), situation.local
    step = _STEP.fullmatch(said)
    when = None if step else read_time(said, local, spans=True)
    if not (step or when) or not texts[1:]:
        return None
    asked = _same_question(texts[1:], situation, first_intent) or first_intent(texts[1])
    while asked.action not in _ABOUT_DAYS and asked.fallback:
        asked = asked.fallback
    if asked.action not in _ABOUT_DAYS or asked.arguments.get("list"):
        return None
    earlier = asked.arguments.get("when")
    earlier = earlier if isinstance(earlier, When) else read_time(earlier or "today", local, spans=True)
    assert earlier is not None
    if step:
        by = timedelta(days=7 if "week" in step[0].lower() else 1) * (-1 if "before" in step[0].lower() else 1)
        start = earlier.start - timedelta(days=earlier.start.weekday() if earlier.vague and by.days == 7 else 0)
        when = earlier.but(start=start + by, last_day=earlier.last_day and earlier.last_day + by, day_said=True)
    elif when and asked.action == "agenda.free" and not when.last_day:  # "Am I free Friday at 3?" "And Monday?"
        when = when.applied_to(earlier, local).but(part=when.part or earlier.part)
    return Intent(asked.action, {**asked.arguments, "when": when}, provider=asked.provider)
