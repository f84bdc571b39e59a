"""The changes that one run of a plug-in has asked for, and the transaction that makes them."""

from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import Any

from gateway.base import Call
from gateway.plugins import records
from gateway.plugins.records import Delete, Save
from routines.notices import gate
from store.db.scope import Scope
from store.messages import findings, notices
from store.messages.evidence import Evidence
from store.messages.findings import Finding
from store.messages.model import Draft
from store.queues import jobs
from store.records import plugin_entries
from store.records.base import Record
from store.records.plugin_entries import PluginEntry
from store.text import first_line

ABSENT = object()
"""In the place of a stored value that is not there, or is to be deleted."""


@dataclass
class Effects:
    plugin: str
    title: str
    reads: dict[str, Any] = field(default_factory=dict)
    writes: dict[str, Any] = field(default_factory=dict)
    records: list[Save | Delete] = field(default_factory=list)
    notices: list[tuple[str, Draft, bool]] = field(default_factory=list)
    """Each with its key, and whether it is to go at once."""
    advice: list[Finding] = field(default_factory=list)
    taken_up: list[str] = field(default_factory=list)
    wake_at: datetime | None = None

    @property
    def is_empty(self) -> bool:
        return not any((self.writes, self.records, self.notices, self.advice, self.taken_up, self.wake_at))

    @property
    def advice_source(self) -> str:
        return f"{self.plugin}-advice"


def stored_value(scope: Scope, plugin: str, key: str) -> Any:
    entry = plugin_entries.get(scope, plugin, "data", key)
    return entry.value if entry else ABSENT


def is_overtaken(scope: Scope, effects: Effects) -> bool:
    """Whether committing would write over a value that has changed since the run read it."""
    rewritten = effects.reads.keys() & effects.writes.keys()
    return any(stored_value(scope, effects.plugin, key) != effects.reads[key] for key in rewritten)


def commit(call: Call, effects: Effects) -> list[tuple[Record, bool]]:
    """Make the changes. Return each record that has changed, and whether it is still there."""
    scope, name = call.scope, effects.plugin
    changed = [outcome for step in effects.records if (outcome := records.apply(call, name, step))]
    for key, value in effects.writes.items():
        if value is ABSENT:
            plugin_entries.delete(scope, name, "data", key)
        else:
            plugin_entries.put(scope, PluginEntry(plugin=name, section="data", key=key, value=value))
    for key, draft, at_once in effects.notices:
        post(scope, effects, key, replace(draft, silent=at_once and gate.is_quiet(scope)), at_once=at_once)
    for finding in effects.advice:
        gate.log_advice(scope, finding, effects.advice_source)
    for key in effects.taken_up:
        findings.mark_tapped(scope, key)
    if effects.wake_at:
        jobs.schedule_by(scope, jobs.PLUGIN_TICK, plugin_entries.job_id(name), effects.wake_at)
    return changed


def post(scope: Scope, effects: Effects, key: str, draft: Draft, *, at_once: bool = False) -> None:
    name, why = (
        effects.plugin,
        f"It is from {effects.title}. /plugins {effects.plugin} has its settings and its switch.",
    )
    grounds, title = Evidence(why=why, ignores_quiet=at_once), first_line(draft.text, 100)
    notices.post(
        replace(scope, turn=None), draft, key=f"plugin:{name}:{key}", source=name, title=title, grounds=grounds
    )
