"""Routines."""

from datetime import time
from typing import TYPE_CHECKING, Annotated, Any, Literal

from pydantic import AfterValidator, Field
from sqlalchemy import Table

from gateway.fields import Rule, Upsert
from gateway.registry import Subject
from gateway.resources import FormField, Resource
from routines import kinds
from store.records import routines
from store.search.listing import Filters

if TYPE_CHECKING:
    CapabilityKey = str
else:
    CapabilityKey = Literal[tuple(kinds.capabilities())]


class RoutineFilters(Filters):
    capability: CapabilityKey | None = None
    enabled: bool | None = None

    def order(self, table: Table) -> tuple[Any, ...]:
        return (table.c.id,)


class RoutineTiming(Upsert):
    capability: CapabilityKey | None = None
    cadence: Rule | None = Field(
        None,
        description="hourly, daily, weekdays, weekly, fortnightly, monthly; words such as “every Friday at 4pm”; an "
        "RFC 5545 rule; or for a watch, scan.",
    )
    at: Annotated[time, AfterValidator(lambda clock: clock.replace(tzinfo=None))] | None = Field(
        None, description="The time of day, as 16:00."
    )


RESOURCE = Resource(
    kind=routines.Routine,
    filters=RoutineFilters,
    patch=routines.RoutinePatch,
    base_fields=RoutineTiming,
    tab="routines",
    form=(
        FormField("topic", "Subject or person"),
        FormField("cadence"),
        FormField("due_within_hours", "Due within, in hours", is_half=True),
        FormField("include_overdue", is_half=True),
        FormField("lead_minutes", "Minutes before the meeting"),
        FormField("research", "Also read its links and its guests' company pages"),
        FormField(
            "delivery",
            "Deliver to",
            choices={"telegram": "Telegram, or else this page", "web": "This page", "terminal": "The terminal"},
        ),
        FormField("name"),
        FormField("enabled", "Running"),
    ),
)
SUBJECT = Subject(resources=(RESOURCE,))
