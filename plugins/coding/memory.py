"""Keeps each run's conversation as a capture, and answers what the user worked on."""

import re
from datetime import datetime, timedelta
from hashlib import sha256

from plugins.coding import ledger
from plugins.coding.declaration import plugin
from plugins.coding.ledger import Event, Run, shorten
from secondbrain import Context, PastDays

SOURCE = "Claude Code"
_LEAST_WORDS, _MOST_LISTED = 12, 15


def on_conversation(context: Context, run: Run, event: Event) -> None:
    """Capture a day's part of a run at its first stop, in case it never ends, and at its end. In between it waits."""
    day = run.heard_at.astimezone(context.now.tzinfo).date()
    is_new_day = day not in run.days.values()
    if is_new_day:
        capture(context, run)
    named = [
        (sha256(f"{prompt}\0{answer}".encode()).hexdigest()[:8], prompt, answer)
        for prompt, answer in event.conversation
    ]
    run.days = {name: run.days.get(name, day) for name, _, _ in named} or run.days
    exchanges = [
        (prompt, answer)
        for name, prompt, answer in named
        if run.days[name] == day and not re.fullmatch(r"/\S+", prompt)
    ]
    text = "\n\n".join(f"Asked: {prompt}" + (f"\nAnswered: {answer}" if answer else "") for prompt, answer in exchanges)
    if any(answer for _, answer in exchanges) and len(text.split()) >= _LEAST_WORDS:
        fields = {"source": SOURCE, "title": f"{run.name}: {shorten(exchanges[0][0], 80)}", "at": run.heard_at}
        context.storage[f"talk:{run.session}"] = [day, fields | {"text": f"Work on {run.name}.\n\n{text}"}]
    if event.kind == "SessionEnd" or is_new_day:
        capture(context, run)


def capture(context: Context, run: Run) -> None:
    if waiting := context.storage.pop(f"talk:{run.session}", None):
        context.save("captures", waiting[1], key=f"{run.session} {waiting[0]}")


@plugin.action(
    read_only=True,
    tool=True,
    sentences=[
        "what (did (i|we|claude|the agent) (work on|do|get done|change)"
        "|(have|has) (i|we|claude|the agent) (worked on|done|been doing))"
        " (in|on|for) [the] {project} [project|repo] [{days}]",
        "what did (i|we) code [{days}]",
        "what (did|has) (claude [code]|the agent|my agent) (do|done|work on|worked on) [{days}]",
    ],
)
def worked_on(context: Context, project: str = "", days: PastDays | None = None) -> str | None:
    """List the coding agent's runs, for a project or some past days."""

    def plain(name: str) -> list[str]:
        return re.findall(r"[^\W_]+", name.casefold())

    captures = [one for one in context.find("captures", q=project or "Work on", limit=300) if one["source"] == SOURCE]
    captures = [one for one in captures if not project or plain(one["title"].partition(": ")[0]) == plain(project)]
    if project and not captures:
        return None
    dated = sorted(((datetime.fromisoformat(one["at"]), one) for one in captures), key=lambda pair: pair[0])
    dated = [(at, one) for at, one in dated if days is None or days.first <= at.date() <= days.last]
    lines = [f"…{len(dated) - _MOST_LISTED} earlier."] if dated[_MOST_LISTED:] else []
    for at, one in dated[-_MOST_LISTED:]:
        lines += [
            f"💻 {one['title']} · {context.format_time(at.date())}",
            shorten(one["text"].rpartition("Answered: ")[2], 200),
        ]
    return (
        "\n".join(lines) or f"I have no coding runs{f' in {project}' if project else ''}{' from then' if days else ''}."
    )


@plugin.action(command="coding", read_only=True)
def status(context: Context) -> str:
    """Show the latest runs that are still open."""
    runs = sorted(
        (
            run
            for run in ledger.load_all(context)
            if run.state != "ended" and context.now - run.heard_at < timedelta(days=1)
        ),
        key=lambda run: run.heard_at,
    )[-5:]
    lines = (
        f"💻 {run.name} · {'waiting for you' if run.wait else run.state} · {context.format_time(run.heard_at)}"
        f"\n{shorten(run.request, 200)}"
        for run in runs
    )
    return "\n".join(lines) or "No run is open. To add the hooks, run: secondbrain coding install"
