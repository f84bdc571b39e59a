"""Passes a new record on to those whom it was said to be for."""

from dataclasses import replace
from typing import Any

from gateway.base import Call, NoMatchError, Reply, say
from gateway.language.intents import US, Audience
from gateway.registry import Action
from gateway.subjects.spaces import sharing
from store.changelog import changes, history
from store.errors import ActionError
from store.messages.model import Offer
from store.messages.wording import capitalize
from store.records.base import Record
from store.spaces.shareable import Assignable
from store.text import first_line


def run_for(call: Call, action: Action[Any], arguments: dict[str, Any]) -> Reply:
    """Run an action, and share what it has made with its `audience`, if it has one."""
    if not arguments.get("audience"):
        return action(call, **arguments)
    audience, before = Audience.model_validate(arguments["audience"]), changes.last_sequence(call.scope)
    reply = action(call, **arguments)
    made = {ref.but(occurrence=None) for ref in reply.about}
    for record in (record for record in history.written_since(call.scope, before) if record.ref in made):
        old, passed = record.describe(call.local), _pass_on(call, record, audience)
        new, remarks = (passed.lines[0], passed.lines[1:]) if passed.about else (old, passed.lines)
        lines = (
            *(new if line == old else line for line in reply.lines),
            *(one for one in remarks if one not in reply.lines),
        )
        reply = replace(reply, lines=lines, offers=(*reply.offers, *passed.offers), outside=True)
    return reply


def _pass_on(call: Call, record: Record, audience: Audience) -> Reply:
    """Share a record. If that can't be done it stays the user's own, and the reply is about nothing."""
    name, arguments = f"{record.KIND}.share", {"id": record.id, "names": audience.names}
    if isinstance(record, Assignable):
        name, arguments = (
            f"{record.KIND}.assign",
            {**arguments, "takes_turns": audience.takes_turns, "group": audience.group},
        )
    elif audience.calendar is not None:
        arguments["calendar"] = audience.calendar
    if audience.if_given is not None:
        title = {"title": audience.if_given} if isinstance(record, Assignable) else {}
        return say(offers=(Offer(_label(call, audience, record), name, {**arguments, **title}, alone=True),))
    try:
        with call.scope.connection.begin_nested():
            return call.actions[name](call, **arguments)
    except NoMatchError as unclear:
        refusal = unclear.reply
    except ActionError as error:
        refusal = say(error.sentence)
    call.scope.refresh()
    offers = tuple(offer for offer in refusal.offers if offer.action != "general.never_mind")
    return say(f"For now it is only yours. {refusal.text}", offers=offers)


def _label(call: Call, audience: Audience, record: Record) -> str:
    name = first_line(capitalize(record.label), 16)
    if audience.calendar is not None:
        return f"Put on the {sharing.calendar_name(call, audience.calendar)} calendar: {name}"
    if len(audience.names) != 1 or US in audience.names:
        return f"Share it: {name}"
    return f"Send it to {capitalize(audience.names[0])}: {name}"
