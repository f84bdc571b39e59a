"""Pinning today's agenda."""

from dataclasses import replace

from gateway.base import Call, NoArguments, Reply, say
from gateway.language.commands import Command
from gateway.registry import action
from store.errors import ActionError
from store.messages import pins


@action("agenda.pin", "write", commands=(Command("pin", pattern="(?:today)?"),))
def pin(call: Call, _: NoArguments) -> Reply:
    """Pin today's agenda in Telegram, where it keeps itself up to date without a sound."""
    if call.channel != "telegram":
        raise ActionError("Ask me that in Telegram, where the message is to be pinned.")
    today = pins.draft(call.scope)
    return Reply(today.lines, about=today.about, pin="now", unpins=pins.message_id(call.scope))


@action("agenda.unpin", "write", commands=(Command("unpin", pattern="(?:today)?"),))
def unpin(call: Call, _: NoArguments) -> Reply:
    """Unpin today's agenda, and stop keeping it up to date."""
    if (pinned := pins.message_id(call.scope)) is None:
        return say("Today's agenda isn't pinned. /pin pins it.")
    pins.stop(call.scope)
    return replace(say("Unpinned."), unpins=pinned if call.channel == "telegram" else None)
