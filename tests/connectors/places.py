"""The places of a series' occurrences in March 2027."""

from store.queries import calendar


def places(user):
    with user.app.reading(user.app.owner_id) as scope:
        occurrences = calendar.between(scope, user.moment("2027-03-10"), user.moment("2027-04-01"))
    return [occurrence.location for occurrence in occurrences]


def set_place(user, location, occurrence=None):
    """Change the first event as POST /calendar/upsert does, and run what follows from it."""
    args = {"id": user.kept("events", "id")[0], "occurrence": occurrence, "location": location}
    user.app.direct.run(user.app.owner_id, "events.upsert", args)
    user.run_until(user.now)
