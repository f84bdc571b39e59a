"""Replies, start and memory, beside bare echo bots on the same fake Bot API."""

import subprocess
import sys
import time
import venv
from contextlib import ExitStack
from importlib.metadata import version
from statistics import median
from tempfile import TemporaryDirectory

from benchmarks.harness import READS, WRITES, installed, megabytes, reply_time, seconds_to_first_poll

_BOTS = {"ptb": "ptb", "ours": None, "aiogram": "aiogram"}


def _bare_python(folder: str) -> str:
    """Make an environment with only python-telegram-bot. In ours it would load optional extras, and look heavier."""
    venv.create(folder, with_pip=True)
    python, wanted = f"{folder}/bin/python", f"python-telegram-bot=={version('python-telegram-bot')}"
    subprocess.run([python, "-m", "pip", "install", "--quiet", "--disable-pip-version-check", wanted], check=True)
    return python


def main() -> None:
    """Measure the three in turns, so that a busy moment on the machine falls on all of them."""
    table: dict[str, list[float]] = {name: [] for name in _BOTS}
    with ExitStack() as stack:
        bare = _bare_python(stack.enter_context(TemporaryDirectory()))
        pythons = {"ptb": bare, "ours": sys.executable, "aiogram": sys.executable}
        running = {name: stack.enter_context(installed(echo, pythons[name])) for name, echo in _BOTS.items()}
        starts: dict[str, list[float]] = {name: [] for name in _BOTS}
        for _ in range(4):
            for name, (bot, telegram) in running.items():
                bot.close()
                starts[name].append(seconds_to_first_poll(bot, telegram))
                time.sleep(2)
        for texts in (READS, WRITES):
            messages = [text.format(number) for number in range(25) for text in texts]
            rounds = [[reply_time(telegram, text) for _, telegram in running.values()] for text in messages]
            for name, times in zip(running, zip(*rounds, strict=True), strict=True):
                table[name].append(median(times))
        for name, (bot, _) in running.items():
            table[name] += [median(starts[name][1:]), megabytes(bot)]  # The first start makes the database.
    table["ours/ptb"] = [ours / theirs for ours, theirs in zip(table["ours"], table["ptb"], strict=True)]
    print(f"{'':8} read, ms; write, ms; start to first poll, s; memory after 150 messages, MB")
    for name, figures in table.items():
        print(f"{name:8}", *(f"{figure:8.2f}" for figure in figures))
