"""Mail that goes out. The user is shown all of it, and only their tap on Send sends it."""

from collections.abc import Sequence
from dataclasses import replace

from pydantic import Field

from gateway.base import NEVER_MIND, Arguments, Call, NoMatchError, Reply, say
from gateway.references import addresses
from gateway.registry import action
from gateway.subjects.accounts.actions import require_accounts
from routines.memory.related import Meeting
from store.accounts import accounts
from store.changelog import changes
from store.errors import ActionError
from store.messages.model import heading
from store.messages.wording import capitalize, join_words
from store.queues import effects
from store.queues.effects import Effect, OutgoingMail
from store.records import briefs
from store.records.events import Event
from store.records.mails import Mail
from store.records.people import ContactIndex
from store.text import first_line

_MAX_REFERENCES = 10


class Compose(Arguments):
    to: str | None = Field(
        None, description="Contacts' names or email addresses, with commas between. Not for a reply."
    )
    subject: str | None = Field(None, max_length=300)
    text: str | None = Field(None, min_length=1)
    reply_to: int | None = Field(None, description="The id of the mail that it answers.")


def _compose(call: Call, args: Compose) -> tuple[OutgoingMail, int]:
    """Build the outgoing mail, and return it with the id of the account that sends it."""
    body = capitalize(args.text or "")
    if args.reply_to is None:
        subject = " ".join((args.subject or first_line(body, 50)).split())
        outgoing = OutgoingMail(to=addresses.recipients(call, args.to or ""), subject=capitalize(subject), body=body)
        return outgoing, require_accounts(call, "mail")[0].id
    mail = call.record(Mail, args.reply_to)
    to = mail.recipients if mail.is_own and mail.recipients else [mail.reply_to or mail.sender]
    references = [*(mail.references or "").split(), *filter(None, [mail.message_id])][-_MAX_REFERENCES:]
    subject = mail.subject if mail.subject.lower().startswith("re:") else f"Re: {mail.subject}"
    thread = {"in_reply_to": mail.message_id, "references": " ".join(references) or None, "thread": mail.thread}
    return OutgoingMail(to=tuple(map(addresses.validate, to)), subject=subject, body=body, **thread), mail.account_id


@action("mails.send", "outbound", tool=True)
def send(call: Call, args: Compose) -> Reply:
    """Write a mail or a reply. The user is shown it, and it is sent only if they tap Send."""
    require_accounts(call, "mail")
    outgoing, account_id = _compose(call, args.but(text=args.text or "…"))
    if args.text is None:
        question = f"What should it say? (To {join_words(outgoing.to)})"
        return replace(send.ask(args, "text", question, NEVER_MIND), outside=True)
    return confirm(replace(call, is_approved=False), letter=outgoing, account_id=account_id)


@action("mails.draft", "write", tool=True)
def draft(call: Call, args: Compose) -> Reply:
    """Save a mail or a reply in the Drafts folder. Nothing is sent."""
    require_accounts(call, "mail")
    outgoing, account_id = _compose(call, args.but(text=args.text or "…"))
    if args.text is None:
        return draft.ask(args, "text", "What should it say?", NEVER_MIND)
    return confirm(call, letter=outgoing, account_id=account_id, as_draft=True)


class Confirm(Arguments):
    letter: OutgoingMail
    account_id: int
    as_draft: bool = False


@action("mails.confirm", "outbound")
def confirm(call: Call, args: Confirm) -> Reply:
    """Show a finished mail with its buttons; or, on a tap of those, commit it to be sent or saved."""
    outgoing, account = args.letter, accounts.get(call.scope, args.account_id)
    if account is None:
        raise ActionError("The account that it was to go from has been disconnected, so nothing was sent.")
    if call.is_approved or args.as_draft:
        effect = Effect(
            kind="draft" if args.as_draft else "send",
            account_id=account.id,
            subject=outgoing.subject,
            letter=outgoing,
            channel=call.channel,
        )
        effects.add(call.scope, effect)
        return Reply(("Saving the draft…" if args.as_draft else "Sending…",), did_write=True)
    others = [other for other in accounts.list_all(call.scope, "mail") if other != account and not outgoing.in_reply_to]
    offers = (
        confirm.approval("Send", **args.stored()),
        confirm.offer("Save as draft", once=True, typed="save draft", **args.stored(as_draft=True)),
        *(confirm.offer(f"From {other.name}", once=True, **args.stored(account_id=other.id)) for other in others),
        replace(NEVER_MIND, typed=("no", "never", "mind", "cancel", "nevermind")),
    )
    headers = (f"From: {account.name}", f"To: {', '.join(outgoing.to)}", f"Subject: {outgoing.subject}")
    lines = (heading("✉️ Not sent yet"), *headers, "", outgoing.body)
    return Reply(lines, offers, outside=outgoing.in_reply_to is not None)


class FollowUp(Arguments):
    key: str | None = None
    to: str | None = None


@action("mails.follow_up", "outbound", tool=True)
def follow_up(call: Call, args: FollowUp) -> Reply:
    """Make a mail of a follow-up draft, to its meeting's people. Left unnamed, it is the latest."""
    scope, account = call.scope, require_accounts(call, "mail")[0]
    brief = briefs.get_by_key(scope, args.key) if args.key else next(iter(briefs.newest(scope, 1, "follow_up")), None)
    event = changes.get(scope, Event, brief.event_id) if brief and brief.event_id else None
    if brief is None or event is None:
        raise NoMatchError(say("I have no such follow-up draft. Say “draft a follow-up” first."))
    if args.to:
        to: Sequence[str] = addresses.recipients(call, args.to)
    else:
        to = Meeting(scope, event.regular_occurrence(event.schedule.first), ContactIndex(scope)).addresses
    if not to:
        raise ActionError("I have no address for anyone at that meeting. Say “send the follow-up to …”.")
    body = brief.content.removeprefix(f"✍️ {brief.title}").strip()
    subject = " ".join(f"Following up: {event.title}".split())
    outgoing = OutgoingMail(to=tuple(map(addresses.validate, to)), subject=subject, body=body)
    return replace(confirm(replace(call, is_approved=False), letter=outgoing, account_id=account.id), outside=True)
