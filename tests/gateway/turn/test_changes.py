"""A change finds the record that was meant, changes what was said, and leaves the rest."""

import pytest

OTHERS = ("todo: oil the hinge", "remind me on 20 March at 9am to renew the permit")


def times(user):
    return user.kept("events", "start", "end")


@pytest.mark.parametrize(
    ("saved", "news", "start", "end"),
    [
        ("optician 16 March 10am", "optician rang, they've moved me to the 25th same time", "25T10:00", "25T11:00"),
        ("train to Leeds friday 3pm", "my train is delayed 2 hours", "12T17:00", "12T18:00"),
        ("seminar tomorrow 1-3pm", "seminar's going to run till 5 now", "11T13:00", "11T17:00"),
        ("flight to Oslo friday 6:40pm", "ugh, the Oslo flight now leaves at 8:15pm", "12T20:15", "12T21:15"),
        ("boiler check friday 10am", "the boiler check is at 2 now", "12T14:00", "12T15:00"),
        ("haircut friday 3pm", "move the barber to 4", "12T16:00", "12T17:00"),
        ("physiotherapy friday 3pm", "move the physiotheapy to 4", "12T16:00", "12T17:00"),
    ],
)
def test_news_of_a_named_event_changes_it_and_makes_no_second_record(user, saved, news, start, end):
    reply = user.ask(saved, *OTHERS, news)
    assert times(user) == [(f"2027-03-{start}", f"2027-03-{end}")]
    assert (len(user.kept("tasks")), user.kept("reminders", "due")) == (1, ["2027-03-20T09:00"])
    assert "\nWas: " in reply


@pytest.mark.parametrize(
    ("correction", "start", "end"),
    [
        ("no, it ends at 3", "12T14:00", "12T15:00"),
        ("can you change the end time to 5?", "12T14:00", "12T17:00"),
        ("make it start at 2:30 and end at 3", "12T14:30", "12T15:00"),
        ("start it at 3 and leave the end as is", "12T15:00", "12T16:00"),
        ("have it finish half an hour later", "12T14:00", "12T16:30"),
        ("make it 90 minutes", "12T14:00", "12T15:30"),
        ("push it back an hour", "12T15:00", "12T17:00"),
        ("sorry, I meant tomorrow afternoon", "11T14:00", "11T16:00"),
        ("saturday", "13T14:00", "13T16:00"),
    ],
)
def test_a_correction_changes_only_the_field_that_it_names(user, correction, start, end):
    user.say("add pottery to my calendar friday 2-4pm")
    user.reply(correction)
    assert user.kept("events", "title", "start", "end") == [("pottery", f"2027-03-{start}", f"2027-03-{end}")]


def test_two_fields_change_at_once(user):
    user.ask("picnic saturday at noon at Elm Park", "Change the day to Sunday and the location to Green Lake.")
    assert user.kept("events", "start", "location") == [("2027-03-14T12:00", "Green Lake")]


def test_the_half_of_the_day_is_corrected(user):
    user.ask("remind me tomorrow at 7am to ring Bo", "pm not am!")
    assert user.kept("reminders", "due") == ["2027-03-11T19:00"]


def test_a_word_is_corrected_and_the_rest_of_the_title_stays(user):
    user.ask("lunch with Tom friday 1pm", "it's with Tomo not Tom", "add rice to my shopping list")
    user.say("sorry I meant brown rice")
    assert (user.kept("events"), user.kept("tasks")) == (["lunch with Tomo"], ["brown rice"])


@pytest.mark.parametrize(
    ("said", "correction", "title"),
    [
        ("remind me to pick up Leo from judo tomorrow at 4", "wrong kid, that's Mia", "pick up Mia from judo"),
        ("Leo's swimming lesson saturday 10am", "sorry I meant Zoë", "Zoë's swimming lesson"),
        ("lunch with Sam friday 1pm", "sorry, I meant Priya", "lunch with Priya"),
        ("lunch with Sam friday 1pm", "sorry, I meant coffee", "coffee with Sam"),
    ],
)
def test_a_word_that_looks_like_none_of_the_titles_replaces_the_one_of_its_sort(user, said, correction, title):
    user.ask(said, correction)
    assert user.kept("events") + user.kept("reminders") == [title]


def test_a_reply_outranks_what_was_last_spoken_of(user):
    user.say("remind me at 1pm to ring Bo")
    user.until("2027-03-10T13:05")
    fired = len(user.shown) - 1
    user.say("lunch friday 1pm")
    user.reply("tomorrow at 6pm", to=fired)
    user.until("2027-03-11T19:00")
    assert user.pushed() == ["2027-03-10T13:00", "2027-03-11T18:00"]
    assert user.kept("events", "start") == ["2027-03-12T13:00"]


def test_a_bare_done_asks_about_what_has_not_come_up(user):
    assert "hasn't come up" in user.ask("remind me at 6pm to ring Bo", "done")
    user.until("2027-03-10T19:00")
    assert user.pushed() == ["2027-03-10T18:00"]


def test_our_question_lapses_once_the_talk_has_moved_on(user):
    user.ask("remind me to ring Bo", "lunch friday 1pm", "actually make it saturday")
    assert (user.kept("reminders"), user.kept("events", "start")) == ([], ["2027-03-13T13:00"])


@pytest.mark.parametrize(
    "words", ["got everything except the foil", "got it all apart from foil", "bought everything but the foil"]
)
def test_an_exception_is_the_one_thing_left(user, words):
    user.ask("add rice, foil and soap to my shopping list", words)
    assert user.kept("tasks", "title", "status") == [("rice", "done"), ("foil", "todo"), ("soap", "done")]


def test_what_is_excepted_from_a_deletion_is_never_what_goes(user):
    user.ask(*OTHERS, "remind me at 6pm to ring Bo", "delete all my reminders other than the permit")
    assert len(user.kept("reminders")) == 2
    user.press("Delete")
    assert user.kept("reminders") == ["renew the permit"]


def test_the_first_two_of_a_list_are_ticked_off(user):
    user.ask("todo: oil the hinge", "todo: post the card", "todo: ring Bo", "my tasks", "mark the first two done")
    assert user.kept("tasks", "status") == ["done", "done", "todo"]


def test_a_change_to_all_of_a_day_is_shown_first_and_leaves_other_days(user):
    user.ask("review friday 10am", "panel friday 2pm", "gym tomorrow 6pm")
    before = times(user)
    assert "Mon 15 Mar, 14:00" in user.ask("move all of Friday's meetings to Monday")
    assert times(user) == before
    user.press("Yes")
    assert sorted(user.kept("events", "start")) == ["2027-03-11T18:00", "2027-03-15T10:00", "2027-03-15T14:00"]


def test_a_plan_that_is_saved_already_can_be_moved_from_the_draft(user):
    user.ask("physio friday 3pm", "physio monday 4pm")
    user.press("Move")
    assert user.kept("events", "start") == ["2027-03-15T16:00"]


def test_something_done_that_was_no_task_can_be_kept_and_asked_about(user):
    user.say("gave Rolo his worming tablet")
    user.press("note")
    user.until("2027-03-11T10:00")
    assert "Wed 10 Mar, 12:00" in user.ask("when did Rolo last have his worming tablet?")


def test_a_bare_time_still_answers_us_after_something_that_has_no_time(user):
    user.ask("remind me to ring Bo", "todo: oil the hinge", "tonight at 9")
    assert (user.kept("reminders", "due"), user.kept("tasks", "due")) == (["2027-03-10T21:00"], [None])


@pytest.mark.parametrize(("day", "start"), [("the 20th", "04-20"), ("Thursday", "04-15"), ("tomorrow", "03-11")])
def test_a_bare_day_is_counted_from_an_event_that_is_weeks_away(user, day, start):
    user.ask("add optician on 14 April at 2pm to my calendar", f"move the optician to {day}")
    assert user.kept("events", "start") == [f"2027-{start}T14:00"]


def test_an_end_after_the_clocks_change_is_the_hour_that_was_said(user):
    user.ask("add night shift on 27 March from 10pm to 6am to my calendar", "it ends at 7am")
    assert user.kept("events", "end") == ["2027-03-28T07:00"]
