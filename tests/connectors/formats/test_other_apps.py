"""Moving in from other apps' exports, and from a sheet typed by hand."""

import json

import pytest

from store.errors import UserError
from tests.connectors.formats.helpers import import_file

KEPT = {"isTrashed": False, "userEditedTimestampUsec": 1, "createdTimestampUsec": 1_700_000_000_000_000}


def test_a_keep_checklist_keeps_its_ticks_labels_and_pin(user):
    ticks = [{"text": "tent", "isChecked": True}, {"text": "stove", "isChecked": False}]
    note = {**KEPT, "title": "Camping", "listContent": ticks, "labels": [{"name": "Summer Trips"}], "isPinned": True}
    import_file(user, json.dumps(note), "Camping.json")
    assert user.kept("notes", "title", "content", "tags", "pinned") == [
        ("Camping", "- [x] tent\n- [ ] stove", ["summer-trips"], True)
    ]


def test_google_tasks_keep_their_lists_days_and_states(user):
    tasks = [
        {"id": "a", "title": "Order mulch", "due": "2027-04-02T00:00:00Z", "status": "needsAction"},
        {"id": "b", "title": "Prune", "status": "completed"},
        {"id": "c", "title": "Binned", "deleted": True},
        {"id": "d", "title": "Odd", "due": "soon"},
    ]
    lines = import_file(user, json.dumps({"kind": "tasks#taskLists", "items": [{"title": "Garden", "items": tasks}]}))
    assert user.kept("tasks", "title", "list", "due", "status") == [
        ("Order mulch", "garden", "2027-04-02", "todo"),
        ("Prune", "garden", None, "done"),
    ]
    assert "Task 4 of garden" in lines[1]


def test_ticktick_gives_a_day_as_local_midnight_in_utc(user):
    header = "List Name,Title,Is Check list,Due Date,Repeat,Priority,Status,Timezone,Is All Day"
    rows = [
        "Home,Bins,N,2027-04-05T22:00:00+0000,FREQ=WEEKLY;INTERVAL=1,5,0,Europe/Berlin,true",
        "Inbox,Call Jo,N,2027-04-06T13:30:00+0000,,0,0,Europe/London,false",
    ]
    import_file(user, "\n".join(('"Date: 2027-03-01+0000"', '"Status: \n0 Normal"', header, *rows)), "backup.csv")
    assert user.kept("tasks", "title", "due", "rrule", "priority") == [
        ("Bins", "2027-04-06", "FREQ=WEEKLY;BYDAY=TU", "high"),
        ("Call Jo", "2027-04-06T14:30", None, "medium"),
    ]


@pytest.mark.parametrize(
    ("file", "open_", "done"),
    [
        ("List Name,Title,Is Check list,Status\nHome,Mow,N,{}\n", "0", "2"),
        ("Task,Status\nMow,{}\n", "todo", "done"),
        (
            "BEGIN:VCALENDAR\nBEGIN:VTODO\nUID:a\nSUMMARY:Mow\nSTATUS:{}\nEND:VTODO\nEND:VCALENDAR",
            "NEEDS-ACTION",
            "COMPLETED",
        ),
    ],
    ids=["TickTick", "a sheet", "iCalendar"],
)
def test_a_task_that_was_finished_in_its_app_is_finished_and_not_added_again(user, file, open_, done):
    import_file(user, file.format(open_))
    assert import_file(user, file.format(done)) == ["Nothing new. 1 updated."]
    assert user.kept("tasks", "title", "status") == [("Mow", "done")]
    user.app.direct.run(1, "tasks.upsert", {"id": 1, "status": "todo"})
    assert import_file(user, file.format(done)) == ["Nothing new. 1 already here."]


@pytest.mark.parametrize(
    "sheet", ["List Name,Title,Is Check list,Status,Priority\nHome,Mow,N,0.0,5.0\n", "Task,Priority\nMow,1.0\n"]
)
def test_a_code_that_was_saved_with_a_decimal_point_is_the_same_code(user, sheet):
    import_file(user, sheet)
    assert user.kept("tasks", "status", "priority") == [("todo", "high")]


def test_an_open_task_is_not_taken_for_its_finished_namesake(user):
    import_file(user, "Task,Status\nMilk,done\n")
    import_file(user, "Task,Status\nMilk,todo\nMilk,done\n")
    assert sorted(user.kept("tasks", "status")) == ["done", "todo"]


def test_evernote_notes_are_text_and_a_damaged_one_spoils_no_other(user):
    content = (
        '<![CDATA[<?xml version="1.0"?><en-note><div>Flour &amp; salt</div><en-todo checked="true"/>Yeast</en-note>]]>'
    )
    notes = (
        f"<note><title>Bread</title><content>{content}</content><tag>Baking</tag></note><note><title>&x;</title></note>"
    )
    lines = import_file(user, f'<?xml version="1.0"?>\n<!DOCTYPE en-export>\n<en-export>{notes}</en-export>', "a.enex")
    assert user.kept("notes", "title", "content", "tags") == [("Bread", "Flour & salt\n[x] Yeast", ["baking"])]
    assert "Note 2" in lines[1]


@pytest.mark.parametrize(
    "text",
    [
        "title,url,time_added,tags,status\nRye,https://example.com/rye,1700000000,food|long reads,unread",
        'id,title,note,excerpt,url,folder,tags\n1,Rye,,,https://example.com/rye,Food,"long reads"',
    ],
    ids=["Pocket", "Raindrop"],
)
def test_a_sheet_of_links(user, text):
    import_file(user, text, "links.csv")
    assert user.kept("links", "title", "url", "tags") == [("Rye", "https://example.com/rye", ["food", "long-reads"])]


def test_a_typed_sheet_of_tasks(user):
    text = "My jobs\n\nTask;Due;Done?;Priority\nTax;25/03/2027;;High\nMOT;friday;yes;\nShed;whenever;;\nTotal;3;;"
    assert "Line 6: “whenever”" in import_file(user, text, "jobs.csv")[1]
    assert user.kept("tasks", "title", "due", "status", "priority") == [
        ("Tax", "2027-03-25", "todo", "high"),
        ("MOT", "2027-03-12", "done", "medium"),
        ("Shed", None, "todo", "medium"),
    ]
    assert import_file(user, text, "jobs.csv")[0] == "Nothing new. 3 already here."


@pytest.mark.parametrize(
    ("text", "start", "end"),
    [
        ("Event,Date,Time\nFair,25/04/2027,2-3:30pm", "2027-04-25T14:00", "2027-04-25T15:30"),
        ("Event,Date,Time\nFair,25/04/2027,11-1pm", "2027-04-25T11:00", "2027-04-25T13:00"),
        ("Event,Date,Time\nFair,25 April 2026,09:15", "2026-04-25T09:15", "2026-04-25T10:15"),
        ("Event,Date,Time\nFair,2027-04-25,6:30", "2027-04-25T18:30", "2027-04-25T19:30"),
        ("What,Date,Where\nFair,2027-04-25,Green", "2027-04-25", "2027-04-25"),
        ("Event,Start date,End date\nFair,2027-04-25,2027-04-27", "2027-04-25", "2027-04-27"),
        ("Title,Start,End\nFair,2027-04-25 22:00,2027-04-26 01:00", "2027-04-25T22:00", "2027-04-26T01:00"),
        (
            "Subject,Start Date,Start Time,End Date,End Time\nFair,4/25/2027,10:00:00 AM,4/25/2027,1:00:00 PM",
            "2027-04-25T10:00",
            "2027-04-25T13:00",
        ),
    ],
)
def test_a_typed_sheet_of_events(user, text, start, end):
    assert import_file(user, text, "diary.csv") == ["Imported 1 event."]
    assert user.kept("events", "title", "start", "end") == [("Fair", start, end)]


def test_a_sheet_whose_dates_go_either_way_is_refused(user):
    with pytest.raises(UserError, match="day first or month first"):
        import_file(user, "Event,Date\nFair,03/04/2027", "diary.csv")


def test_a_text_note_that_opens_like_a_sheet_stays_a_note(user):
    assert import_file(user, "Tasks\nring the bank", "monday.txt") == ["Imported 1 note."]
