"""What can be asked in a group, and its welcome. A group's turn sees the group's space and nothing else."""

from typing import Any

from gateway.base import NEVER_MIND, Call, NoArguments, NoMatchError, Reply, say
from gateway.registry import Action, action
from store.messages.wording import capitalize

_TOPICS = {
    *("general", "reminders", "tasks", "events", "notes", "files", "items", "agenda", "search", "history"),
    *("approvals", "briefs", "routines", "notices", "habits", "planning", "settings"),
}
_ALSO = {
    "spaces.welcome",
    "spaces.join",
    "spaces.apply",
    "spaces.jobs",
    "spaces.calendar",
    "lessons.convert",
    "plugins.set",
}
_NEVER = {"settings.web_link", "settings.locate", "files.search", "events.invite"}


def check_allowed(call: Call, declared: Action[Any]) -> None:
    """Refuse in a group what is one person's own: accounts, contacts, sign-in links, and anything not listed here."""
    is_allowed = declared.name in _ALSO or (declared.topic in _TOPICS and declared.name not in _NEVER)
    if call.scope.speaker_id and not is_allowed:
        raise NoMatchError(say("That is for our private chat. Here I keep only what the group shares."))


def confirm_zone(call: Call, declared: Action[Any], arguments: dict[str, Any]) -> Reply | None:
    """Ask before moving a group to another zone, since "I'm in Tokyo" is most likely about the speaker alone."""
    if not call.scope.speaker_id or declared.name != "settings.set_zone" or call.is_approved:
        return None
    question = "That would move the whole group's reminders. For your own time zone, tell me in our private chat."
    return say(question, offers=(declared.approval("Move the whole group", **arguments), NEVER_MIND))


@action("spaces.welcome", "none")
def welcome(call: Call, _: NoArguments) -> Reply:
    """Say how the assistant is used in a group."""
    return say(
        "👋 I keep this group's lists, reminders, calendar and notes. Nothing private of anyone's is said here.",
        "Reply to a message of mine, or use a command. Mentions reach me too, if my privacy mode is off.",
        "• add milk to the shopping list",
        "• remind us on Friday at 6 to put the bins out",
        "• send a morning brief here at 7",
        "• /today /tasks /reminders",
        "I answer only those whom my owner has invited. Tap Join to have the group's plans in your own agenda too.",
        offers=(join.offer("Join"),),
    )


@action("spaces.join", "none")
def join(call: Call, _: NoArguments) -> Reply:
    """Greet a member of a group. Any word or tap of theirs has made them one."""
    return say(f"{capitalize(call.scope.household.name(call.scope.actor_id))} is in.")
