"""What a message was taken to ask for."""

from dataclasses import dataclass, field
from typing import Any, Literal

from gateway.language.times.when import When
from store.values import Value

Route = Literal["personal_assistant", "workspace", "email", "general"]
IntentEffect = Literal["read", "write", "none"]

MOST_REQUESTS = 20
CREATE_ACTIONS = ("reminders.create", "tasks.create", "events.create", "notes.create", "people.save", "links.create")


@dataclass(frozen=True)
class Intent:
    action: str
    arguments: dict[str, Any] = field(default_factory=dict)
    route: Route = "personal_assistant"
    loose: bool = False
    """Whether it could as well be a title, as "cancel the gym" could. It gives way when we have asked for one."""
    fallback: "Intent | None" = None
    """The reading to fall back on if the user has no such record: "cancel the order" may be none of our business."""
    otherwise: "tuple[Intent, ...]" = ()
    """The several requests that the message is instead, if neither this reading nor its fallbacks name a record."""
    tentative: bool = False
    """Whether the reading is so loose that it is not worth mentioning if it comes to nothing."""
    guessed_as: tuple[str, IntentEffect] | None = None
    """For a guess, the topic and effect that were guessed, which the action that offers them does not have."""
    provider: str | None = None
    """Google or Microsoft, where the user named it."""
    doubtful: bool = False
    """Whether it is only the best that can be done locally, and a model would do better."""
    doubts: tuple[str, ...] = ()
    """Why it may be a misreading, in words for the user. With any, a new record is shown as a draft."""


def explanation(text: str) -> Intent:
    return Intent("general.explain", {"text": text}, "general")


TOO_MANY = explanation(f"I take up to {MOST_REQUESTS} requests in one message, so I did none of those.")


class Target(Value):
    """Which record the user means. With no words, time or position, it is the one just spoken of."""

    words: str | None = None
    kind: str | None = None
    when: When | None = None
    said: str | None = None
    """All of it as typed, for a title that holds a day or a word for a kind: "the Friday report", "meeting notes"."""
    position: int | None = None
    """In the last list shown, from 1; -1 is the last."""
    count: int = 1
    """How many: from `position` on, or back from the last; 2 for "both"."""
    besides: tuple[str, ...] = ()
    """What "everything except" leaves out."""
    hints: str = ""
    """The other words of a message with no name and no "it", one of which may yet be a record's."""
    in_full: bool = False
    """Whether only a record that has all of the words will do."""
    may_be_errand: bool = False
    """With `in_full`: whether "the lease" may also be "sign the lease"."""
    soonest: bool = False
    every: bool = False
    once: bool = False
    """For "just this once": one time of a series."""
    for_good: bool = False
    """With `every`: it was said as "from now on", and so is of one series rather than of several records."""
    state: Literal["done", "overdue"] | None = None
    list: str | None = None


class Anchor(Value):
    """So many minutes before an event, or if negative, after it."""

    target: Target
    minutes: int
    part: str | None = None
    """For "the night before": the part of that day, in place of the event's own hour."""


ME, US = "me", "us"


class Audience(Value):
    """Whom a new record is for, besides or instead of the user."""

    names: tuple[str, ...] = ()
    """As they were said, with ME for the user and US for the household."""
    takes_turns: bool = False
    calendar: str | None = None
    """The shared calendar that it goes on. Empty for "ours"."""
    group: str | None = None
    """The group that it goes to. Empty for "the group"."""
    if_given: str | None = None
    """Where it may as well be the user's own, as "ask Tom to ring" may: its title if a tap passes it on."""
