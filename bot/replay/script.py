"""Reads the conversations of a replay, and refuses a bad one before any is played."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from typing import Literal, cast, get_args
from zoneinfo import ZoneInfo

from gateway.language.places import zone_named
from store.errors import UserError
from store.time.schedules import instant

MessageKind = Literal["say", "press", "edit", "reply", "forward"]

_YEARS = range(1970, 2200)
_MOST_MEMBERS = 20
_MAX_RUN = timedelta(days=731)
_STEP_FORMS = "a message, or an object with one of until, down_until, press, edit, reply, forward, telegram, as or in"
_SPACE = re.compile(r"[\s\ufeff]*")


@dataclass(frozen=True)
class Say:
    kind: MessageKind
    text: str


@dataclass(frozen=True)
class Wait:
    until: datetime
    running: bool


@dataclass(frozen=True)
class Outage:
    begins: bool


@dataclass(frozen=True)
class Speaker:
    name: str


@dataclass(frozen=True)
class Place:
    is_group: bool


Step = Say | Wait | Outage | Speaker | Place


@dataclass(frozen=True)
class Conversation:
    id: object
    now: datetime
    zone: ZoneInfo
    steps: tuple[Step, ...]
    members: tuple[str, ...]
    """The names of everyone, the owner first, if there are several."""


def read(text: str, now: datetime) -> list[Conversation]:
    """Parse one JSON object a line, though one may run over several. `now` is for those that name no time."""
    conversations = []
    for line, value in _json_values(text):
        try:
            conversations.append(_parse_conversation(value, now))
        except ValueError as error:
            raise UserError(f"Line {line}: {error}") from error
    return conversations


def _json_values(text: str) -> Iterator[tuple[int, object]]:
    decoder, position, line = json.JSONDecoder(), 0, 1
    while (space := _SPACE.match(text, position)) and space.end() < len(text):
        line += space[0].count("\n")
        try:
            value, position = decoder.raw_decode(text, space.end())
        except (ValueError, RecursionError) as error:
            cause = f"{error.msg}, column {error.colno}" if isinstance(error, json.JSONDecodeError) else "too large"
            raise UserError(f"Line {line} is not valid JSON ({cause}). Give one conversation a line.") from error
        yield line, value
        line += text.count("\n", space.end(), position)


def _parse_conversation(value: object, now: datetime) -> Conversation:
    if not isinstance(value, dict) or not isinstance(value.get("say"), list):
        raise ValueError('a conversation is an object with a list under "say", such as {"say": ["help"]}.')
    tz = value.get("tz") or "UTC"
    name = zone_named(tz) if isinstance(tz, str) else None
    if name is None:
        raise ValueError(f'"tz" is {tz!r}, which is not a time zone. Use a name such as Europe/London.')
    zone = ZoneInfo(name)
    start = reached = _parse_moment("now", value["now"], zone) if value.get("now") else now
    steps = tuple(_parse_step(step, zone) for step in value["say"])
    run_time = timedelta()
    for wait in (step for step in steps if isinstance(step, Wait)):
        if wait.until < reached:
            raise ValueError(f"the clock cannot run back to {wait.until.astimezone(zone):%Y-%m-%dT%H:%M}.")
        run_time += (wait.until - reached) * wait.running
        reached = wait.until
    if run_time > _MAX_RUN:
        raise ValueError('a conversation can run for two years at most. Skip the rest with "down_until".')
    members = value.get("members")
    members = members if isinstance(members, list) and all(isinstance(name, str) and name for name in members) else []
    if members[_MOST_MEMBERS:]:
        raise ValueError(f"a conversation can have {_MOST_MEMBERS} members at most.")
    if unknown := [step.name for step in steps if isinstance(step, Speaker) and step.name not in members]:
        raise ValueError(f'{unknown[0]!r} is not among the "members", which are a list of names, the owner first.')
    return Conversation(value.get("id"), start, zone, steps, tuple(dict.fromkeys(members)))


def _parse_step(step: object, zone: ZoneInfo) -> Step:
    match list(step.items()) if isinstance(step, dict) else step:
        case str(text):
            return Say("say", text)
        case [("until" | "down_until" as name, value)]:
            return Wait(_parse_moment(name, value, zone), running=name == "until")
        case [("as", str(name))]:
            return Speaker(name)
        case [("in", "group" | "private" as place)]:
            return Place(is_group=place == "group")
        case [("telegram", "down" | "up" as state)]:
            return Outage(begins=state == "down")
        case [(str(name), str(text))] if name in get_args(MessageKind):
            return Say(cast(MessageKind, name), text)
    raise ValueError(f"{json.dumps(step)[:80]} is not a step. A step is {_STEP_FORMS}.")


def _parse_moment(name: str, value: object, zone: ZoneInfo) -> datetime:
    try:
        moment = datetime.fromisoformat(value.strip()) if isinstance(value, str) else None
    except ValueError:
        moment = None
    if moment is None or moment.year not in _YEARS:
        span = f"{_YEARS[0]} and {_YEARS[-1]}"
        raise ValueError(f'"{name}" is {value!r}. Write a time between {span}, such as 2027-03-10T08:00.')
    return moment.astimezone(UTC) if moment.tzinfo else instant(moment, zone)
