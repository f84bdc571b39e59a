"""The day ahead, sent once each morning."""

from dataclasses import replace

from routines import agenda
from routines.runs import Run
from store import briefs, changes, notices
from store.messages import Draft, Offer, heading
from store.records import Brief, Routine
from store.schedules import day_start
from store.scope import Scope

_MOST_IN_A_SECTION = 25


def compose(scope: Scope) -> Draft | None:
    """None when there is nothing to say."""
    local = scope.local
    sections = {
        "Today": agenda.days(scope, local.today, local.today).get(local.today, []),
        "Overdue": agenda.overdue(scope),
    }
    entries = [
        entry for title, found in sections.items() for entry in agenda.section(title, found[:_MOST_IN_A_SECTION])
    ]
    if not entries:
        return None
    left_out = sum(len(found[_MOST_IN_A_SECTION:]) for found in sections.values())
    lines = (heading(f"☀️ Morning brief · {local.date(local.today)}"), *(entry.line for entry in entries))
    about = tuple(entry.ref for entry in entries if entry.ref)
    if left_out:
        return Draft((*lines, f"…and {left_out} more."), (Offer("Show all", "agenda.show", {}),), about)
    return Draft(lines, about=about)


def run(run: Run) -> None:
    """After downtime only today's brief is worth having, and only if its time has come."""
    with run.read() as scope:
        routine = changes.get(scope, Routine, run.job.record_id)
        if routine is None or routine.schedule is None or routine.next_run is None:
            return
        local = scope.local
        since = max(routine.next_run, day_start(local.today, local.zone))
        due = next(routine.schedule.between(since, scope.now), None)
        draft = compose(scope) if due else None
    with run.write() as scope:
        key, title = f"morning-brief:{routine.id}:{local.today}", f"{routine.name} · {local.date(local.today)}"
        if draft and notices.post(
            scope,
            replace(draft, due=due),
            key=key,
            source=routine.capability,
            title=title,
            delivery=routine.delivery,
            expires_at=local.day_end(local.today),
        ):
            briefs.keep(scope, Brief(key=key, kind="morning", title=title, content=draft.text, routine_id=routine.id))
        changes.save(scope, routine.resumed(local.now))
