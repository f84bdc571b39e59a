"""What the store knows that bears on the meaning of a message."""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from datetime import timedelta
from itertools import takewhile

from gateway.language.reading import Reading
from gateway.references import members
from store.changelog import changes
from store.changelog.entries import Change
from store.db.scope import Scope
from store.messages import buttons, questions
from store.messages.buttons import PressedButton
from store.messages.model import Button, Incoming, Message
from store.messages.questions import Question
from store.messages.wording import Local
from store.queues import inbox, outbox
from store.queues.inbox import InboxEntry
from store.records import files
from store.records.base import Ref, Shared
from store.records.files import StoredFile, Upload
from store.records.lessons import Lesson

_MEMORY = timedelta(hours=36)
_FRESH = timedelta(minutes=90)
"""How long "it" plainly means what we last spoke of. A reminder that has gone off stays fresh for all of the memory."""
_CORRECTING = re.compile(r"(?i)\b(?:actually|make|move|change|meant?|instead|no|not|sorry|due|by)\b")
_JUST_SHARED = timedelta(minutes=15)
_SAME_SEND = timedelta(seconds=2)


@dataclass(frozen=True)
class Edit:
    """The earlier version of an edited message."""

    old_text: str
    changes: tuple[Change, ...]
    """What came of the message, the answers to its questions included."""
    undoing: PressedButton | None = None
    """The Undo of what it shared, which the change log does not hold."""


@dataclass(frozen=True)
class Situation:
    local: Local
    """The user's time and formats, as at the moment that the message was sent."""
    question: Question | None = None
    recent: tuple[tuple[Ref, ...], ...] = ()
    """What our last messages were about, newest first; only the one, if the user replied to one."""
    is_fresh: bool = False
    is_reply: bool = False
    just_spoke: bool = False
    """Whether our last message came within the last few minutes."""
    earlier_texts: tuple[str, ...] = ()
    """The user's last few messages, newest first."""
    listed: tuple[Ref, ...] = ()
    """The list that "the second one" refers to."""
    offered: tuple[Button, ...] = ()
    """The buttons under our last message."""
    shared: Shared | None = None
    """What "this" is: the message replied to, or a file or forward just sent."""
    edit: Edit | None = None
    """What an edit replaces, or for a forward, the comment that Telegram sent just ahead of it."""
    last_messages: tuple[Message, ...] = ()
    """Our last messages, newest first; only the one, if the user replied to one."""
    lessons: tuple[Lesson, ...] = ()
    uploads: tuple[Upload, ...] = ()
    """The files that the message itself brings."""
    files: tuple[StoredFile, ...] = ()
    """The files that "this" is, kept or not."""
    members: tuple[str, ...] = ()
    """What the user may call the other members."""
    with_plugins: Callable[[str, Reading, Local], Reading] | None = None
    """Adds to our own reading of some words what the user's plug-ins make of them."""


def load_situation(scope: Scope, entry: InboxEntry, uploads: tuple[Upload, ...] = ()) -> Situation:
    incoming = entry.incoming
    situation = Situation(
        uploads=uploads,
        local=replace(scope.local, now=incoming.sent_at),
        question=questions.pending(scope, incoming.edited_at or incoming.sent_at),
    )
    if incoming.kind == "press":
        return situation
    situation = replace(situation, members=tuple(members.directory(scope)))
    earlier = inbox.previous_entries(scope, entry, limit=4)
    versions = inbox.earlier_versions(scope, entry) if incoming.kind == "edit" else []
    if incoming.kind == "forward" and _is_comment(incoming, earlier):
        versions = earlier[:1]
    if versions:
        written = changes.in_turns(scope, *inbox.turns_with_answers(scope, [version.id for version in versions]))
        situation = replace(
            situation, edit=Edit(versions[0].incoming.text, tuple(written), _undoing(scope, versions[0]))
        )
    situation = replace(situation, shared=_shared(incoming, earlier), lessons=tuple(changes.find(scope, Lesson)))
    texts = (other.incoming.text for other in earlier if other.incoming.kind == "text")
    situation = replace(situation, earlier_texts=tuple(texts))
    situation = _with_conversation(scope, situation, versions[-1] if versions else entry)
    pointed_at = [upload.file for upload in uploads] or files.sent_in(scope, situation.shared)
    situation = replace(situation, files=tuple(pointed_at))
    return situation if versions or _is_open(scope, situation, incoming) else replace(situation, question=None)


def _undoing(scope: Scope, entry: InboxEntry) -> PressedButton | None:
    reply = outbox.get_reply(scope, entry.id)
    stored = (
        buttons.find(scope, button.token) for button in (reply.buttons if reply else ()) if button.label == "Undo"
    )
    return next((button for button in stored if button and button.action.startswith("spaces.")), None)


def _is_open(scope: Scope, situation: Situation, incoming: Incoming) -> bool:
    """Whether words could still be the answer to our question. Its buttons go on working in any case."""
    question = situation.question
    asking = outbox.get_reply(scope, question.turn) if question and question.turn else None
    if question is None or asking is None:
        return True
    is_last = situation.last_messages[:1] == (asking,)
    if situation.is_reply and situation.last_messages:
        return is_last
    is_recent = questions.pending(scope, incoming.sent_at, within=_FRESH) is not None
    if is_last:  # Any words could be a title, but only a time answers "when?".
        return is_recent or question.wants in ("when", "place", "correction")
    since = takewhile(lambda message: message != asking, situation.last_messages)
    saved = [ref for message in since if not (message.listing or message.notice) for ref in message.about]
    if not (saved and is_recent):
        return is_recent
    # A bare time still answers "when?", unless something saved since has a time that it could be correcting.
    records = filter(None, (changes.get_by_ref(scope, ref) for ref in saved))
    is_bare = question.wants == "when" and not _CORRECTING.search(incoming.text)
    return is_bare and not any(record.planned_for for record in records)


def _is_comment(forward: Incoming, earlier: list[InboxEntry]) -> bool:
    if not earlier or earlier[0].incoming.kind != "text" or earlier[0].incoming.reply_to:
        return False
    comment, *before = (entry.incoming for entry in earlier)
    follows_forward = before and before[0].kind == "forward" and comment.sent_at - before[0].sent_at <= _SAME_SEND
    return forward.sent_at - comment.sent_at <= _SAME_SEND and not follows_forward


def _shared(incoming: Incoming, earlier: list[InboxEntry]) -> Shared | None:
    if incoming.kind == "forward":
        return incoming.shared
    if incoming.file:
        return incoming.shared.but(text="")
    if incoming.reply_to:
        return incoming.quoted
    last = earlier[0].incoming if earlier else None
    is_shareable = last is not None and (last.kind == "forward" or last.file is not None)
    return last.shared if last and is_shareable and incoming.sent_at - last.sent_at < _JUST_SHARED else None


def _named_in(scope: Scope, refs: tuple[Ref, ...], quote: str) -> tuple[Ref, ...]:
    """Narrow a list's records to those whose lines the user has quoted."""
    labels = {ref: record.label.casefold() for ref in refs if (record := changes.get_by_ref(scope, ref))}
    return tuple(ref for ref, label in labels.items() if label in quote.casefold() or quote.casefold() in label)


def _file_message(scope: Scope, about: tuple[Ref, ...]) -> Shared | None:
    """A reply to a file's receipt points at the file."""
    file = changes.get(scope, StoredFile, about[0].id) if {ref.kind for ref in about} == {StoredFile.KIND} else None
    return file.as_shared if file else None


def _with_conversation(scope: Scope, situation: Situation, original: InboxEntry) -> Situation:
    """Add our last messages as they stood when `original` was sent, since an edit means what it would have then."""
    incoming = original.incoming
    if incoming.reply_to:
        quoted = outbox.get_sent(scope, original.channel, incoming.reply_to)
        if quoted and incoming.is_quote and incoming.quoted and quoted.about[1:]:
            quoted = quoted.but(about=_named_in(scope, quoted.about, incoming.quoted.text))
        if quoted and quoted.about:
            situation = replace(situation, shared=quoted.shared or _file_message(scope, quoted.about))
        # A reply to their own message is about whatever our answer to it was about.
        if quoted is None and (turn := inbox.turn_for_message(scope, original.channel, incoming.reply_to)):
            quoted = outbox.get_reply(scope, turn)
        about = quoted.about if quoted else ()
        return replace(
            situation,
            recent=(about,) if about else (),
            listed=about,
            is_fresh=True,
            is_reply=True,
            offered=quoted.buttons if quoted else (),
            last_messages=(quoted,) if quoted else (),
        )
    sent = outbox.recent(scope, original.channel, incoming.sent_at - _MEMORY, until=incoming.sent_at, turn=original.id)
    with_records = [(at, message) for at, message in sent if message.about]
    recent = tuple(message.about for _, message in with_records)
    lists = (message.about for _, message in sent if message.listing or len(message.about) > 1)
    is_fresh = any(
        incoming.sent_at - at < _FRESH or (message.due and len(message.about) == 1) for at, message in with_records[:1]
    )
    return replace(
        situation,
        recent=recent,
        last_messages=tuple(message for _, message in sent),
        listed=next(lists, recent[0] if recent else ()),
        is_fresh=is_fresh,
        just_spoke=any(incoming.sent_at - at < _JUST_SHARED for at, _ in sent[:1]),
        offered=sent[0][1].buttons if sent and incoming.sent_at - sent[0][0] < _FRESH else (),
    )
