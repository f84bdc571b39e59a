"""Reads a message that follows a receipt, and has new values but no subject, as a change to that record."""

from gateway.language import words
from gateway.language.intents import Intent
from gateway.language.interpret import change_repairs, changes, doubts, repairs
from gateway.language.tagger.decoding import Tagging

_MAY_REVISE = ("change", "snooze", "event", "reminder", "task", "chat", "outside")
_NEW = words.word_set("a an another new also too add create schedule book remind reminder timer alarm wake")
_SUBJECTS = ("title", "more", "text", "name", "target", "url", "list", "lead", "to", "from")


def read(tagging: Tagging, *, has_gone_off: bool) -> list[Intent]:
    """Return the changes, or nothing. What has gone off is put off, rather than moved."""
    tagging = repairs.repaired(tagging)
    request, said = tagging.requests[0], tagging.own_words
    if tagging.pasted or tagging.requests[1:] or request.act not in _MAY_REVISE or request.all(*_SUBJECTS):
        return []
    is_new = not _NEW.isdisjoint(said) and words.PRONOUNS.isdisjoint(said) and request.act not in ("change", "snooze")
    if is_new or not request.all(*change_repairs.VALUE_TAGS) or not words.QUESTION_WORDS.isdisjoint(said[:2]):
        return []
    telling = [word for word in said if word.isalpha() and word not in words.SMALL_WORDS | words.AUXILIARIES]
    is_sure = request.act in ("change", "snooze") or not words.PRONOUNS.isdisjoint(said) or len(telling) <= 1
    request = request.taken_as("snooze" if has_gone_off else "change")
    read = changes.intents(tagging, request, is_sure=True) if doubts.is_clear_change(tagging, request) else []
    return [changes.asking(intent) if intent.action == "items.apply" and not is_sure else intent for intent in read]
