"""What the store knows that bears on the meaning of a message."""

from dataclasses import dataclass, replace
from datetime import timedelta

from store import buttons, changes, inbox, outbox, questions
from store.buttons import Pressed
from store.inbox import Entry
from store.questions import Question
from store.records import Ref
from store.scope import Scope
from store.wording import Local

_MEMORY = timedelta(hours=36)


@dataclass(frozen=True)
class Situation:
    local: Local
    """As at the moment that the message was sent."""
    question: Question | None
    recent: tuple[tuple[Ref, ...], ...]
    pressed: Pressed | None = None
    edited_from: str | None = None
    """For an edit, the text before it."""
    made: Ref | None = None
    """For an edit, the record that the message had made."""


def of(scope: Scope, entry: Entry) -> Situation:
    incoming = entry.incoming
    situation = Situation(
        local=replace(scope.local, now=incoming.sent_at),
        question=questions.pending(scope, incoming.edited_at or incoming.sent_at),
        recent=_recent(scope, entry),
    )
    if incoming.kind == "press":
        return replace(situation, pressed=buttons.find(scope, incoming.text))
    if incoming.kind == "edit" and (versions := inbox.earlier_versions(scope, entry)):
        made = (change.record.ref for one in versions for change in changes.of_turn(scope, one.id) if not change.before)
        still_there = next((ref for ref in made if changes.follow(scope, ref)), None)
        return replace(situation, edited_from=versions[0].incoming.text, made=still_there)
    return situation


def _recent(scope: Scope, entry: Entry) -> tuple[tuple[Ref, ...], ...]:
    incoming = entry.incoming
    if incoming.reply_to:
        quoted = outbox.sent_as(scope, entry.channel, incoming.reply_to)
        # A reply to their own message is about whatever our answer to it was about.
        if quoted is None and (turn := inbox.turn_of(scope, entry.channel, incoming.reply_to)):
            quoted = outbox.reply_in(scope, turn)
        return (quoted.about,) if quoted and quoted.about else ()
    said = outbox.recent(scope, incoming.sent_at - _MEMORY, until=incoming.edited_at or incoming.sent_at)
    return tuple(message.about for message in said if message.about)
