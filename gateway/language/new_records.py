"""Weighs an exact sentence for a new record against the tagger, since its open slot swallows whatever is left."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import replace

from gateway.language.intents import TOO_MANY, Intent
from gateway.language.interpret import doubts, interpret
from gateway.language.tagger.decoding import Tagging
from gateway.language.tagger.grouping import time_fields
from gateway.language.tagger.labels import CHANGES, CREATES
from gateway.language.text import Text
from gateway.language.times.clocks import DAY
from store.search.similarity import STOP_WORDS, plain_words

_ACTS = {"reminders.create": "reminder", "tasks.create": "task", "events.create": "event", "people.save": "contact"}
_ONLY_FROM_SENTENCES = {"instead", "for_another", "details", "known_list", "adds", "known"}
"""Arguments that the tagger has no tag for."""
_TIME_CLAIMS = ("shared", "was", "end", "length", "lead")
_BREAK = re.compile(
    r"(?i)[,;\n]|[.!?:] | - |\b(?:and|but|or|because|cos|so|also|then|plus|otherwise|since|um|uh|erm?|like|no|yeah|okay"
    r"|sorry|actually|i|we|they|it['’]?s|(?:s?he|that|there)['’]s)\b"
)
"""Where a reason, a correction or another request could begin."""
_LONGEST_PLAIN = 12
_MOST_CLIPPED = 3
"""A plain title of which the tagger drops this few words is kept whole: a word too many does less harm."""


def choose(tagging: Tagging, exact: Intent) -> list[Intent]:
    """Keep the sentence's reading unless the tagger finds more in it: a reason, a correction or a second thing."""
    if exact.action not in _ACTS:
        return _note_or_link(tagging, exact)
    found = (word for tagged in tagging.requests[0].spans for word in tagging.text.words(tagged.span))
    if tagging.pasted and all(len(word) == 1 for word in found) and "\n" not in tagging.text.raw:
        return [exact]  # One odd line in which the tagger finds no word is the title, as typed.
    tagged = [replace(intent, loose=False) for intent in interpret(_of_kind(tagging, _ACTS[exact.action]))]
    if tagging.pasted or tagged == [TOO_MANY]:
        return tagged
    is_right = _is_right_card if exact.action == "people.save" else _is_right_plan
    if is_right(tagging, exact, tagged):
        return [exact]
    if "list" in exact.arguments and len(tagged) == 1:
        return [replace(tagged[0], arguments={**tagged[0].arguments, "list": exact.arguments["list"]})]
    return tagged


def _note_or_link(tagging: Tagging, exact: Intent) -> list[Intent]:
    first, *others = tagging.requests
    if exact.action == "notes.create" and tagging.pasted and tagging.pasted.start > 1 and first.act == "note":
        return [replace(intent, doubts=()) for intent in interpret(tagging)]
    is_plan = first.chance(("reminder", "task", "event")) > doubts.SURE_ACT and first.first("when") and not others
    if exact.action == "notes.create" and is_plan and not re.search(r"(?i)\bnote|:", tagging.text.raw):
        return interpret(tagging)  # "Put down the dentist for Friday at 3."
    is_apart = others and first.spans and first.spans[-1].span.end < others[0].spans[0].span.start
    is_several = is_apart and not tagging.pasted and others[0].chance((*CREATES, *CHANGES)) > doubts.SURE_ACT
    return interpret(tagging) if is_several and first.act in ("note", "link") else [exact]


def _of_kind(tagging: Tagging, act: str) -> Tagging:
    """Give the first request the kind that the user named, unless the name may be another request's, or pasted."""
    first, *others = tagging.requests
    is_pasted = tagging.pasted and tagging.pasted.start <= 2
    is_free = first.act in CREATES and (others or is_pasted)
    return tagging if is_free and first.act != act else replace(tagging, requests=(first.taken_as(act), *others))


def _words(titles: Iterable[str]) -> set[str]:
    return {word for title in titles for word in plain_words(title)} - STOP_WORDS


def _titles(intent: Intent) -> list[str]:
    titles = (intent.arguments.get("title"), *intent.arguments.get("more", ())) if intent.action in _ACTS else ()
    return [title for title in titles if title]


def _is_right_card(_: Tagging, exact: Intent, tagged: list[Intent]) -> bool:
    name, other = (intent.arguments.get("name") or "" for intent in (exact, tagged[0]))
    is_plain = len(name.split()) <= 3 and (tagged[0].doubts or not other or _words([other]) <= _words([name]))
    return len(tagged) == 1 and bool(is_plain or _words([name]) == _words([other]))


def _is_right_plan(tagging: Tagging, exact: Intent, tagged: list[Intent]) -> bool:
    ours, theirs = _titles(exact), [title for intent in tagged for title in _titles(intent)]
    is_one = len(tagging.requests) == 1
    if "anchor" in exact.arguments and tagging.requests[0].all("lead")[1:]:
        return False
    if not _ONLY_FROM_SENTENCES.isdisjoint(exact.arguments) or not ours:
        is_one_title = len(set(theirs)) <= 1
        return is_one_title if "details" in exact.arguments else is_one
    if len(tagged) > 1 and exact.arguments.get("alert_minutes", 0) >= DAY:
        return False
    is_doubted, is_corrected = any(intent.doubts for intent in tagged), tagging.requests[0].first("was")
    claims = _TIME_CLAIMS if is_doubted else (*_TIME_CLAIMS, "priority", "list")
    spans = [span for request in tagging.requests for span in request.all(*claims)]
    times = (span for request in tagging.requests for span in request.all("when") if time_fields(tagging.text, span))
    # In the middle of a title the grammar knows better: "collect the key at 5 Mill Lane".
    spans += (span for span in times if not (is_one and f" {tagging.text.as_typed(span)} " in ours[0]))
    is_claimed = _overlap(" ".join(ours), " ".join(map(tagging.text.as_typed, set(spans))), tagging.text.raw)
    if not theirs:
        return not (is_corrected or is_claimed)
    if is_one and not is_corrected and [_words([title]) for title in ours] == [_words([title]) for title in theirs]:
        return True
    # Where the tagger has only shortened the title, what matters is whether the words that it left out hide anything.
    suspect = [ours[0].replace(theirs[0], "x", 1)] if len(ours) == len(theirs) == 1 else ours
    is_untimed = exact.action == "reminders.create" and "when" not in exact.arguments
    if is_one and not is_corrected and (is_doubted or is_untimed):  # Then a mere list of names or errands is no reason.
        suspect = [re.sub(r",| and\b", "", title) for title in suspect]
    if is_claimed or not all(_is_plain(title, tagging) for title in suspect):
        return False
    is_regrouped = "list" in exact.arguments and _words(ours) == _words(theirs)
    dropped = len(plain_words(" ".join(ours))) - len(plain_words(" ".join(dict.fromkeys(theirs))))
    is_clipped = _words(theirs) <= _words(ours) and dropped <= _MOST_CLIPPED
    return is_doubted or (is_clipped and not is_regrouped and all(intent.action == exact.action for intent in tagged))


def _overlap(first: str, second: str, whole: str) -> bool:
    """Whether two extracts share a telling word: together they have it more often than the whole does."""
    excess = Counter(plain_words(f"{first} {second}")) - Counter(plain_words(whole))
    return bool(excess.keys() & _words([first]) & _words([second]))


def _is_plain(title: str, tagging: Tagging) -> bool:
    """Whether a title is too short and simple to hide anything."""
    if len(title.split()) > _LONGEST_PLAIN or _BREAK.search(title):
        return False
    text = Text(title, tagging.text.local)
    return not text.times.within(0, len(text.tokens))
