"""The job that moves the user's time zone as a trip begins and ends, and says so."""

from routines.scheduler.job_run import JobRun
from store.changelog import changes
from store.messages import notices
from store.messages.model import Draft, Offer
from store.queues import jobs
from store.records import trips
from store.records.trips import Trip


def run(run: JobRun) -> None:
    with run.write() as scope:
        trip, before = changes.get(scope, Trip, run.job.record_id), scope.preferences.zone
        assert trip is not None
        trip, local = trips.advance(scope, trip), scope.local
        jobs.wake_scan(scope)
        if local.zone.key == before:
            return
        title = f"You're back on {trips.city(trip.home_zone)} time" if trip.is_over else f"You're on {trip.place} time"
        lines = [f"🌍 {title}, where it is {local.clock(local.now)}. Your reminders and routines have moved with you."]
        offer = Offer(f"I'm still in {trip.place}", "settings.set_zone", {"place": trip.zone}, once=True)
        if not trip.is_over:
            lines += [trip.describe(local)] if trip.end else []
            offer = Offer(f"Stay on {trips.city(before)} time", "trips.delete", {"id": trip.id}, once=True)
        draft = Draft(tuple(lines), (offer,), silent=True)
        key = f"trip:{trip.id}:{run.job.due_at.isoformat()}"
        notices.post(scope, draft, key=key, source="system", title=title)
