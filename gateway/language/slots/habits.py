"""Questions about a habit, and word of something done. Which habit is meant is left to the user's own."""

import re
from datetime import date, datetime, time, timedelta
from itertools import pairwise

from gateway.language import medicine, words
from gateway.language.slots.titles import Found
from gateway.language.text import Span, Text
from gateway.language.times.hours import clock_readings
from gateway.language.times.resolution import past_day

_LONGEST = 35
_ABOUT_RECORDS = words.word_set(
    "remind reminder reminders add added set delete cancel note task todo save saved due next"
)
_ASKING = re.compile(
    r"\b(?:(?:did|have|hav|had|didnt|havent) (?:i|we)|(?:if|whether) (?:i|ive|we)|(?:when|time|day) (?:\w+ ){0,4}?last"
    r"|(?:when|what time|(?:what|which) days?) (?:did|was|were)|how long (?:\w+ ){0,3}?(?:since|ago)"
    r"|how (?:many|often|much|regularly|consistent\w*)|(?:hows?|how (?:is|am|are|have|has)) (?:i|my|the)"
    r"|(?<!\bi )(?<!we )(?:did|has|have|was|were) the"
    r"|am i (?:keeping|on track|up to date|still on)|any missed|missed any|last time)\b"
)
_MODES = {
    "streak": r"streaks?|in a row|on the trot|consecutive|straight|longest",
    "missed": r"miss(?:ed|es)?|skip(?:ped|s)?|forg[eo]t(?:ten)? (?!if|whether)",
    "count": r"how (?:many|often|much|regularly|consistent\w*|am i|is my|have i)|hows|history|progress|stats|keeping"
    r"|on track|which days",
    "last": r"last(?! (?:week|month|night|year|\w+day))|when|how long|what time|(?:what|which) day",
}
_FRAME = words.SMALL_WORDS | words.word_set(
    """did have hav had has didnt havent ive we if whether when whats what which time times day days last was were am
    how hows long since ago many often much regularly consistent been do done doing going go gone yet already today any
    all actually ever even not so far week wk month streak streaks row trot consecutive straight longest best current
    miss missed skip skipped forget forgot forgotten remember history progress stats keeping track managed manage get
    got still now right check can you tell kindly please pls sure cant its her him them show log recently lately again
    there morning evening night tonight afternoon yesterday sessions session nights mornings"""
)
_PERIODS = {r"this (?:week|wk)": (0, 7), r"last (?:week|wk)": (1, 7), "this month": (0, 30), "last month": (1, 30)}

_VERBS = {
    **dict.fromkeys(("ran", "jogged"), "run"), **dict.fromkeys(("cycled", "biked", "rode"), "cycle"),
    "walked": "walk", "hiked": "hike", "swam": "swim", "rowed": "row", "climbed": "climb", "meditated": "meditate",
    "stretched": "stretch", "exercised": "exercise", "lifted": "gym", "flossed": "floss", "journaled": "journal",
    "journalled": "journal", "fasted": "fast", "weighed": "weigh in", "napped": "nap", "prayed": "pray",
}  # fmt: skip
_MEASURED = {
    "read": "read",
    "slept": "sleep",
    "studied": "study",
    "revised": "study",
    "drank": "drink",
    "smoked": "smoke",
}
"""These are a log only with an amount: "read 20 pages", but not "read the contract"."""
_NOUNS = {
    word: name
    for name, others in {
        "run": "running jog jogging parkrun", "walk": "walking steps", "swim": "swimming lengths laps",
        "cycle": "ride cycling", "gym": "weights workout lifting", "push-ups": "pushups pressups", "sit-ups": "situps",
        "pull-ups": "pullups", "stretch": "stretching stretches", "meditate": "meditation meditating",
        "row": "rowing", "hike": "hiking", "journal": "journaling", "read": "reading",
    }.items()
    for word in (name, *others.split())
    if word not in ("row", "read")
} | {
    word: word
    for word in words.word_set(
        """yoga pilates spin hiit cardio crossfit zumba squats plank burpees bouldering climbing tennis squash badminton
        football guitar piano violin drums duolingo breathwork nap sauna exercise treadmill"""
    )
}  # fmt: skip
_DID = words.word_set(
    "did done went been had finished completed managed got squeezed smashed played practised practiced"
)
_TOOK = words.word_set("took taken had popped used")
_OPENING = re.compile(
    r"(?i)^(?:(?:i['’]?ve|i['’]?m|i|have|just|finally|also|ok|okay|so|btw|fyi|already|and|right|now)\b\W*)*"
)
_LOG = re.compile(
    r"(?i)^\W*(?:log|track)\b(?: that| this| it)?\W*+(?!(?:an? )?(?:task|todo|note|call|in|into|on|out|my \w+$)\b)"
    r"|\W*\b(?:log|track|keep track of|record) (?:that|it|this)(?: for me| please| pls)*\W*$"
)
_YESTERDAY = re.compile(r"(?i) ?\b(?:last night|yesterday(?: morning| afternoon| evening)?)\b")
_NOT_DONE = words.word_set(
    """not didnt havent never no forgot will ill gonna going need needs should must want wanna tomorrow tmrw every if
    remind reminder add todo task note schedule cancel move delete mark book buy order put next skip skipped missed"""
)
_AMOUNT = re.compile(
    r"\d|\b(?:an? (?:\w+ )?(?:hour|mile|chapter|glass|litre)|half|one|two|three|four|five|six|ten|twenty|thirty)\b"
)
_MEASURE = re.compile(
    r"^(?:for |about |only |another )*(?:\d[\d.]*|an?|half an?|one|two|three|four|five|six|seven|eight|nine|ten)"
    r" ?(?:more )?(?:pages?|chapters?|m|mins?|minutes?|h|hrs?|hours?|l|ml|litres?|liters?|glass(?:es)?|pints?|cig\w+)\b"
)
_AFTER_VERB = words.word_set(
    "for to home around round along this today yesterday last earlier at before after with and again"
)
_UNITS = words.word_set(
    "min mins minute minutes hour hours hr hrs k km mile miles mg ml x m h of a an about just some half my"
)


def _period(text: Text, said: str) -> tuple[date, date] | None:
    today = text.local.today
    for pattern, (back, days) in _PERIODS.items():
        if re.search(pattern, said):
            first = today - timedelta(days=today.weekday() if days == 7 else today.day - 1)
            last = first - timedelta(days=1) if back else today
            return (last - timedelta(days=6) if days == 7 else last.replace(day=1)) if back else first, last
    if recent := re.search(r"(?:last|past) (\d{1,3}) days", said):
        return today - timedelta(days=int(recent[1]) - 1), today
    if "last night" in said or "yesterday" in said:
        return (today - timedelta(days=1),) * 2
    phrases = text.times.within(0, len(text.tokens))
    day = next(filter(None, (past_day(phrase.parts, text.local) for phrase in phrases if phrase.parts.day)), None)
    return (day, today if " since " in said else day) if day else None


def question(text: Text, span: Span, found: Found) -> bool:
    """did I take my pill today?; when was the fern last watered; what's my Spanish streak; flossed last night?"""
    tokens = text.words(span)
    said = " ".join(tokens)
    is_terse = (
        text.raw.endswith("?")
        and tokens[:1]
        and (tokens[0].endswith("ed") or tokens[0] in (*words.PAST_FORMS, *_VERBS, "taken"))
    )
    cue = _ASKING.search(said)
    if len(tokens) > _LONGEST or not (
        cue or is_terse or re.search(r"\b(?:streaks?|longest|in a row|missed doses)\b", said)
    ):
        return False
    if not _ABOUT_RECORDS.isdisjoint(tokens) or re.search(
        r"\b(?:do i (?:have|need)|should|will|until|supposed)\b", said
    ):
        return False
    found["mode"] = next((mode for mode, cues in _MODES.items() if re.search(rf"\b(?:{cues})\b", said)), "done")
    if period := _period(text, said):
        found["first"], found["last"] = period
    timed = {at for phrase in text.times.within(span.start, span.end) for at in range(phrase.start, phrase.end)}
    timed |= {at for at in range(span.start, span.end - 2) if text.words(Span(at, at + 3)) == ["run", "of", "days"]}
    begins = text.word_positions(span)[said[: cue.start()].count(" ")] if cue else span.start
    ends = next((at for at in range(begins + 2, span.end) if text.tokens[at].word in ",.?!"), span.end)
    # A remark may come before the question or after it, and is heard only if the question alone names nothing.
    for part in (Span(begins, ends), span):
        untimed = (text.tokens[at].word for at in text.word_positions(part) if at not in timed)
        found["text"] = found.get("text") or " ".join(_VERBS.get(word, word) for word in untimed if word not in _FRAME)
    return True


def _moment(text: Text, span: Span) -> tuple[datetime | date | None, list[Span]] | None:
    """Read when something was done, as a wall time or a day, and the words that say it. Return None for the future."""
    local, said = text.local, " ".join(text.words(span))
    phrases = [phrase for phrase in text.times.within(span.start, span.end) if not phrase.parts.elapsed]
    phrases = [
        phrase for phrase in phrases if phrase.parts.day or phrase.parts.part or text.tokens[phrase.start].word == "at"
    ]
    taken = [Span(phrase.start, phrase.end) for phrase in phrases]
    yesterday = local.today - timedelta(days=1) if _YESTERDAY.search(said) else None
    if not phrases:
        return yesterday, []
    parts = phrases[0].parts
    if (day := yesterday or past_day(parts, local)) is None:
        return None
    if not parts.clocks:
        return None if day == local.today and not parts.part else day, taken
    readings = (
        datetime.combine(day, time(*divmod(at % 1440, 60))) for at in clock_readings(parts.clocks[0], parts.part)
    )
    past = max((wall for wall in readings if wall <= local.wall), default=None)
    return (past, taken) if past else None


def _activity_name(tokens: list[str], *, has_amount: bool) -> str | None:
    """Name the activity in some words, if they say that it was done and it is one that people keep track of."""
    first, rest = tokens[0], tokens[1:]
    joined = [*tokens, *("".join(pair) for pair in pairwise(tokens))]
    noun = next((_NOUNS[word] for word in joined if word in _NOUNS), None)
    if first in _TOOK and (dose := next((word for word in rest if medicine.is_named(word) and word.isalpha()), None)):
        specific = next((word for word in rest if word not in medicine.GENERIC and medicine.is_named(word)), dose)
        return f"take {specific}"
    if first in _VERBS and (has_amount or not rest or rest[0] in _AFTER_VERB):
        return _VERBS[first]
    if first in _MEASURED and _MEASURE.search(" ".join(rest)):
        return "drink water" if "water" in rest else None if first == "drank" else _MEASURED[first]
    if tokens[:2] == ["worked", "out"] and (has_amount or set(rest[1:2]) <= _AFTER_VERB):
        return "gym"
    is_tally = has_amount and all(
        word in _UNITS or word in _NOUNS or word in ("push", "press", "ups") or word[0].isdigit() for word in tokens
    )
    return (
        noun
        if first in _DID
        or is_tally
        or (first in _NOUNS and rest[:1] == ["done"])
        or (tokens[-1] == "done" and len(tokens) <= 4)
        else None
    )


def activity(text: Text, span: Span, found: Found) -> bool:
    """ran 5k; took 2 paracetamol at 8; log: cold shower. Any other past tense counts only for a habit in the log."""
    is_asked = _LOG.search(text.raw) is not None
    if (
        text.is_question
        or len(text.tokens) > _LONGEST
        or "\n" in text.raw
        or not (is_asked or _NOT_DONE.isdisjoint(text.words(text.whole)))
    ):
        return False
    plain = text.excerpt(_OPENING.sub("", _LOG.sub("", _OPENING.sub("", text.raw))))
    tokens = plain.words(plain.whole)
    is_past = tokens and (
        tokens[0].endswith("ed") or tokens[0] in (*words.PAST_FORMS, *_VERBS, *_MEASURED, *_DID, *_TOOK)
    )
    if (
        not tokens
        or not (is_asked or is_past or "done" in tokens or _AMOUNT.match(tokens[0]))
        or not (moment := _moment(plain, plain.whole))
    ):
        return False
    details = _YESTERDAY.sub("", plain.cut(plain.whole, moment[1]))
    untimed = text.excerpt(details)
    if not (tokens := untimed.words(untimed.whole)) or words.PRONOUNS.intersection(tokens[1:2]):
        return False
    if not (is_asked or is_past or "done" in tokens) and moment[1] and not isinstance(moment[0], date):
        return False  # "30 minutes of yoga today" may be a plan.
    name = _activity_name(tokens, has_amount=_AMOUNT.search(" ".join(tokens)) is not None)
    own = " ".join(
        words.PAST_FORMS.get(word, word) for word in tokens if word not in _UNITS | _DID and not _AMOUNT.match(word)
    )
    name = name or (next((_NOUNS[word] for word in tokens if word in _NOUNS), own) if is_asked else None)
    if name or (is_past and own):
        found.update(text=details, name=name or own, at=moment[0], known_only=not name)
    return "name" in found
