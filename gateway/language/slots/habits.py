"""Questions about a habit. Any question that looks back is taken for one, if it names a habit of the user's."""

import re
from datetime import date, timedelta

from gateway.language import words
from gateway.language.slots.activities import VERBS, is_past
from gateway.language.slots.titles import Found
from gateway.language.text import Span, Text
from gateway.language.times.resolution import past_day

_DAY = timedelta(days=1)
_ABOUT_THE_RECORD = re.compile(
    r"\b(?:remind(?! me (?:when|if|whether|how|what))|reminders?|add|added|set|delete|cancel|note|task|todo|save|saved"
    r"|due|next|tomorrow|do i (?:have|need)|should|will|until|supposed|every|move|change|stop|pause|snooze"
    r"|(?:when|what time|what day) (?:is|are|do)|whens)\b"
)
_ASKING = re.compile(
    r"\b(?:(?:did|have|hav|had|didnt|havent) (?:i|we)|(?:if|whether) (?:i|ive|we)|whend?|what time|(?:what|which) days?"
    r"|hows?|(?<!\bi )(?<!we )(?:did|has|have|was|were) (?:the|my)"
    r"|has \w+ (?:had|been|taken)|am i|any missed|missed any|last time)\b"
)
_ASKING_ANYWAY = re.compile(
    r"\b(?:stre[ae]ks?|longest|in a row|missed doses|track record|history|stats|progress|tally|or not|yes or no)\b"
)
_LOOKING_BACK = re.compile(r"\b(?:today|yet|already|last|since|ago|yesterday|this \w+|so far|count|lately|recently)\b")
_MODES = (
    ("streak", r"stre[ae]ks?|in a row|on the trot|consecutive|straight|longest|unbroken|chain"),
    ("missed", r"miss(?:ed|es)?|skip(?:ped|s)?|forg[eo]t(?:ten)? (?!if|whether)|gaps"),
    ("last", r"(?:days|weeks) (?:\w+ ){0,3}?(?:ago|since (?:i|my|the))"),
    ("count", r"how (?:many|often|much|regularly|consistent\w*|am i|is my|have i)|hows|which days"),
    ("count", r"history|progress|stats|keeping|on track|count|tally|total|track record"),
    ("last", r"last(?! (?:week|month|night|year|\w+day))|whend?|how longs?|what time|(?:what|which) day"),
)
_FRAME = words.SMALL_WORDS | words.word_set(
    """did have hav had has didnt havent ive we if whether when whend whats what which time times day days last was were
    am how hows long longs since ago many often much regularly consistent been do done doing going go gone yet already
    today any all actually ever even not so far week wk month streak streek streaks row trot consecutive straight
    longest best current miss missed skip skipped forget forgot forgotten remember history progress stats keeping track
    managed manage get got still now right check can you tell kindly please pls sure cant its her him them show log
    recently lately again there morning evening night tonight afternoon yesterday sessions session nights mornings yes
    no few told count tally total record remind broken both"""
)


def _period(text: Text, said: str) -> tuple[date, date] | None:
    today = text.local.today
    monday, first = today - timedelta(days=today.weekday()), today.replace(day=1)
    named = {
        "today": (today, today),
        "last ni(?:ght|te)|yesterday": (today - _DAY, today - _DAY),
        "this we?e?k": (monday, today),
        "last we?e?k": (monday - 7 * _DAY, monday - _DAY),
        "this month": (first, today),
        "last month": ((first - _DAY).replace(day=1), first - _DAY),
    }
    if recent := re.search(r"(?:last|past) (\d{1,3}) days", said):
        return today - timedelta(days=max(0, int(recent[1]) - 1)), today
    if days := next((days for cue, days in named.items() if re.search(cue, said)), None):
        return days
    runs = (Span(at, at + size) for size in (3, 2, 1) for at in range(len(text.tokens) - size + 1))
    times = (text.times.exactly(run.start, run.end) for run in runs)
    day = next(filter(None, (past_day(parts, text.local) for parts in times if parts and parts.day)), None)
    return (day, today if " since " in said else day) if day else None


def question(text: Text, span: Span, found: Found) -> bool:
    """did I take my pill today?; when was the fern last watered; what's my Spanish streak; flossed last night?"""
    tokens = text.words(span)
    said = " ".join(tokens)
    if _ABOUT_THE_RECORD.search(said):
        return False
    cue, looks_back = _ASKING.search(said), _LOOKING_BACK.search(said) or any(map(is_past, tokens))
    mode = next((mode for mode, cues in _MODES if re.search(rf"\b(?:{cues})\b", said)), "done")
    is_asked = cue or "?" in text.raw
    if not (_ASKING_ANYWAY.search(said) or (is_asked and (looks_back or mode in ("count", "missed")))):
        return False
    found["mode"] = mode
    if period := _period(text, said):
        found["first"], found["last"] = period
    timed = {at for phrase in text.times.within(span.start, span.end) for at in range(phrase.start, phrase.end)}
    timed |= {at for at in range(span.start, span.end - 2) if text.words(Span(at, at + 3)) == ["run", "of", "days"]}

    def telling(part: Span) -> str:
        untimed = (text.tokens[at].word for at in text.word_positions(part) if at not in timed)
        return " ".join(VERBS.get(word, word) for word in untimed if word not in _FRAME)

    # A remark may come before the question or after it, and is heard only if the question alone names nothing.
    begins = text.word_positions(span)[said[: cue.start()].count(" ")] if cue else span.start
    ends = next((at for at in range(begins + 2, span.end) if text.tokens[at].word in ",.?!"), span.end)
    found["text"], found["with_remarks"] = telling(Span(begins, ends)), telling(span)
    return True
