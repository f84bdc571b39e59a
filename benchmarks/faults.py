"""1,000 kills on each database, with outages, 429s, hung sockets, a locked database, a full disk and clock jumps."""

import sys
import tempfile
from contextlib import closing
from pathlib import Path

from tests.support import postgres
from tests.support.chaos import Chaos

_KILLS, _MESSAGES = 1000, 10_000


def survives(database_url: str | None) -> bool:
    with tempfile.TemporaryDirectory() as folder, closing(Chaos(Path(folder), 1, database_url)) as chaos:
        for _ in range(_KILLS):
            chaos.round(_MESSAGES // _KILLS, chaos.chance.choice((*Chaos.FAULTS, *[None] * 9)))
        violations, repeats = chaos.audit(patience=900)
    name = "PostgreSQL" if database_url else "SQLite"
    print(f"{name}: {len(chaos.kills)} kills, {len(chaos.written)} messages, and these faults: {dict(chaos.faults)}")
    print(f"{violations}\nSends that were repeated since a kill left their outcome unrecorded: {repeats}", flush=True)
    return not any(violations.values())


def main() -> None:
    if not all([survives(None), survives(postgres.new_url())]):
        sys.exit(1)
