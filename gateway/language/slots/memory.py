"""Names, taught phrases, past days and predictions."""

import re
from datetime import date, timedelta

from dateutil.relativedelta import relativedelta

from gateway.language import words
from gateway.language.slots.titles import Found
from gateway.language.text import Span, Text
from gateway.language.times.resolution import past_day, resolve_time
from store.messages.wording import MONTHS, Hours

_KINDS = {
    "task": "tasks",
    "todo": "tasks",
    "to do": "tasks",
    "reminder": "reminders",
    "note": "notes",
    "event": "events",
    "meeting": "events",
    "appointment": "events",
    "calendar event": "events",
    "calendar entry": "events",
}
_NOT_NAMES = words.PRONOUNS | words.word_set("me you everything all anything about what whatever to")
_COUNTS = ["zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten"]
_COUNT = "|".join((r"\d{1,3}", *_COUNTS))
_ODDS = re.compile(
    rf"(?i)\b(?:(?P<percent>\d{{1,3}})(?:\.\d+)? ?(?:%|per ?cent\b|pct\b)|(?P<even>50[/-]50|fifty[ -]fifty)"
    rf"|(?P<part>{_COUNT}) (?:in|out of) (?P<whole>{_COUNT})(?= chance| odds))"
)
_FEELING = "sh?ure|certain|confident|confidence|positive|chance|likely|likelihood|probability|odds"
_BELIEF = re.compile(rf"(?i)\b(?:{_FEELING}|predict\w*|forecast|bet|reckon|calling it|give it|say|guess|put)\b")
_FILLER = (
    r"i|i['’]?[md]|am|would|my|an?|about|around|like|only|maybe|say|there['’]?s|there|is|it['’]?s|it|give|put|at"
    "|with|the|that|of"
)
_LEAD = re.compile(
    rf"(?i)(?:(?:{_FILLER}|{_FEELING}|predict\w*|forecast|bet|reckon|think|guess|calling|now|log|record|new|for|on)\b[\s,:–—-]*)*?"
    r"(?:(?:predict\w*|forecast|bet|reckon|think|guess|now|odds|chances?|record)\b(?: (?:that|of)\b)?"
    r"[\s,:–—-]*(?!.*\b(?:bet|odds)\b)|$)|"
)
_LEADING_UP = re.compile(rf"(?i)(?:\b(?:{_FILLER}|{_FEELING})[\s:]+){{0,8}}~?$")
_FOLLOWING = re.compile(rf"(?i)\s*(?:(?:{_FEELING})\b[\s,:]*)?(?:(?:that|of|on)\b)?")
_BY_A_MONTH = re.compile(rf"(?i)\b(?:by|before) ({'|'.join(MONTHS)})\b(?! (?:the )?\d\d?(?!\d))")
_OTHER_REQUESTS = words.word_set("note remind reminder todo task add email search find save write jot rename")
_QUOTES = "\"“”'‘’ "


def kind(text: Text, span: Span, found: Found, *, name: str | None) -> bool:
    meant = _KINDS.get(" ".join(text.words(span)))
    found.update({name: meant} if name else {})
    return meant is not None


def subject(text: Text, span: Span, found: Found, *, name: str) -> bool:
    """Dana; the Harbor project"""
    found[name] = re.sub(r"(?i)^(?:the|my) ", "", text.cut(span)).strip(_QUOTES)
    return bool(found[name]) and text.words(span)[0] not in _NOT_NAMES and len(found[name]) <= 100


def bare_name(text: Text, span: Span, found: Found) -> bool:
    """Dana, but not "the dentist" or "Dana's number"."""
    is_bare = text.words(span)[0] not in words.DETERMINERS and not re.search(r"['’]s\b", text.cut(span))
    return is_bare and subject(text, span, found, name="name")


def owner(text: Text, span: Span, found: Found) -> bool:
    """Dana's"""
    found["name"], count = re.subn(r"['’]s$", "", text.cut(span))
    return bool(count)


def phrase(text: Text, span: Span, found: Found, *, name: str) -> bool:
    found[name] = text.cut(span).strip(f"{_QUOTES}=")
    if name == "said" and found[name].lower().removesuffix("s") in Hours.model_fields:
        return False  # The parts of a day are settings.
    return bool(found[name]) and (name != "said" or text.words(span)[0] not in ("it", "that", "this", "what"))


def jargon(text: Text, span: Span, found: Found) -> bool:
    """A phrase that is marked as one, by capitals or quotation marks: EOD; "the cabin"."""
    said = text.as_typed(span).rstrip(" =:")
    return (said.isupper() or said[:1] in _QUOTES or said[-1:] in _QUOTES) and phrase(text, span, found, name="said")


def equation(text: Text, span: Span, found: Found) -> bool:
    """first thing = 8am. Only a time, since "wifi = hunter2" is something to note."""
    if any(token.is_link for token in text.tokens[span.start : span.end]):
        return False
    said, _, means = (part.strip(_QUOTES) for part in text.as_typed(span).partition("="))
    found.update(said=re.sub(r"(?i)^(?:from now on|in future),? ", "", said), means=means)
    meant = Text(f"at {means}", text.local)
    return 0 < len(said.split()) < 5 and any(meant.times.exactly(start, len(meant.tokens)) for start in (0, 1) if means)


def past_days(text: Text, span: Span, found: Found) -> bool:
    """yesterday; last tuesday; on 3 March; last week"""
    said, today = " ".join(text.words(span)).removesuffix(" so far"), text.local.today
    monday, first = today - timedelta(days=today.weekday()), today.replace(day=1)
    weekend = (monday - timedelta(days=2), monday - timedelta(days=1))
    stretches: dict[str, tuple[date, date]] = {
        "this week": (monday, today),
        "last week": (monday - timedelta(weeks=1), monday - timedelta(days=1)),
        "this month": (first, today),
        "last month": (first - relativedelta(months=1), first - timedelta(days=1)),
        **dict.fromkeys(("last weekend", "at the weekend", "over the weekend", "on the weekend"), weekend),
    }
    parts = text.times.exactly(span.start, span.end)
    day = past_day(parts, text.local) if parts else None
    found["first"], found["last"] = stretches.get(said, (day, None))
    return found["first"] is not None


def _percent(odds: re.Match[str]) -> int:
    if odds["percent"]:
        return int(odds["percent"])
    part, whole = (
        int(said) if said.isdigit() else _COUNTS.index(said.lower())
        for said in (odds["part"] or "1", odds["whole"] or "2")
    )
    return round(100 * part / max(whole, 1))


def prediction(text: Text, span: Span, found: Found) -> bool:
    """Some odds and a word for belief, wherever they stand. The claim is the rest, and keeps the words of its day."""
    raw = text.as_typed(span)
    odds = _ODDS.search(raw)
    if odds is None or text.is_question or text.words(span)[0] in _OTHER_REQUESTS:
        return False
    before, after = raw[: odds.start()], raw[odds.end() :]
    lead, led_up, follows = _LEAD.match(before), _LEADING_UP.search(before), _FOLLOWING.match(after)
    if not (lead and led_up and follows) or not (odds["even"] or _BELIEF.search(f"{lead[0]} {led_up[0]} {follows[0]}")):
        return False
    claim = " ".join((before[lead.end() : max(lead.end(), led_up.start())], after[follows.end() :])).strip(
        " ,.:;!-–—()"
    )
    said = Text(_BY_A_MONTH.sub(r"by 1 \1", claim), text.local)
    dated = [
        when
        for phrase in said.times.within(0, len(said.tokens))
        if not (when := resolve_time(phrase.parts, text.local)).fault and when.day_said
    ]
    found.update({"claim": claim, "percent": _percent(odds), **({"when": dated[-1]} if dated else {})})
    return " " in claim
