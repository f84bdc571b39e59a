"""All that is read of a project. A path counts as inside it only once its links are resolved."""

import os
import re
from pathlib import Path
from zlib import crc32

from plugins.coding.masking import mask

_MOST_BYTES, _MOST_NAMES = 2 * 2**20, 300
_GIT_SECONDS, _CHECK_SECONDS = 1, 600
_SHORTEST_LINE = 8
"""Shorter lines, such as a lone bracket, come and go in any edit."""
_REWINDS = re.compile(r"\bgit +(?:revert\b(?! +--(?:abort|continue|quit))|reset +--hard +\S*[~^])")


def root(cwd: str) -> Path:
    """Return the folder that the agent was started in, or else its repository's, or else the working one."""
    folder, started_in = Path(cwd).resolve(), os.environ.get("CLAUDE_PROJECT_DIR")
    if started_in and folder.is_relative_to(Path(started_in).resolve()):
        return Path(started_in).resolve()
    return next((one for one in (folder, *folder.parents) if (one / ".git").exists() and one != Path.home()), folder)


def inside(project: Path, path: str | Path) -> str | None:
    """Return a file's name within the project, or None if it is elsewhere."""
    try:
        return (project / path).resolve().relative_to(project).as_posix()
    except (ValueError, OSError, RuntimeError):
        return None


def _read(project: Path, name: str) -> bytes | None:
    if inside(project, name) is None or not (project / name).is_file():
        return None
    try:
        with (project / name).open("rb") as file:
            return file.read(_MOST_BYTES)
    except OSError:
        return None


def checksum(project: Path, name: str) -> int | None:
    return None if (content := _read(project, name)) is None else crc32(content)


def _git(project: Path, *arguments: str) -> str:
    if not (project / ".git").exists():  # Git would look in the folders above.
        return ""
    import subprocess  # Slow to import.

    command = ["git", "--literal-pathspecs", "-c", "core.fsmonitor=false", "-c", "log.showSignature=false", *arguments]
    try:
        done = subprocess.run(command, cwd=project, capture_output=True, stdin=subprocess.DEVNULL, timeout=_GIT_SECONDS)
    except (OSError, subprocess.SubprocessError):
        return ""
    return done.stdout.decode(errors="replace")


def _lines(text: str, mark: str = "") -> set[str]:
    lines = (line.removeprefix(mark).strip() for line in text.splitlines() if line.startswith(mark))
    return {line for line in lines if len(line) >= _SHORTEST_LINE}


def undone_by_edit(project: Path, name: str, replaced: str | None) -> str | None:
    """Name a commit of the last week whose change to a file has been reversed, by an edit of the `replaced` text."""
    options = ("-5", "--since=7.days", "--no-merges", "-p", "-U0", "--no-ext-diff", "--no-textconv", "--no-color")
    log = _git(project, "log", *options, "--format=%x00%h %s", "--", name)
    present = _lines((_read(project, name) or b"").decode(errors="replace"))
    for commit in log.split("\0")[1:]:
        header, _, hunks = commit.partition("\n@@")
        plus, minus = _lines(hunks, "+"), _lines(hunks, "-")
        added, removed = plus - minus, minus - plus
        is_this_edit = (
            replaced is None or not added or any(line in replaced or replaced.strip() in line for line in added)
        )
        is_reversed = present.isdisjoint(added) and removed <= present
        if (added or removed) and is_reversed and is_this_edit and "\nnew file" not in header:
            return mask(header.partition("\n")[0], 120)
    return None


def undone_by_command(project: Path, command: str) -> str | None:
    """Name what a git command has just reverted or thrown away."""
    if not (match := _REWINDS.search(command)):
        return None
    revision = "HEAD" if "revert" in match[0] else "ORIG_HEAD"
    return mask(_git(project, "log", "-1", "--since=7.days", "--format=%h %s", revision, "--").strip(), 120) or None


def outline(project: Path, left_out: list[str]) -> list[str]:
    """List the project's files, but for those in folders that are left out."""
    hidden = tuple(f"{name}/" for folder in left_out if (name := inside(project, folder)))
    names = _git(project, "ls-files", "-z").split("\0")
    return [name for name in names if name and not name.startswith(hidden)][:_MOST_NAMES]


def run_check(project: Path, command: str) -> str | None:
    """Run a command that the user has listed. Return the end of its output if it fails."""
    import subprocess

    try:
        done = subprocess.run(
            command, shell=True, cwd=project, stdin=subprocess.DEVNULL, capture_output=True, timeout=_CHECK_SECONDS
        )
    except subprocess.TimeoutExpired:
        return f"It had not finished after {_CHECK_SECONDS // 60} minutes."
    output = mask((done.stdout + done.stderr)[-20_000:].decode(errors="replace"))[-600:].strip()
    return f"Exit code {done.returncode}. {output}" if done.returncode else None
