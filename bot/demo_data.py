"""Made-up records for the demo."""

from datetime import timedelta

from bot.wiring import App
from store.messages.model import Incoming

_EVENTS: tuple[tuple[int, str, str, str, dict[str, str]], ...] = (
    (0, "09:30", "10:00", "Standup", {"rrule": "FREQ=WEEKLY;BYDAY=MO,TU,WE,TH,FR"}),
    (0, "13:00", "14:00", "Lunch with Priya", {"location": "Cafe Verde"}),
    (0, "16:00", "17:00", "Harbor launch review", {"location": "Room 4"}),
    (0, "19:00", "20:00", "Swim", {}),
    (1, "11:00", "11:45", "Call with Dana", {}),
    (3, "15:00", "15:30", "Dentist", {"location": "High Street"}),
    (-6, "18:30", "21:00", "Book club", {"rrule": "FREQ=WEEKLY;INTERVAL=2"}),
)
_TASKS: tuple[tuple[str, int, dict[str, str]], ...] = (
    ("Send the tax forms", -1, {"priority": "high"}),
    ("Draft the Harbor launch post", 0, {"status": "in_progress"}),
    ("Book the van", 2, {}),
    ("Renew passport", 20, {"priority": "low"}),
    ("Pay the water bill", -2, {"status": "done"}),
)
_PEOPLE = (
    ("Priya Nair", 3, {"relationship": "colleague", "company": "Harbor", "email": "priya@example.com"}),
    ("Dana Whitfield", 12, {"relationship": "client", "title": "Director", "company": "Acme"}),
    ("Ana Ruiz", 50, {"relationship": "friend", "phone": "07700 900123", "keep_in_touch_days": 30}),
)
_NOTES = (
    {"content": "The spare key is under the blue pot", "tags": ["house"], "pinned": True},
    {"content": "Harbor launch\nPricing is agreed. Dana wants the beta list by the 15th.", "tags": ["work"]},
    {"content": "Gift ideas\nA bread tin for Ana; tickets for Dad."},
)
_LINKS = ({"url": "https://example.com/harbor/plan", "title": "Harbor launch plan", "tags": ["work"]},)
_MESSAGES = (
    "add milk, eggs and bread to my shopping list",
    "message me when anything mentions Harbor launch",
    "remind me every weekday at 5pm to fill in my timesheet",
    "remind me to call the dentist tmrw at 3pm",
)


def fill(app: App) -> None:
    with app.reading(app.owner_id) as scope:
        local = scope.local

    def day(offset: int) -> str:
        return (local.today + timedelta(days=offset)).isoformat()

    def add(kind: str, /, **fields: object) -> None:
        app.direct.run(app.owner_id, f"{kind}.upsert", fields)

    for name, days_ago, card in _PEOPLE:
        add("people", name=name, last_contact=day(-days_ago), **card)
    for offset, start, end, title, extra in _EVENTS:
        add("events", title=title, start=f"{day(offset)}T{start}", end=f"{day(offset)}T{end}", **extra)
    add("events", title="Lisbon", start=day(8), end=day(10))
    for title, offset, extra in _TASKS:
        add("tasks", title=title, due=day(offset), **extra)
    for kind, records in (("notes", _NOTES), ("links", _LINKS)):
        for fields in records:
            add(kind, **fields)
    for offset in (-6, -4, -3, -1):
        add("activities", title="Swim", at=day(offset))
    add("reminders", title="Water the plants", due=local.iso(local.now))
    app.direct.run(app.owner_id, "briefs.write", {})
    for text in _MESSAGES:
        app.gateway.converse(app.owner_id, "web", Incoming(text=text, sent_at=app.clock()))
