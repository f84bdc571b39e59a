"""The detectors that need no model: what each finds, when that goes stale, and what counts as acting on it."""

import re
from datetime import datetime, timedelta
from hashlib import sha256

from plugins.coding.ledger import Advice, Event, Run, TestRun, shorten
from secondbrain import Context

_REPEATS = 3
_OVERLAP, _MOST_EDITED = timedelta(minutes=30), 200
_TEST_COMMAND = re.compile(
    r"(?:^|[;&|(]\s*)(?:\w+=\S*\s+)*"
    r"(?:(?:timeout \S+|time|(?:uv|poetry|pipenv|pdm|hatch) run(?: --\S+)*|npx|bunx|bundle exec"
    r"|(?:\S*/)?python[\d.]*(?: -m)?)\s+)*(?:\S*/)?"
    r"(?:py\.?test|unittest|tox|nox|jest|vitest|mocha|rspec|phpunit|ctest|(?:run[_-])?tests?\.(?:sh|py)|node --test"
    r"|(?:npm|pnpm|yarn|bun|deno|go|cargo|dotnet|mix|swift|rails|rake|mvnw?|gradlew?|make|just|bazel|playwright|manage\.py)"
    r"(?: run| -\S+)* (?:test|nextest|check|verify)\S*)(?=\s|$|[;&|)])",
    re.MULTILINE,
)
# A pipe to `tail` hides the exit code.
_FAILING_OUTPUT = re.compile(r"\b[1-9][0-9]* (?:failed|failing)\b|^(?:FAILED|FAIL)\b", re.MULTILINE)
_PROSE = (".md", ".rst", ".txt", ".adoc", "ignore", ".gitattributes", ".editorconfig", "license")
_LOOKS_AT_HISTORY = re.compile(r"\bgit +(?:diff|status|log|show|blame|reflog)\b")
_ASKS_TO_UNDO = re.compile(r"(?i)\b(?:revert|undo|roll ?back|back out|reset)\b")


def _hash(*parts: str) -> str:
    return sha256("\0".join(parts).encode()).hexdigest()[:10]


def _subject(event: Event) -> str:
    return shorten(event.command or f"{event.tool} {event.file or ''}", 120)


def _signature(subject: str, failure: str) -> str:
    """Name a failure so that it is the same one though its timings, addresses and line numbers differ."""
    steady = re.sub(r"0x[0-9a-f]+|[0-9.]+ ?m?s\b|(?:line |:)[0-9]+|/tmp/\S+", "", failure)
    return f"{_hash(subject)}:{_hash(' '.join(steady.split())[-300:])}"


def is_test(event: Event) -> bool:
    return bool(_TEST_COMMAND.search(event.command))


def _failure(event: Event) -> str | None:
    has_failed = event.has_failed or (is_test(event) and _FAILING_OUTPUT.search(event.text))
    return (event.text or "It failed.") if has_failed else None


def _last_words(failure: str) -> str:
    return shorten(failure[-200:], 200)


def _advice(run: Run, detector: str, key: str, *, text: str, evidence: str, subject: str = "") -> Advice:
    key = f"{_hash(run.session)}:{key}"
    return Advice(
        detector=detector, key=key, text=text, evidence=evidence, subject=subject, turn=run.turn, edit=run.edits
    )


def on_tool(context: Context, run: Run, event: Event, at: datetime) -> list[Advice]:
    """Enter a tool call in the ledger, and return what it shows."""
    subject, failure, found = _subject(event), _failure(event), []
    if failure:
        signature = _signature(subject, failure)
        run.failures[signature] = run.failures.pop(signature, 0) + 1
        if run.failures[signature] >= _REPEATS:
            text = f"`{subject}` has failed in the same way {_REPEATS} times. Another approach may be needed."
            found.append(_advice(run, "repeats", signature, text=text, evidence=_last_words(failure), subject=subject))
    else:
        run.failures = {one: count for one, count in run.failures.items() if not one.startswith(_hash(subject))}
    if event.is_edit and event.file:
        run.edits += 1
        run.files = {name: one for name, one in run.files.items() if name != event.file} | {event.file: event.checksum}
        run.last_edit = run.last_edit if event.file.lower().endswith(_PROSE) else (run.edits, run.turn, event.file)
        found += _overlap(context, run, event.file, at=at)
    if is_test(event) and (event.has_failed or event.kind == "PostToolUse"):
        run.last_test = TestRun(command=subject, failure=failure, edit=run.edits, turn=run.turn)
    if event.undone and not _ASKS_TO_UNDO.search(run.request):
        text = (
            "That undid a commit of the last week, which the user did not ask for. It may have been there for a reason."
        )
        evidence = f"{subject} reverses: {event.undone}" if event.file else f"`{subject}`: {event.undone}"
        found.append(
            _advice(run, "undoing", _hash(event.undone), text=text, evidence=evidence, subject=event.file or "")
        )
    if failure or event.command or event.is_edit:
        entry = f"{subject}: failed, {_last_words(failure)[-100:]}" if failure else subject
        run.tried = [*(other for other in run.tried if other != entry), entry]
    return found


def _editors(context: Context, run: Run, name: str) -> dict[str, datetime]:
    """Return when each other run that is still open last edited a file, if that was lately."""
    stored = context.storage.get("edited", {}).get(f"{run.project}/{name}", {})
    times = {session: datetime.fromisoformat(at) for session, at in stored.items() if session != run.session}
    return {session: at for session, at in times.items() if context.now - at < _OVERLAP}


def _overlap(context: Context, run: Run, name: str, *, at: datetime) -> list[Advice]:
    others, edited, path = _editors(context, run, name), context.storage.get("edited", {}), f"{run.project}/{name}"
    edited.pop(path, None)
    context.storage["edited"] = dict(list(edited.items())[-_MOST_EDITED:]) | {path: others | {run.session: at}}
    text = f"Another run that is still open has also changed {name}. Its changes could be overwritten."
    return [
        _advice(
            run,
            "overlap",
            _hash(path, session),
            text=text,
            evidence=f"Run {session[:8]} edited {name} {context.format_time(when)}.",
            subject=name,
        )
        for session, when in list(others.items())[:1]
    ]


def forget_edits(context: Context, run: Run) -> None:
    edited = context.storage.get("edited", {})
    left = {
        path: {session: at for session, at in editors.items() if session != run.session}
        for path, editors in edited.items()
    }
    context.storage["edited"] = {path: editors for path, editors in left.items() if editors}


def at_stop(run: Run) -> list[Advice]:
    test, (edit, turn, file) = run.last_test, run.last_edit or (0, -1, "")
    if test and test.failure and test.turn == run.turn and test.edit >= edit:
        text, evidence = (
            "The last test run failed, and the work is about to stop.",
            f"`{test.command}`: {_last_words(test.failure)}",
        )
        return [
            _advice(
                run, "tests", _signature(test.command, test.failure), text=text, evidence=evidence, subject="failing"
            )
        ]
    if turn == run.turn and (test is None or test.edit < edit):
        evidence = (
            f"{file} was edited after `{test.command}` last {'failed' if test.failure else 'ran'}."
            if test
            else f"{file} was edited, and this run has run no test."
        )
        return [
            _advice(
                run, "tests", f"untested:{run.turn}", text="No test has run since the last edit.", evidence=evidence
            )
        ]
    return []


def on_check(run: Run, command: str, failure: str) -> Advice:
    text, evidence = f"The project's check `{shorten(command, 120)}` fails.", shorten(failure, 600)
    return _advice(run, "checks", _signature(command, failure), text=text, evidence=evidence, subject=command)


def is_stale(context: Context, run: Run, advice: Advice) -> bool:
    if advice.turn != run.turn:
        return True
    match advice.detector:
        case "repeats":
            return run.failures.get(advice.key.partition(":")[2], 0) < _REPEATS
        case "overlap":
            return not _editors(context, run, advice.subject)
        case "tests":
            return advice.key not in (current.key for current in at_stop(run))
        case _:
            return advice.edit != run.edits


def was_taken_up(advice: Advice, event: Event) -> bool | None:
    """Judge some advice by the agent's next tool call, or return None if that shows nothing yet."""
    is_looking = bool(_LOOKS_AT_HISTORY.search(event.command))
    is_its_file = event.file is not None and event.file == advice.subject
    match advice.detector:
        case "repeats" if _subject(event) == advice.subject:
            failure = _failure(event)
            return failure is None or not advice.key.endswith(_signature(advice.subject, failure))
        case "tests" if is_test(event):
            return True if advice.subject != "failing" or _failure(event) is None else None
        case "overlap" if is_its_file or is_looking:
            return not event.is_edit
        case "undoing" if is_looking or (is_its_file and event.is_edit):
            return not event.undone
    return None
