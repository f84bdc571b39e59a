"""The scheduler's jobs for plug-ins: ticks, detectors and channels."""

import threading
from collections.abc import Callable, Mapping
from contextlib import suppress
from datetime import timedelta
from functools import partial
from typing import Any

from gateway.plugins.background import report, run_and_commit
from gateway.plugins.catalog import Loaded, Source
from gateway.plugins.context import RunContext
from gateway.plugins.host import PluginHost
from routines.notices import delivery
from routines.observer import observer
from routines.runner.context import ScanContext
from routines.scheduler.job_run import JobRun
from store.accounts import users
from store.errors import StoreError
from store.messages import findings, notices
from store.messages.wording import Local
from store.queues import jobs
from store.records import plugin_entries

JOB_SECONDS, _SEND_SECONDS, _WATCH_SECONDS = 60.0, 15.0, 2.0
_MOST_FINDINGS = _MOST_FORWARDED = 10
_DETECT_EVERY, _FORWARD_EVERY, _TELEGRAM_PATIENCE = timedelta(hours=1), timedelta(minutes=1), timedelta(minutes=1)
_RETRY_AFTER = timedelta(minutes=10)


def job_handlers(host: PluginHost) -> dict[str, Callable[[JobRun], None]]:
    works = {jobs.PLUGIN_TICK: _tick, jobs.PLUGIN_DETECT: _detect, jobs.PLUGIN_CHANNEL: _forward}
    return {kind: partial(_run_job, host, work) for kind, work in works.items()}


def _run_job(host: PluginHost, work: Callable[[PluginHost, int, Loaded], timedelta | None], run: JobRun) -> None:
    """Run a plug-in's job. The work says when it is next due, if ever."""
    job, wait = run.job, None
    loaded = next((one for one in host.active(job.user_id) if plugin_entries.job_id(one.name) == job.record_id), None)
    if loaded and loaded.problem:
        wait = _RETRY_AFTER
    elif loaded and (lock := host.locks[job.user_id, loaded.name, job.kind]).acquire(blocking=False):
        try:
            wait = work(host, job.user_id, loaded)
        finally:
            lock.release()
    elif loaded:  # It was woken while it was running.
        wait = timedelta(seconds=2)
    with host.writing(job.user_id) as scope:
        if jobs.has_lease(scope.connection, job, scope.now):
            jobs.schedule(scope, job.kind, job.record_id, scope.now + wait if wait else None)


def _tick(host: PluginHost, user_id: int, loaded: Loaded) -> timedelta | None:
    tick, every = loaded.declared.tick, loaded.declared.every
    if tick is None:
        return None
    outcome = run_and_commit(host, user_id, loaded, tick, part="tick", seconds=JOB_SECONDS)
    report(host, user_id, outcome, "tick")
    if outcome.is_fault:
        return max(every, _RETRY_AFTER)
    return min(every, _RETRY_AFTER) if outcome.is_passing else every


def _detect(host: PluginHost, user_id: int, loaded: Loaded) -> timedelta | None:
    detectors = [(detector, find) for detector in loaded.declared.detectors.values() if (find := detector._find)]
    for detector, find in detectors:

        def work(context: RunContext, detector: Any = detector, find: Any = find) -> list[findings.Finding]:
            found = () if context.is_muted(detector) else find(context)
            return [context.stored_finding(detector, finding) for finding in found if finding.evidence.strip()]

        outcome = run_and_commit(
            host, user_id, loaded, work, part=(part := f"detector {detector.name}"), seconds=JOB_SECONDS
        )
        report(host, user_id, outcome, part)
        if outcome.value:
            with host.writing(user_id) as scope:
                new = [finding for finding in outcome.value if not findings.exists(scope, finding.key)]
                has_brief = observer.has_brief(ScanContext(scope))
                observer.report(scope, observer.Observation(scope.now, new[:_MOST_FINDINGS], has_brief))
    return _DETECT_EVERY if detectors else None


def _forward(host: PluginHost, user_id: int, loaded: Loaded) -> timedelta | None:
    """Give a channel the notices that Telegram is not taking. They still go to Telegram when it is back."""
    if (send := loaded.declared.channel) is None:
        return None
    with host.reading(user_id) as scope:
        waiting = delivery.held_up(scope, scope.now - _TELEGRAM_PATIENCE)
        by_key = {f"{notices.PLAN_MENTION}channel:{loaded.name}:{notice.id}": notice for notice in waiting}
        sent, local = notices.mentioned(scope, by_key), scope.local
    for key, notice in [pair for pair in by_key.items() if pair[0] not in sent][:_MOST_FORWARDED]:
        work = partial(_send, send, notice, local)
        outcome = run_and_commit(host, user_id, loaded, work, part="channel", seconds=_SEND_SECONDS)
        if outcome.error:
            report(host, user_id, outcome, "channel")
            break
        with host.writing(user_id) as scope:
            notices.mark_mentioned(scope, key)
    return _FORWARD_EVERY


def _send(send: Callable[..., None], notice: notices.Notice, local: Local, context: RunContext) -> None:
    send(context, notice.title, notice.message.as_of(local).text)


def watch(host: PluginHost, stopping: threading.Event) -> None:
    """Start the jobs of the plug-ins that the owner has installed, and again whenever their files change."""
    known: Mapping[str, Source] = {}
    while not stopping.wait(_WATCH_SECONDS):
        host.catalog.interrupt_stuck()
        sources = {name: source for name, source in host.catalog.sources().items() if source.origin != "built in"}
        with suppress(StoreError):
            if changed := [name for name, source in sources.items() if known.get(name) != source]:
                _wake(host, changed)
            known = sources


def _wake(host: PluginHost, names: list[str]) -> None:
    with host.keyring.database.read() as connection:
        user_ids = [user.id for user in users.list_all(connection)]
    for user_id in user_ids:
        with host.reading(user_id) as scope:
            on = [name for name in host.switched_on(scope) if name in names]
        for name in on:
            with host.writing(user_id) as scope:
                plugin_entries.wake(scope, name)
