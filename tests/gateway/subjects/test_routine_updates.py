"""Making and changing routines by a program or the page. It is noon on Wednesday 10 March 2027."""


def named(user, capability):
    routines = user.records()["routines"]
    return [(routine["name"], routine["at"]) for routine in routines if routine["capability"] == capability]


def test_a_second_routine_leaves_the_first_alone(user, channels):
    channels.post("routines/create", capability="morning-brief", at="06:30")
    channels.submit("routine", {"capability": "morning-brief"}, at="12:30")
    assert named(user, "morning-brief") == [
        ("Morning Brief", "07:00"),
        ("Morning Brief (2)", "06:30"),
        ("Morning Brief (3)", "12:30"),
    ]
    user.say("create a review for Board every Friday at 4pm")
    channels.post("routines/create", capability="scheduled-review", topic="Board")
    channels.post("routines/create", capability="scheduled-review", topic="Board", cadence="every Friday at 9am")
    user.say("create a review for Board every Friday at 11am")
    assert [at for _, at in named(user, "scheduled-review")] == ["16:00", "09:00", "09:00", "11:00"]


def test_a_second_routine_that_could_never_run_is_refused(user, channels):
    before = user.records()
    status, detail = channels.refusal("routines/create", capability="pre-meeting-brief", lead_minutes=20)
    assert (status, "“Pre-Meeting Brief” already" in detail, user.records()) == (422, True, before)


def test_a_routine_that_is_skipping_days_goes_on_skipping_them_until_it_is_resumed(user, channels):
    user.say("pause the morning brief until monday")
    brief = channels.post("routines/update", id=1, at="06:00")
    assert (brief["next_run"][:16], channels.post("routines/update", **brief)) == ("2027-03-15T06:00", brief)
    assert channels.post("routines/update", **{**brief, "cadence": "every day at 6:30"})["at"] == "06:30"
    user.say("resume the morning brief")
    assert user.kept("routines", "next_run")[0] == "2027-03-11T06:30"


def test_adding_a_paused_routine_pauses_no_other(user, channels):
    channels.post("routines/create", capability="weekly-review", enabled=False)
    assert user.kept("routines", "enabled") == [True] * 5 + [False]
