"""Reads words that answer something we asked: a question for a detail, or a choice of buttons."""

import re
from typing import Any

from gateway.language import places
from gateway.language.intents import CREATE_ACTIONS, Intent, Target
from gateway.language.reading import read_as, read_time, read_title
from gateway.language.slots import targets
from gateway.language.text import Text
from gateway.language.times.when import When
from gateway.turn.situation import Situation
from store.messages.questions import Question
from store.messages.wording import Local

_SLOTS = {"events.create": "event", "tasks.create": "items", "reminders.create": "errand", "people.save": "card"}
_PROSE_ACTIONS = ("briefs.update", "mails.send", "mails.draft", "briefs.outcome")
_NEVER_PROSE = ("general.never_mind", "agenda.show", "history.undo")
_YES = {"yes", "yeah", "yep", "yup", "y", "sure", "okay", "confirm", "confirmed", "do", "go", "ahead", "correct"}
_PADDING = {
    *("actually", "oh", "wait", "about", "the", "one", "ones", "please", "it", "them", "just", "only", "a", "as"),
    *("of", "that", "this", "i", "meant", "mean"),
}
_MURMURS = {"hmm", "hm", "um", "umm", "uh", "er", "oh", "wait", "hang", "on", "lol", "okay", "well"}
_LONGEST_CHOICE = 60
_THUMBS_UP = re.compile("(?:👍[\U0001f3fb-\U0001f3ff\ufe0f]? ?)+")


def chosen_button(raw: str, situation: Situation) -> str | None:
    """Return the token of the button that words choose: "yes", "2", "the second one", "all of them", "the vet one"."""
    if situation.is_reply and _THUMBS_UP.fullmatch(raw):
        return next((button.token for button in situation.offered if button.label == "Done"), None)
    choices = [button for button in situation.offered if button.typed]
    choices = [button for button in choices if not (situation.question and "nevermind" in button.typed)]
    if not choices or len(raw) > _LONGEST_CHOICE:
        return None
    text = Text(raw, situation.local)
    words = [word for word in text.words(text.whole) if word not in _PADDING] or text.words(text.whole)
    if words[1:] and any(words[0] in choice.typed for choice in choices):  # "Read the second one."
        text = Text(re.sub(r"(?i)^\W*(?:save|read) | to (?:my|the) (?:library|links)\W*$", "", raw), situation.local)
    numbered = [button for button in choices if button.typed[0].isdigit()]
    if numbered and (position := targets.named(text, text.whole).position) and abs(position) <= len(numbered):
        return numbered[position - (position > 0)].token
    if words and words[0] in _YES and set(words) <= _YES | {"delete", "all"}:
        words = ["yes"]
    matches = [button for button in choices if words and set(words) <= set(button.typed)]
    return matches[0].token if len(matches) == 1 else None


def read_answer(question: Question, raw: str, intent: Intent, local: Local) -> Intent | None:
    """Return the pending action with its answer filled in, or None if the message is a new request: its `intent`."""
    arguments = question.arguments
    earlier = When.model_validate(arguments["when"]) if isinstance(arguments.get("when"), dict) else None
    if question.wants == "when":
        answer = _read_time_answer(question, raw, intent, local=local)
    elif question.action in _PROSE_ACTIONS:  # A draft may well open like a greeting or a request.
        answer = (
            None if raw.startswith("/") or intent.action in _NEVER_PROSE or _is_capture(raw, intent) else {"text": raw}
        )
    elif _is_new_request(question, raw, intent, local=local):
        answer = None
    elif question.action == "events.update" and question.wants == "title":
        answer = _read_name(raw, intent, local)
    elif question.wants == "place":
        answer = {"place": raw} if places.find(raw) else None
    elif question.wants == "topic":
        answer = read_as("topic", raw, local)
    elif question.wants == "location":
        answer = {"location": re.sub(r"^(?:it['’]?s )?(?:at|in|on) ", "", raw, flags=re.IGNORECASE)}
    elif question.action == "notes.create":
        answer = read_as("note", raw, local)
    elif earlier and (
        correction := read_time(raw, local, spans=question.action == "events.create") or _new_time(intent)
    ):
        answer = {"when": correction}  # "Nope, 4:45 instead" is no title, so that is asked for again.
    elif question.action in _SLOTS:
        preset = {"list": arguments.get("list")} if question.action == "tasks.create" else {}
        answer = read_as(_SLOTS[question.action], raw, local, **preset)
        when = answer.get("when")
        if when and earlier and earlier.clock_said and (earlier.day_said or not when.day_said) and "title" in answer:
            answer = {"title": raw}  # The time is settled, so one in the title belongs to the title.
    else:
        answer = {"text": raw}
    if answer is None:
        return None
    if earlier and isinstance(answer.get("when"), When):
        answer["when"] = answer["when"].applied_to(earlier, local)
    return Intent(question.action, {**arguments, **answer})


def _is_capture(raw: str, intent: Intent) -> bool:
    """Whether words ask outright for a record, or are a short line that surely is one: "dentist Friday at 3"."""
    is_short = len(raw) <= _LONGEST_CHOICE and "\n" not in raw
    is_plan = is_short and bool(intent.arguments.get("when")) and not intent.doubts and raw[-1] not in ".?!"
    is_logged = is_short and intent.action == "habits.log" and not intent.arguments["known_only"]
    return is_logged or (intent.action in CREATE_ACTIONS and (not intent.loose or is_plan))


def _new_time(intent: Intent) -> When | None:
    """Return the time that a correction of "it" gives."""
    is_correction = intent.arguments.get("verb") == "update" and not intent.arguments.get("target", Target()).words
    return intent.arguments.get("when") if is_correction else None


def _read_name(raw: str, intent: Intent, local: Local) -> dict[str, Any] | None:
    """Read the name of an event that is saved already. A change to it, a remark or another plan is no name."""
    text, reading = Text(raw, local), intent
    while reading.fallback:
        reading = reading.fallback
    is_change = reading.action.startswith("items.") and reading.arguments.get("verb") not in ("complete", "delete")
    is_change |= reading.action in ("general.unchanged", "events.add_person")
    return None if is_change or text.times.within(0, len(text.tokens)) else {"title": read_title(raw, local)}


def _is_new_request(question: Question, raw: str, intent: Intent, local: Local) -> bool:
    text = Text(raw, local)
    is_murmur = set(text.words(text.whole)) <= _MURMURS
    return (
        raw.startswith("/")
        or (not intent.loose and intent.action != "links.create")
        or text.is_question
        or is_murmur
        or intent.action == "general.never_mind"
        or (intent.action == "events.create" and "list" in question.arguments)
    )


def _read_time_answer(question: Question, raw: str, intent: Intent, local: Local) -> dict[str, Any] | None:
    is_event = question.action.startswith("events.")
    if when := read_time(raw, local, spans=is_event):
        return {"when": when}
    is_other_request = not intent.loose and intent.action != question.action
    if question.action not in ("events.create", "reminders.create") or is_other_request:
        return None
    # "Thursday at 2 at Cafe Verde", "an hour before the dentist": more than a time, but no new subject.
    answer = read_as("event_rest" if is_event else "errand", raw, local)
    text, title_end = Text(raw, local), answer.pop("title_ends", "")
    if title_end.lower().startswith(("with ", "about ")):
        answer["title"] = f"{question.arguments.get('title')} {title_end}"
        return answer if "when" in answer else None
    if title_end:
        return None
    opens_with_time = not is_event or text.times.within(0, min(2, len(text.tokens))) or answer.get("all_day")
    is_only_timing = "title" not in answer and opens_with_time
    return answer if is_only_timing and ("when" in answer or "anchor" in answer or "all_day" in answer) else None
