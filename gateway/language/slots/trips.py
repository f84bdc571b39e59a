"""A stay somewhere for some days, and news of one. The user must be the one who goes, and say nothing else."""

import re
from collections.abc import Iterator
from datetime import date, timedelta
from itertools import dropwhile

from dateutil.relativedelta import relativedelta

from gateway.language import places, words
from gateway.language.slots.titles import Found
from gateway.language.text import Span, Text
from gateway.language.times.parts import Parts

_LONGEST_DATE = 10
_OWN = words.word_set(
    """i im ill we were well ive weve will shall be am are is going gonna to off away out of station town the country
    heading headed travelling traveling flying fly working work remotely staying stay based in at from on for over here
    there just now landed arrived got have has been and then back home until til till through thru all whole trip a my
    our fyi btw heads up so ok okay hey hi just know you let leaving leave returning return coming come visiting due
    spending greetings hello whole next
    this that with business days nights can u could please pls do use switch set change move keep put adjust follow
    reminders clock clocks time zone timezone local accordingly while its"""
)
_GOING = re.compile(
    r"\b(?:i|im|ill|we|were|well|off|heading|headed|travell?ing|working|staying|spending|greetings|hello|landed|arrived|away|in)\b"
)
_OPENINGS = words.word_set("just fyi btw so ok okay hey hi heads up will be going gonna")
_OTHERS = words.RELATIONSHIPS | words.word_set("he she they hes shes theyre not wish if maybe might was went")
_MOST_UNKNOWN = 1
_VISITING = re.compile(r"\b(?:to|at|with|visiting) (?:my|our) \w+ (?=in )")
_ENDING = words.word_set("until til till through thru back returning return home")
_OFF = re.compile(
    r"\b(?:off$|off now$|cancell?ed|cancel|called off|not (?:going|happening)|no longer|scrap\w*|fell through"
    r"|isnt happening)"
)
_HOME = re.compile(r"\b(?:(?:came|got|flew|im|i am|were) (?:back|home)|back home|home early|back early)\b")
_LATER = re.compile(
    r"\b(?:pushed|postponed|delayed|moved|slipped|push|postpone|move|put back|(brought|bring) forward)\b"
)
_STAYING = re.compile(r"\b(?:stay\w*|extend\w*|cut\w*|(?:coming|flying|be|heading) (?:back|home))\b")
_NEWS = _OWN | words.word_set(
    """not no longer anymore any more cancelled canceled cancel called happening isnt scrap scrapped fell pushed
    postponed delayed moved slipped push postpone brought bring forward by extend extended extending extra instead
    cutting cut short keep me early earlier later after actually was get been came flew"""
)


def _place(text: Text, span: Span, taken: set[int]) -> Span | None:
    """Find the longest run of words that names a place."""
    free = [at for at in text.word_positions(span) if at not in taken]
    runs = (Span(start, start + size) for size in (4, 3, 2, 1) for start in free)
    for run in (run for run in runs if run.end - 1 in free and taken.isdisjoint(range(run.start, run.end))):
        is_common = text.tokens[run.start].word in _NEWS and run.end - run.start == 1
        if not is_common and places.find(_name(text, run), in_passing=True):
            return run
    return None


def _name(text: Text, span: Span) -> str:
    return re.sub(r"['’]s$", "", text.cut(span))


def _dates(text: Text, span: Span) -> Iterator[tuple[Span, Parts]]:
    """Yield the longest runs of words that name a day or some days, and no time of day."""
    at = span.start
    while at < span.end:
        runs = (Span(at, end) for end in range(min(span.end, at + _LONGEST_DATE), at, -1))
        read = ((run, text.times.exactly(run.start, run.end, spans=True)) for run in runs)
        run, parts = next((pair for pair in read if pair[1] and pair[1].day), (Span(at, at + 1), None))
        if parts and not (parts.clocks or parts.repeats or parts.fault or parts.until):
            yield run, parts
        at = run.end


def _days(text: Text, span: Span) -> tuple[date | None, date | None, set[int]]:
    """Read the first and the last day, and return the positions that say them."""
    first, last, taken = None, None, set[int]()
    lengths = [(where, one) for where, one in text.find_spans("length", span) if _is_for(text, where, one.minutes)]
    gaps = [Span(where.start - 1, where.end) for where, _ in lengths[:1]]
    for run, parts in (pair for piece in span.without(gaps) for pair in _dates(text, piece)):
        taken |= set(range(run.start, run.end))
        is_end = first or not _ENDING.isdisjoint(text.words(Span(max(0, run.start - 3), run.start + 1)))
        if not is_end:
            first, last = parts.day, parts.last_day
            continue
        last = parts.last_day or parts.day
        while first and last and last < first:  # "Back on the 21st" is the first such day after going.
            last += timedelta(weeks=1) if parts.weekdays else relativedelta(months=1)
    for where, length in lengths[:1]:
        taken |= set(range(where.start, where.end))
        last = last or (first or text.local.today) + timedelta(minutes=length.minutes)
    return first, last, taken


def _is_for(text: Text, span: Span, minutes: int) -> bool:
    return "for" in text.words(Span(max(0, span.start - 3), span.start)) and minutes >= 24 * 60


def _rest(text: Text, span: Span, taken: set[int]) -> str:
    return " ".join(text.tokens[at].word for at in text.word_positions(span) if at not in taken)


def _is_only_a_stay(rest: list[str]) -> bool:
    """Whether the words besides the place and the days name no occasion, errand or other person, and are few."""
    unknown = [word for word in rest if word not in _OWN]
    is_telling = any(word in words.EVENT_NOUNS | words.REQUEST_WORDS | _OTHERS or word.isdigit() for word in unknown)
    return len(unknown) <= _MOST_UNKNOWN and not is_telling


def trip(text: Text, span: Span, found: Found) -> bool:
    """I'll be in New York from Sunday to Thursday; just landed in Dubai, here till Sunday"""
    said = text.words(span)
    if len(said) < 3 or not _GOING.match(" ".join(dropwhile(_OPENINGS.__contains__, said))):
        return False
    first, last, taken = _days(text, span)
    if last is None or (place := _place(text, span, taken)) is None:
        return False
    rest = _VISITING.sub("", _rest(text, span, taken | set(range(place.start, place.end))) + " ")
    is_there = first is None or (first <= text.local.today and not {"ill", "will", "off", "to"}.intersection(said))
    found.update(place=_name(text, place), first=None if is_there else first, last=last)
    return _is_only_a_stay(rest.split())


def change(text: Text, span: Span, found: Found) -> bool:
    """Chicago's off; Singapore got pushed back a week; staying on until the 18th"""
    said = " ".join(text.words(span))
    if _HOME.search(said) and not text.is_question and not any(_dates(text, span)):
        place = _place(text, span, set())
        found["is_over"], found["home"] = True, place and _name(text, place)
        return set(_rest(text, span, set(range(place.start, place.end) if place else ())).split()) <= _NEWS
    off, later, staying = (cue.search(said) for cue in (_OFF, _LATER, _STAYING))
    if not (off or later or staying) or text.is_question:
        return False
    lengths = [(where, one) for where, one in text.find_spans("length", span) if one.minutes >= 24 * 60]
    first, last, taken = (None, None, set[int]()) if lengths else _days(text, span)
    taken |= {at for where, _ in lengths[:1] for at in range(where.start, where.end)}
    place = _place(text, span, taken)
    rest = _rest(text, span, taken | set(range(place.start, place.end) if place else ()))
    if not set(rest.split()) <= _NEWS or not (place or "trip" in said or staying) or (first and last):
        return False
    found["place"] = place and _name(text, place)
    if off and not taken:
        found["is_off"] = True
    elif later and lengths:
        found["shift"] = timedelta(minutes=lengths[0][1].minutes) * (
            -1 if "forward" in said or "earlier" in said else 1
        )
    elif staying and (last or first) and not _ENDING.isdisjoint(said.split()):
        found["last"] = last or first
    return len(found) > 1
