from datetime import timedelta

import pytest

from tests.support.fake_provider import Answer
from tests.support.fake_services import GitHub, Linear


def later(user):
    user.run_until(user.now + timedelta(minutes=16))


@pytest.fixture
def github(owner):
    with GitHub() as fake:
        fake.assigned[1], fake.reviews[2] = "Lamp flickers", "Add a dimmer"
        owner.ask(f"/plugins github url {fake.url}", "/plugins github token ghp_right", "/plugins github on")
        yield fake


@pytest.fixture
def linear(owner):
    with Linear() as fake:
        fake.add(1, "Ship the lamp", dueDate="2027-03-19", priority=1)
        owner.ask(f"/plugins linear url {fake.url}", "/plugins linear key lin_api_right", "/plugins linear on")
        yield fake


def test_issues_and_reviews_become_tasks_with_one_silent_receipt_and_close_and_reopen_with_them(owner, github):
    later(owner)
    assert owner.kept("tasks", "title", "list") == [
        ("Review: Add a dimmer (lamp#2)", "GitHub"),
        ("Lamp flickers (lamp#1)", "GitHub"),
    ]
    assert (len(owner.texts("github")), owner.shown[-1].silent, owner.buttons) == (1, True, ["Undo"])
    github.reviews.clear()
    later(owner)
    assert owner.kept("tasks", "status") == ["done", "todo"]
    github.reviews[2] = "Add a dimmer"
    later(owner)
    assert owner.kept("tasks", "status") == ["todo", "todo"]


def test_what_the_user_changes_or_takes_back_stays_so(owner, github):
    owner.ask("mark lamp flickers as done", "delete the dimmer task")
    github.assigned |= {1: "Lamp flickers at dusk", 3: "Paint it"}
    later(owner)
    assert owner.kept("tasks", "title", "status") == [
        ("Lamp flickers at dusk (lamp#1)", "done"),
        ("Paint it (lamp#3)", "todo"),
    ]
    owner.press("Undo")
    later(owner)
    assert owner.kept("tasks") == ["Lamp flickers (lamp#1)"]


def test_every_page_is_read(owner, github):
    github.assigned |= dict.fromkeys(range(10, 120), "More")
    assert "112 open" in owner.ask("/github")


@pytest.mark.parametrize(
    "failure",
    [
        None,
        Answer(502, b""),
        Answer(200, b"<html>"),
        Answer(403, {"message": "API rate limit exceeded"}, {"X-RateLimit-Remaining": 0}),
    ],
)
def test_a_partial_answer_or_a_passing_failure_closes_nothing_and_is_not_announced(owner, github, failure):
    github.reviews, github.is_incomplete, github.failure = {}, True, failure
    later(owner)
    assert (owner.kept("tasks", "status"), len(owner.texts("github"))) == (["todo", "todo"], 1)


def test_a_refused_token_is_reported_once_and_shown_until_it_is_mended(owner, github):
    owner.say("/plugins github token ghp_wrong")
    later(owner)
    assert ["refuses the token" in text for text in owner.texts("github")] == [False, True]
    assert "refuses the token" in owner.ask("/plugins")
    assert "refuses" not in owner.ask("/plugins github token ghp_right", "/plugins")


def test_linear_issues_follow_their_state_across_pages(owner, linear):
    assert owner.kept("tasks", "title", "due", "priority") == [("Ship the lamp (ENG-1)", "2027-03-19", "high")]
    linear.issues[1]["state"]["type"] = "completed"
    for number in range(2, 104):
        linear.add(number, "More", state="started")
    later(owner)
    assert owner.kept("tasks", "status") == ["done", *["in_progress"] * 102]


@pytest.mark.parametrize(("status", "code"), [(200, "INTERNAL_ERROR"), (400, "RATELIMITED")])
def test_linears_errors_close_nothing_even_beside_data(owner, linear, status, code):
    empty = {"viewer": {"assignedIssues": {"nodes": [], "pageInfo": {"hasNextPage": False}}}}
    linear.failure = Answer(status, {"data": empty, "errors": [{"message": "No", "extensions": {"code": code}}]})
    later(owner)
    assert owner.kept("tasks", "status") == ["todo"]
