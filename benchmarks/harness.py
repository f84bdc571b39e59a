"""A real process on the fake Bot API, and how to measure it."""

import re
import sys
import tempfile
import time
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from statistics import median
from typing import Any

from tests.support.fake_telegram import OWNER, TOKEN, FakeTelegram
from tests.support.installation import Installation

READS = ("what's on today?", "show my reminders", "what's on tomorrow?")
WRITES = (
    "remind me to call number {} on 5 june at 3pm",
    "add task post parcel {} by 9 july",
    "note: locker {} is free",
)


@contextmanager
def installed(echo: str | None = None, python: str = sys.executable) -> Iterator[tuple[Any, Any]]:
    """Install our bot, or an echo bot, with a fake Telegram, without starting it."""
    with tempfile.TemporaryDirectory() as folder, closing(FakeTelegram()) as telegram:
        settings = {"TELEGRAM_BOT_TOKEN": TOKEN, "TELEGRAM_API_URL": telegram.url, "TELEGRAM_OWNER_ID": str(OWNER)}
        settings["SECONDBRAIN_EMBEDDINGS"] = ""  # The default, which tests turn off.
        with closing(Installation(Path(folder), **settings)) as bot:
            if echo:
                bot.command = [python, Path(__file__).with_name("echo.py"), echo, TOKEN, telegram.url]
            yield bot, telegram


def seconds_to_first_poll(bot: Any, telegram: Any) -> float:
    began, before = time.time(), len(telegram.calls_to("getUpdates"))
    bot.launch()
    telegram.wait_for(lambda: len(telegram.calls_to("getUpdates")) > before)
    return float(telegram.calls_to("getUpdates")[before].at - began)


def reply_time(telegram: Any, text: str) -> float:
    """Time a reply in milliseconds. The pause lets the bot get back to its poll, as between real messages."""
    time.sleep(0.04)
    began, before = time.time(), len(telegram.sent)
    telegram.write(text)

    def replies() -> list[Any]:
        return [sent for sent in telegram.sent[before:] if sent.chat == OWNER and "Less of this" not in sent.labels]

    telegram.wait_for(replies)
    return float(replies()[0].at - began) * 1000


def median_reply(telegram: Any, texts: Iterable[str], rounds: int) -> float:
    return median(reply_time(telegram, text.format(number)) for number in range(rounds) for text in texts)


def megabytes(bot: Any) -> float:
    match = re.search(r"VmRSS:\s*(\d+)", Path(f"/proc/{bot.process.pid}/status").read_text())
    assert match is not None
    return int(match[1]) / 1024
