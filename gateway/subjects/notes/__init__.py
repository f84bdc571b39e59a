"""Notes."""

from gateway.registry import Subject
from gateway.resources import SPACE_FIELD, TAGS_FIELD, FormField, Resource
from store.records import notes

RESOURCE = Resource(
    kind=notes.Note,
    filters=notes.NoteFilters,
    patch=notes.NotePatch,
    create=notes.create,
    update=notes.update,
    tab="notes",
    form=(
        FormField("content", "Note"),
        FormField("title", hint="Left empty, it is the first line."),
        TAGS_FIELD,
        SPACE_FIELD,
        FormField("pinned", is_half=True),
        FormField("archived", is_half=True),
    ),
)
SUBJECT = Subject(
    resources=(RESOURCE,), first_tools={"notes": ("notes.list", "notes.create", "notes.update", "notes.delete")}
)
