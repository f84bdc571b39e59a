"""Accounts: seeing them, syncing them, choosing where events go, inviting people, and finding files."""

from collections.abc import Callable
from functools import partial
from typing import TypeVar

from pydantic import Field

from connectors.keyring import Keyring, Services
from connectors.services import Document, ProviderError
from gateway.base import NEVER_MIND, Arguments, ById, Call, NoArguments, Reply, say
from gateway.language.commands import Command
from gateway.references import addresses
from gateway.registry import action
from gateway.subjects.accounts import calendars
from routines.sync import removal, runner
from store import event_writes
from store.accounts import accounts, sync_mappings
from store.accounts.accounts import Account, Use
from store.db.scope import Scope
from store.errors import ActionError
from store.event_writes import EventPatch
from store.messages.model import Offer, heading
from store.records.events import Event
from store.text import first_line
from store.values import Internal

T = TypeVar("T")

_CONNECT_HINT = (
    "To connect one, open System on the page (/web). Never type a password into the chat. Or run: secondbrain connect"
)
_ADD_HINT = "To add another, open System on the page (/web)."
_MAX_FILES = 6


def require_accounts(call: Call, use: Use | None) -> list[Account]:
    """Return the accounts that serve a use, at the provider that the user named if any. Raises if there are none."""
    matches = accounts.list_all(call.scope, use, call.provider)
    if matches:
        return matches
    if use == "mail":
        hint = f"{_CONNECT_HINT} google (or microsoft, or imap)."
        raise ActionError(f"No mail account is connected, so I haven't read or sent anything. {hint}")
    name = {"google": "Google", "microsoft": "Microsoft"}.get(call.provider or "", "Google or Microsoft")
    purpose = f" for {use}" if use and accounts.list_all(call.scope, provider=call.provider) else ""
    hint = f"{_CONNECT_HINT} {call.provider or 'google (or microsoft)'}"
    raise ActionError(f"No {name} account is connected{purpose}, so I haven't read or changed anything there. {hint}")


def fetch_from(call: Call, account: Account, fetch: Callable[[Services], T], *, key: object) -> T | str:
    """Fetch from an account's services, or return a line that says why not. `key` identifies the request."""
    zone = call.local.zone

    def open_and_fetch(keyring: Keyring) -> T:
        with keyring.open_services(account, zone) as services:
            return fetch(services)

    fetched = call.fetch((account.id, key), open_and_fetch)
    if isinstance(fetched, ProviderError) and fetched.reason == "dead":
        return f"⚠️ {runner.record_error(call.scope, account, fetched)}"
    return f"⚠️ {account.label}: {fetched}." if isinstance(fetched, ProviderError) else fetched


def describe_accounts(scope: Scope) -> list[str]:
    described = []
    for account in accounts.list_all(scope):
        synced = f"synced {scope.local.when(account.synced_at)}" if account.synced_at else "not synced yet"
        uses = accounts.describe_uses(scope, account)
        described.append(f"{account.id}. {account.label} · {uses} · {account.problem or synced}")
        for collection in accounts.collections(scope, account_id=account.id):
            if collection.use == "calendar":
                described.append(f"   {calendars.describe(collection)}")
            elif collection.problem:
                described.append(f"   👤 {collection.name} · {collection.problem}")
    return described


@action("accounts.list", "read", tool=True, commands=(Command("accounts"),))
def list_(call: Call, _: NoArguments) -> Reply:
    """List the connected accounts and their calendars."""
    linked = accounts.list_all(call.scope)
    if not linked:
        return say(f"No account is connected. {_CONNECT_HINT} google (or microsoft, dav or imap).")
    offers = [sync.offer("Sync now"), *calendars.offers(call.scope)]
    offers += [disconnect.offer(f"Disconnect {account.label}", id=account.id) for account in linked]
    return Reply((heading("Accounts"), *describe_accounts(call.scope), "", _ADD_HINT), tuple(offers), outside=True)


class Sync(Arguments):
    id: Internal[int | None] = None


@action("accounts.sync", "read", tool=True, commands=(Command("sync"),), on_page=True)
def sync(call: Call, args: Sync) -> Reply:
    """Sync every account now, and say how it went."""
    user_id = call.scope.user_id
    if not accounts.list_all(call.scope):
        return list_(call)
    outcomes = call.fetch("sync", lambda keyring: list(runner.sync_all(keyring, user_id, args.id)))
    assert not isinstance(outcomes, ProviderError)
    data = {"accounts": [{"ok": outcome.is_ok, "text": outcome.text} for outcome in outcomes]}
    return Reply(tuple(f"{'🔄' if outcome.is_ok else '⚠️'} {outcome.text}" for outcome in outcomes), data=data)


@action("accounts.disconnect", "write", on_page=True)
def disconnect(call: Call, args: ById) -> Reply:
    """Forget an account and what was synced from it, after asking. Nothing is changed at its provider."""
    account = accounts.get(call.scope, args.id)
    if account is None or not account.uses:
        raise ActionError("That account has been disconnected already.")
    if not call.is_approved:
        question = f"Disconnect {account.label}? What was synced from it is removed here, and stays as it is there."
        return say(question, offers=(disconnect.approval("Disconnect", id=account.id), NEVER_MIND))
    is_gone = removal.disconnect(call.scope, account)
    return say(f"Disconnected {account.label}.", None if is_gone else "What was synced from it will be gone shortly.")


class Invite(ById):
    who: str = Field(min_length=1, description="Contacts' names or email addresses, with commas between.")


@action("events.invite", "write", tool=True)
def invite(call: Call, args: Invite) -> Reply:
    """Add guests to an event. Its calendar sends the invitations, once the user has approved."""
    event, guests = call.record(Event, args.id), addresses.recipients(call, args.who)
    if sync_mappings.calendar_of(call.scope, event) is None:
        hint = f"{_CONNECT_HINT} google (or microsoft, or dav)."
        raise ActionError(f"Invitations are sent by a connected calendar, and that event is in none. {hint}")
    event = event_writes.update(call.scope, event, EventPatch.of(attendees=tuple(sorted({*event.attendees, *guests}))))
    return say(event.describe(call.local), f"Guests: {', '.join(event.attendees)}", about=(event,))


class Find(Arguments):
    text: str | None = Field(None, min_length=1)


@action("files.search", "read", tool=True)
def search(call: Call, args: Find) -> Reply:
    """Search Google Drive and OneDrive, with a button to save each result to the library."""
    drives, words = require_accounts(call, "files"), args.text
    if words is None:
        return search.ask(args, "text", "What shall I look for?")
    files, errors = [], []
    for account in drives:
        fetched = fetch_from(call, account, partial(_search_files, words), key=words)
        if isinstance(fetched, str):
            errors.append(fetched)
        else:
            files += [file for file in fetched if file.url.startswith("https://")]
    if not (files or errors):
        return Reply((f"No file matches “{first_line(words)}”.",), outside=True)
    listing, offers = [], []
    for number, file in enumerate(files, 1):
        link = {"url": file.url, "title": file.name}
        listing.append(f"{number}. {file.name} · {file.url}")
        offers.append(Offer(f"Save {number}", "links.create", link, alone=True, typed=(str(number), "save", "it")))
    return Reply((*listing, *errors), tuple(offers), outside=True)


def _search_files(words: str, services: Services) -> list[Document]:
    return services.files.search(words, _MAX_FILES) if services.files else []


@action("workspace.read", "read")
def read_workspace(call: Call, _: NoArguments) -> Reply:
    """Answer a request for Google or Microsoft that was not understood."""
    require_accounts(call, None)
    examples = (
        "“what's on my Google calendar tomorrow?”, "
        "“add lunch on Friday at 1 to Outlook” or “search Drive for the budget”"
    )
    return Reply((f"I didn't catch that, so nothing has changed. Try {examples}.",), is_guess=True)


@action("workspace.write", "write")
def write_workspace(call: Call, _: NoArguments) -> Reply:
    """Answer a request to change something at Google or Microsoft that was not understood."""
    return read_workspace(call)
