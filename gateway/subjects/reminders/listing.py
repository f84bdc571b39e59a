"""Listing reminders."""

from gateway import timing
from gateway.base import Call, Reply, say
from gateway.language.commands import Command
from gateway.language.times.when import When
from gateway.references.paging import Paged, paginate
from gateway.registry import action
from store.messages.lists import ListItem
from store.messages.wording import capitalize
from store.records import reminders
from store.records.reminders import Reminder
from store.time.schedules import day_start


class Listing(Paged):
    when: When | str | None = None


@action("reminders.list", "read", tool=True, commands=(Command("reminders", (3, "Your coming reminders")),))
def list_(call: Call, args: Listing) -> Reply:
    """List the reminders that have yet to fire, perhaps only for some days."""
    local, waiting = call.local, Reminder.current(call.scope)
    if args.when is None:
        items = [ListItem(reminder.describe(local), reminder.ref) for reminder in waiting]
        if_none = "No reminders. Try “remind me to stretch in 20 minutes”."
        return paginate("Reminders", items, list_.name, args) if items else say(if_none)
    first, last = timing.day_range(call, args.when)
    start, end, days = day_start(first, local.zone), local.day_end(last), timing.describe_days(first, last, local)
    firing = [(times, reminder) for reminder in waiting if (times := reminders.firings(reminder, start, end))]
    if not firing:
        return say(f"No reminders {'still to come ' * (first <= local.today)}for {days}.")
    items = []
    for times, reminder in sorted(firing, key=lambda pair: pair[0][0]):
        more = f" (and {len(times) - 1} more)" if times[1:] else ""
        items.append(ListItem(f"⏰ {capitalize(reminder.title)} · {local.when(times[0])}{more}", reminder.ref))
    return paginate(f"Reminders for {days}", items, list_.name, args)
