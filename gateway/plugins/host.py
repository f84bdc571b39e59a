"""Runs one function of one plug-in for one user, under a time limit, and keeps a note of its faults."""

import logging
import threading
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Any, Generic, TypeVar

from connectors.keyring import Keyring
from connectors.models.metered import Models
from gateway.base import Call, Site
from gateway.fetching import Fetcher
from gateway.plugins import preferences
from gateway.plugins.catalog import LOAD_SECONDS, Catalog, Loaded
from gateway.plugins.context import RunContext
from gateway.plugins.effects import Effects
from gateway.plugins.worker import Worker, describe_crash
from gateway.registry import Registry
from routines.memory.recall import Recall
from secondbrain import PluginError, UnavailableError
from store.db.scope import Scope
from store.errors import StoreError
from store.records import plugin_entries
from store.records.base import Shape
from store.records.plugin_entries import PluginEntry
from store.text import clean_text

T = TypeVar("T")

MOST_TRIES = 4
"""How often a function is run, where another run keeps changing the stored values under it."""
_MOST_STUCK = 3

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Outcome(Generic[T]):
    effects: Effects
    value: T | None = None
    error: str | None = None
    """For the user. With one, the effects are empty."""
    is_passing: bool = False
    is_fault: bool = False
    """Whether the plug-in crashed or hung, rather than refused."""


class PluginHost:
    def __init__(
        self,
        catalog: Catalog,
        site: Site,
        registry: Registry,
        *,
        models: Models,
        keyring: Keyring,
        recall: Recall | None,
        is_online: bool,
    ) -> None:
        self.catalog, self.registry, self.models, self.keyring = catalog, registry, models, keyring
        self.site, self.is_online, self._recall = replace(site, plugins=self), is_online, recall
        self.on_crash: Callable[[BaseException], None] = lambda _: None
        self.locks = defaultdict[tuple[int, str, str], threading.Lock](threading.Lock)
        """By user, plug-in and kind of work, for what runs one at a time."""
        self._stuck = defaultdict[str, list[Worker[Any]]](list)

    @contextmanager
    def reading(self, user_id: int) -> Iterator[Scope]:
        with self.keyring.database.read() as connection:
            yield Scope(connection, user_id, self.keyring.clock())

    @contextmanager
    def writing(self, user_id: int) -> Iterator[Scope]:
        with self.keyring.database.write() as connection:
            yield Scope(connection, user_id, self.keyring.clock(), origin="plugin")

    def call(self, scope: Scope, fetcher: Fetcher | None = None) -> Call:
        return Call(scope, self.site, self.registry, fetcher=fetcher, channel="web")

    def query(self, user_id: int, action: str, arguments: Shape) -> list[Shape]:
        fetcher = Fetcher(self.keyring, self._recall, lambda: None)

        def read() -> list[Shape]:
            with self.reading(user_id) as scope:
                return list(self.registry.actions[action](self.call(scope, fetcher), **arguments).data["items"])

        return fetcher.run(read)

    def switched_on(self, scope: Scope) -> list[str]:
        return [] if scope.is_group else preferences.switched_on(scope, self.catalog.sources())

    def active(self, user_id: int, seconds: float = LOAD_SECONDS) -> list[Loaded]:
        """Load the plug-ins that a user has on, and may use. A broken one declares nothing."""
        with self.reading(user_id) as scope:
            names, is_owner = self.switched_on(scope), preferences.is_owner(scope)
        return [one for one in self.catalog.load_all(names, seconds) if is_owner or not one.declared.owner_only]

    def run(
        self, user_id: int, loaded: Loaded, work: Callable[[RunContext], T], *, part: str, seconds: float
    ) -> Outcome[T]:
        """Run some of a plug-in's code, with no transaction open. `part` names it in a fault's description."""
        context, nothing = RunContext(self, user_id, loaded), Effects(loaded.name, loaded.title)
        if missing := preferences.missing(loaded, context.settings):
            return Outcome(nothing, error=missing, is_passing=True)
        stuck = self._stuck[loaded.name] = [one for one in self._stuck[loaded.name] if not one.ends_within(0)]
        if len(stuck) >= _MOST_STUCK:
            return Outcome(nothing, error=f"{loaded.title} is stuck, so I did not run it.", is_fault=True)
        worker = Worker(lambda: work(context))
        if not worker.ends_within(seconds):
            worker.interrupt()
            stuck.append(worker)
            fault = f"Its {part} took over {seconds:g} seconds, and was stopped."
        elif isinstance(error := worker.error, StoreError):
            raise error
        elif isinstance(error, PluginError):
            return Outcome(nothing, error=clean_text(str(error))[:500], is_passing=isinstance(error, UnavailableError))
        elif error:
            source = self.catalog.sources().get(loaded.name)
            fault = f"Its {part} raised {describe_crash(error, source.folder if source else None)}."
            _log.error("The plug-in %s failed in its %s.", loaded.name, part, exc_info=error)
            self.on_crash(error)
        else:
            self.note_problem(user_id, loaded.name, part, None)
            return Outcome(context.effects, worker.value)
        self.note_problem(user_id, loaded.name, part, fault)
        return Outcome(nothing, error=f"{loaded.title} failed, and changed nothing. {fault}", is_fault=True)

    def note_problem(self, user_id: int, name: str, part: str, problem: str | None) -> bool:
        """Store how a part of a plug-in last failed, or that it has worked. Return whether that is news."""
        with self.reading(user_id) as scope:
            if plugin_entries.values(scope, name, "problem").get(part) == problem:
                return False
        with self.writing(user_id) as scope:
            if problem:
                plugin_entries.put(scope, PluginEntry(plugin=name, section="problem", key=part, value=problem))
            else:
                plugin_entries.delete(scope, name, "problem", part)
        return True
