"""One job cannot stop the loop."""

import threading
from datetime import timedelta

import pytest

from routines.notices import due_alerts
from routines.notices.delivery import SendError
from routines.scheduler.loop import SchedulerLoop
from routines.scheduler.scheduler import ALERT_JOBS, ROUTINE_JOBS, TIME_CAP, Scheduler
from store.db.engine import Database
from store.messages import notices
from tests.support.installation import eventually
from tests.support.user import User


@pytest.fixture
def user(tmp_path):
    user = User(database=Database(tmp_path / "brain.db"))
    user.ask("remind me at 12:05 to do the first", "remind me at 12:05 to do the second")
    user.now += timedelta(minutes=5)
    return user


def posted_titles(user):
    with user.app.reading(user.app.owner_id) as scope:
        return [notice.title for notice in reversed(notices.newest(scope, None))]


def scheduler_whose_first_job(user, misbehave):
    tried = []

    def handler(run):
        tried.append(run.job)
        if len(tried) == 1:
            misbehave()
        due_alerts.send(run)

    return Scheduler(user.app.database, lambda: user.now, {**ALERT_JOBS, **ROUTINE_JOBS, "reminders": handler})


def test_a_job_that_raises_is_tried_again_and_stops_no_other(user):
    scheduler = scheduler_whose_first_job(user, lambda: 1 / 0)
    list(scheduler.run_due())
    assert posted_titles(user) == ["do the second"]
    user.now = scheduler.next_due()
    list(scheduler.run_due())
    assert posted_titles(user) == ["do the second", "do the first"]


def test_a_job_past_its_time_cap_writes_nothing_and_is_run_again(user):
    def overrun():
        user.now += TIME_CAP

    jobs = scheduler_whose_first_job(user, overrun).run_due()
    next(jobs)
    assert posted_titles(user) == []
    list(jobs)
    assert sorted(posted_titles(user)) == ["do the first", "do the second"]


def test_the_loop_carries_on_past_a_job_that_hangs(user):
    release = threading.Event()
    scheduler = scheduler_whose_first_job(user, release.wait)
    loop = SchedulerLoop(scheduler, lambda: user.now, lambda: None, time_cap=timedelta(seconds=0.1))
    loop.start()
    try:
        assert eventually(lambda: posted_titles(user)) == ["do the second"]
    finally:
        release.set()
        loop.stop()


def test_a_send_whose_outcome_was_never_recorded_is_made_again_after_a_restart(user):
    list(user.app.scheduler.run_due())
    assert len(user.app.delivery.claim()) == 1
    assert user.app.delivery.claim() == []
    user.restart_at(user.now)
    assert [notice["title"] for notice in user.notices] == ["do the first", "do the second"]


def test_a_message_that_telegram_rejects_holds_up_no_other(user):
    list(user.app.scheduler.run_due())
    (sending,) = user.app.delivery.claim()
    user.app.delivery.failed(sending, SendError("rejected", "Bad Request"))
    user.until("2027-03-10T12:06")
    assert [notice["title"] for notice in user.notices] == ["do the second", "do the first"]
