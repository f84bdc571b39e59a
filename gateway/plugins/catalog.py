"""Finds plug-ins, and loads each on first need. One in the data folder is loaded afresh when its files change."""

import importlib
import importlib.util
import sys
import threading
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property, partial
from importlib.metadata import entry_points
from pathlib import Path
from typing import Literal

from gateway.language.templates import SLOT, Templates
from gateway.plugins.arguments import Signature
from gateway.plugins.worker import Worker, describe_crash
from secondbrain import Plugin
from secondbrain._plugin import NAME, Declarations
from store.text import first_line

ENTRY_POINT_GROUP = "secondbrain.plugins"
LOAD_SECONDS = 5.0
_GIVE_UP_SECONDS = 30.0
"""A slow import is let run for this long, though nobody waits for it past `LOAD_SECONDS`."""


@dataclass(frozen=True)
class Source:
    origin: Literal["built in", "installed", "in the data folder"]
    fetch: Callable[[], object] = field(compare=False)
    folder: Path | None = None
    version: object = None
    """It differs once the files have changed."""


@dataclass(frozen=True)
class Loaded:
    name: str
    declared: Declarations
    """Empty for one that is broken."""
    signatures: Mapping[str, Signature] = field(default_factory=dict)
    templates: Templates[str] = field(default_factory=lambda: Templates(()))
    guesses: Templates[str] = field(default_factory=lambda: Templates(()))
    problem: str | None = None

    @property
    def title(self) -> str:
        return self.declared.title


def _broken(name: str, problem: str) -> Loaded:
    return Loaded(name, Declarations(name, "", {}, owner_only=False), problem=problem)


class Catalog:
    def __init__(self, built_in: Mapping[str, str], folder: Path | None) -> None:
        """With no folder, as in a replay, there are only the built-in ones."""
        self.folder = folder
        self._built_in = {
            name: Source("built in", partial(importlib.import_module, module)) for name, module in built_in.items()
        }
        self._loads: dict[str, tuple[Source, Worker[Loaded]]] = {}
        self._lock = threading.Lock()

    def only(self, name: str, plugin: Plugin) -> None:
        """Hold this plug-in and no other, for a test of it."""
        self.folder, self._built_in = None, {name: Source("installed", lambda: plugin)}

    @cached_property
    def _installed(self) -> dict[str, Source]:
        return {point.name: Source("installed", point.load) for point in entry_points(group=ENTRY_POINT_GROUP)}

    def sources(self) -> dict[str, Source]:
        """List the plug-ins without loading any. The owner's own take the place of ours by the same name."""
        return self._built_in | (self._installed | _in_folder(self.folder) if self.folder else {})

    def load(self, name: str) -> Loaded:
        return self.load_all([name])[0]

    def load_all(self, names: Iterable[str], seconds: float = LOAD_SECONDS) -> list[Loaded]:
        names, sources = list(names), self.sources()
        with self._lock:
            for name in names:
                if name in sources and (name not in self._loads or self._loads[name][0] != sources[name]):
                    self._loads[name] = sources[name], Worker(partial(_load, name, sources[name]))
        missing = "It is no longer installed."
        return [
            _outcome(name, *self._loads[name], seconds) if name in sources else _broken(name, missing) for name in names
        ]

    def interrupt_stuck(self) -> None:
        for _, worker in list(self._loads.values()):
            if worker.has_passed(_GIVE_UP_SECONDS):
                worker.interrupt()


def _outcome(name: str, source: Source, worker: Worker[Loaded], seconds: float) -> Loaded:
    if not worker.ends_within(seconds):
        return _broken(name, "It hangs as it loads.")
    if worker.value:
        return worker.value
    assert worker.error is not None
    reason = first_line(str(worker.error), 200)
    crash = describe_crash(worker.error, source.folder)
    return _broken(name, f"It fails to load: {crash}{': ' if reason else ''}{reason.rstrip('.')}.")


def _load(name: str, source: Source) -> Loaded:
    if not NAME.fullmatch(name):
        return _broken(name, "Its name has to be small letters, digits and _, beginning with a letter. Rename it.")
    found = source.fetch()
    plugin = found if isinstance(found, Plugin) else getattr(found, "plugin", None)
    if not isinstance(plugin, Plugin):
        return _broken(name, "It has no `plugin = secondbrain.Plugin(...)`.")
    actions = plugin._declared.actions
    signatures = {action: Signature(declared) for action, declared in actions.items()}
    sentences = [(template, action) for action, declared in actions.items() for template in declared.sentences]
    guesses = [(template, action) for action, declared in actions.items() for template in declared.guesses]
    for template, action in (*sentences, *guesses):
        if unknown := set(SLOT.findall(template)) - set(signatures[action].names):
            return _broken(name, f"A sentence of {action} has {{{unknown.pop()}}}, which is none of its arguments.")
    return Loaded(name, plugin._declared, signatures, Templates(sentences), Templates(guesses))


def _in_folder(folder: Path) -> dict[str, Source]:
    sources = {}
    for path in sorted(folder.glob("[!._]*")):
        if path.is_dir() or path.suffix == ".py":
            version = []
            with suppress(OSError):  # An editor is saving one, and it is seen next time.
                files = sorted(path.rglob("*.py")) if path.is_dir() else [path]
                version = [(file, file.stat().st_mtime_ns, file.stat().st_size) for file in files]
            name = path.name.removesuffix(".py")
            sources[name] = Source("in the data folder", partial(_import_afresh, name, path), folder, version)
    return sources


def _import_afresh(name: str, path: Path) -> object:
    module_name, is_package = f"_secondbrain_plugin_{name}", path.is_dir()
    for stale in [loaded for loaded in list(sys.modules) if loaded.partition(".")[0] == module_name]:
        del sys.modules[stale]
    for file in path.rglob("*.py") if is_package else [path]:
        with suppress(OSError):  # Python goes by whole seconds, so it would miss a quick edit of the same length.
            Path(importlib.util.cache_from_source(str(file))).unlink()
    importlib.invalidate_caches()
    spec = importlib.util.spec_from_file_location(module_name, path / "__init__.py" if is_package else path)
    assert spec is not None
    assert spec.loader is not None
    module = sys.modules[module_name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module
