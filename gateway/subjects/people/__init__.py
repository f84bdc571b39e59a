"""Contacts."""

from gateway.registry import Subject
from gateway.resources import FormField, Resource
from store.records import people

RESOURCE = Resource(
    kind=people.Person,
    filters=people.PersonFilters,
    patch=people.PersonPatch,
    create=people.create,
    update=people.update,
    mcp="person",
    mcp_list="people_list",
    tab="contacts",
    form=(
        FormField("name"),
        FormField("phone", is_half=True),
        FormField("email", is_half=True),
        FormField("title", "Job title", is_half=True),
        FormField("company", is_half=True),
        FormField("relationship", is_half=True),
        FormField("location", "Place", is_half=True),
        FormField("birthday", hint="14 May, or 14 May 1985", is_half=True),
        FormField("last_contact", is_half=True),
        FormField("keep_in_touch_days", "Keep in touch, every so many days"),
        FormField("notes"),
    ),
)
SUBJECT = Subject(
    resources=(RESOURCE,),
    topics={"people": "contacts"},
    synonyms={"contacts": "people"},
    first_tools={"people": ("entities.show", "people.save", "people.list")},
)
