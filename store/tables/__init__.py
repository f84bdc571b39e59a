"""The schema as it stands. A change here needs a migration; a test compares the two."""

from store.tables.base import metadata, users
from store.tables.plumbing import (
    buttons,
    changes,
    conditions,
    findings,
    inbox,
    jobs,
    marks,
    mentions,
    model_calls,
    notices,
    outbox,
    questions,
    summaries,
    tokens,
)
from store.tables.records import briefs, events, links, notes, people, preferences, reminders, routines, tasks

__all__ = [
    "briefs",
    "buttons",
    "changes",
    "conditions",
    "events",
    "findings",
    "inbox",
    "jobs",
    "links",
    "marks",
    "mentions",
    "metadata",
    "model_calls",
    "notes",
    "notices",
    "outbox",
    "people",
    "preferences",
    "questions",
    "reminders",
    "routines",
    "summaries",
    "tasks",
    "tokens",
    "users",
]
