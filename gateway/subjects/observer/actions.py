"""Switching the observer's detectors, seeing what came of them, and how the installation is doing."""

from datetime import timedelta

from pydantic import Field

from gateway.base import Arguments, Call, NoArguments, Reply, say
from gateway.language.commands import Command
from gateway.plugins.actions import outside_transaction
from gateway.registry import action
from routines.notices import gate
from routines.observer import observer
from routines.observer.detectors import DETECTORS
from store.accounts import accounts, conditions
from store.changelog import changes
from store.errors import ActionError
from store.messages import findings
from store.messages.model import heading
from store.messages.wording import pluralize
from store.queues import jobs, outbox
from store.records import reminders
from store.records.routines import Routine

COUNTED_DAYS = 90
_LATE_AFTER = timedelta(minutes=2)


def labels(call: Call) -> dict[str, str]:
    """Give each detector's label by its name: our own, and those of the plug-ins that the user has on."""
    host, user_id = call.site.plugins, call.scope.user_id
    active = (
        outside_transaction(call, ("active",), lambda host: host.active(user_id))
        if host and host.switched_on(call.scope)
        else []
    )
    return {name: detector.label for name, detector in DETECTORS.items()} | {
        f"{loaded.name}.{name}": f"{loaded.title}: {detector.label}"
        for loaded in active
        for name, detector in loaded.declared.detectors.items()
    }


class Switch(Arguments):
    detector: str = Field(description='Or "all".')
    on: bool


@action("observer.switch", "write", tool=True, on_page=True)
def switch(call: Call, args: Switch) -> Reply:
    """Switch one of the observer's detectors, or all of them, on or off."""
    known = labels(call)
    if args.detector not in (*known, "all"):
        raise ActionError(f"I have no detector called “{args.detector}”. /stats lists them.")
    preferences, names = call.scope.preferences, set(known) if args.detector == "all" else {args.detector}
    muted = set(preferences.muted) - names if args.on else set(preferences.muted) | names
    changes.save(call.scope, preferences.but(muted=tuple(sorted(muted))))
    label = "All that I notice by myself" if args.detector == "all" else known[args.detector]
    return say(f"🔔 {label}: on." if args.on else f"🔕 {label}: off. /stats can turn that back on.")


@action("observer.stats", "read", tool=True, commands=(Command("stats", (9, "What I notice, and what came of it")),))
def stats(call: Call, _: NoArguments) -> Reply:
    """Show for each detector how often it spoke and how often the user acted on it, with a switch for each."""
    scope, lines, offers = call.scope, [], []
    reported = findings.list_sent(scope, scope.now - timedelta(days=COUNTED_DAYS))
    for name, label in labels(call).items():
        own = [finding for finding in reported if finding.detector == name]
        is_off = name in scope.preferences.muted
        uptake = f"{sum(finding.taken_up for finding in own)} of {len(own)} acted on" if own else "nothing yet"
        state = (
            " · off"
            if is_off
            else " · morning brief only"
            if name in DETECTORS and observer.is_ignored(scope, name)
            else ""
        )
        lines.append(f"{label}: {uptake}{state}")
        offers.append(switch.offer(f"Turn {'on' if is_off else 'off'}: {label}", detector=name, on=is_off))
    limit = f"At most {gate.DAILY_LIMIT} of these come in a day. The rest join the next morning brief."
    return say(heading(f"What I noticed in the last {COUNTED_DAYS} days"), *lines, "", limit, offers=tuple(offers))


@action("observer.status", "read", tool=True, commands=(Command("status", (10, "Whether all is well")),))
def status(call: Call, _: NoArguments) -> Reply:
    """Say whether anything is wrong with the installation, and what is waiting."""
    scope, local, late = call.scope, call.local, call.scope.now - _LATE_AFTER
    warnings = [f"⚠️ {condition.text} (Since {local.when(condition.since)}.)" for condition in conditions.ongoing(scope)]
    warnings += [f"⚠️ {account.label}: {account.problem}." for account in accounts.list_all(scope) if account.problem]
    if jobs.count_overdue(scope.connection, late) and not warnings:
        warnings.append("⚠️ Things that are due are not being sent. Is the server running? Try: secondbrain doctor")
    polled, unsent = conditions.last_poll(scope.connection), outbox.count_pending(scope.connection, late)
    waiting, running = reminders.waiting(scope), changes.find(scope, Routine, enabled=True)
    coming = f", the next {local.when(waiting[0].wakes_at)}" if waiting and waiting[0].wakes_at else ""
    return say(
        heading("Status"),
        *(warnings or ["✅ All is well."]),
        f"Telegram was last heard from {local.when(polled)}." if polled else "Telegram has not been connected.",
        f"{pluralize(unsent, 'message')} waiting to go out." if unsent else None,
        f"{pluralize(len(waiting), 'reminder')} set{coming}.",
        f"{pluralize(len(running), 'routine')} on.",
    )
