"""A folder for work in progress, which is removed even if the process is killed: it may hold a copy of the data."""

import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

PREFIX = ".partial-"
_REMOVE_AT_END_OF_INPUT = "import shutil, sys; sys.stdin.read(); shutil.rmtree(sys.argv[1], ignore_errors=True)"


@contextmanager
def scratch_folder(parent: Path) -> Iterator[Path]:
    """A second process waits on a pipe from this one, which closes however this one ends."""
    with tempfile.TemporaryDirectory(dir=parent, prefix=PREFIX) as folder:
        command = [sys.executable, "-I", "-S", "-c", _REMOVE_AT_END_OF_INPUT, folder]
        with subprocess.Popen(command, stdin=subprocess.PIPE, start_new_session=True):
            yield Path(folder)
