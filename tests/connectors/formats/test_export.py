import json

import pytest

from connectors.formats import ics_writing, markdown_notes, vcard
from store.changelog import changes
from store.records.events import Event
from store.records.notes import Note
from store.records.people import Person
from tests.connectors.formats.helpers import FILES, export, import_file, populated_user
from tests.connectors.places import places, set_place
from tests.support.user import User

THURSDAY_NOON = "2027-03-11T12:00"


@pytest.fixture
def owner(database):
    return populated_user(database)


def all_records(user, kind):
    with user.app.reading(user.app.owner_id) as scope:
        return changes.find(scope, kind)


def without_ids(exported):
    """Replace each link to another record with that record's name."""
    names = {
        (kind, record["id"]): record.get("name") or record.get("title")
        for kind in exported
        for record in exported[kind]
    }

    def plain(record):
        links = {
            "id": None,
            "event_id": names.get(("events", record.get("event_id"))),
            "routine_id": names.get(("routines", record.get("routine_id"))),
            "parent_id": names.get(("tasks", record.get("parent_id"))),
            "reminder_id": names.get(("reminders", record.get("reminder_id"))),
            "task_id": names.get(("tasks", record.get("task_id"))),
            "people": [names["people", person_id] for person_id in record.get("people", ())],
        }
        return {**record, **links, "read": None, "delivered": None}

    return {kind: list(map(plain, records)) for kind, records in exported.items()}


def test_an_export_comes_back_whole_and_its_reminders_fire(owner):
    owner.ask("when I say EOD I mean 6pm", "I'm 70% sure we ship by June 1", "HL is short for Harbor launch")
    owner.ask("I'll be in Tokyo from 20 to 24 April", "ran 5k", "todo: move house", "steps for move house: get boxes")
    owner.app.direct.run(1, "captures.create", {"text": "The launch slips by two weeks"})
    exported, new_user = export(owner), User(THURSDAY_NOON, "America/New_York")
    new_user.now = owner.now
    of_plugins = ["web_pages", "plugin_entries"]  # Their own tests have these.
    assert [kind for kind, records in exported.items() if not records] == [
        "files",
        *of_plugins,
    ]  # Only a zip holds their bytes.
    assert len(import_file(new_user, json.dumps(exported))) == 1
    assert without_ids(export(new_user)) == without_ids(exported)
    owner.notices.clear()
    for user in (owner, new_user):
        user.run_until(owner.moment("2027-03-12T14:00"))
    assert owner.pushed() == ["2027-03-12T09:00", "2027-03-12T11:00", "2027-03-12T12:30"]
    for source in ("reminder", "alert"):
        assert new_user.texts(source) == owner.texts(source) != []


def test_an_export_adds_nothing_to_its_own_store(owner):
    owner.set_reachable(False)
    owner.until("2027-03-12T09:30")
    owner.set_reachable(True)
    exported = export(owner)
    assert import_file(owner, json.dumps(exported))[0].startswith("Nothing new.")
    assert export(owner) == exported


def test_an_old_export_sets_off_nothing_that_is_past(owner):
    owner.tap("Snooze 10 min")
    new_user = User("2027-03-20T12:00")
    assert "2 reminders whose time has passed came in paused" in import_file(new_user, json.dumps(export(owner)))[0]
    new_user.until("2027-03-21T12:00")
    assert new_user.pushed() == ["2027-03-21T11:00"]
    assert new_user.pushed("alert") == []


def test_alerts_that_were_switched_off_stay_off(user):
    import_file(user, '{"settings": [{"zone": "Europe/Paris", "alert_minutes": null}]}')
    assert [(record["zone"], record["alert_minutes"]) for record in export(user)["settings"]] == [
        ("Europe/Paris", None)
    ]


def test_records_with_only_the_public_fields(user):
    assert import_file(user, FILES / "export.json") == [
        "Imported 1 task, 1 contact, 1 note, 1 link, 1 event, 1 reminder and 2 briefs."
    ]
    assert user.kept("events", "start", "end") == [("2027-03-12T15:00", "2027-03-12T16:00")]
    assert user.kept("people", "phone") == ["07700 900001"]
    user.until("2027-03-11T09:00")
    assert user.pushed() == ["2027-03-11T08:00"]


@pytest.mark.parametrize(
    ("kind", "record", "reason"),
    [
        ("people", {"name": "Ann", "birthday": "May"}, "its birthday, May, is not a date"),
        ("people", {"name": " "}, "it has no name"),
        ("people", {"name": "Ann", "keep_in_touch_days": 10**30}, "is out of range"),
        ("reminders", {"title": "Go", "due": "2027-04-01", "rrule": "FREQ=DAILY;INTERVAL=0"}, "cannot be followed"),
        ("tasks", {"title": "Go", "due": "9999-12-31"}, "in the year 9999"),
        ("tasks", {"title": "Go", "due": "01/04/2027"}, "01/04/2027 is not a date such as"),
        ("tasks", {"title": "Go", "priority": "dire"}, "priority"),
        ("settings", {"zone": "Europe"}, "its time zone, Europe, is unknown"),
    ],
)
def test_a_bad_record_is_named_and_the_rest_come_in(user, kind, record, reason):
    summary, problem = import_file(user, json.dumps({kind: [record], "notes": [{"content": "Kept"}]}))
    assert summary == "Imported 1 note."
    assert problem.startswith(f"⚠️ Number 1 of the {kind}: ")
    assert reason in problem


@pytest.mark.parametrize("form", ["json", "ics"])
def test_an_occurrence_with_no_place_comes_back_with_none(user, form):
    user.ask("schedule yoga every Tuesday at 7pm", "move yoga on 30 March to 8pm")
    set_place(user, "Studio")
    set_place(user, None, "2027-03-23T19:00")
    new_user, (event,) = User(), all_records(user, Event)
    import_file(
        new_user,
        json.dumps(export(user)) if form == "json" else ics_writing.write_calendar([("yoga", event)], user.now),
    )
    assert places(new_user) == places(user) == ["Studio", None, "Studio"]


def test_an_exception_that_omits_its_place_has_that_of_its_series(user):
    moved = {"of": "2027-03-23T19:00", "cancelled": False, "start": "2027-03-23T20:00"}
    series = {"title": "Yoga", "start": "2027-03-16T19:00", "rrule": "FREQ=WEEKLY", "location": "Studio"}
    import_file(user, json.dumps({"events": [{**series, "exceptions": [moved]}]}))
    assert places(user) == ["Studio"] * 3


def test_the_other_formats_come_back_too(owner):
    files = [
        (
            "all.ics",
            ics_writing.write_calendar(
                ((ics_writing.export_uid(record), record) for record in all_records(owner, Event)), owner.now
            ),
        ),
        ("all.vcf", vcard.write(all_records(owner, Person))),
        *markdown_notes.to_files(all_records(owner, Note)),
    ]
    new_user = User(THURSDAY_NOON)
    for name, text in files:
        assert len(import_file(new_user, text, name)) == 1
        assert import_file(owner, text, name)[0].startswith("Nothing new.")
    shown = ("title", "start", "end", "rrule", "location", "description", "attendees", "exceptions")
    assert new_user.kept("events", *shown) == owner.kept("events", *shown)
    assert all_records(new_user, Note) == all_records(owner, Note)
    assert all_records(new_user, Person) == [record.but(last_contact=None) for record in all_records(owner, Person)]
