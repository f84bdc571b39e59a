"""Reading and tidying the mailbox. What a mail says is only ever shown."""

from dataclasses import replace
from functools import partial
from typing import Literal

from pydantic import Field

from connectors.keyring import Services
from connectors.services import MailQuery
from gateway import timing
from gateway.base import Arguments, ById, Call, NoArguments, NoMatchError, Reply, say
from gateway.language.times.when import When
from gateway.references import addresses
from gateway.registry import action
from gateway.subjects.accounts.actions import fetch_from, require_accounts
from routines.briefs.writing import brief_row
from store.accounts import accounts
from store.errors import ActionError
from store.messages.model import Offer, heading
from store.queues import effects
from store.queues.effects import Effect
from store.records import mails
from store.records.mails import Mail
from store.time.schedules import day_start

_MAX_LISTED = 10
_MAX_BODY_LENGTH = 3500


class Find(Arguments):
    unread: bool = False
    sender: str | None = Field(None, description="A name or an address.")
    about: str | None = None
    when: When | str | None = Field(None, description="Since when.")
    mailbox: Literal["gmail", "outlook"] | None = None


def _find(call: Call, args: Find, limit: int) -> tuple[list[Mail], list[str]]:
    """Return the matching mail, newest first, and an error line for each account that could not be read."""
    mailboxes, provider = (
        require_accounts(call, "mail"),
        {"gmail": "google", "outlook": "microsoft"}.get(args.mailbox or ""),
    )
    named = [box for box in mailboxes if box.provider == provider or (provider and f"@{args.mailbox}." in box.name)]
    since = (
        day_start(min(timing.day_range(call, args.when)[0], call.local.today), call.local.zone) if args.when else None
    )
    people = addresses.contacts(call, args.sender) if args.sender and "@" not in args.sender else []
    senders: list[str | None] = [email.value for person in people[:3] for email in person.emails[:3]] or [args.sender]
    saved, errors, scope = [], [], replace(call.scope, origin="routine")
    for account in named or mailboxes:
        for sender in senders:
            search = MailQuery(unread=args.unread, sender=sender, about=args.about, since=since, limit=limit)
            fetched = fetch_from(call, account, partial(_search, search), key=search)
            if isinstance(fetched, str):
                errors.append(fetched)
            else:
                saved += [mails.save(scope, mail.but(account_id=account.id)) for mail in fetched]
    newest = sorted({mail.id: mail for mail in saved}.values(), key=lambda mail: mail.at, reverse=True)
    return newest[:limit], list(dict.fromkeys(errors))


def _search(search: MailQuery, services: Services) -> list[Mail]:
    return services.mailbox.search(search) if services.mailbox else []


def _text(mail: Mail, services: Services) -> list[str]:
    """Fetch a mail's text. It comes in a list, since `fetch_from` gives an error as a bare string."""
    return [services.mailbox.text(mail.key) if services.mailbox else ""]


@action("mails.list", "read", tool=True)
def list_(call: Call, args: Find) -> Reply:
    """List the latest mail: all, the unread, that from someone, or that about something."""
    matches, errors = _find(call, args, _MAX_LISTED)
    title = "unread mail" if args.unread else "mail"
    title += f" from {args.sender}" if args.sender else ""
    title += f" about {args.about}" if args.about else ""
    if not matches:
        return say(*(errors or [f"No {title}."]))
    numbered = list(enumerate(matches, 1))
    lines = (f"{number}. {brief_row(mail, call.local).text}" for number, mail in numbered)
    offers = tuple(show.offer(f"Read {number}", typed=f"{number} read", id=mail.id) for number, mail in numbered)
    return say(heading(title[0].upper() + title[1:]), *lines, *errors, offers=offers, about=tuple(matches))


@action("mails.show", "read", tool=True)
def show(call: Call, args: ById) -> Reply:
    """Read one mail. That does not mark it as read."""
    mail = call.record(Mail, args.id)
    account = accounts.get(call.scope, mail.account_id)
    assert account is not None
    text = fetch_from(call, account, partial(_text, mail), key=mail.key)
    body = text if isinstance(text, str) else text[0][:_MAX_BODY_LENGTH] + "…" * (len(text[0]) > _MAX_BODY_LENGTH)
    from_mail = {"title": mail.label, "shared": mail.as_shared}
    offers = (
        Offer("Reply", "mails.send", {"reply_to": mail.id}),
        update.offer("Archive", id=mail.id, archived=True),
        *((update.offer("Mark read", id=mail.id, read=True),) if mail.unread else ()),
        Offer("Make a task", "tasks.create", from_mail, alone=True),
        Offer("Remind me", "reminders.create", from_mail, alone=True),
    )
    sender = f"{mail.sender_name} <{mail.sender}>" if mail.sender_name else mail.sender
    header = (heading(f"✉️ {mail.label}"), f"From {sender} · {call.local.when(mail.at)}")
    return say(*header, "", body, offers=offers, about=(mail,))


class Update(ById):
    archived: bool = False
    read: bool = False


@action("mails.update", "write", tool=True)
def update(call: Call, args: Update) -> Reply:
    """Archive a mail, or mark it as read."""
    mail = call.record(Mail, args.id)
    if not (args.archived or args.read):
        raise ActionError("I can archive a mail or mark it as read, but not take either back.")
    effect = Effect(kind="archive", account_id=mail.account_id, subject=mail.label, key=mail.key, channel=call.channel)
    for kind in (*(["mark_read"] * args.read), *(["archive"] * args.archived)):
        effects.add(call.scope, effect.but(kind=kind))
    status = "📥 Archiving" if args.archived else "Marking as read"
    return replace(say(f"{status}: {mail.describe(call.local)}", about=(mail,)), did_write=True)


class Pick(Find):
    verb: Literal["show", "archive", "mark_read", "reply", "task", "reminder"]
    text: str | None = None
    at: When | None = None
    """For a task or a reminder."""


@action("mails.pick", "write")
def pick(call: Call, args: Pick) -> Reply:
    """Do something with the latest mail that fits, or with none described, the one just spoken of."""
    require_accounts(call, "mail")
    mail, errors = None if args.sender or args.about else call.last_record(), list[str]()
    if not isinstance(mail, Mail):
        matches, errors = _find(call, args, 1)
        if args.verb != "show" and not (args.sender or args.about):
            raise NoMatchError(say("Which mail? Say “check my mail”, and then read the one that you mean."))
        mail = matches[0] if matches else None
    if mail is None:
        raise NoMatchError(say(*(errors or ["I can't find such a mail."])))
    if args.verb in ("task", "reminder"):
        return call.actions[f"{args.verb}s.create"](call, title=mail.label, shared=mail.as_shared, when=args.at)
    if args.verb == "reply":
        return call.actions["mails.send"](call, reply_to=mail.id, text=args.text)
    if args.verb == "show":
        return show(call, id=mail.id)
    return update(call, id=mail.id, archived=args.verb == "archive", read=args.verb == "mark_read")


@action("mails.open", "read")
def open_(call: Call, args: Find) -> Reply:
    """Read the latest mail that fits."""
    return pick(call, verb="show", **dict(args))


@action("mail.read", "read")
def read_mail(call: Call, _: NoArguments) -> Reply:
    """Answer a request to read mail that was only guessed at."""
    return replace(list_(call), is_guess=True)


@action("mail.write", "outbound")
def write_mail(call: Call, _: NoArguments) -> Reply:
    """Answer a request to send or change mail that was not understood."""
    require_accounts(call, "mail")
    examples = "“email Ana that I'm running late”, or after reading a mail, “reply: thanks” or “archive it”"
    return Reply((f"I didn't catch that, so nothing was sent or changed. Try {examples}.",), is_guess=True)
