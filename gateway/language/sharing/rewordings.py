"""The ways of saying whom a request is for. Each rule puts the request in the first person, and gives its audience."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from gateway.language.intents import ME, US, Audience
from gateway.language.sharing.circle import Circle
from gateway.language.slots.members import calendar_called, split_names

REMIND = r"(?:remind|ping|nudge|nag|poke|buzz|notify|alert|prompt|prod)"
_NUDGE = r"(?:reminder|nudge|ping|poke|prod|shout|buzz|alert|heads[ -]up)"
_POLITE = (
    r"^\W*(?:(?:hey|hi|ok|okay|oh|so|also|and|actually|just|please|pls|plz|(?:can|could|would|will) (?:you|u))\W+)*"
)
_TASK = r"(?:task|todo|to-?do|to do|job|chore)"
_TASK_LIST = rf"(?:(?:{_TASK} )?list|{_TASK}s|plate)"
_TAKING_TURNS = r"(?:(?:take|taking|takes) (?:it in )?turns?|alternat(?:e|ing)|rotat(?:e|ing)|(?:by|in) turns)"
_OWN_ERRAND = re.compile(
    r"(?i)\b(?:to|i|must|should|gotta|todo|task|note|don['’]?t|not|never|stop|did|didn['’]?t)\b[^,.]*$|:\s*$"
)
"""Ahead of "remind Tom", these make it a part of something else: "I need to remind Tom"."""


@dataclass(frozen=True)
class Rewording:
    text: str
    audience: Audience
    existing: str | None = None
    """Words that may name a record which is there already."""
    may_be_new: bool = True
    """Otherwise, with no such record, `text` is the user's own request."""

    @property
    def action(self) -> str:
        """The action of the request that the audience was said of."""
        if self.audience.calendar is not None:
            return "events.create"
        return "tasks.create" if self.text.startswith("add task") or self.audience.if_given else "reminders.create"


def find(raw: str, circle: Circle, *, before: str) -> Rewording | None:
    """Reword one request. What was said `before` it tells whom "him" means."""
    if _search(r"^\W*note\b", raw):
        return None
    raw = re.sub(rf"(?i)\b{REMIND} me,? (?:no|sorry|i mean)\b[\w, ]{{0,12}}?(?={REMIND}\b)", "", raw)
    raw = _with_name_for_pronoun(raw, circle, before)
    rules = (_turns, _to_group, _reminder, _task, _handover, _calendar, _errand, _brief)
    return next((rewording for rule in rules for rewording in rule(raw, circle)), None)


def _search(pattern: str, text: str) -> re.Match[str] | None:
    return re.search(pattern, text, re.IGNORECASE | re.DOTALL)


def _replaced(match: re.Match[str], words: str) -> str:
    return f"{match.string[: match.start()]}{words}{match.string[match.end() :]}"


def _is_asked_of_us(match: re.Match[str]) -> bool:
    before = match.string[: match.start()]
    return bool(_search(r"\b(?:(?:can|could|would|will) (?:you|u)|please|so) $", before)) or not _OWN_ERRAND.search(
        before
    )


def _with_name_for_pronoun(raw: str, circle: Circle, before: str) -> str:
    """Tom needs to ring the vet, give him a nudge at 10"""
    match = _search(rf"\b(?:{REMIND}|give|send|message|text) (him|her|them)\b", raw)
    named = {name.lower() for name in circle.named_in(before + raw[: match.start()])} if match else set()
    return f"{raw[: match.start(1)]}{named.pop()}{raw[match.end(1) :]}" if match and len(named) == 1 else raw


def _to_group(raw: str, circle: Circle) -> Iterator[Rewording]:
    """remind the group at 6; remind everyone in the Flat chat"""
    match = _search(
        rf"\b{REMIND} (?:(?:us|everyone) in )?(?:the|our) (?:([\w ]{{1,30}}?) )?(?:group|chat)(?: chat)?\b", raw
    )
    if match and _is_asked_of_us(match):
        audience = Audience(names=(US,)) if circle.is_group else Audience(group=(match[1] or "").casefold())
        yield Rewording(_replaced(match, "remind me"), audience)


def _reminders(raw: str, circle: Circle) -> Iterator[Rewording]:
    who, name = f"(?P<who>{circle.who})", f"(?P<who>{circle.name})"
    at_a_time = r"(?:at|on|in|every|tomorrow|tmrw|tonight|\w+day)\b"
    if too := _search(rf"\b{REMIND} me\b.*?(\W+(?:and|plus) {name} (?:too|as well|also))\W*$", raw):
        yield Rewording(raw[: too.start(1)], Audience(names=(ME, *split_names(too["who"]))))
    for pattern, first_person in (
        (rf"\b(?P<verb>{REMIND}) {who}(?: both| too)?", r"\g<verb> me"),
        (rf"\b{_NUDGE} (?:for|to) {who}", "reminder"),
        (rf"\b(?:send|give|set) {who} a (?:\w+ )?{_NUDGE}", "remind me"),
        (rf"\b(?:don['’]?t|do not) let {who} forget", "don't let me forget"),
        (rf"\bmake sure {who} (?:remembers?|(?:doesn['’]?t|don['’]?t) forget)", "make sure I remember"),
        (rf"\b(?:make sure )?{who}(?: both)? (?:gets?|needs?|wants?) (?:a {_NUDGE}|reminding)", "remind me"),
        (rf"\b(?:message|text|tell) {who}(?= {at_a_time}.{{0,30}}? (?:to|that)\b)", "remind me"),
        (
            rf"{_POLITE}(?P<time>{at_a_time}[^,]{{0,24}}?),? (?:message|text|tell) {who}(?= (?:to|that)\b)",
            r"\g<time> remind me",
        ),
    ):
        if (match := _search(pattern, raw)) and _is_asked_of_us(match):
            yield Rewording(_replaced(match, match.expand(first_person)), Audience(names=split_names(match["who"])))


def _reminder(raw: str, circle: Circle) -> Iterator[Rewording]:
    """remind Tom at 6 to move the car; set a reminder for us; don't let Tom forget"""
    return (one for one in _reminders(raw, circle) if circle.is_group or one.audience.names != (ME,))


def _task(raw: str, circle: Circle) -> Iterator[Rewording]:
    """task for Tom: book the MOT; assign the bins to Tom; put the gutters on Tom's list"""
    who, what, whose = f"(?P<who>{circle.who})", r"(?P<what>.+?)", rf"(?P<who>{circle.name})['’]?s"
    in_charge = "(?:in charge of|responsible for)"
    new = (
        rf"(?:(?:add|create|make|set) )?(?:a )?(?:new )?{_TASK} for {who}\W+(?:to )?{what}$",
        rf"(?:give|assign|set) {who} (?:a|the) (?:new )?{_TASK}\W+(?:to |of )?{what}$",
        rf"(?:(?:add|create) )?(?:a )?{_TASK}\W+{what}\W+assign(?:ed)?(?: it)? to {who}\W*$",
        rf"(?:{whose} {_TASK}(?: is)?|(?:one )?for (?P<named>{circle.name}) ?(?=[:–-]))\W+(?:to )?{what}$",
    )
    maybe_existing = (
        rf"(?:(?:re)?assign|delegate) {what} to {who}(?P<rest>\b.*)$",
        rf"(?:re)?assign (?:to )?{who}\W+(?:to )?{what}$",
        rf"(?:add|put|stick|pop|move) {what} (?:to|on|onto) {whose} {_TASK_LIST}(?P<rest>\b.*)$",
        rf"(?:put {who} down (?:for|to)|(?P<named>{circle.name})(?: is|['’]?s) {in_charge}) {what}$",
        rf"(?:make )?{what} (?:is )?{whose} (?:{_TASK}|responsibility)(?: now)?\W*$",
    )
    for pattern in (*new, *maybe_existing) if not raw.rstrip().endswith("?") or _search(r"\b(?:you|u)\b", raw) else ():
        if (match := _search(_POLITE + pattern, raw)) and not _search(r"^(?:what|show|list|is)", match["what"]):
            said = match.groupdict()
            audience = Audience(names=split_names(said["who"] or said["named"]))
            existing = said["what"] if pattern in maybe_existing else None
            yield Rewording(f"add task {said['what']}{said.get('rest') or ''}", audience, existing)


def _handover(raw: str, circle: Circle) -> Iterator[Rewording]:
    """give the MOT task to Tom; Tom can do the bins. With no such record, these mean what they would anyway."""
    name = rf"(?P<who>{circle.name})\b"
    record, doing = rf"it|that|this|.+? (?:{_TASK}|reminder|one|thing)", "(?:do|handle|take over|take|sort|deal with)"
    for pattern in (
        rf"(?:give|pass|hand|move) (?P<what>{record})(?: over| on)? to {name}",
        rf"(?:pass|hand) (?P<what>.+?) (?:over|on|off) to {name}",
        rf"(?:let )?{name}(?: can| will|['’]ll| should)? {doing} (?P<what>[^,.]+)",
        rf"{name} can (?!see|have|not)(?P<what>[^,.?]+)",
    ):
        if (match := _search(_POLITE + pattern, raw)) and not raw.rstrip().endswith("?"):
            yield Rewording(raw, Audience(names=split_names(match["who"])), match["what"], may_be_new=False)


def _errand(raw: str, circle: Circle) -> Iterator[Rewording]:
    """These may be the user's own errands, so they are only offered to the member: ask Tom to ring; Tom has to pay"""
    name = f"(?P<who>{circle.name})"
    asking = _search(rf"{_POLITE}(?:ask|tell|get|i need) {name} to (?P<what>.+)$", raw)
    stating = _search(rf"{_POLITE}{name} (?:(?:needs|has|has got|is going) to|must|should) (?P<what>.+)$", raw)
    if match := asking or stating:
        yield Rewording(raw, Audience(names=split_names(match["who"]), if_given=match["what"]))


def _turns(raw: str, circle: Circle) -> Iterator[Rewording]:
    """Tom and I take turns with the bins every Tuesday; bins weekly, alternating with Tom; a rota for the beds"""
    who, period = circle.who, r"(?:one|next|the other|then) (?:week|day|night|time|month)"
    subject = rf"(?P<who>{who}|we|let['’]?s)(?: will| should| are going to| are|['’]ll)?"
    swapping = "swap(?:ping)?(?= each| every)"
    cues = {
        "opening": rf"{_POLITE}{subject} {_TAKING_TURNS}(?: (?:with|at|on|for|doing|to)\b)?",
        "rota": rf"{_POLITE}(?:(?:set up|make|start|create|add) )?(?:an? )?(?:\w+ )?(?:rota|rotation)(?: for|:)",
        "turns": rf"\b(?:and )?(?:{subject} )?(?:{_TAKING_TURNS}|{swapping})(?: (?:each|every) time)?",
        "periods": rf"\b{period} (?P<who>{who}),? (?:and )?{period} (?P<also>{who})",
        "first": rf"\b(?:start(?:ing)? with (?P<who>{who})|(?P<also>{who}) (?:goes |go )?(?:first|starts?))\b",
        "with": rf"\b(?:it )?with (?P<who>{who})",
        "between": rf"\b(?:it )?(?:between|among) (?P<who>{who})",
    }
    rest, named = raw, dict[str, list[str]]()
    for role, cue in cues.items():
        if match := _search(cue, rest):
            named[role] = [name for said in filter(None, match.groupdict().values()) for name in split_names(said)]
            rest = _replaced(match, " ")
    rest = re.sub(r"\s*,[\s,]*", ", ", " ".join(re.sub(f"(?i){_POLITE}", "", rest).split())).strip(" ,:.?")
    reminder, starters = next(_reminders(rest, circle), None), named.pop("first", [])
    taking = [*(reminder.audience.names if reminder else ()), *(name for names in named.values() for name in names)]
    taking = [*([ME] if "with" in named else ()), *taking] or ([US] if "rota" in named else [])
    if named.keys() - {"with", "between"} and set(taking) - {ME} and not raw.lower().startswith("who"):
        audience = Audience(names=tuple(dict.fromkeys((*starters, *taking))), takes_turns=True)
        yield Rewording(reminder.text, audience) if reminder else Rewording(f"add task {rest}", audience, rest)


def _calendar(raw: str, circle: Circle) -> Iterator[Rewording]:
    """put swimming on the family calendar; family cal: swimming at 4; what's on our calendar?"""
    noun = r"(?:calendar|cal|diary)"
    calendar = rf"(?P<name>{circle.calendar}) {noun}\b"
    managing = r"\b(?:(?:un)?shar(?:e|ing)|leave|default|hide|count|start|create a|set up|invite)\b.{0,24}"
    managing += rf"|\b(?:off|from|{circle.name} (?:to )?see(?:ing)?) "
    ways = (
        rf"\b{calendar}",
        r"(?<=[io]n )(?P<name>the (?:family|shared|joint)) one\b",
        rf"\b(?P<name>)(?:the |my )?{noun},? for (?:both of us|us both|us|everyone)\b",
    )
    match = next(filter(None, (_search(way, raw) for way in ways)), None)
    if match is None or _search(f"(?:{managing}){calendar}", raw):
        return
    text = re.sub(r"(?i)(?<=my calendar),? so (?:that )?.*", "", _replaced(match, "my calendar"))
    text = re.sub(rf"(?i){_POLITE}my calendar ?[:,-] *", "add to my calendar ", text)
    verb = "(?:put|add|move|stick|pop|copy|switch)"
    putting = rf"{verb} (.+?)(?: over)? (?:to|on|onto|in|into) my calendar(?:\W+(?:too|please|pls))?\W*$"
    moved, audience = _search(_POLITE + putting, text), Audience(calendar=calendar_called(match["name"]))
    yield Rewording(text, Audience()) if circle.is_group else Rewording(text, audience, moved[1] if moved else None)


def _brief(raw: str, circle: Circle) -> Iterator[Rewording]:
    """send us a morning brief here at 7"""
    if circle.is_group and _search(r"\b(?:brief|briefing|summary|review)\b", raw):
        text = re.sub(r"(?i) (?:in )?here\b| (?:to|in|for) (?:the|this) (?:group|chat)\b", "", raw)
        yield Rewording(re.sub(r"(?i)\b(send|give) (?:us|the group|everyone)\b", r"\1 me", text), Audience())
