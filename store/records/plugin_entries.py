"""What a user has for each plug-in: its switch, settings, secrets, own data, record keys and last faults."""

from collections.abc import Mapping
from typing import Any, Literal, Self
from zlib import crc32

from sqlalchemy import Column, Index, Integer, Text

from store.changelog import changes
from store.db.scope import Scope
from store.db.tables.base import Json, required, user_table
from store.messages.wording import Local
from store.queues import jobs
from store.records.base import Record

Section = Literal["switch", "setting", "secret", "problem", "data", "record"]

TABLE = user_table(
    "plugin_entries",
    required("plugin", Text),
    required("section", Text),
    required("key", Text),
    Column("value", Json),
    Column("record_kind", Text),
    Column("record_id", Integer),
    Index(None, "user_id", "section", "plugin", "key"),
)


class PluginEntry(Record):
    KIND, NOUN, TABLE = "plugin_entries", "plug-in value", TABLE
    IN_REPLAY = False

    plugin: str
    section: Section
    key: str = ""
    value: Any = None
    record_kind: str | None = None
    record_id: int | None = None
    """In the section "record": what the plug-in saved under this key. The value has a hash of each field."""

    @property
    def label(self) -> str:
        return f"the {self.plugin} plug-in"

    @property
    def identity(self) -> object:
        return self.plugin, self.section, self.key

    @property
    def is_side_effect(self) -> bool:
        return self.section == "record"

    @property
    def linked_kinds(self) -> Mapping[str, str]:
        return {"record_id": self.record_kind or ""} if self.record_id else {}

    def describe(self, local: Local) -> str:
        if self.section == "switch":
            return f"🔌 The {self.plugin} plug-in · {'on' if self.value else 'off'}"
        return f"🔌 The {self.plugin} plug-in · {self.key}" + (f": {self.value}" if self.section == "setting" else "")

    @classmethod
    def current(cls, scope: Scope) -> list[Self]:
        return [entry for entry in super().current(scope) if entry.section not in ("secret", "problem")]

    def on_change(self, scope: Scope, before: Self | None, after: Self | None) -> None:
        if self.section in ("switch", "setting"):
            wake(scope, self.plugin)


def job_id(plugin: str) -> int:
    """Return the number that stands for a plug-in in the jobs table."""
    return crc32(plugin.encode()) % 2**31


def wake(scope: Scope, plugin: str) -> None:
    """Make a plug-in's jobs due. Each removes itself if the plug-in is off, or has no use for it."""
    for kind in jobs.PLUGIN_JOBS:
        jobs.schedule(scope, kind, job_id(plugin), scope.now)


def get(scope: Scope, plugin: str, section: Section, key: str = "") -> PluginEntry | None:
    return next(reversed(changes.find(scope, PluginEntry, section=section, plugin=plugin, key=key)), None)


def values(scope: Scope, plugin: str, section: Section) -> dict[str, Any]:
    return {row.key: row.value for row in scope.rows(TABLE, section=section, plugin=plugin)}


def keys(scope: Scope, plugin: str, section: Section) -> list[str]:
    query = scope.select(TABLE, TABLE.c.section == section, TABLE.c.plugin == plugin).order_by(TABLE.c.id)
    return list(dict.fromkeys(scope.connection.scalars(query.with_only_columns(TABLE.c.key))))


def switches(scope: Scope) -> dict[str, bool]:
    return {row.plugin: bool(row.value) for row in scope.rows(TABLE, section="switch")}


def put(scope: Scope, entry: PluginEntry) -> None:
    """Store an entry. Only what the user's own turn changes is logged, for Undo, and never a secret."""
    if _is_logged(scope, entry.section):
        old = get(scope, entry.plugin, entry.section, entry.key)
        changes.save(scope, entry.but(id=old.id if old else 0))
        return
    key = entry.model_dump(include={"section", "plugin", "key"})
    scope.put(TABLE, key, **entry.model_dump(include={"value", "record_kind", "record_id"}))
    entry.on_change(scope, None, entry)


def delete(scope: Scope, plugin: str, section: Section, key: str) -> None:
    for entry in changes.find(scope, PluginEntry, section=section, plugin=plugin, key=key):
        if _is_logged(scope, section):
            changes.delete(scope, entry)
        else:
            scope.connection.execute(scope.delete(TABLE, TABLE.c.id == entry.id))
            entry.on_change(scope, entry, None)


def _is_logged(scope: Scope, section: Section) -> bool:
    return scope.origin == "user" and section not in ("secret", "problem")
