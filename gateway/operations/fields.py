"""The kinds of value that a program or a form may give, and how its times are read."""

import re
from dataclasses import dataclass
from datetime import UTC, date, datetime
from typing import Annotated, Any, ClassVar

from pydantic import AfterValidator, ConfigDict, Field, model_validator

from connectors.formats import series
from connectors.formats.batch import BadEntry
from gateway.actions.declaring import Arguments, Call, Refusal, Reply
from gateway.language.reading import read_time
from routines.lines import describe
from store import shapes
from store.messages import tidy
from store.records import Record
from store.schedules import instant

_YEARS = range(1900, 2401)


def _one_line(text: str) -> str:
    return " ".join(tidy(text).split())


def _filled(text: str) -> str:
    if not text:
        raise ValueError("it cannot be empty")
    return text


def _tags(said: list[str]) -> list[str]:
    return list(dict.fromkeys(filter(None, ("-".join(tag.lstrip("#").lower().split()) for tag in said))))


def _near(day: date) -> date:
    if day.year not in _YEARS:
        raise ValueError(f"the year must be from {_YEARS[0]} to {_YEARS[-1]}")
    return day


Id = Annotated[int, Field(ge=1, lt=2**31)]
Short = Annotated[str, Field(max_length=2000), AfterValidator(_one_line)]
Title = Annotated[Short, AfterValidator(_filled)]
Long = Annotated[str, Field(max_length=500_000), AfterValidator(tidy)]
Tags = Annotated[list[Short], Field(max_length=100), AfterValidator(_tags)]
Day = Annotated[date, AfterValidator(_near)]
Time = Annotated[str, Field(max_length=200, description="A day, an ISO 8601 moment, or words such as “friday 3pm”.")]
Rule = Annotated[str, Field(max_length=500, description="An RFC 5545 rule such as FREQ=WEEKLY;BYDAY=MO, or words.")]


class Fields(Arguments):
    """With no id it makes a record. With one, it changes only the fields that are given, and null clears one."""

    model_config = ConfigDict(defer_build=True)
    READ_ONLY: ClassVar[tuple[str, ...]] = ()
    """Passed over, so that a record can be sent back as it was read."""

    id: Id | None = None

    @model_validator(mode="before")
    @classmethod
    def _writable(cls, given: Any) -> Any:
        return (
            {name: one for name, one in given.items() if name not in (*cls.READ_ONLY, "kind")}
            if isinstance(given, dict)
            else given
        )

    def has(self, *names: str) -> bool:
        return not self.model_fields_set.isdisjoint(names)

    def needed(self, name: str) -> Any:
        if not getattr(self, name):
            raise Refusal(f"{name}: it is required.")
        return getattr(self, name)

    def plain(self, *required: str, optional: tuple[str, ...] = ()) -> dict[str, Any]:
        """Those that are given. Only an optional one can be cleared."""
        if cleared := [name for name in required if self.has(name) and getattr(self, name) is None]:
            raise Refusal(f"{cleared[0]}: it cannot be null.")
        values = {name: getattr(self, name) for name in required} | {
            name: getattr(self, name) or None for name in optional
        }
        return {name: tuple(one) if isinstance(one, list) else one for name, one in values.items() if self.has(name)}


@dataclass(frozen=True)
class Read:
    at: date | datetime
    rule: str | None = None
    minutes: int | None = None


def moment(call: Call, field: str, said: str) -> Read:
    """An ISO time with no offset is the user's wall time."""
    said, local = said.strip(), call.as_sent
    try:
        if re.fullmatch(r"\d{4}-\d\d-\d\d", said):
            return Read(_near(date.fromisoformat(said)))
        if re.match(r"\d{4}-\d\d-\d\d[T ]\d\d:", said):
            # A plus sign that was not escaped in an address arrives as a space.
            exact = datetime.fromisoformat(re.sub(r"(?<=:\d\d) (?=\d\d:\d\d$)", "+", said))
            _near(exact)
            return Read(exact.astimezone(UTC) if exact.tzinfo else instant(exact, local.zone))
    except ValueError as error:
        raise Refusal(f"{field}: {error}.") from None
    when = read_time(tidy(said), local, spans=field == "start")
    if when is None or when.fault:
        raise Refusal(
            f"{field}: {when.fault if when else 'give a day such as 2027-03-11, a moment, or words'}.".replace(
                "..", "."
            )
        )
    return Read(when.schedule(local).first if when.timed else when.start.date(), when.rrule, when.minutes)


def rule(call: Call, said: str | None, start: date | datetime) -> str | None:
    """Checked, and with its days spelled out."""
    if not (said := (said or "").strip().removeprefix("RRULE:")):
        return None
    if "=" not in said:
        when = read_time(tidy(said), call.as_sent)
        if when is None or when.rrule is None:
            raise Refusal("rrule: give a rule such as FREQ=WEEKLY;BYDAY=MO, or words such as “every Monday”.")
        said = re.sub(r";BY(?:DAY|MONTHDAY|MONTH)=[^;]*", "", when.rrule) if when.rule_implied else when.rrule
    first = start.astimezone(call.local.zone) if isinstance(start, datetime) else start
    try:
        return series.event(series.Entry(first, rule=said)).schedule.rrule
    except BadEntry as fault:
        raise Refusal(f"rrule: {tidy(str(fault))}.") from None


def saved(call: Call, record: Record) -> Reply:
    return Reply((describe(record, call.local),), about=(record.ref,), data=shapes.of(record, call.local))
