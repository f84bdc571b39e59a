"""Choices about connected calendars: where new events go, which are shown, and which block time."""

import re
from collections import Counter
from typing import Literal

from pydantic import Field

from gateway.base import NEVER_MIND, Arguments, Call, NoMatchError, Reply, say
from gateway.registry import action
from routines.sync import runner
from store.accounts import accounts
from store.accounts.accounts import Collection, Display
from store.db.scope import Scope
from store.errors import ActionError
from store.messages.model import Offer
from store.messages.wording import join_dotted
from store.search import similarity

_MOST_CHOICES = 20
_DISPLAYS: dict[Display, tuple[str, str]] = {
    "blocks": ("Show, and block time", "is shown, and its events block your time"),
    "shown": ("Only show", "is shown, and its events leave you free"),
    "hidden": ("Hide", "is left out of your agendas and briefs"),
}
"""A button's label, and the end of its receipt."""


def describe(calendar: Collection) -> str:
    role = "new events go here" if calendar.is_default else None if calendar.writable else "read-only"
    display = {"shown": "blocks no time", "hidden": "hidden"}.get(calendar.display)
    return join_dotted(f"📅 {calendar.name}", role, display, calendar.problem)


def offers(scope: Scope) -> list[Offer]:
    calendars = accounts.collections(scope, use="calendar")
    others = (calendar for calendar in calendars if calendar.writable and not calendar.is_default)
    return [
        *(set_default.offer(f"New events to {calendar.name}", id=calendar.id) for calendar in others),
        *(set_default.offer("Keep new events here only") for calendar in calendars if calendar.is_default),
        *([display.offer("Show or hide calendars")] if calendars else []),
    ]


def _keywords(text: str) -> set[str]:
    return set(similarity.keywords(re.sub(r"['’]s\b", "", text)))


def _named(scope: Scope, name: str, among: list[Collection]) -> list[Collection]:
    """Find calendars by their own names, or failing that by those with their accounts'."""
    keywords = _keywords(name) - {"calendar"}
    owners = {
        account.id: f"{account.label} outlook" if account.provider == "microsoft" else account.label
        for account in accounts.list_all(scope)
    }

    def fits(text: str) -> bool:
        return bool(keywords) and keywords <= _keywords(text)

    by_own_name = [calendar for calendar in among if fits(calendar.name)]
    exact = [calendar for calendar in by_own_name if _keywords(calendar.name) - {"calendar"} == keywords]
    return exact or by_own_name or [one for one in among if fits(f"{one.name} {owners.get(one.account_id, '')}")]


def _labels(scope: Scope, calendars: list[Collection]) -> dict[int, str]:
    """Name calendars by id. Those that share a name are told apart by their accounts."""
    names, owners = Counter(one.name for one in calendars), {one.id: one.name for one in accounts.list_all(scope)}
    return {
        one.id: join_dotted(one.name, owners.get(one.account_id) if names[one.name] > 1 else None) for one in calendars
    }


class SetDefault(Arguments):
    id: int | None = None
    name: str | None = Field(None, description="With neither, new events go nowhere.")


@action("accounts.set_default", "write", on_page=True)
def set_default(call: Call, args: SetDefault) -> Reply:
    """Choose the calendar that new events are sent to, or none."""
    writable = accounts.collections(call.scope, use="calendar", writable=True)
    matches = [calendar for calendar in writable if calendar.id == args.id]
    chosen = next(iter(matches or _named(call.scope, args.name or "", writable)), None)
    if chosen is None and (args.id or args.name):
        raise ActionError("I have no such calendar that I can write to. /accounts lists them.")
    runner.set_default_calendar(call.scope, chosen, is_user_choice=True)
    line = f"⚙️ New events now go to {chosen.name}." if chosen else "⚙️ New events now stay here only."
    return Reply((line,), outside=True)


class SetDisplay(Arguments):
    id: int | None = None
    name: str | None = None
    display: Display | Literal["usual"] | None = None


@action("accounts.display", "write", on_page=True)
def display(call: Call, args: SetDisplay) -> Reply:
    """Choose whether a connected calendar is shown and blocks time, is only shown, or is hidden."""
    matches = accounts.collections(call.scope, use="calendar", **({"id": args.id} if args.id else {}))
    if not (matches := _named(call.scope, args.name, matches) if args.name else matches):
        raise NoMatchError(say("I have no such calendar, so nothing has changed. /accounts lists them."))
    calendar, *others = matches[:_MOST_CHOICES]
    if others:
        labels = _labels(call.scope, [calendar, *others])
        choices = (display.offer(label, once=True, id=number, display=args.display) for number, label in labels.items())
        return Reply(("Which calendar?",), (*choices, NEVER_MIND), outside=True)
    if args.display and (args.display != "usual" or calendar.display == "hidden"):
        calendar = calendar.but(chosen_display=None if args.display == "usual" else args.display)
        accounts.update_collection(call.scope, calendar, chosen_display=calendar.chosen_display)
    alternatives = tuple(
        display.offer(label, once=True, id=calendar.id, display=choice)
        for choice, (label, _) in _DISPLAYS.items()
        if choice != calendar.display
    )
    state = _DISPLAYS[calendar.display][1]
    return Reply((f"{'⚙️' if args.display else '📅'} {calendar.name} {state}.",), alternatives, outside=True)
