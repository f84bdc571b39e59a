"""A plug-in's records. They are written by the same actions as a program's, and are outside text."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from hashlib import sha256
from typing import Any

from pydantic import BaseModel, ValidationError

from gateway.base import Call
from gateway.registry import Registry
from store.changelog import changes, outside
from store.records import links, plugin_entries, web_pages
from store.records.base import Record, Ref
from store.records.captures import Capture, digest_of
from store.records.plugin_entries import PluginEntry
from store.records.web_pages import WebPage, WebPagePatch
from store.text import clean_text

KINDS = ("tasks", "reminders", "events", "notes", "links", Capture.KIND, WebPage.KIND)
QUIET_KINDS = (Capture.KIND, WebPage.KIND)
"""Those that are kept only to be searched, and so have no receipt."""
# These would reach other people, or records that are not the plug-in's own.
_WITHHELD = {"id", "expected", "replaces", "attendees", "space_id", "assignee", "rotation", "parent_id"}


@dataclass(frozen=True)
class Save:
    kind: str
    fields: dict[str, Any]
    key: str | None


@dataclass(frozen=True)
class Delete:
    key: str


def check(registry: Registry, save: Save) -> None:
    """Refuse a save while the plug-in can still see why."""
    if save.kind not in KINDS:
        raise ValueError(f"A plug-in can save only {', '.join(KINDS)}.")
    if withheld := _WITHHELD & save.fields.keys():
        raise ValueError(f"A plug-in cannot set {withheld.pop()}.")
    model: type[BaseModel] = (
        WebPagePatch if save.kind == WebPage.KIND else registry.actions[_action(save.kind)].arguments
    )
    try:
        model.model_validate(save.fields)
    except ValidationError as invalid:
        raise ValueError("; ".join(f"{error['loc'][0]}: {error['msg']}" for error in invalid.errors())) from None


def _action(kind: str) -> str:
    return "captures.create" if kind == Capture.KIND else f"{kind}.upsert"


def _hashes(fields: Mapping[str, Any]) -> dict[str, str]:
    return {name: sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:12] for name, value in fields.items()}


def apply(call: Call, plugin: str, step: Save | Delete) -> tuple[Record, bool] | None:
    """Save or delete a record. Return it and whether it is still there, or None if nothing has changed."""
    scope = call.scope
    entry = plugin_entries.get(scope, plugin, "record", step.key) if step.key else None
    is_linked = entry is not None and entry.record_kind in KINDS and entry.record_id
    record = changes.get_by_ref(scope, Ref(kind=entry.record_kind, id=entry.record_id)) if entry and is_linked else None
    if getattr(record, "attendees", None):  # The user has invited people, who would hear of a change.
        return None
    if isinstance(step, Delete):
        plugin_entries.delete(scope, plugin, "record", step.key)
        if record and record.KIND in QUIET_KINDS and scope.origin != "user":
            changes.erase(scope, record)
        elif record:
            changes.remove(scope, record)
        return (record, False) if record else None
    if entry and (record is None or step.kind != record.KIND):
        return None
    old, new = entry.value if entry and isinstance(entry.value, dict) else {}, _hashes(step.fields)
    fields = {name: value for name, value in step.fields.items() if old.get(name) != new[name]}
    before = changes.last_sequence(scope)
    saved = _write(call, step.kind, record, fields) if fields else None
    if saved is None:
        return None
    has_changed = changes.last_sequence(scope) > before
    outside.mark(scope, saved.ref)
    if step.key:
        link = {"record_kind": saved.KIND, "record_id": saved.id, "value": old | new}
        plugin_entries.put(scope, PluginEntry(plugin=plugin, section="record", key=step.key).but(**link))
    return (saved, True) if has_changed else None


def _write(call: Call, kind: str, record: Record | None, fields: dict[str, Any]) -> Record | None:
    scope = call.scope
    if kind == WebPage.KIND:
        assert record is None or isinstance(record, WebPage)
        return web_pages.save(scope, record, WebPagePatch.model_validate(fields))
    if isinstance(record, Capture):
        capture = record.but(**{name: clean_text(text) for name, text in fields.items() if text and name != "at"})
        return changes.save(scope, capture.but(digest=digest_of(capture.text)))
    is_known = kind == "links" and record is None and links.get_by_url(scope, fields.get("url") or "")
    if is_known:  # It is the user's own, and not the plug-in's to change or delete.
        return None
    reply = call.actions[_action(kind)](call, **fields, **({"id": record.id} if record else {}))
    is_ours = reply.about and (kind != Capture.KIND or reply.data["status"] == "kept")
    return changes.get_by_ref(scope, reply.about[0]) if is_ours else None


def receipt(call: Call, changed: list[tuple[Record, bool]], *, limit: int = 15) -> list[str]:
    shown = [(record, is_kept) for record, is_kept in changed if record.KIND not in QUIET_KINDS]
    lines = [("" if is_kept else "🗑 Deleted: ") + record.describe(call.local) for record, is_kept in shown[:limit]]
    return [*lines, f"…and {len(shown) - limit} more."] if shown[limit:] else lines
