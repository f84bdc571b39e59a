"""Builds the intents for new reminders, tasks and events."""

from dataclasses import replace
from typing import Any

from gateway.language import words
from gateway.language.intents import Anchor, Intent, Target
from gateway.language.interpret import doubts, events, titles
from gateway.language.interpret.leads import Lead, read_leads
from gateway.language.interpret.times import pasted_dates, read_end, read_spans, read_when
from gateway.language.slots import errands, targets
from gateway.language.tagger.decoding import Request, Tagging
from gateway.language.text import Span
from gateway.language.times.parts import Parts
from gateway.language.times.resolution import resolve_time
from gateway.language.times.when import When
from store.records.base import Shared

ACTS = ("reminder", "task", "shop", "event")

_LONGEST_ALERT = 120
"""The shortest lead, if it is of up to this many minutes, is the event's own alert. Any other is a reminder."""


class Plans:
    """Reads the requests of one message in turn. Each may leave its title or its day to the next."""

    def __init__(self, tagging: Tagging) -> None:
        self._tagging, self._text, self._local = tagging, tagging.text, tagging.text.local
        self._titles: list[str] = []
        self._parts: Parts | None = None
        self._act = ""
        self._doubts: list[str] = []

    def intents(self, request: Request) -> list[Intent]:
        named = titles.read(self._tagging, request)
        self._doubts = [doubts.UNSURE] * named.is_guess
        is_anchored = request.first("target") and request.first("lead")
        names = list(named.titles) or ([] if is_anchored or not request.all("when", "lead") else self._titles[-1:])
        names = names or [word for word in self._tagging.own_words if word in ("timer", "alarm")][:1]
        parts = self._time(request)
        build = {"reminder": self._reminders, "event": self._events}.get(request.act, self._tasks)
        intents = build(request, names, parts)
        self._titles, self._parts, self._act = names, parts, request.act
        self._doubts += [doubt for title in names for doubt in doubts.in_title(title)]
        return [replace(intent, doubts=tuple(self._doubts)) for intent in intents]

    def _time(self, request: Request) -> Parts | None:
        tagging, is_errand = self._tagging, request.act != "event"
        reading = read_when(tagging, request, counts_down=True)
        if reading.parts is None and is_errand and not request.first("when"):
            reading = read_spans(tagging, request.all("length"), counts_down=True)
            reading = reading if reading.parts else read_end(tagging, request.all("end"))
        parts = reading.parts
        is_dateless = parts is None and (reading.unread or request.first("lead") or not is_errand)
        if is_dateless and not self._parts and (dates := pasted_dates(tagging)):  # "By the due date."
            self._doubts += [doubts.UNSURE] * (len(dates) > 1)
            return dates[0]
        self._doubts += [doubts.unread(reading.unread)] if reading.unread else []
        if parts and self._parts and (parts.clocks or parts.part) and not request.first("shared"):
            earlier = self._parts if request.act == self._act or not self._parts.repeats else Parts()
            parts = parts.completed_by(replace(earlier, part=None, lasting=None))
        elif parts and self._parts and not request.first("title") and request.act == self._act:
            parts = parts.completed_by(self._parts)
        last = tagging.requests[-1]
        if parts and not parts.clocks and last.act == request.act and not last.all("title", "lead"):
            parts = parts.completed_by(read_when(tagging, last).parts or parts)  # "On 4 May and 11 May at 5."
        parts = parts.as_course() if parts and is_errand else parts
        if parts and is_errand and parts.dangles(spans=False):
            if parts.until and not parts.day and not (parts.clocks and parts.start):
                return replace(parts, day=parts.until, until=None)
            if parts.clocks and parts.lasting and parts.lasting.days > 1:  # "At 9 for five days."
                return replace(parts, period=("DAILY", 1))
            self._doubts.append(doubts.unread(" ".join(map(self._text.as_typed, request.all("when")))))
        return parts

    def _shared(self) -> dict[str, Any]:
        pasted = self._tagging.pasted
        return {"shared": Shared(text=self._text.as_typed(pasted))} if pasted else {}

    def _leads(self, request: Request) -> list[Lead]:
        leads = [(span, read_leads(self._tagging, span)) for span in request.all("lead")]
        self._doubts += [doubts.unread(self._text.as_typed(span)) for span, read in leads if not read]
        return [lead for _, read in leads for lead in read]

    def _with_details(self, request: Request, names: list[str]) -> list[str]:
        """Keep a link, a number or a place in an errand's last title, since it has no field for them."""
        text, details = self._text, []
        for span in request.all("url", "phone", "email", "place"):
            is_led = span.start and text.tokens[span.start - 1].word in ("at", "in", "on", "from")
            details += [text.cut(Span(span.start - bool(is_led), span.end))] if self._tagging.is_own(span.start) else []
        return [*names[:-1], " ".join((*names[-1:], *details))] if details else names

    def _reminders(self, request: Request, names: list[str], parts: Parts | None) -> list[Intent]:
        leads, named, names = self._leads(request), request.first("target"), self._with_details(request, names)
        if leads and not (parts or named) and self._parts and (self._act != "event" or any(x.time for x in leads)):
            parts = self._parts
        when = resolve_time(parts, self._local) if parts else None
        if leads and when:
            return [intent for title in names or [""] for intent in self._ahead(title, when, leads)]
        if leads:
            target = targets.named(self._text, named) if named else Target()
            anchors = (Anchor(target=target, minutes=lead.minutes, part=lead.part) for lead in leads)
            title = {"title": names[0]} if names and request.first("title") else {}
            self._doubts += [doubts.UNSURE] if any(lead.time for lead in leads) else []
            return [Intent("reminders.create", {**title, "anchor": anchor}) for anchor in anchors]
        extras = self._shared() | self._nagging(request)
        return [Intent("reminders.create", _given({"title": title, "when": when, **extras})) for title in names or [""]]

    def _nagging(self, request: Request) -> dict[str, Any]:
        nags = (minutes for _, minutes in self._text.find_spans("nag", self._text.whole))
        is_last = request is self._tagging.requests[-1]
        return {"nag_minutes": next(nags, None)} if is_last and not self._tagging.pasted else {}

    def _ahead(self, title: str, when: When, leads: list[Lead]) -> list[Intent]:
        """Set reminders some time before a time that the message gives."""
        times = [lead.before(when, self._local) for lead in leads]
        if when.rrule and any(time.start.date() != when.start.date() for time in times):
            self._doubts.append("I can remind you ahead of only the next one.")
            times = [time.but(rrule=None) for time in times]
        fields = ({"title": title, "when": time, **self._shared()} for time in times)
        return [Intent("reminders.create", _given(arguments)) for arguments in fields]

    def _tasks(self, request: Request, names: list[str], parts: Parts | None) -> list[Intent]:
        when, names = resolve_time(parts, self._local) if parts else None, self._with_details(request, names)
        arguments: dict[str, Any] = {"title": names[0] if names else None, "more": names[1:], "when": when}
        if span := request.first("list"):
            is_list = errands.list_name(self._text, span, arguments)
            arguments["list"] = words.SHOPPING.get(arguments["list"], arguments["list"]) if is_list else None
        elif request.act == "shop":
            arguments["list"] = "shopping"
        if span := request.first("priority"):
            arguments["priority"] = errands.priority_in(self._text.as_typed(span))
        arguments |= self._shared() if len(names) == 1 else {}
        is_asked = any(word.startswith(("remind", "ping", "nudge")) for word in self._tagging.own_words)
        leads = [lead for lead in self._leads(request) if lead.minutes or is_asked]  # "Due that day" asks for none.
        ahead = [intent for title in names for intent in self._ahead(title, when, leads)] if when else []
        self._doubts += [doubts.UNSURE] if leads and not when else []
        return [Intent("tasks.create", _given(arguments)), *ahead]

    def _events(self, request: Request, names: list[str], parts: Parts | None) -> list[Intent]:
        names = events.names(self._tagging, request, names)
        fields, unread = events.fields(self._tagging, request, parts, title=" ".join(names))
        self._doubts += map(doubts.unread, unread)
        leads, when = self._leads(request), fields["when"]
        self._doubts += [doubts.UNSURE] if (leads and not when) or (names[1:] and when and when.timed) else []
        short = (lead for lead in leads if 0 < lead.minutes <= _LONGEST_ALERT and not (lead.part or lead.time))
        if alert := min(short, key=lambda lead: lead.minutes, default=None):
            fields["alert_minutes"] = alert.minutes
            leads.remove(alert)
        intents = []
        for title in names or [""]:
            intents.append(Intent("events.create", _given({"title": title, **fields, **self._shared()})))
            intents += [intent for lead in leads if when for intent in self._event_reminder(title, when, lead)]
        return intents

    def _event_reminder(self, title: str, when: When, lead: Lead) -> list[Intent]:
        """Tie a reminder to the event just made, so that it moves with it, unless it has an hour of its own."""
        anchor = Anchor(target=Target(), minutes=lead.minutes, part=lead.part)
        return self._ahead(title, when, [lead]) if lead.time else [Intent("reminders.create", {"anchor": anchor})]


def _given(arguments: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in arguments.items() if value or (name == "list" and value == "")}
