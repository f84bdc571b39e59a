"""Habits and medication: what was done, skipped and missed, and when."""

from gateway.registry import Subject
from gateway.resources import FormField, Resource
from store.records import activities

RESOURCE = Resource(
    kind=activities.Activity,
    filters=activities.ActivityFilters,
    patch=activities.ActivityPatch,
    create=activities.create,
    update=activities.update,
    mcp="activity",
    tab="habits",
    form=(
        FormField("title", "What"),
        FormField("at", "When", "Such as “yesterday”. A new entry with none is for now."),
        FormField("outcome"),
        FormField("details"),
    ),
)
SUBJECT = Subject(
    resources=(RESOURCE,), topics={"habits": "reminders", "activities": "reminders"}, synonyms={"activities": "habits"}
)
