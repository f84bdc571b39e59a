"""A request about some record, before it is known which."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from datetime import timedelta
from typing import Any, Literal

from pydantic import ConfigDict

from gateway.base import NEVER_MIND, Arguments, Call, Reply
from gateway.language.intents import Target
from gateway.language.times.when import When
from gateway.references import resolve
from gateway.references.choices import choices
from gateway.references.resolve import RecordHit
from gateway.registry import Action
from store.changelog import changes
from store.messages.model import Offer
from store.records.base import Record
from store.records.events import Event
from store.records.reminders import Reminder
from store.records.tasks import Task
from store.time.repeats import Repeat

Verb = Literal[
    "complete", "reopen", "update", "snooze", "skip", "pause", "resume",
    "stop", "end", "delete", "run", "edit", "regenerate", "invite", "split", "share", "assign",
]  # fmt: skip

UNCLEAR = "I'm not sure which one you mean, so nothing has changed. Say it again with its name."
_SUBSTITUTES = {"reminders.stop": "reminders.delete", "routines.stop": "routines.pause"}
_SERIES = (Reminder.KIND, Event.KIND)
_AS_SAID = {"update": "change", "complete": "tick off", "end": "change"}


class Apply(Arguments):
    """Any further arguments are for the action that is finally run."""

    model_config = ConfigDict(extra="allow")

    verb: Verb
    target: Target = Target()
    kind: str | None = None
    list: str | None = None
    sure_only: bool = False
    """The words were a statement, which changes a record only if it plainly names one."""
    correcting: bool = False
    """The words were a bare time, which changes only what we have just spoken of."""
    confirm: bool = False
    """The request was guessed at, so it takes a tap."""


def _from_a_day(target: Target, when: object) -> When | None:
    since = when if isinstance(when, When) else target.when
    return since if since and since.onwards and target.words and not (since.last_day or since.rrule) else None


def _is_series(record: Record) -> bool:
    return getattr(getattr(record, "schedule", None), "rrule", None) is not None


def _swapped_day(target: Target, when: object) -> When | None:
    """Read "Thursday's to Fridays", or "to Friday from now on", as a swap that leaves the series' other days."""
    if not (isinstance(when, When) and target.words and target.when and target.when.by_weekday):
        return None
    if target.every and not target.for_good:
        return None
    if when.by_weekday and target.for_good and not when.rrule:
        when = when.but(rrule=str(Repeat("WEEKLY").with_days(when.start)), day_said=False, by_weekday=False)
    return when.but(replaces_days=(target.when.start.weekday(),)) if when.names_weekdays else None


@dataclass(frozen=True)
class ItemRequest:
    call: Call
    args: Apply
    capable: dict[str, Action[Any]]
    """The kinds of record that the verb applies to, each with its action."""
    extra: dict[str, Any]

    @classmethod
    def of(cls, call: Call, args: Apply) -> "ItemRequest":
        extra, target = dict(args.model_extra or {}), args.target
        target = target.but(kind=target.kind or args.kind, state="done" if args.verb == "reopen" else target.state)
        if args.verb in ("delete", "stop") and target.when and target.when.rrule and (target.words or not target.every):
            args = args.but(verb="skip")  # "No more gym on Fridays" leaves the other days.
        if args.verb == "pause" and target.when and not extra and target.kind != "routines":
            args = args.but(verb="skip")
        if args.verb in ("delete", "stop", "skip") and (since := _from_a_day(target, extra.get("when"))):
            day_before = When(start=since.start - timedelta(days=1), clock_said=False)
            if any(_is_series(hit.record) for hit in resolve.resolve(call, target.but(when=None), _SERIES).sure):
                extra, target = {"when": day_before}, target.but(when=None)
                args = args.but(verb="end", confirm=args.confirm or args.verb == "delete")
        if args.verb in ("skip", "resume") and target.when and (target.words or not target.every):
            extra["when"], target = target.when, target.but(when=None)
        if args.verb == "update" and (swapped := _swapped_day(target, extra.get("when"))):
            extra["when"], target = swapped, target.but(when=None)
        capable: dict[str, Action[Any]] = {}
        for kind in call.registry.changeable:
            name = f"{kind}.{args.verb}"
            declared = call.actions.get(_SUBSTITUTES.get(name, name))
            if declared and declared.accepts(*extra) and not (args.sure_only and target.kind not in (None, kind)):
                capable[kind] = declared
        return cls(call, args.but(target=target), capable, extra)

    @property
    def verb_as_said(self) -> str:
        return _AS_SAID.get(self.args.verb, self.args.verb)

    def arguments(self, hit: RecordHit, *, every: bool = False) -> dict[str, Any]:
        which = "all" if every else self._which(hit)
        return {"id": hit.record.id, "occurrence": hit.occurrence, "which": which, **self.extra}

    def _which(self, hit: RecordHit) -> str | None:
        """Say whether the words mean one time of a series, or all of it, where they tell."""
        target, shift = self.args.target, self.extra.get("shift")
        is_put_off = (
            isinstance(shift, timedelta) and not shift % timedelta(days=1) and not isinstance(hit.record, Event)
        )
        if target.once or is_put_off or (target.when and target.when.day_said):
            return "one"
        if target.when and target.words and isinstance(hit.record, Reminder) and self.args.verb == "update":
            return "all"  # "The 8pm pill" is that hour of every day.
        return "one" if hit.occurrence else None

    def run(self, hit: RecordHit, **overrides: Any) -> Reply:
        if self.args.confirm and not self.extra:
            return self.choose(f"Shall I {self.verb_as_said} this?", [hit])
        arguments = {**self.arguments(hit, every=self.args.target.every), **overrides}
        change = self.capable[hit.record.KIND]
        if (
            self.args.verb == "delete"
            and isinstance(hit.record, Task)
            and hit.record.rrule
            and arguments["which"] == "one"
        ):
            change = self.call.actions["tasks.skip"]
        if self.args.confirm:
            yes = Offer("Yes, change it", change.name, arguments, once=True, typed=("yes", "change"))
            return self.preview([hit], lambda: change(self.call, **arguments), yes)
        return replace(change(self.call, **arguments), topic=hit.record.KIND)

    def preview(self, hits: list[RecordHit], change: Callable[[], Reply], yes: Offer) -> Reply:
        """Try a change and roll it back, so that the user sees what a tap would do."""
        scope = self.call.scope
        with scope.connection.begin_nested() as trial:
            before = changes.last_sequence(scope)
            reply = replace(change(), topic=hits[0].record.KIND)
            did_write = changes.last_sequence(scope) > before
            trial.rollback()
        if not did_write:  # It has a question of its own.
            return reply
        lines, about = ("Not changed yet. Is this right?", *reply.lines), tuple(hit.ref for hit in hits)
        return replace(reply, lines=lines, offers=(yes, NEVER_MIND), about=about)

    def choose(self, question: str, hits: list[RecordHit]) -> Reply:
        options = [(hit, self.capable[hit.record.KIND].name, self.arguments(hit)) for hit in hits]
        return replace(choices(self.call, question, options), topic=hits[0].record.KIND)
