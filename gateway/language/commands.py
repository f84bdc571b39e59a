"""Slash commands."""

import re
from dataclasses import dataclass

from gateway.language.intents import Intent


@dataclass(frozen=True)
class Command:
    description: str
    intent: Intent


MENU = {
    "today": Command("What's on today", Intent("agenda.show")),
    "tasks": Command("Your open tasks", Intent("tasks.list")),
    "reminders": Command("Your coming reminders", Intent("reminders.list")),
    "routines": Command("Briefs and watches", Intent("routines.list")),
    "undo": Command("Take back the last change", Intent("history.undo")),
    "settings": Command("Time zone and formats", Intent("settings.show")),
    "web": Command("A sign-in link for the web page", Intent("settings.web_link")),
    "help": Command("What I can do", Intent("general.help", route="general")),
    "stats": Command("What I notice, and what came of it", Intent("observer.stats")),
    "status": Command("Whether all is well", Intent("observer.status")),
    "usage": Command("What the model has cost", Intent("usage.show")),
}
_UNLISTED = {
    "overview": Intent("agenda.overview"),
    "accounts": Intent("accounts.list"),
    "sync": Intent("accounts.sync"),
    "invite": Intent("members.invite"),
    "users": Intent("members.list"),
    "export": Intent("members.export"),
    "erase": Intent("members.erase"),
    "briefs": Intent("briefs.list"),
    "start": Intent("general.greet", route="general"),
    "cancel": Intent("general.never_mind", route="general"),
}
_COMMAND = re.compile(r"/([a-z_]+)(?:@\w+)?(?:\s+(.*))?", re.IGNORECASE | re.DOTALL)


def read(raw: str) -> Intent | str:
    """A command's intent, or else the text to read as a sentence: "/remind me at 5" is "remind me at 5"."""
    match = _COMMAND.fullmatch(raw)
    if match is None:
        return raw
    name = match[1].lower()
    if name in ("search", "find"):
        return Intent("search.find", {"text": match[2].strip()} if match[2] else {})
    if name == "remove" and re.fullmatch(r"[0-9]{0,18}", match[2] or ""):
        return Intent("members.remove", {"id": int(match[2])}) if match[2] else Intent("members.list")
    if name in MENU:
        return MENU[name].intent
    return _UNLISTED.get(name) or f"{name} {match[2] or ''}".strip()
