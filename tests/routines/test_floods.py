"""Hundreds of reminders at once come as digests, and hold up nobody else's."""

from datetime import timedelta

from routines.scheduler import onboarding
from routines.scheduler.scheduler import ALERT_JOBS
from store.accounts import users
from store.changelog import changes
from store.queues import outbox
from store.records.base import Shared
from store.records.reminders import Reminder
from store.time.schedules import Schedule


def add_reminders(scope, count, rule=None, shared=None):
    due = scope.now + timedelta(minutes=5)
    for number in range(count):
        schedule = Schedule.fixed(due, scope.local.zone, rule)
        changes.save(scope, Reminder(title=f"Errand {number}", schedule=schedule, next_at=due, shared=shared))


def test_a_flood_comes_as_digests_that_lose_none_and_each_series_goes_on(user):
    with user.app.writing(user.app.owner_id) as scope:
        add_reminders(scope, 230, "FREQ=DAILY")
    user.until("2027-03-10T12:06")
    lines = [line for text in user.texts() for line in text.split("\n") if "Errand" in line]
    assert (len(user.texts()), sorted(lines)) == (3, sorted(f"⏰ Errand {number}" for number in range(230)))
    assert set(user.kept("reminders", "due")) == {"2027-03-11T12:05"}


def test_one_that_brings_back_a_message_is_not_put_in_a_digest(user):
    with user.app.writing(user.app.owner_id) as scope:
        add_reminders(scope, 25)
        add_reminders(scope, 1, shared=Shared(text="The gate code is 4411"))
    user.until("2027-03-10T12:06")
    assert [("4411" in text, "25 things" in text) for text in user.texts()] == [(True, False), (False, True)]


def test_an_outage_ends_in_one_digest_of_the_same_series(user):
    with user.app.writing(user.app.owner_id) as scope:
        add_reminders(scope, 25, "FREQ=HOURLY")
    for _ in range(3):
        user.now += timedelta(hours=1)
        list(user.app.scheduler.run_due(ALERT_JOBS))
    with user.app.reading(user.app.owner_id) as scope:
        assert [len(unsent.message.about) for unsent in outbox.pending_notices(scope)] == [25]


def test_twenty_still_come_one_by_one_with_their_buttons(user):
    with user.app.writing(user.app.owner_id) as scope:
        add_reminders(scope, 20)
    user.until("2027-03-10T12:06")
    assert len(user.texts()) == 20
    assert "Done" in user.buttons


def test_another_users_reminder_waits_for_one_digest_at_most(user):
    with user.app.writing(user.app.owner_id) as scope:
        add_reminders(scope, 230)
        neighbour = users.create(scope.connection, "UTC", scope.now)
        onboarding.create_defaults(neighbour)
        add_reminders(neighbour, 1)
    user.now += timedelta(minutes=6)
    assert [job.user_id for job in user.app.scheduler.run_due(ALERT_JOBS)][:2] == [scope.user_id, neighbour.user_id]
