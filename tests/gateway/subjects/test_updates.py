"""What a change has to leave alone, whether a program or the page makes it. It is noon on Wednesday 10 March 2027."""

import pytest

_PATHS = {"reminder": "reminders", "task": "tasks", "event": "calendar", "note": "notes", "link": "links"}


@pytest.fixture(params=["api", "api, sending the whole record back", "page"])
def save(request, channels):
    """Saves some fields of a record, or with `which` empty, of a new one."""

    def by_api(noun, which, **fields):
        if which and "back" in request.param:
            stretch = {"from": "2027-01-01", "to": "2027-12-31"} if "occurrence" in which else {}
            listed = channels.get(_PATHS[noun], limit=1000, **stretch)["items"]
            which = next(record for record in listed if which.items() <= record.items())
        channels.post(f"{_PATHS[noun]}/upsert", **{**which, **fields})

    def by_page(noun, which, **fields):
        if moment := fields.pop("due", None) or fields.pop("start", None):
            fields |= {"day": moment[:10], "time": moment[11:16]}
        fields.pop("end", None)
        channels.submit(noun, which, **{name: value or "" for name, value in fields.items()})

    return by_page if request.param == "page" else by_api


FIRST = {"id": 1}


def fired(user, until):
    """Let the clock run, and list when reminders went off meanwhile."""
    before = len(user.pushed())
    user.until(until)
    return [at[5:] for at in user.pushed()[before:]]


def occurrences(channels):
    listed = channels.get("calendar", **{"from": "2027-01-01", "to": "2027-12-31"})["items"]
    return [(event["start"][5:16], event["location"]) for event in listed]


def test_a_paused_reminder_stays_paused_at_its_new_time(user, save):
    user.ask("remind me every day at 9am to stretch", "pause it")
    save("reminder", FIRST, due="2027-03-11T10:00")
    assert fired(user, "2027-03-12T08:00") == []
    user.say("resume the stretch reminder")
    assert fired(user, "2027-03-12T12:00") == ["03-12T10:00"]


def test_a_paused_weekly_reminder_given_only_a_time_keeps_its_day(user, channels):
    user.ask("remind me every monday at 9am to stretch", "pause it")
    channels.submit("reminder", FIRST, time="18:00")
    user.say("resume the stretch reminder")
    assert user.kept("reminders", "due", "rrule") == [("2027-03-15T18:00", "FREQ=WEEKLY;BYDAY=MO")]


def test_a_skipped_day_stays_skipped_at_a_new_time(user, save):
    user.ask("remind me every day at 9am to stretch", "skip it on friday")
    save("reminder", FIRST, due="2027-03-11T10:00")
    assert fired(user, "2027-03-13T12:00") == ["03-11T10:00", "03-13T10:00"]


def test_three_times_with_one_done_leaves_two_at_a_new_time(user, save):
    user.say("remind me every day at 9am 3 times to stretch")
    assert fired(user, "2027-03-11T12:00") == ["03-11T09:00"]
    save("reminder", FIRST, due="2027-03-12T10:00")
    assert fired(user, "2027-03-16T12:00") == ["03-12T10:00", "03-13T10:00"]


@pytest.mark.parametrize("clock", ["21:00", "21:30", "19:15"])
def test_one_time_of_a_twice_daily_reminder_moves_and_the_other_stays(user, save, clock):
    user.say("remind me every day at 8am and 8pm to take my pills")
    save("reminder", FIRST, due=f"2027-03-10T{clock}")
    assert fired(user, "2027-03-11T23:00") == [f"03-10T{clock}", "03-11T08:00", f"03-11T{clock}"]


def test_chat_moves_the_nearer_time_of_a_twice_daily_reminder_and_keeps_tonight(user):
    user.ask("remind me every day at 8am and 8pm to take my pills", "move it to 7am")
    assert fired(user, "2027-03-11T23:00") == ["03-10T20:00", "03-11T07:00", "03-11T20:00"]


def test_a_course_that_is_split_in_two_keeps_its_count(user, channels):
    channels.post("reminders/upsert", title="Pills", due="2027-03-10T20:00", rrule="FREQ=DAILY;BYHOUR=8,20;COUNT=3")
    channels.post("reminders/upsert", id=1, due="2027-03-10T21:30")
    assert fired(user, "2027-03-14T12:00") == ["03-10T21:30", "03-11T08:00", "03-11T21:30"]


def test_a_new_repeat_keeps_the_hour_of_a_snoozed_series(user, save):
    user.say("remind me every day at 1pm to stretch")
    user.until("2027-03-10T13:00")
    user.say("snooze 2 hours")
    save("reminder", FIRST, rrule="every weekday")
    assert fired(user, "2027-03-15T14:00") == ["03-10T15:00", "03-11T13:00", "03-12T13:00", "03-15T13:00"]


@pytest.mark.parametrize(("noun", "field"), [("reminder", "due"), ("task", "due"), ("event", "start")])
def test_the_words_of_a_repeat_give_the_time_when_there_is_none(user, save, noun, field):
    save(noun, {}, title="Choir", rrule="every Tuesday at 6pm", **{field: "2027-03-10"})
    assert user.kept(f"{noun}s", field, "rrule") == [("2027-03-16T18:00", "FREQ=WEEKLY;BYDAY=TU")]
    save(noun, FIRST, rrule="every Tuesday at 7pm")
    assert user.kept(f"{noun}s", field, "rrule") == [("2027-03-16T19:00", "FREQ=WEEKLY;BYDAY=TU")]


@pytest.mark.parametrize(
    ("noun", "text", "due"),
    [
        ("task", "add task bins every monday", "2027-03-16"),
        ("task", "add task bins every monday at 7am", "2027-03-16T07:00"),
        ("reminder", "remind me every monday at 7am to do the bins", "2027-03-16T07:00"),
    ],
)
def test_a_weekly_monday_that_is_made_due_on_tuesday_is_due_that_tuesday(user, save, noun, text, due):
    user.say(text)
    save(noun, FIRST, due=due)
    assert user.kept(f"{noun}s", "due", "rrule") == [(due, "FREQ=WEEKLY;BYDAY=TU")]


def test_a_series_of_several_weekdays_moves_only_its_next_time_to_another_day(user, save):
    user.say("remind me every mon and fri at 7am to run")
    save("reminder", FIRST, due="2027-03-13T08:00")
    assert fired(user, "2027-03-19T12:00") == ["03-13T08:00", "03-15T07:00", "03-19T07:00"]


@pytest.fixture
def choir(channels):
    """On Tuesdays at 18:00 in the hall. The second is cancelled, and the third is on the Wednesday."""
    channels.post("calendar/upsert", title="Choir", start="2027-03-16T18:00", rrule="every Tuesday", location="Hall")
    channels.post("calendar/delete", id=1, occurrence="2027-03-23T18:00")
    channels.post("calendar/upsert", id=1, occurrence="2027-03-30T18:00", start="2027-03-31T19:00")


@pytest.mark.parametrize("rule", ["every Tuesday until 6 April", "FREQ=WEEKLY;BYDAY=TU;COUNT=4"])
def test_an_end_date_keeps_what_was_moved_and_cancelled(channels, choir, save, rule):
    save("event", FIRST, rrule=rule)
    assert [start for start, _ in occurrences(channels)] == ["03-16T18:00", "03-31T19:00", "04-06T18:00"]


def test_an_end_date_keeps_a_reminders_skipped_day(user, save):
    user.ask("remind me every day at 9am to stretch", "skip it on friday")
    save("reminder", FIRST, rrule="every day until 14 March")
    assert fired(user, "2027-03-16T12:00") == ["03-11T09:00", "03-13T09:00", "03-14T09:00"]


def test_a_new_hour_keeps_the_exceptions_and_takes_along_one_that_only_had_another_place(channels, choir, save):
    channels.post("calendar/upsert", id=1, occurrence="2027-04-06T18:00", location="Crypt")
    save("event", FIRST, start="2027-03-16T20:00")
    assert occurrences(channels)[:3] == [("03-16T20:00", "Hall"), ("03-31T19:00", "Hall"), ("04-06T20:00", "Crypt")]


@pytest.mark.parametrize(("first", "last"), [("02-02", "02-23"), ("06-01", "06-22")])
def test_for_four_weeks_counts_from_the_start(channels, save, first, last):
    save("event", {}, title="Course", start=f"2027-{first}T10:00", rrule="every Tuesday for 4 weeks")
    starts = [start for start, _ in occurrences(channels)]
    assert (len(starts), starts[0], starts[-1]) == (4, f"{first}T10:00", f"{last}T10:00")


@pytest.mark.parametrize("path", ["calendar", "tasks", "reminders"])
@pytest.mark.parametrize("rule", ["FREQ=WEEKLY;BYDAY=TU;UNTIL=20270401", "every Tuesday until 1 April 2027"])
def test_a_rule_with_no_occurrence_is_refused(user, channels, path, rule):
    before, field = user.records(), "start" if path == "calendar" else "due"
    status, detail = channels.refusal(f"{path}/upsert", title="Course", rrule=rule, **{field: "2027-06-01T10:00"})
    assert (status, detail[:7], user.records()) == (422, "rrule: ", before)


def test_an_event_that_starts_later_keeps_its_length(user, save):
    user.say("dentist tomorrow 2-3pm")
    save("event", FIRST, start="2027-03-11T16:00")
    assert user.kept("events", "start", "end") == [("2027-03-11T16:00", "2027-03-11T17:00")]


def test_an_end_that_is_typed_before_the_start_is_the_next_morning(user, channels):
    user.say("dentist tomorrow 2-3pm")
    channels.submit("event", FIRST, time="22:00", until="01:00")
    assert user.kept("events", "start", "end") == [("2027-03-11T22:00", "2027-03-12T01:00")]


def test_the_place_of_one_occurrence_can_be_cleared(channels, choir, save):
    save("event", {"id": 1, "occurrence": "2027-03-16T18:00:00+00:00"}, location=None)
    assert occurrences(channels)[:2] == [("03-16T18:00", None), ("03-31T19:00", "Hall")]


def test_the_same_address_twice_is_one_link(user, channels, save):
    user.say("https://example.com/sourdough #baking")
    save("link", {}, url="example.com/sourdough", title="Starter")
    assert user.kept("links", "title", "tags") == [("Starter", ["baking"])]
    channels.post("links/upsert", url="https://example.org")
    assert channels.refusal("links/upsert", id=2, url="https://example.com/sourdough")[0] == 422


def test_for_four_weeks_counts_from_the_start_of_a_series_that_is_still_ahead(channels, save):
    channels.post("calendar/upsert", title="Course", start="2027-06-01T10:00", rrule="every Tuesday")
    save("event", FIRST, rrule="every Tuesday for 4 weeks")
    assert [start[:5] for start, _ in occurrences(channels)] == ["06-01", "06-08", "06-15", "06-22"]


def test_a_series_is_not_moved_to_a_day_that_has_passed(user, channels):
    user.say("remind me every mon and fri at 7am to run")
    assert channels.refusal("reminders/upsert", id=1, due="2027-03-09T07:00")[1].startswith("due: that time has passed")


def test_a_time_outside_a_series_hours_moves_only_its_next_occurrence(user, channels):
    channels.post("reminders/upsert", title="Drink", due="2027-03-11T09:00", rrule="FREQ=HOURLY;BYHOUR=9,10")
    channels.post("reminders/upsert", id=1, due="2027-03-11T07:30")
    assert fired(user, "2027-03-12T09:30") == ["03-11T07:30", "03-11T10:00", "03-12T09:00"]


def test_the_morning_time_of_a_twice_daily_reminder_moves_and_tonight_stays(user, save):
    user.say("remind me every day at 8am and 8pm to take my pills")
    save("reminder", FIRST, due="2027-03-11T09:00")
    assert fired(user, "2027-03-11T23:00") == ["03-10T20:00", "03-11T09:00", "03-11T20:00"]


def test_the_evening_time_moves_in_the_morning_and_this_morning_stays(user, channels):
    user.say("remind me every day at 8am and 8pm to take my pills")
    user.until("2027-03-11T07:00")
    channels.post("reminders/upsert", id=1, due="2027-03-11T21:00")
    assert fired(user, "2027-03-11T23:00") == ["03-11T08:00", "03-11T21:00"]


@pytest.mark.parametrize("channel", ["chat", "api"])
def test_a_new_repeat_in_words_keeps_both_times_of_day(user, channels, channel):
    user.say("remind me every day at 8am and 8pm to take my pills")
    if channel == "chat":
        user.say("make it every weekday")
    else:
        channels.post("reminders/upsert", id=1, rrule="every weekday")
    assert fired(user, "2027-03-14T12:00") == [
        "03-10T20:00",
        "03-11T08:00",
        "03-11T20:00",
        "03-12T08:00",
        "03-12T20:00",
    ]


def test_a_day_off_the_rule_is_when_it_is_next_due_however_often_that_is_sent_or_corrected(user, channels):
    user.say("remind me every weekday at 7pm to jog")
    for due in ("2027-03-13T11:00", "2027-03-13T11:00", "2027-03-14T11:00"):
        assert channels.post("reminders/upsert", id=1, due=due)["due"][:16] == due
    assert fired(user, "2027-03-15T20:00") == ["03-14T11:00", "03-15T19:00"]


@pytest.mark.parametrize("path", ["reminders", "tasks"])
def test_the_last_time_of_a_series_can_move_past_its_end(channels, path):
    channels.post(f"{path}/upsert", title="Bins", due="2027-03-15T18:00", rrule="every monday until 15 March")
    assert channels.post(f"{path}/upsert", id=1, due="2027-03-16T18:00")["due"][:16] == "2027-03-16T18:00"


def test_a_forms_morning_time_is_not_read_as_the_evenings(user, channels):
    user.ask("remind me every day at 8pm to water", "pause it")
    channels.submit("reminder", FIRST, time="10:00")
    user.say("resume the water reminder")
    assert user.kept("reminders", "due") == ["2027-03-11T10:00"]


def test_a_longer_run_counts_from_the_start_of_a_series_that_has_begun(channels, save):
    channels.post("calendar/upsert", title="Course", start="2027-02-02T10:00", rrule="every Tuesday for 4 weeks")
    save("event", FIRST, rrule="every Tuesday for 8 weeks")
    assert len(occurrences(channels)) == 8


def test_an_event_that_starts_earlier_keeps_its_length(user, save):
    user.say("dentist tomorrow 2-3pm")
    save("event", FIRST, start="2027-03-11T09:00", end=None)
    assert user.kept("events", "start", "end") == [("2027-03-11T09:00", "2027-03-11T10:00")]


def test_a_bare_time_is_on_the_day_of_the_event_or_occurrence(channels, choir):
    assert channels.post("calendar/upsert", id=1, end="8pm")["end"][:16] == "2027-03-16T20:00"
    moved = channels.post("calendar/upsert", id=1, occurrence="2027-04-06T18:00", start="7pm")
    assert moved["start"][:16] == "2027-04-06T19:00"


@pytest.mark.parametrize("fields", [{"description": "Bring a mat"}, {"alert_minutes": 0}, {"rrule": "every day"}])
def test_one_occurrence_cannot_change_what_belongs_to_its_series(user, channels, choir, fields):
    before = user.records()
    status, detail = channels.refusal("calendar/upsert", id=1, occurrence="2027-04-06T18:00", **fields)
    assert (status, detail.partition(":")[0], user.records()) == (422, *fields, before)


def test_a_series_of_events_cannot_start_on_a_day_that_its_rule_lacks(channels):
    channels.post("calendar/upsert", title="Gym", start="2027-03-15T10:00", rrule="every mon, wed and fri")
    assert channels.refusal("calendar/upsert", id=1, start="2027-03-16T10:00")[1].startswith("start: the series has no")


def test_null_clears_a_contacts_addresses(channels):
    channels.post("people/upsert", name="Ana", email="ana@example.com")
    assert channels.post("people/upsert", id=1, emails=None)["emails"] == []
