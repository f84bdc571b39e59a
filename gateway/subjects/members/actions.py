"""The people who share an installation, and what each can do with their own data."""

from dataclasses import replace

from gateway.base import NEVER_MIND, ById, Call, NoArguments, Reply, say
from gateway.language.commands import Command
from gateway.registry import action
from routines.scheduler import onboarding
from store import time_limit
from store.accounts import conditions, tokens, users
from store.accounts.users import User
from store.changelog import changes
from store.errors import ActionError
from store.messages.model import heading
from store.records.files import StoredFile
from store.spaces import memberships

_MAX_LISTED = 40


def _check_owner(call: Call) -> None:
    if not users.get(call.scope.connection, call.scope.user_id).is_owner:
        raise ActionError("Only the owner of this Second Brain can do that.")


def _describe(user: User) -> str:
    return f"{user.name or 'Someone'} (Telegram id {user.telegram_id})"


@action("members.invite", "none", commands=(Command("invite"),))
def invite(call: Call, _: NoArguments) -> Reply:
    """Give a link by which one more person can use the bot, with records of their own."""
    _check_owner(call)
    code, bot = tokens.issue(call.scope, "invite"), conditions.bot_name(call.scope)
    link = f"https://t.me/{bot}?start={code}" if bot else f"Once your bot is set up, have them send it: /start {code}"
    instructions = "Give this to one person. It works once, within a week, and they get records of their own."
    return Reply((instructions, link), secret=True)


@action("members.list", "read", commands=(Command("users"), Command("remove", pattern="")))
def list_(call: Call, _: NoArguments) -> Reply:
    """List the people who have been invited, each with a button to remove them."""
    _check_owner(call)
    members = [user for user in users.list_all(call.scope.connection) if not user.is_owner]
    if not members:
        return say("It's only you. /invite gives a link for someone else.")
    shown = members[:_MAX_LISTED]
    offers = tuple(remove.offer(f"Remove {user.id}. {user.name or ''}".strip(), id=user.id) for user in shown)
    return Reply((heading("Users"), *(f"{user.id}. {_describe(user)}" for user in members)), offers, outside=True)


@action("members.remove", "write", commands=(Command("remove", pattern=r"(?P<id>[0-9]{1,18})"),))
def remove(call: Call, args: ById) -> Reply:
    """Remove a user, by their number or Telegram id, and erase all that is theirs, after asking."""
    _check_owner(call)
    members = [member for member in users.list_all(call.scope.connection) if not member.is_owner]
    user = next((member for member in members if args.id in (member.id, member.telegram_id)), None)
    if user is None:
        raise ActionError("There is no such user. /users lists them.")
    if not call.is_approved:
        question = f"Remove {_describe(user)}? All their private records are erased, and that cannot be undone."
        return replace(say(question, offers=(remove.approval("Remove them", id=user.id), NEVER_MIND)), outside=True)
    time_limit.lift()
    memberships.leave_all(leaver := call.scope.of(user.id))
    users.remove(leaver)
    call.scope.refresh()
    return replace(say(f"Removed {_describe(user)}."), outside=True)


@action("members.export", "read", commands=(Command("export"),))
def export(call: Call, _: NoArguments) -> Reply:
    """Give the user all their records as a file."""
    elsewhere = {"web": "It is under System: “Download my records”.", "terminal": "Run: secondbrain export"}
    line = elsewhere.get(call.channel, "That file has all your records. I can import it again.")
    has_files = call.channel == "telegram" and changes.count(call.scope, StoredFile)
    more = ("It lists your photos and documents. For the files themselves, see System on the page: /web",)
    return Reply((line, *(more if has_files else ())), with_export=call.channel == "telegram")


@action("members.erase", "write", commands=(Command("erase"),), on_page=True)
def erase(call: Call, _: NoArguments) -> Reply:
    """Erase all of the user's own records, after asking."""
    if not call.is_approved:
        question = (
            "Erase all your records, accounts and history here? That cannot be undone. /export first gives you a copy."
        )
        question += " What you share stays with the others." if call.scope.household.spaces else ""
        return say(question, offers=(erase.approval("Erase everything"), NEVER_MIND))
    time_limit.lift()
    memberships.leave_all(call.scope)
    users.wipe(call.scope)
    onboarding.create_defaults(replace(call.scope, origin="routine"))
    return say("Everything of yours has been erased, but for your settings and the count of model tokens.")
