"""What can be asked in a group, and its welcome. A group's turn sees the group's space and nothing else."""

from typing import Any

from gateway.base import Call, NoArguments, NoMatchError, Reply, say
from gateway.registry import Action, action
from store.accounts import conditions, users
from store.messages.wording import capitalize

_TOPICS = {
    *("general", "reminders", "tasks", "events", "notes", "files", "items", "agenda", "search", "history"),
    *("approvals", "briefs", "routines", "notices", "habits", "planning", "settings"),
}
_ALSO = {"spaces.welcome", "spaces.join", "spaces.apply", "spaces.jobs", "spaces.calendar", "lessons.convert"}
_NEVER = {"settings.web_link", "settings.locate", "files.search", "events.invite"}


def check_allowed(call: Call, declared: Action[Any]) -> None:
    """Refuse in a group what is one person's own: accounts, contacts, sign-in links, and anything not listed here."""
    is_allowed = declared.name in _ALSO or (declared.topic in _TOPICS and declared.name not in _NEVER)
    if call.scope.speaker_id and not is_allowed:
        raise NoMatchError(say("That is for our private chat. Here I keep only what the group shares."))


@action("spaces.welcome", "none")
def welcome(call: Call, _: NoArguments) -> Reply:
    """Say how the assistant is used in a group."""
    owner = users.get_owner(call.scope.connection)
    bot = f"@{(owner and conditions.bot_name(call.scope.of(owner.id))) or 'me'}"
    return say(
        "👋 I keep this group's lists, reminders, calendar and notes. Nothing private of anyone's is said here.",
        "Mention me, reply to me, or use a command:",
        f"• {bot} add milk to the shopping list",
        f"• {bot} remind us on Friday at 6 to put the bins out",
        f"• {bot} send a morning brief here at 7",
        "• /today /tasks /reminders",
        "I answer only those whom my owner has invited. Tap Join to have the group's plans in your own agenda too.",
        offers=(join.offer("Join"),),
    )


@action("spaces.join", "none")
def join(call: Call, _: NoArguments) -> Reply:
    """Greet a member of a group. Any word or tap of theirs has made them one."""
    return say(f"{capitalize(call.scope.household.name(call.scope.actor_id))} is in.")
