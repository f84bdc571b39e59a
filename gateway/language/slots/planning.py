"""Requests for what to do next and for a plan of the day, read from cues wherever they stand."""

import re
from datetime import time

from gateway.language import words
from gateway.language.slots.titles import Found
from gateway.language.text import Span, Text
from gateway.language.times.hours import clock_readings

_OTHER_REQUESTS = words.word_set("remind reminder note add save email search delete cancel mark tell ask")
_WHAT = r"(?:what|wat|wht|whats|which(?: one| task)?|anything|something|where)"
_SHOULD = r"(?:should|shud|shd|shld|shall|ought|can|could|do|must|am|to|best)"
_DOING = (
    r"(?:tackle|tackling|work(?:ing)? on|focus(?:ing)? on|prioriti[sz]e|get(?:ting)? on with|crack(?:ing)? on with"
    r"|knock(?:ing)? (?:out|off|over)|(?:get|be getting) done|squeeze in|fit in|bang out|tick off|cross off"
    r"|clear$|(?:start|begin)(?: with| on|$)|be doing(?! (?:on|this|to))"
    r"|(?:do|doing|start|finish|pick up|take up) (?:\w+ ){0,2}?(?:first|next(?! \w)|now|rn|before|in \d+|with \d+))"
)
_CHOOSING = re.compile(
    rf"\b{_WHAT} (?:\w+ ){{0,3}}?(?:{_SHOULD} (?:i )?|i {_SHOULD} )(?:\w+ ){{0,2}}?{_DOING}(?!\w)"
    r"|\b(?:what|anything|something) (?:\w+ ){0,2}?fits?(?: in\b| before\b| that\b|$)"
    r"|\b(?:which|what|whats) (?:one )?(?:comes |goes )?first$|\b(?:my |the )?next (?:task|job|todo|thing to do)$"
    r"|\b(?:give|pick|find|tell|choose) (?:me |us )?(?:just )?(?:the )?(?:one|a|something|1) (?:\w+ )?"
    r"(?:thing|task|job|to do|win)(?: to do| for me| now)*$|\bbest use of\b|\btell me what to (?:do|work on)\b"
    r"|\b(?:only|just) (?:\w+ ){0,3}?one (?:thing|task|job)\b.*\b(?:what|which)\b|\btime for anything\b"
    r"|^(?:pick|choose|suggest) (?:something|one|a task|a job|for me)\b"
    r"|\b(?:what|anything) needs? (?:doing|to be done)$"
)
_URGENT = re.compile(
    r"\b(?:most (?:urgent|important|pressing|critical)|(?:top|highest|biggest|main|number one|first) priorit(?:y|ies)"
    r"|my priorit(?:y|ies)|(?:anything|whats) (?:on fire|burning)"
    r"|cant wait|matters most|needs (?:doing|my attention) (?:first|most|now))\b"
)
_QUICK = re.compile(
    r"\b(?:(?:quick|easy) wins?|low hanging|(?:something|anything) (?:\w+ )?(?:quick|easy|small|short)"
    r"(?: i can| to do|$)|(?:quickest|easiest) (?:task|thing|job|one))\b"
)
_STATING = re.compile(r"\b(?:make|set|is|its|thats|as|to)\b")
_HAVING_TIME = re.compile(r"\b(?:got|have|ive|spare|free|left|kill|before|until|waiting|stuck|only|maybe)\b")
_OPEN_QUESTION = re.compile(r"\b(?:what (?:can|could|should|shall|do|to|now)|anything|suggest\w*|ideas?)\b")
_NOT_WORK = re.compile(r"\b(?:eat|cook|watch|dinner|recipe|wear|play|song|car|house|weather)\b")
_DAY = r"(?:the |my )?(?:rest of )?(?:the |my |this )?(day|today|tomorrow|morning|afternoon|evening|\w+day)\b"
_PLANNING = re.compile(
    rf"\b(?:time ?block\w*|(?:plan|map|block|lay|sketch|work|sort|carve) (?:out|up)) {_DAY}"
    rf"|\b(?:sort|plan|map|lay) {_DAY}(?= out\b)"
    r"|\bhour by hour\b.*|\bhow (?:do|can|will|should) i (?:fit|get through) (?:it all|everything|all)\b.*"
    rf"|\b(?<!the )(?<!my )(?<!a )(?<!todays )(?:pla?n|structure|organi[sz]e|schedule) {_DAY}"
    r"|\b(?:make|build|draft|create|sort|give|do|draw up|put together|need|want)(?: me| us)?(?: out| up)? a (?:\w+ )?"
    rf"(?:plan|schedule|timetable) (?:for|of) {_DAY}"
    r"|\b(?:slot|fit|put|block|schedule|spread|arrange) (?:in |out )?(?:time for )?(?:all )?(?:my|the|todays) "
    r"(?:tasks|todos|to dos|jobs) (?=in|into|around|between|for|across)|\btime ?(?:block|box)(?: \w+){0,2}$"
)
_NOT_A_REQUEST = re.compile(r"\b(?:need|have|got|going) to $|\b(?:what|whats|did)(?: \w+)? $")
_BOUNDS = {
    "since": r"\b(?:(?:nothing|not) (?:before|until)|from|after|starting)\b",
    "until": r"\b(?:by|until|before)\b",
}
_PARTS = ("morning", "afternoon", "evening")
_AFTER_A_PLAN = words.word_set(
    """for please around out with so need i im and in into between across by from after starting until my me then but
    to would"""
)


def _words(text: Text, span: Span) -> str:
    said = text.words(span)
    return " ".join(said) if _OTHER_REQUESTS.isdisjoint(said[:3]) else ""


def _is_urgent(text: Text, said: str) -> bool:
    """Whether it asks what is most urgent, as opposed to saying that something is."""
    cue = _URGENT.search(said)
    is_asked = text.is_question or re.search(r"\b(?:whats?|which)\b", said)
    return cue is not None and bool(is_asked or (said.endswith(cue[0]) and not _STATING.search(said[: cue.start()])))


def what_next(text: Text, span: Span, found: Found) -> bool:
    """got 15 minutes, anything I can knock out?; top priority?; give me a quick win"""
    said = _words(text, span)
    lengths = [length.minutes for _, length in text.find_spans("length", span) if 0 < length.minutes <= 12 * 60]
    minutes = max(lengths, default=60 if re.search(r"\b(?:free|spare|an) hour\b", said) else None)
    is_urgent, is_quick = _is_urgent(text, said), _QUICK.search(said) is not None
    has_time_to_fill = minutes and _HAVING_TIME.search(said) and _OPEN_QUESTION.search(said)
    if not (is_urgent or is_quick or has_time_to_fill or _CHOOSING.search(said)) or _NOT_WORK.search(said):
        return False
    days = (phrase.parts.day for phrase in text.times.within(span.start, span.end))
    if any(day and day > text.local.today for day in days) and not is_urgent:
        return False
    found.update({"minutes": minutes} if minutes else {"by_urgency": True} if is_urgent else {})
    found.update({"quickest": True} if is_quick else {})
    return True


def day_plan(text: Text, span: Span, found: Found) -> bool:
    """map out tomorrow; make me a schedule for today, I need to be done by 4"""
    said = _words(text, span)
    if (cue := _PLANNING.search(said)) is None or _NOT_A_REQUEST.search(said[: cue.start()]):
        return False
    named, rest = cue[cue.lastindex] if cue.lastindex else "", said[cue.end() :].split()
    if (rest and rest[0] not in (*_AFTER_A_PLAN, *_PARTS)) or re.match(r"block out (?!my\b)", said[cue.start() :]):
        return False  # "Schedule tomorrow 3pm dentist" and "block out tomorrow" are for events.
    if hour := re.search(r"\bstarting (?:from |at )?(1?\d)$", said):
        found["since"] = time(int(hour[1]) + 12 * (int(hour[1]) < 7))
    for phrase in (phrase for phrase in text.times.within(span.start, span.end) if phrase.parts.clocks):
        clock = next(iter(phrase.parts.clocks or ()))
        lead = " ".join(text.words(Span(max(0, phrase.start - 2), phrase.start + 1)))
        if bound := next((name for name, cue in _BOUNDS.items() if re.search(cue, lead)), None):
            minutes = clock_readings(clock, "afternoon" if clock.minutes < 7 * 60 else None)[0]
            found[bound] = time(*divmod(minutes % (24 * 60), 60))
        elif "around" not in rest:
            return False
    day = named if named not in ("day", *_PARTS, "") else "tomorrow" if "tomorrow" in rest else "today"
    part = next((part for part in _PARTS if part in (named, *rest[:1])), "")
    found["when"] = f"this {part}" if day == "today" and part else f"{day} {part}".strip()
    return True
