"""Photos, documents and recordings."""

from gateway.registry import Subject
from gateway.resources import FormField, Resource
from store.records import files

RESOURCE = Resource(
    kind=files.StoredFile,
    patch=files.FilePatch,
    update=files.update,
    mcp=None,
    tab="library",
    form=(FormField("name"), FormField("caption")),
)
SUBJECT = Subject(resources=(RESOURCE,), topics={"files": "notes"})
