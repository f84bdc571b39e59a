"""Importing a calendar of 20,000 events, a tenth of them weekly, by the command line."""

import time
from datetime import datetime, timedelta

from benchmarks.harness import installed

_COUNT = 20_000


def calendar(count: int) -> str:
    entries = []
    for number in range(count):
        start = datetime(2018, 1, 1, 9) + timedelta(hours=4 * number)
        rule = "RRULE:FREQ=WEEKLY;COUNT=10\n" * (number % 10 == 0)
        entries.append(
            f"BEGIN:VEVENT\nUID:{number}@example.com\nDTSTAMP:20260101T000000Z\nSUMMARY:Meeting about item {number}\n"
            f"DTSTART;TZID=Europe/London:{start:%Y%m%dT%H%M%S}\n"
            f"DTEND;TZID=Europe/London:{start + timedelta(hours=1):%Y%m%dT%H%M%S}\n{rule}"
            f"LOCATION:Room {number % 40}\nDESCRIPTION:Bring the figures for week {number % 52}.\nEND:VEVENT\n"
        )
    return f"BEGIN:VCALENDAR\n{''.join(entries)}END:VCALENDAR\n"


def main() -> None:
    with installed() as (bot, _):
        file = bot.folder / "calendar.ics"
        file.write_text(calendar(_COUNT), encoding="utf-8")
        began = time.monotonic()
        report = bot.run("import", str(file)).stdout.rpartition(": ")[2].strip()
        print(f"{report} {time.monotonic() - began:.1f} s")
