"""Messages that fit no exact sentence, with all that each should save. It is noon on Wednesday 10 March 2027."""

import pytest

_FIELDS = {
    "reminders": ("title", "due"),
    "tasks": ("title", "due", "list"),
    "events": ("title", "start"),
    "notes": ("content",),
    "people": ("name", "phone"),
    "links": ("url",),
}

DICTATED = {
    "um so could you remind me at half four to move the van because otherwise I'll get a ticket": {
        "reminders": [("move the van", "2027-03-10T16:30")]
    },
    "remind me in twenty minutes no actually make it thirty to check the rice": {
        "reminders": [("check the rice", "2027-03-10T12:30")]
    },
    "okay so put the boiler service in the calendar for Friday at two sorry at three": {
        "events": [("the boiler service", "2027-03-12T15:00")]
    },
    "can you save a number for me it's Nuala Brennan and it's oh seven seven double oh nine double oh four one two": {
        "people": [("Nuala Brennan", "07700900412")]
    },
    "pay the window cleaner, remind me on saturday": {"reminders": [("pay the window cleaner", "2027-03-13T09:00")]},
    "while I think of it remind me to book the van at 5": {"reminders": [("book the van", "2027-03-10T17:00")]},
}
STATEMENTS = {
    "Ines has judo every Thursday 5-6pm at the sports hall": {"events": [("Ines has judo", "2027-03-11T17:00")]},
    "I have a dentist appointment on friday at 10": {"events": [("dentist appointment", "2027-03-12T10:00")]},
    "I need to meet with Bo tomorrow for lunch at 1pm": {"events": [("meet with Bo for lunch", "2027-03-11T13:00")]},
    "squash between 7-8pm on Friday": {"events": [("squash", "2027-03-12T19:00")]},
    "I'm on holiday 3-7 August": {"events": [("on holiday", "2027-08-03")]},
    "chase Tariq about the quote on Monday": {"tasks": [("chase Tariq about the quote", "2027-03-15", None)]},
    "follow up with Tariq on Friday": {"tasks": [("follow up with Tariq", "2027-03-12", None)]},
    "I've got to return the library books": {"tasks": [("return the library books", None, None)]},
    "Ines is allergic to kiwi": {"notes": ["Ines is allergic to kiwi"]},
    "remember my locker code is 7781": {"notes": ["my locker code is 7781"]},
    "oven 25 min": {"reminders": [("oven", "2027-03-10T12:25")]},
    "we're out of salt, pepper and rice": {"tasks": [(one, None, "shopping") for one in ("salt", "pepper", "rice")]},
    "we're out of foil": {"tasks": [("foil", None, "shopping")]},
    "save Tom the plumber 07700 900123": {"people": [("Tom", "07700 900123")]},
    "good piece on sleep https://example.com/sleep": {"links": ["https://example.com/sleep"]},
}
SEVERAL = {
    "monday: gym at 7am, lunch with Bo at 1pm": {
        "events": [("gym", "2027-03-15T07:00"), ("lunch with Bo", "2027-03-15T13:00")]
    },
    "haircut saturday 10am, we need bin bags, and remind me at 6 to ring Gran": {
        "events": [("haircut", "2027-03-13T10:00")],
        "tasks": [("bin bags", None, "shopping")],
        "reminders": [("ring Gran", "2027-03-10T18:00")],
    },
    "to do:\n- oil the gate\n- ring the bank\n- post Jo's card": {
        "tasks": [("oil the gate", None, None), ("ring the bank", None, None), ("post Jo's card", None, None)]
    },
    "tax form due 20 April, remind me a week before and the day before": {
        "tasks": [("tax form", "2027-04-20", None)],
        "reminders": [("tax form", "2027-04-13T09:00"), ("tax form", "2027-04-19T09:00")],
    },
    "save this https://example.com/knots and add a task to buy rope": {
        "links": ["https://example.com/knots"],
        "tasks": [("buy rope", None, None)],
    },
    "notes from the standup:\n- Bo ships on Friday\n- call the supplier\n- demo moved to 3pm": {
        "notes": ["notes from the standup:\n- Bo ships on Friday\n- call the supplier\n- demo moved to 3pm"]
    },
}
ONE_KEYWORD = {
    "send invoice #2210 to Larkspur by Friday": {"tasks": [("send invoice #2210 to Larkspur", "2027-03-12", None)]},
    "design sync tomorrow 10am https://zoom.example.com/j/123": {"events": [("design sync", "2027-03-11T10:00")]},
    "remind me at 5pm to call Tomo": {"reminders": [("call Tomo", "2027-03-10T17:00")]},
    "I have a CT scan on Friday at 9am": {"events": [("CT scan", "2027-03-12T09:00")]},
    "meeting with K. Osei tomorrow at 2pm": {"events": [("meeting with K. Osei", "2027-03-11T14:00")]},
    "add salt and vinegar crisps to my shopping list": {"tasks": [("salt and vinegar crisps", None, "shopping")]},
    "add sense and sensibility to my reading list": {"tasks": [("sense and sensibility", None, "reading")]},
    "remind me at 1400hrs to radio in": {"reminders": [("radio in", "2027-03-10T14:00")]},
    "remind me at a quarter of five to lock up": {"reminders": [("lock up", "2027-03-10T16:45")]},
    "physio on 24.06. at 15:00": {"events": [("physio", "2027-06-24T15:00")]},
}
SAVED = DICTATED | STATEMENTS | SEVERAL | ONE_KEYWORD


def saved(user):
    return {kind: kept for kind, fields in _FIELDS.items() if (kept := user.kept(kind, *fields))}


@pytest.mark.parametrize("message", SAVED, ids=lambda message: message[:40])
def test_it_is_saved_at_once(user, message):
    user.say(message)
    assert saved(user) == SAVED[message]


def test_todoist_marks_are_a_priority_and_a_list(user):
    user.say("draft the pitch tomorrow p1 #work")
    assert user.kept("tasks", "title", "due", "priority", "list") == [("draft the pitch", "2027-03-11", "high", "work")]


@pytest.mark.parametrize(
    "message",
    [
        "ugh the dentist yesterday took two hours",
        "my sister is in Lisbon until Friday, lucky her",
        "you remind me of my first boss",
        "maybe one day I'll learn the cello",
    ],
)
def test_chat_changes_nothing_and_asks_nothing(user, message):
    assert "?" not in user.ask(message)
    assert saved(user) == {}


@pytest.mark.parametrize(
    "message", ["recuérdame mañana a las 9 llamar al médico", "ajoute du lait à la liste de courses"]
)
def test_another_language_gets_one_line(user, message):
    (line,) = user.ask(message).split("\n")
    assert ("only English" in line, "a model" in line, saved(user)) == (True, True, {})


def test_a_correction_is_never_the_title(user):
    user.ask("set a timer in ten minutes no you know what make it fifteen")
    assert saved(user) == {"reminders": [("timer", "2027-03-10T12:15")]}


def test_a_message_too_long_to_be_read_whole_is_offered_as_a_note(user):
    ramble = " ".join(f"and then I walked the {number}th lane and thought about the hedges" for number in range(4, 60))
    user.say(f"so I must oil the gate {ramble}")
    assert (user.kept("tasks"), user.kept("reminders")) == ([], [])
    assert user.kept("notes") or any("note" in label for label in user.buttons)


def test_a_change_to_everything_is_not_made_to_the_last_record(user):
    user.ask("add event dentist on 5 June at 1pm", "move everything from friday afternoon to next week")
    assert user.kept("events", "start") == ["2027-06-05T13:00"]
