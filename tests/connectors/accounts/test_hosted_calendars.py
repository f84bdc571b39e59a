"""What holds for Google's calendars and Outlook's alike."""

import pytest

from connectors.formats import series
from tests.connectors.places import places, set_place
from tests.support.fake_provider import LOST
from tests.support.oauth_accounts import FAKES, coming, connect, serving
from tests.support.user import User

LISTING = r"GET .*(/events\?|calendarView/delta)"
CREATING = r"POST .*/events"
ANA = "ana@example.org"
CALL = "https://call.example/yoga"
ONLINE = {"hangoutLink": CALL, "onlineMeeting": {"joinUrl": CALL}}


@pytest.fixture(params=FAKES)
def fake(request, user):
    with serving(request.param, lambda: user.now) as server:
        yield server


@pytest.fixture
def diary(fake):
    return fake.diary


@pytest.fixture
def linked(user, fake):
    connect(user, fake, "calendar")
    return user


def test_the_first_sync_reads_every_page_and_later_ones_only_what_changed(user, fake, diary):
    fake.page_size = 2
    visits = [diary.add(f"Visit {day}", f"2027-03-{day}T09:00") for day in range(11, 16)]
    connect(user, fake, "calendar")
    assert coming(user) == diary.shown()
    diary.move(visits[0], "2027-03-29T10:00")
    diary.remove(visits[1])
    diary.add("Dentist", "2027-03-11T15:00", location="Mill Lane")
    assert "3 changes here" in user.ask("sync now")
    assert coming(user) == diary.shown()
    assert "Dentist" in user.ask("what's on tomorrow?")
    assert "0 changes here" in user.ask("sync now")
    assert "token=" in fake.asked(LISTING)[-1].lower()
    assert user.kept("events", "alert_minutes") == [None] * 5


def test_an_expired_cursor_reads_all_again_and_keeps_what_lies_outside_the_listing(linked, fake, diary):
    linked.ask("add Eclipse trip on 2 August 2029 at 10am to my calendar")
    stays, goes = diary.add("Stays", "2027-03-11T09:00"), diary.add("Goes", "2027-03-12T09:00")
    linked.ask("sync now")
    del diary.items[goes.id]
    diary.change(stays, title="Still here")
    fake.epoch += 1
    assert "2 changes here" in linked.ask("sync now")
    assert linked.kept("events") == ["Eclipse trip", "Still here"]


@pytest.mark.parametrize("failure", [500, LOST])
def test_a_listing_that_breaks_off_deletes_nothing_and_loses_no_change(user, fake, diary, failure):
    visits = [diary.add(f"Visit {day}", f"2027-03-{day}T09:00") for day in range(11, 15)]
    connect(user, fake, "calendar")
    before, fake.page_size = coming(user), 1
    diary.remove(visits[0])
    diary.change(visits[1], title="Renamed")
    fake.fail(LISTING, failure, after=2)
    assert user.ask("sync now").startswith("⚠️")
    assert coming(user) == before
    assert "2 changes here" in user.ask("sync now")
    fake.epoch += 1
    fake.fail(LISTING, failure, after=3)
    assert user.ask("sync now").startswith("⚠️")
    assert coming(user) == diary.shown()


def test_a_short_rate_limit_is_waited_out_and_a_long_one_loses_no_change(linked, fake, diary):
    fake.fail(CREATING, fake.throttled(0.01))
    linked.ask("Lunch on friday at 1pm")
    assert diary.shown() == [("Lunch", "03-12 13:00")]
    fake.fail("PATCH", fake.throttled(60.5))
    linked.ask("move lunch to 2pm")
    assert "limiting" in linked.ask("/accounts")
    linked.until("2027-03-10T12:16")
    assert diary.shown() == [("Lunch", "03-12 14:00")]
    assert linked.texts("system") == []


def test_making_moving_deleting_and_undoing_each_reach_the_provider(linked, diary):
    at_one, at_two = [("Lunch", "03-12 13:00")], [("Lunch", "03-12 14:00")]
    for text, expected in [
        ("Lunch on friday at 1pm", at_one),
        ("move lunch to 2pm", at_two),
        ("undo", at_one),
        ("delete lunch", []),
        ("undo", at_one),
        ("undo", []),
    ]:
        reply = linked.ask(text)
        assert (diary.shown(), coming(linked)) == (expected, expected), reply
    assert "0 changes here" in linked.ask("sync now")


def test_an_event_whose_deletion_is_undone_goes_back_to_its_own_calendar(user, fake, diary):
    diary.calendars["club"] = ("Club", True)
    diary.add("Rehearsal", "2027-03-12T19:00", calendar="club")
    connect(user, fake, "calendar")
    user.ask("delete rehearsal", "undo")
    assert (diary.shown("club"), diary.shown("main")) == ([("Rehearsal", "03-12 19:00")], [])


@pytest.mark.parametrize(
    "text",
    [
        "add Yoga every tuesday and thursday at 6pm to my calendar",
        "add standup every weekday at 9am until 19 March to my calendar",
        "add book club every last monday of the month at 7pm to my calendar",
        "add Payroll on the last day of every month at 9am to my calendar",
        "add Audit every year on 15 June to my calendar",
        "add conference from 15 March to 17 March to my calendar",
    ],
)
def test_what_is_pushed_falls_on_the_same_days_there_as_it_did_here(user, fake, diary, text):
    user.ask(text)
    before = coming(user, ("2027-03-10", "2027-07-01"))
    connect(user, fake, "calendar")
    assert diary.shown(until="2027-07-01") == before == coming(user, ("2027-03-10", "2027-07-01")) != []


def test_single_occurrences_are_moved_and_cancelled_there(linked, diary):
    linked.ask(
        "add Yoga every tuesday at 6pm to my calendar", "move yoga on 16 March to 7pm", "cancel yoga on 23 March"
    )
    assert diary.shown() == coming(linked) == [("Yoga", "03-16 19:00"), ("Yoga", "03-30 18:00")]
    assert "0 changes here" in linked.ask("sync now")
    assert linked.texts("system") == []


@pytest.mark.parametrize("own", [{}, ONLINE], ids=["in person", "online too"])
def test_an_occurrences_place_is_cleared_there_and_stays_cleared(user, fake, diary, own):
    yoga = diary.add("Yoga", "2027-03-16T18:00", weeks=3, location="Studio", own=own)
    connect(user, fake, "calendar")
    set_place(user, None, "2027-03-23T18:00")
    assert [item.location for item in diary.instances(yoga)] == ["Studio", "", "Studio"]
    fake.epoch += 1
    assert "0 changes here" in user.ask("sync now")
    assert places(user) == ["Studio", None, "Studio"]


@pytest.mark.parametrize(("fields", "place"), [({"location": "Studio"}, "Studio"), ({"own": ONLINE}, CALL)])
def test_an_occurrence_that_is_moved_there_keeps_the_place_of_its_series(user, fake, diary, fields, place):
    yoga = diary.add("Yoga", "2027-03-16T18:00", weeks=3, **fields)
    diary.move(diary.on(yoga, "2027-03-23"), "2027-03-23T19:00")
    connect(user, fake, "calendar")
    assert places(user) == [place] * 3
    assert len(user.kept("events", "exceptions")[0]) == 1


def test_a_place_given_to_a_series_reaches_its_moved_occurrence(linked, diary):
    linked.ask("add Yoga every tuesday at 6pm to my calendar", "move yoga on 23 March to 7pm")
    set_place(linked, "Studio")
    linked.ask("sync now")
    assert places(linked) == [item.location for item in diary.instances(diary.events()[0])[:3]] == ["Studio"] * 3


def test_undoing_the_move_of_an_occurrence_puts_it_back_there(linked, diary):
    linked.ask("add Yoga every tuesday at 6pm to my calendar", "move yoga on 16 March to 7pm", "undo")
    assert diary.shown()[0] == coming(linked)[0] == ("Yoga", "03-16 18:00")


@pytest.mark.parametrize("day", ["12 March 2027", "12 March 2029"])
def test_a_create_whose_answer_is_lost_is_not_doubled_and_takes_a_later_change(linked, fake, diary, day):
    fake.fail(CREATING, LOST)
    linked.ask(f"Lunch on {day} at 1pm", "move it to 2pm", "sync now")
    assert diary.shown() == [("Lunch", "03-12 14:00")]
    assert [start[11:] for start in linked.kept("events", "start")] == ["14:00"]


def test_a_create_whose_answer_is_lost_can_be_undone(linked, fake, diary):
    fake.fail(CREATING, LOST)
    linked.ask("Lunch on friday at 1pm", "undo", "sync now")
    assert diary.shown() == coming(linked) == []


@pytest.mark.parametrize("is_a_race", [False, True])
def test_in_a_conflict_the_provider_wins_and_the_user_is_shown_theirs(linked, fake, diary, is_a_race):
    linked.ask("Lunch on friday at 1pm")

    def move_there():
        diary.move(diary.events()[0], "2027-03-12T12:00")

    fake.fail("PATCH", move_there) if is_a_race else move_there()
    linked.ask("move lunch to 2pm", "sync now")
    assert diary.shown() == coming(linked) == [("Lunch", "03-12 12:00")]
    (notice,) = linked.texts("system")
    assert "14:00" in notice.partition("Yours was")[2]


def test_an_etag_that_moved_for_nothing_we_keep_is_no_conflict(linked, fake, diary):
    linked.ask("Lunch on friday at 1pm")
    fake.fail("PATCH", lambda: diary.change(diary.events()[0]))
    linked.ask("move lunch to 2pm")
    assert (diary.shown(), linked.texts("system")) == ([("Lunch", "03-12 14:00")], [])


@pytest.mark.parametrize("is_listed_again", [False, True])
def test_an_etag_whose_digest_is_in_an_older_form_loses_no_pending_change(
    user, fake, diary, monkeypatch, is_listed_again
):
    yoga = diary.add("Yoga", "2027-03-16T18:00", weeks=2, location="Studio")
    diary.move(diary.on(yoga, "2027-03-23"), "2027-03-23T19:00")
    with monkeypatch.context() as patch:
        patch.setattr(series, "etag", lambda master_etag, _: f"{master_etag} 0123456789abcdef")
        connect(user, fake, "calendar")
        fake.fail("PATCH", fake.throttled(60.5))
        user.ask("move yoga on 16 March to 5pm")
    assert diary.shown()[0] == ("Yoga", "03-16 18:00")
    fake.epoch += is_listed_again
    assert "0 changes here" in user.ask("sync now")
    assert diary.shown() == coming(user) == [("Yoga", "03-16 17:00"), ("Yoga", "03-23 19:00")]
    assert user.texts("system") == []


def test_a_read_only_calendar_is_not_changed(user, fake, diary):
    diary.calendars["school"] = ("School", False)
    diary.add("Sports day", "2027-03-12T10:00", calendar="school")
    connect(user, fake, "calendar")
    assert "only read" in user.ask("move sports day to 2pm")
    assert coming(user) == diary.shown() == [("Sports day", "03-12 10:00")]


def test_changing_an_event_with_guests_waits_for_a_tap(user, fake, diary):
    diary.add("Budget review", "2027-03-12T10:00", guests={ANA: "accepted"})
    connect(user, fake, "calendar")
    assert f"{ANA} will hear of it" in user.ask("move budget review to 2pm")
    assert (diary.shown(), diary.told) == ([("Budget review", "03-12 10:00")], [])
    user.tap("Approve")
    assert (diary.shown(), diary.told) == ([("Budget review", "03-12 14:00")], [ANA])
    assert "will hear of it" in user.ask("undo")
    assert "will hear of it" in user.ask("delete budget review")
    assert diary.told == [ANA]
    user.tap("Approve")
    assert (diary.shown(), diary.told) == ([], [ANA, ANA])


def test_an_invitation_adds_a_guest_and_leaves_the_others_as_they_were(user, fake, diary):
    guests = {"tom@example.org": "accepted", "room4@example.org": "accepted"}
    diary.add("Budget review", "2027-03-12T10:00", guests=guests)
    connect(user, fake, "calendar")
    user.ask(f"add contact Ana Silva, {ANA}", "invite Ana to the budget review")
    assert diary.told == []
    user.tap("Approve")
    assert diary.events()[0].guests == {**guests, ANA: "needsAction"}
    assert diary.told.count(ANA) == 1


def test_what_is_declined_is_not_on_the_agenda_until_it_is_accepted(user, fake, diary):
    def replying(reply):
        return {"guests": {fake.address: reply}, "organiser": ANA}

    pitch = diary.add("Pitch", "2027-03-11T10:00", **replying("declined"))
    weekly = diary.add("Weekly", "2027-03-12T10:00", weeks=2, **replying("accepted"))
    diary.change(diary.on(weekly, "2027-03-19"), **replying("declined"))
    connect(user, fake, "calendar")
    assert coming(user) == [("Weekly", "03-12 10:00")]
    diary.change(pitch, **replying("accepted"))
    diary.change(weekly, **replying("declined"))
    user.ask("sync now")
    assert (coming(user), user.kept("events", "attendees")) == ([("Pitch", "03-11 10:00")], [[ANA]])


def test_one_meeting_is_moved_and_the_next_cancelled(user, fake, diary):
    user.ask("note: Harbor planning needs the pricing")
    weekly = diary.add("Harbor planning", "2027-03-11T10:00", zone="Europe/Berlin", weeks=4)
    connect(user, fake, "calendar")
    diary.move(diary.on(weekly, "2027-03-11"), "2027-03-11T16:00")
    diary.remove(diary.on(weekly, "2027-03-18"))
    user.ask("sync now", "sync now")
    assert [when for _, when in coming(user)] == ["03-11 15:00", "03-25 09:00"]
    for day in (11, 18, 25):
        user.down_until(f"2027-03-{day}T07:50")
        user.until(f"2027-03-{day}T08:20")
        if day == 11:
            user.down_until("2027-03-11T13:50")
            user.until("2027-03-11T14:20")
    assert user.pushed("pre-meeting-brief") == ["2027-03-11T14:00", "2027-03-25T08:00"]


@pytest.mark.parametrize(("zone", "made_in"), [("America/New_York", "Australia/Sydney"), ("Australia/Sydney", "UTC")])
def test_an_all_day_event_is_on_its_day_in_any_zone(fake, diary, zone, made_in):
    user = User("2027-05-13T12:00", zone)
    user.ask("note: the offsite needs a projector")
    diary.add("Offsite", "2027-05-14", zone=made_in)
    connect(user, fake, "calendar")
    agendas = [user.ask(f"what's on {day} May?") for day in (13, 14, 15)]
    assert ["Offsite" in agenda for agenda in agendas] == [False, True, False]
    assert ":00" not in agendas[1]
    for hour in ("13T18:50", "13T22:50", "14T08:50"):  # An hour before midnight, here and in UTC.
        user.down_until(f"2027-05-{hour}")
        user.until(f"2027-05-{hour[:3]}{int(hour[3:5]) + 1:02}:05")
    assert user.pushed("pre-meeting-brief") == []


def test_connecting_again_after_disconnecting_doubles_nothing(linked, fake, diary):
    diary.add("Dentist", "2027-03-11T15:00")
    linked.ask("Lunch on friday at 1pm", "/accounts")
    linked.tap("Disconnect")
    linked.tap("Disconnect")
    assert linked.kept("events") == ["Lunch"]
    connect(linked, fake, "calendar")
    assert coming(linked) == diary.shown() == [("Dentist", "03-11 15:00"), ("Lunch", "03-12 13:00")]


def test_an_event_that_is_put_in_another_calendar_shows_once(user, fake, diary):
    diary.calendars["club"] = ("Club", True)
    rehearsal = diary.add("Rehearsal", "2027-03-12T19:00")
    connect(user, fake, "calendar")
    diary.change(rehearsal, calendar="club")
    if fake.PROVIDER == "google":  # It leaves a cancelled event behind, which this fake has only in a full listing.
        fake.epoch += 1
    user.ask("sync now")
    assert coming(user) == [("Rehearsal", "03-12 19:00")]


def test_reconnecting_without_the_calendar_lets_go_of_it(linked, fake, diary):
    diary.add("Dentist", "2027-03-11T15:00")
    linked.ask("sync now")
    connect(linked, fake, "mail")
    assert coming(linked) == []
    assert "new events go here" not in linked.ask("/accounts")
