"""`secondbrain hook`. It is run in a project's folder, so it reads no `.env` file."""

import os
from contextlib import suppress
from pathlib import Path

ADDRESS_FILE = "server-address"
"""In the data folder: where the server last listened."""


def run(*, is_waiter: bool) -> int:
    from plugins.coding import hook

    if not (folder := os.environ.get("SECONDBRAIN_HOME", "").strip()):
        import platformdirs

        folder = platformdirs.user_data_dir("second-brain", appauthor=False)
    home, address = Path(os.path.expanduser(folder)), None  # noqa: PTH111  (Path.expanduser raises on an unknown user)
    with suppress(OSError, ValueError):
        address = (home / ADDRESS_FILE).read_text(encoding="utf-8")
    return hook.run(home / "plugin-data" / "coding", address, is_waiter=is_waiter)
