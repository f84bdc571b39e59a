"""Importing and exporting as a replay's user, in this process."""

import json
from functools import partial
from pathlib import Path

from connectors.formats import sources
from gateway import importing
from store import serializers
from tests.support.user import User

FILES = Path(__file__).with_name("files")


def sample(name):
    return (FILES / name).read_text(encoding="utf-8")


def import_file(user, content, name="file", day_first=None, progress=lambda *_: None, encoding=None):
    """Import a path, or a file's text or bytes, and return the report's lines."""
    if isinstance(content, Path):
        read = partial(sources.read_path, content)
    else:
        raw = content.encode() if isinstance(content, str) else content
        read = partial(sources.read_content, raw, name, written_at=user.now)
    app = user.app
    how = {"is_day_first": day_first, "encoding": encoding}
    return importing.import_file(app.database, app.clock, app.owner_id, read, progress, **how).lines()


def export(user):
    with user.app.reading(user.app.owner_id) as scope:
        return json.loads(json.dumps(serializers.for_export(scope)))


def calendar(*entries, kind="VEVENT"):
    """Build an iCalendar file. Each entry is its lines, with a space between them."""
    blocks = (line for entry in entries for line in (f"BEGIN:{kind}", *entry.split(), f"END:{kind}"))
    return "\r\n".join(("BEGIN:VCALENDAR", *blocks, "END:VCALENDAR", ""))


def populated_user(database=None):
    """Make a user with something of every kind, most of it made in chat, at noon on Thursday 11 March 2027."""
    user = User(database=database)
    user.ask(
        "remind me on Friday at 9am to post the form",
        "remind me every day at 11am to stretch",
        "remind me on the 31st of every month at 8am to pay rent",
        "add a task to file taxes by 20 March, high priority",
        "add a task to water the plants every Monday at 6pm",
        "add milk to the shopping list",
        "add contact Ann Lee, 07700 900003, ann@example.com",
        "Ann's birthday is 14 May",
        "schedule lunch with Ann on Friday at 1pm at Café Rouge",
        "remind me 30 minutes before lunch with Ann",
        "schedule yoga every Tuesday at 7pm",
        "cancel yoga on 16 March",
        "move yoga on 23 March to 8pm",
        "add holiday to my calendar from 1 April to 5 April",
        "note: the wifi password is on the fridge #home",
        "save https://example.com/soup",
        "watch for mentions of taxes",
        "turn off the weekly review",
    )
    import_file(user, FILES / "calendar.ics")
    import_file(user, FILES / "cards.vcf")
    import_file(user, FILES / "note.md")
    user.until("2027-03-11T12:00")
    return user
