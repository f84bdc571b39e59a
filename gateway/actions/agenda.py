"""What's on."""

from gateway.actions import timing
from gateway.actions.declaring import Call, Reply, action, say
from gateway.actions.paging import Paged, page
from gateway.language.times.when import When
from routines import agenda
from store import tasks
from store.messages import Offer
from store.wording import counted, headline


class Show(Paged):
    when: When | str | None = None


@action("agenda.show", "read")
def show(call: Call, given: Show) -> Reply:
    """Show the reminders and tasks of a day or a stretch of days; today's include what is overdue."""
    local = call.local
    first, last = timing.days_of(call, given.when)
    days = agenda.days(call.scope, first, last)
    if first == last:
        entries = days.get(first, [])
    else:
        entries = [entry for day, found in days.items() for entry in agenda.section(headline(local.when(day)), found)]
    if first <= local.today <= last:
        entries += agenda.section("Overdue", agenda.overdue(call.scope))
    title = timing.describe_days(first, last, local)
    if entries:
        return page(headline(title), entries, show.name, given)
    if others := tasks.count_unfinished(call.scope):
        see_them = Offer("Show my tasks", "tasks.list", {})
        return say(f"Nothing on for {title}. You have {counted(others, 'open task')}.", offers=(see_them,))
    return say(f"Nothing on for {title}.")
