"""Word of something that the user has done, and what it is called in the log of habits."""

import re
from datetime import date, datetime, time, timedelta
from itertools import dropwhile, pairwise

from gateway.language import medicine, words
from gateway.language.slots.titles import Found
from gateway.language.text import Span, Text
from gateway.language.times.hours import clock_readings
from gateway.language.times.resolution import past_day
from store.messages.wording import WEEKDAYS


def _names(table: str) -> dict[str, str]:
    """Read "name: word word; name: word" as the name that each word stands for."""
    rows = (row.split(":") for row in table.split(";"))
    return {word: name.strip() for name, forms in rows for word in forms.split()}


VERBS = _names(
    """run: ran jogged; cycle: cycled biked rode; walk: walked; hike: hiked; swim: swam swum; row: rowed;
    climb: climbed; meditate: meditated; stretch: stretched; exercise: exercised trained; gym: lifted; floss: flossed;
    fast: fasted; journal: journaled journalled; weigh in: weighed; nap: napped; pray: prayed; skate: skated;
    dance: danced"""
)
_MEASURED = _names("read: read; sleep: slept; study: studied revised; smoke: smoked; write: wrote; drink: drank drunk")
"""These are a log only with an amount: "read 20 pages", but not "read the contract"."""
_NOUNS = _names(
    """run: run running jog jogging parkrun; walk: walk walking steps; swim: swim swimming lengths laps;
    cycle: cycle ride cycling; gym: gym weights workout lifting deadlifts; push-ups: pushups pressups; sit-ups: situps;
    pull-ups: pullups; stretch: stretch stretching stretches mobility; meditate: meditation meditating mindfulness;
    row: rowing erg; hike: hike hiking; journal: journaling journalling; read: reading chapter chapters pages"""
) | {
    word: word
    for word in words.word_set(
        """yoga pilates spin hiit cardio crossfit zumba squats plank burpees bouldering climbing tennis squash badminton
        football padel netball basketball golf boxing karate judo surfing skipping kettlebells guitar piano violin cello
        ukulele flute drums duolingo breathwork nap sauna exercise treadmill elliptical"""
    )
}
_DID = words.word_set(
    "did done went been had finished completed managed got squeezed smashed played practised practiced knocked back"
)
_TOOK = words.word_set("took taken had popped used")
_LEADS = words.word_set(
    """i ive im we weve have just finally also ok okay so btw fyi already and right now hey hi well oh yay today earlier
    for the record actually after"""
)
_LOG = re.compile(
    r"(?i)^\W*(?:(?:please|pls|can you|ok|okay)\W+)*(?:log|track(?=:| \d))\b(?: that| this| it)?\W*+"
    r"(?!(?:an? )?(?:task|todo|note|call|in|into|on|out)\b)"
    r"|\W*\b(?:log|track|keep track of|record) (?:that|it|this)(?: for me| please| pls)*\W*$"
)
_BELATED = re.compile(r"(?i)\W*(?:i )?forgot to (?:say|mention|log|tell you)(?: that)?\W+")
_YESTERDAY = re.compile(r"(?i) ?\b(?:last night|yesterday(?: morning| afternoon| evening)?)\b")
_NOT_DONE = words.word_set(
    """not didnt havent never forgot will ill gonna going need needs should must want wanna tomorrow every if
    remind reminder add todo task note schedule cancel move delete mark buy order put next skip skipped missed"""
)
_NUMBER = r"(?:\d[\d.]*|an?|half(?: an?)?|one|two|three|four|five|six|seven|eight|nine|ten|twenty|thirty)"
_AMOUNT = re.compile(r"\d|\b(?:an? (?:\w+ )?(?:hour|mile|glass|litre)|half|one|two|three|four|five|six|ten|twenty)\b")
_MEASURE = re.compile(
    rf"\b{_NUMBER} ?(?:more )?(?:pages?|chapters?|words|m|mins?|minutes?|h|hrs?|hours?|l|ml|litres?|liters?"
    r"|glass(?:es)?|pints?|cig\w+)\b"
)
_AFTER_VERB = words.word_set("for to home around round along this at before after with and again")
_UNITS = words.word_set(
    "min mins minute minutes hour hours hr hrs k km mile miles mg ml x m h of a an about just some half my"
)
_PARTS = ("morning", "lunch", "afternoon", "evening", "night")


def is_past(word: str) -> bool:
    is_listed = word in words.PAST_FORMS or word in VERBS or word in _MEASURED or word in _TOOK | _DID - {"back"}
    return is_listed or (word.endswith("ed") and word not in ("need", "feed", "bed", "wed", "shed", "red", "speed"))


def _moment(text: Text) -> tuple[datetime | date | None, list[Span]] | None:
    """Read when something was done, as a wall time or a day, and the words that say it. Return None for the future."""
    local = text.local
    yesterday = local.today - timedelta(days=1) if _YESTERDAY.search(text.raw) else None
    phrases = [
        phrase
        for phrase in text.times.within(0, len(text.tokens))
        if not phrase.parts.elapsed
        and (phrase.parts.day or phrase.parts.part or text.tokens[phrase.start].word in ("at", "around"))
    ]
    if not phrases:
        named = next((token.word for token in text.tokens if token.word.title() in WEEKDAYS), None)
        back = (local.today.weekday() - WEEKDAYS.index(named.title())) % 7 if named else 0
        return yesterday or (local.today - timedelta(days=back) if back else None), []
    parts, taken = phrases[0].parts, [Span(phrase.start, phrase.end) for phrase in phrases]
    if (day := yesterday or past_day(parts, local)) is None:
        return None
    if not parts.clocks:
        return None if day == local.today and not parts.part else day, taken
    clocks = (time(*divmod(minutes % 1440, 60)) for minutes in clock_readings(parts.clocks[0], parts.part))
    past = max((wall for clock in clocks if (wall := datetime.combine(day, clock)) <= local.wall), default=None)
    return (past, taken) if past else None


def _noun(tokens: list[str]) -> str | None:
    joined = (*tokens, *map("".join, pairwise(tokens)))
    return next((_NOUNS[word] for word in joined if word in _NOUNS), None)


def _usual_name(tokens: list[str]) -> str | None:
    """Name the activity in some words, if they say that it was done and it is one that people keep track of."""
    (first, *rest), said = tokens, " ".join(tokens)
    has_amount = _AMOUNT.search(said) is not None
    doses = [word for word in rest if medicine.is_named(word) and word.isalpha()]
    if first in _TOOK and doses:
        return f"take {min(doses, key=medicine.GENERIC.__contains__)}"
    verb = VERBS.get(first)
    if verb and (has_amount or not rest or rest[0] in _AFTER_VERB or rest[:2] == ["the", "dog"]):
        return verb
    if first in _MEASURED and _MEASURE.search(said):
        return "drink water" if "water" in rest else None if _MEASURED[first] == "drink" else _MEASURED[first]
    if tokens[:2] == ["worked", "out"] and (has_amount or set(rest[1:2]) <= _AFTER_VERB):
        return "gym"
    if first in ("practised", "practiced") and rest and not _noun(rest):
        return next((f"practise {word}" for word in rest if word.isalpha() and word not in _UNITS | _AFTER_VERB), None)
    is_tally = has_amount and all(word in _UNITS or _noun([word]) or word[0].isdigit() for word in tokens[:4])
    is_done = "done" in (*rest[:1], *tokens[:4][-1:]) and first != "done"
    return _noun(tokens[:8]) if first in _DID or is_tally or is_done else None


def activity(text: Text, _span: Span, found: Found) -> bool:
    """ran 5k; took 2 paracetamol at 8; log: cold shower. Any other past tense counts only for a habit in the log."""
    text = text.excerpt(_BELATED.sub("", text.raw)) if _BELATED.match(text.raw) else text
    is_asked, said = _LOG.search(text.raw) is not None, text.words(text.whole)
    if text.is_question or "\n" in text.raw or not (is_asked or _NOT_DONE.isdisjoint(said)):
        return False
    plain = text.excerpt(_LOG.sub("", text.raw))
    opening = next(iter(dropwhile(lambda at: plain.tokens[at].word in _LEADS, plain.word_positions(plain.whole))), None)
    if opening is None:
        return False
    first = plain.tokens[opening].word
    is_over = is_asked or is_past(first) or "done" in said
    is_over = is_over or plain.words(Span(opening, len(plain.tokens)))[:2] == ["back", "from"]
    if not (is_over or _AMOUNT.match(first)) or (moment := _moment(plain)) is None:
        return False
    if not is_over and moment[1] and moment[0] is None:
        return False  # "30 minutes of yoga today" may be a plan.
    details = _YESTERDAY.sub("", plain.cut(Span(opening, len(plain.tokens)), moment[1])).rstrip(" ✅✔️☑")
    untimed = text.excerpt(details)
    if not (tokens := untimed.words(untimed.whole)) or words.PRONOUNS.intersection(tokens[1:2]):
        return False
    telling = (word for word in tokens if word not in _UNITS | _DID and not _AMOUNT.match(word))
    own = " ".join(words.PAST_FORMS.get(word, word) for word in telling)
    name = _usual_name(tokens) or ((_noun(tokens) or own) if is_asked else None)
    if name or (own and is_past(first) and (first not in ("had", "got", "made") or tokens[1:2] == ["my"])):
        part = next((part for part in _PARTS if part in text.raw.lower()), None)
        near = getattr(text.local.hours, part) if part else None
        found.update(text=details, name=name or own, at=moment[0], near=near, known_only=not name)
    return "name" in found
