"""Tasks and named lists."""

from gateway.registry import Subject
from gateway.resources import ASSIGNEE_FIELD, REPEAT_FIELD, SPACE_FIELD, FormField, Resource
from store.queries import task_queries
from store.records import tasks

RESOURCE = Resource(
    kind=tasks.Task,
    filters=task_queries.TaskFilters,
    patch=tasks.TaskPatch,
    create=tasks.create,
    update=tasks.update,
    tab="tasks",
    form=(
        FormField("title"),
        FormField("due"),
        FormField("status", is_half=True, choices={"todo": "To do"}),
        FormField("priority", is_half=True),
        FormField("list", is_half=True),
        FormField("estimate_minutes", "Takes, in minutes", is_half=True),
        REPEAT_FIELD,
        SPACE_FIELD,
        ASSIGNEE_FIELD,
        FormField("details"),
    ),
)
SUBJECT = Subject(
    resources=(RESOURCE,),
    synonyms={"lists": "tasks"},
    first_tools={"tasks": ("tasks.list", "tasks.create", "tasks.update", "tasks.complete", "tasks.delete")},
)
