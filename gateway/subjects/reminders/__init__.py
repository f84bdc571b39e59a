"""Reminders."""

from gateway.registry import Subject
from gateway.resources import ASSIGNEE_FIELD, REPEAT_FIELD, SPACE_FIELD, FormField, Resource
from store.records import reminders

RESOURCE = Resource(
    kind=reminders.Reminder,
    filters=reminders.ReminderFilters,
    patch=reminders.ReminderPatch,
    create=reminders.create,
    update=reminders.update,
    upsert_help="A day with no time means the usual hour, or a series' own.",
    tab="tasks",
    form=(FormField("title"), FormField("due", "Day"), REPEAT_FIELD, SPACE_FIELD, ASSIGNEE_FIELD),
)
SUBJECT = Subject(
    resources=(RESOURCE,),
    first_tools={"reminders": ("reminders.list", "reminders.create", "reminders.update", "reminders.delete")},
)
