"""Replies, start and memory, beside bare echo bots on the same fake Bot API."""

import time
from statistics import median

from benchmarks.running import READS, WRITES, installed, median_reply, megabytes, seconds_to_first_poll


def _measure(echo: str | None) -> list[float]:
    with installed(echo) as (bot, telegram):
        starts = []
        for _ in range(4):
            bot.close()
            starts.append(seconds_to_first_poll(bot, telegram))
        time.sleep(3)
        # The first start makes the database.
        return [
            median_reply(telegram, READS, 25),
            median_reply(telegram, WRITES, 25),
            median(starts[1:]),
            megabytes(bot),
        ]


def main() -> None:
    print(f"{'':8} read, ms; write, ms; start to first poll, s; memory after 150 messages, MB")
    found = {name: _measure(echo) for name, echo in (("ptb", "ptb"), ("ours", None), ("aiogram", "aiogram"))}
    found["ours/ptb"] = [ours / theirs for ours, theirs in zip(found["ours"], found["ptb"], strict=True)]
    for name, figures in found.items():
        print(f"{name:8}", *(f"{figure:8.2f}" for figure in figures))
