"""The events that the server could not be given, a file each, until a later hook delivers them."""

import json
import os
import time
from contextlib import suppress
from pathlib import Path

MOST_FILES, MOST_BYTES = 500, 5_000_000
_BATCH_FILES, _BATCH_BYTES = 100, 500_000

Event = dict[str, object]


def _files(folder: Path) -> list[tuple[Path, int]]:
    found = []
    for path in sorted(folder.glob("*.json")):
        with suppress(OSError):  # Another hook has just delivered it.
            found.append((path, path.stat().st_size))
    return found


def add(folder: Path, event: Event) -> None:
    """Keep an event. Past the limit, the oldest go, and those with a conversation go last."""
    folder.mkdir(mode=0o700, exist_ok=True)
    path = folder / f"{time.time_ns():020}-{os.getpid()}{'-talk' if event.get('conversation') else ''}.part"
    path.write_text(json.dumps(event), encoding="ascii")
    path.replace(path.with_suffix(".json"))
    files = sorted(_files(folder), key=lambda file: file[0].stem.endswith("-talk"))
    size = sum(size for _, size in files)
    while len(files) > MOST_FILES or size > MOST_BYTES:
        oldest, freed = files.pop(0)
        oldest.unlink(missing_ok=True)
        size -= freed


def oldest(folder: Path) -> tuple[dict[Path, Event], bool]:
    """Return as many as go in one request, and whether those are all."""
    batch: dict[Path, Event] = {}
    total = 0
    for path, size in _files(folder):
        if batch and (len(batch) >= _BATCH_FILES or total + size > _BATCH_BYTES):
            return batch, False
        total += size
        try:
            batch[path] = json.loads(path.read_bytes())
        except (OSError, ValueError):
            path.unlink(missing_ok=True)
    return batch, True
