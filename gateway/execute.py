"""Runs one action under the guards that every channel shares."""

from dataclasses import replace
from functools import partial
from typing import Any

from gateway.base import Call, Reply
from gateway.registry import Action
from gateway.subjects.accounts import actions as accounts
from gateway.subjects.files import actions as files
from gateway.subjects.history import approvals
from gateway.subjects.spaces import audience, groups
from store.accounts.accounts import stale_warnings
from store.changelog import changes
from store.queries import calendar

_MOST_NAMED = 3


def perform(call: Call, action: Action[Any], arguments: dict[str, Any]) -> Reply:
    """Run an action, whether for a message, a button or a model."""
    groups.check_allowed(call, action)
    if question := groups.confirm_zone(call, action, arguments):
        return question
    if call.provider:
        accounts.require_accounts(call, None)
    run = partial(audience.run_for, call, action, arguments)
    reply = approvals.run_guarded(call, run) if action.effect == "write" else run()
    if action.topic == "spaces" and reply.did_write:
        changes.fence_undo(call.scope)
    if action.name in ("search.find", "search.answer", "items.show"):
        return files.with_files(call, reply)
    if action.effect == "write" or (action.topic != "agenda" and action.name != "events.list"):
        return reply
    aside = calendar.set_aside(call.scope)[:_MOST_NAMED]
    named = (f"⚠️ “{event.title}” is set aside: its repeat {event.fault}. Change that, or delete it." for event in aside)
    warnings = stale_warnings(call.scope)  # They may name a calendar.
    is_outside = reply.outside or bool(warnings) or any(event.is_outside for event in aside)
    return replace(reply, lines=(*reply.lines, *warnings, *named), outside=is_outside)
