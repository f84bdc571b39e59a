"""Requests for what to do next and for a plan of the day, read from cues wherever they stand."""

import re
from datetime import time

from gateway.language import words
from gateway.language.slots.titles import Found
from gateway.language.text import Span, Text
from gateway.language.times.hours import clock_readings

_LONGEST = 30
_OTHER_REQUESTS = words.word_set("remind reminder note add save email search delete cancel mark tell ask")
_WHAT = r"(?:what|wat|wht|whats|which(?: one| task)?|anything|something|where)"
_SHOULD = r"(?:should|shud|shd|shld|shall|ought|can|could|do|must|am|to|best)"
_DOING = (
    r"(?:tackle|tackling|work(?:ing)? on|focus(?:ing)? on|prioriti[sz]e|get(?:ting)? on with|crack(?:ing)? on with"
    r"|knock(?:ing)? (?:out|off|over)|(?:get|be getting) done|squeeze in|fit in|bang out|tick off|cross off"
    r"|(?:start|begin)(?: with| on|$)|be doing(?! (?:on|this|to))"
    r"|(?:do|doing|start|finish|pick up) (?:\w+ ){0,2}?(?:first|next(?! \w)|now|rn|before|in \d+|with \d+))"
)
_CHOOSING = re.compile(
    rf"\b{_WHAT} (?:\w+ ){{0,3}}?(?:{_SHOULD} (?:i )?|i {_SHOULD} )(?:\w+ ){{0,2}}?{_DOING}(?!\w)"
    r"|\b(?:what|anything|something) (?:\w+ ){0,2}?fits?(?: in\b| before\b| that\b|$)"
    r"|\b(?:which|what|whats) (?:one )?(?:comes |goes )?first$|\b(?:my |the )?next (?:task|job|todo|thing to do)$"
    r"|\b(?:give|pick|find|tell|choose) (?:me |us )?(?:just )?(?:the )?(?:one|a|something|1) (?:\w+ )?"
    r"(?:thing|task|job|to do|win)(?: to do| for me| now)*$|\bbest use of\b|\btell me what to (?:do|work on)\b"
)
_URGENT = re.compile(
    r"\b(?:most (?:urgent|important|pressing|critical)|(?:top|highest|biggest|main|number one|first) priorit(?:y|ies)"
    r"|my priorit(?:y|ies)|on fire|burning|cant wait|matters most|needs (?:doing|my attention) (?:first|most|now))\b"
)
_QUICK = re.compile(
    r"\b(?:(?:quick|easy) wins?|low hanging|(?:something|anything) (?:\w+ )?(?:quick|easy|small|short)"
    r"(?: i can| to do|$)|(?:quickest|easiest) (?:task|thing|job|one))\b"
)
_OPENS_A_QUESTION = words.QUESTION_WORDS | {"anything", "any", "show", "give", "list"}
_DAY = r"(?:the |my )?(?:rest of )?(?:the |my |this )?(day|today|tomorrow|morning|afternoon|evening|\w+day)\b"
_PLANNING = re.compile(
    rf"\b(?:time ?block\w*|(?:plan|map|block|lay|sketch|work) out) {_DAY}"
    rf"|\b(?<!the )(?<!my )(?<!a )(?<!todays )(?:plan|structure|organi[sz]e|schedule) {_DAY}"
    r"|\b(?:make|build|draft|create|sort|give|do|draw up|put together|need|want)(?: me| us)?(?: out| up)? a (?:\w+ )?"
    rf"(?:plan|schedule|timetable) (?:for|of) {_DAY}"
    r"|\b(?:slot|fit|put|block|schedule|spread|arrange) (?:in |out )?(?:time for )?(?:all )?(?:my|the|todays) "
    r"(?:tasks|todos|to dos|jobs) (?=in|into|around|between|for|across)|\btime ?block(?:ing)?(?: me| it| this)?$"
)
_NOT_A_REQUEST = re.compile(r"\b(?:need|have|got|going) to $|\b(?:what|whats|did)(?: \w+)? $")
_PARTS = ("morning", "afternoon", "evening")
_AFTER_A_PLAN = words.word_set(
    "for please pls around out with so need i im and in into between across by until till my me then but to"
)


def _words(text: Text, span: Span) -> str:
    said = text.words(span)
    return " ".join(said) if len(said) <= _LONGEST and _OTHER_REQUESTS.isdisjoint(said[:3]) else ""


def what_next(text: Text, span: Span, found: Found) -> bool:
    """got 15 minutes, anything I can knock out?; top priority?; give me a quick win"""
    said = _words(text, span)
    is_asked = text.is_question or not _OPENS_A_QUESTION.isdisjoint(said.split()) or len(said.split()) <= 4
    urgent, quick = (is_asked and cue.search(said) for cue in (_URGENT, _QUICK))
    if urgent and not (text.is_question or re.search(r"\b(?:whats?|which)\b", said) or said.endswith(urgent[0])):
        return False
    if (
        urgent
        and re.search(r"\b(?:make|set|is my|is the|its|thats)\b", said[: urgent.start()])
        and not text.is_question
    ):
        return False
    if not (urgent or quick or _CHOOSING.search(said)) or re.search(
        r"\b(?:to (?:eat|cook|watch|read)|for (?:dinner|lunch))\b", said
    ):
        return False
    phrases = text.times.within(span.start, span.end)
    if any(phrase.parts.day and phrase.parts.day > text.local.today for phrase in phrases) and not urgent:
        return False
    lengths = [length.minutes for _, length in text.find_spans("length", span) if 0 < length.minutes <= 12 * 60]
    minutes = max(lengths, default=60 if re.search(r"\b(?:free|spare|an) hour\b", said) else None)
    found.update({"minutes": minutes} if minutes else {"by_urgency": True} if urgent else {})
    found.update({"quickest": True} if quick else {})
    return True


def day_plan(text: Text, span: Span, found: Found) -> bool:
    """map out tomorrow; make me a schedule for today, I need to be done by 4"""
    said = _words(text, span)
    if (cue := _PLANNING.search(said)) is None or _NOT_A_REQUEST.search(said[: cue.start()]):
        return False
    named, rest = cue[cue.lastindex] if cue.lastindex else "", said[cue.end() :].split()
    if (rest and rest[0] not in (*_AFTER_A_PLAN, *_PARTS)) or said[cue.start() :].startswith("block out"):
        return False  # "Schedule tomorrow 3pm dentist" and "block out tomorrow" are for events.
    for phrase in (phrase for phrase in text.times.within(span.start, span.end) if phrase.parts.clocks):
        clock = next(iter(phrase.parts.clocks or ()))
        if not {"by", "until", "before"}.isdisjoint(text.words(Span(max(0, phrase.start - 1), phrase.start + 1))):
            minutes = clock_readings(clock, "afternoon" if clock.minutes < 9 * 60 else None)[0]
            found["until"] = time(*divmod(minutes % (24 * 60), 60))
        elif "around" not in rest:
            return False
    day = named if named not in ("day", *_PARTS, "") else "tomorrow" if "tomorrow" in rest else "today"
    part = next((part for part in _PARTS if part in (named, *rest[:1])), "")
    found["when"] = f"this {part}" if day == "today" and part else f"{day} {part}".strip()
    return True
