"""Questions are answered from the store."""

import pytest


@pytest.fixture
def planned(user):
    user.ask("optician 16 March 10am", "add book fair 29 March to 2 April to my calendar")
    user.ask("remind me every Tuesday at 8pm to put the recycling out", "todo: pay the toll by saturday")
    return user


@pytest.mark.parametrize(
    ("question", "answer"),
    [
        ("what's on in the next 30 days", ["Optician", "Book fair"]),
        ("which night is recycling", ["every Tuesday"]),
        ("how many days until the book fair", ["19 days"]),
        ("what was I supposed to do on the 16th", ["Optician"]),
        ("what time is it in Lima", ["07:00"]),
        ("my sister is in Dubai, what time is it there?", ["16:00"]),
    ],
)
def test_a_question_gets_its_answer_and_changes_nothing(planned, question, answer):
    before = planned.records()
    reply = planned.ask(question)
    assert [words for words in answer if words not in reply] == []
    assert planned.records() == before


def test_a_follow_up_may_name_only_another_day(planned):
    assert "Optician" not in planned.ask("what's on monday?")
    assert "Optician" in planned.ask("and tuesday?")
    assert "Optician" not in planned.ask("and the day after?")


def test_a_question_about_something_else_gets_no_unrelated_record(planned):
    reply = planned.ask("how many days until the regatta")
    assert not any(title in reply for title in ("Optician", "Book fair", "recycling", "toll"))
