"""After a day or more of downtime: one digest of the routines that were missed. The morning brief comes by itself."""

from datetime import timedelta

from routines import gate, observer, rounds
from routines.outlook import Outlook
from routines.runs import Run
from routines.tidings import Tiding
from store import jobs
from store.evidence import Grounds
from store.messages import Draft, Line, Offer, heading
from store.records import Routine
from store.scope import Scope

LONG = timedelta(hours=20)
_FURTHEST_BACK = timedelta(days=7)
_MOST_LINES = 10
_TITLE = "While I was off"


def is_needed(scope: Scope, job: jobs.Job) -> bool:
    """Not on a second attempt: if the digest fails, each routine goes its own way."""
    return job.attempts == 1 and scope.now - jobs.due_times(scope, jobs.SCAN).get(0, scope.now) > LONG


def run(run: Run) -> None:
    with run.read() as scope:
        stopped = jobs.due_times(scope, jobs.SCAN)[0] - timedelta(hours=1)
        outlook = Outlook(scope, since=max(stopped, scope.now - _FURTHEST_BACK))
        made = [
            rounds.timed(outlook, one) if one.schedule else rounds.watch(outlook, one)
            for one in outlook.routines
            if _was_missed(scope, one)
        ]
        seen = observer.look(outlook)
    with run.write() as scope:
        tidings = [tiding for one in made for tiding in one.tidings]
        for channel in dict.fromkeys(tiding.delivery for tiding in tidings):
            its = [tiding for tiding in tidings if tiding.delivery == channel]
            gate.admit(scope, _digest(scope, its) if its[1:] else its[0])
        for one in made:
            rounds.move_on(scope, one)
        if seen:
            observer.commit(scope, seen, hold_all=True)
        jobs.arm(scope, jobs.SCAN, 0, scope.now)


def _was_missed(scope: Scope, routine: Routine) -> bool:
    if routine.capability in ("morning-brief", "pre-meeting-brief"):
        return False
    return routine.schedule is None or (routine.next_run is not None and routine.next_run <= scope.now)


def _digest(scope: Scope, tidings: list[Tiding]) -> Tiding:
    lines: list[str | Line] = [heading(f"🕰 {_TITLE}")]
    offers = []
    for tiding in tidings:
        is_draft = tiding.source == "follow-up-watch"
        said = [line for line in tiding.draft.lines if (line if isinstance(line, str) else line.text)]
        shown = said[: 1 if is_draft else _MOST_LINES]
        lines += ["", *shown, *([] if is_draft or shown == said else ["…"])]
        for brief in tiding.briefs if shown != said else ():
            offers.append(Offer(f"Open {brief.title}", "briefs.show", {"key": brief.key}))
    grounds = Grounds(
        why="I was off for a day or more, so the routines that you missed came in one message.",
        mentions=tuple(key for tiding in tidings for key in tiding.grounds.mentions),
    )
    key, briefs = (
        f"catch-up:{tidings[0].delivery}:{scope.now.isoformat()}",
        (one for tiding in tidings for one in tiding.briefs),
    )
    return Tiding(
        key, "system", _TITLE, Draft(tuple(lines), tuple(offers)), grounds, tidings[0].delivery, briefs=tuple(briefs)
    )
