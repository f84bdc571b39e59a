"""Events."""

from gateway.registry import Subject
from gateway.resources import REPEAT_FIELD, SPACE_FIELD, FormField, Resource
from store import event_writes
from store.records import events

RESOURCE = Resource(
    kind=events.Event,
    filters=events.EventFilters,
    patch=event_writes.EventPatch,
    create=event_writes.create,
    update=event_writes.update,
    path="calendar",
    mcp="calendar",
    tab="calendar",
    form=(
        FormField("title"),
        FormField("start"),
        FormField("location", "Place"),
        REPEAT_FIELD,
        SPACE_FIELD,
        FormField("free", "Show this time as free"),
        FormField("alert_minutes", "Alert, in minutes before"),
        FormField("attendees", "Guests", "Email addresses, with commas between."),
        FormField("description"),
    ),
)
SUBJECT = Subject(
    resources=(RESOURCE,),
    topics={"events": "calendar"},
    synonyms={"calendar": "events"},
    first_tools={"events": ("events.create", "events.update", "events.delete", "agenda.free")},
)
