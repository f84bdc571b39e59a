"""No request holds up another user, or sends a flood of messages."""

import sqlite3
import threading
from datetime import datetime, timedelta

import pytest

from gateway.subjects.agenda import actions as agenda
from store import time_limit
from store.changelog import changes
from store.db import engine
from store.db.engine import Database
from store.errors import StoreError
from store.records.events import Event
from store.records.tasks import Task
from store.time.schedules import Schedule
from tests.support.user import User


def store_event(user, rule):
    schedule = Schedule(start=datetime(2027, 3, 1, 9), zone="UTC", rrule=rule, strict=True)
    with user.app.writing(user.app.owner_id) as scope:
        changes.save(scope, Event(title="Ping", schedule=schedule, minutes=1, first_at=schedule.first))


def test_a_question_is_answered_with_no_write_lock(tmp_path, monkeypatch):
    user, by_day = User(database=Database(tmp_path / "brain.db")), agenda.agenda.by_day

    def while_another_writes(*arguments):
        other = sqlite3.connect(tmp_path / "brain.db", timeout=0)
        other.execute("BEGIN IMMEDIATE")
        other.close()
        return by_day(*arguments)

    user.say("dentist today 4pm")
    user.say("yoga every day at 7pm")
    monkeypatch.setattr(agenda.agenda, "by_day", while_another_writes)
    assert "Dentist" in user.ask("what's on today?")
    user.say("what's on next month?")
    assert "Yoga" in user.tap("More")


@pytest.mark.parametrize("text", ["what's on this week?", "todo: oil the hinge"])
def test_a_turn_past_its_limit_says_so_and_changes_nothing(user, monkeypatch, text):
    with monkeypatch.context() as patch:
        patch.setattr(time_limit, "SECONDS", -1)
        assert "so I stopped, and nothing was changed" in user.ask(text)
    assert user.kept("tasks") == []
    assert "Post the card" in user.ask("todo: post the card")


def test_our_own_lock_is_not_blamed_on_another_program(tmp_path, monkeypatch):
    monkeypatch.setattr(engine, "_BUSY_SECONDS", 0.01)
    database, errors = Database(tmp_path / "brain.db"), []

    def write():
        with pytest.raises(StoreError) as raised, database.write():
            pass
        errors.append(str(raised.value))

    with database.write():
        (thread := threading.Thread(target=write)).start()
        thread.join()
    assert errors[0].startswith("Second Brain is taking long")


def test_an_event_that_is_too_dense_is_refused_in_chat(user):
    assert "more than 96 times a day" in user.ask("add event ping tomorrow at 9am every 5 minutes")
    assert user.kept("events") == []


def test_one_that_is_stored_already_is_set_aside_named_and_can_be_deleted(user):
    store_event(user, "FREQ=MINUTELY")
    assert user.ask("what's on today?").split("\n")[1].startswith("⚠️ “Ping” is set aside")
    assert user.kept("events", "rrule") == ["FREQ=MINUTELY"]
    user.ask("delete the Ping event", "all of them")
    assert user.kept("events") == []


def test_free_time_comes_a_page_at_a_time(user):
    store_event(user, "FREQ=MINUTELY;INTERVAL=15")
    pages = [user.ask("when am I free next week")]
    while "More" in user.buttons:
        pages.append(user.tap("More"))
    assert max(map(len, pages)) < 4096
    assert sum(page.count(" Mar: no free time") for page in pages) == 7


def test_any_reply_that_is_too_long_is_cut_and_loses_nothing(user, monkeypatch):
    monkeypatch.setattr("gateway.references.paging._MOST_CHARACTERS", 50)
    pages = [user.ask("add rice, foil, soap, tea and jam to my shopping list")]
    while "Show the rest" in user.buttons:
        pages.append(user.tap("rest"))
    assert (len(pages), "\n".join(pages).count("shopping list")) == (3, 5)


def test_many_records_are_deleted_a_part_at_a_time(user, monkeypatch):
    monkeypatch.setattr("gateway.subjects.items.bulk._MOST_AT_ONCE", 2)
    with user.app.writing(user.app.owner_id) as scope:
        for number in range(3):
            changes.save(scope, Task(title=f"Errand {number}", due_day=(user.now + timedelta(days=1)).date()))
    user.ask("delete all my tasks", "yes")
    assert len(user.kept("tasks")) == 1
    user.press("other 1")
    assert user.kept("tasks") == []
