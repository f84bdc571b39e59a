"""Builds the reply to a model's turn. Only receipts report what changed, whatever the model says."""

import re
from dataclasses import replace
from itertools import filterfalse

from gateway.assistant.tool_executor import ToolLog
from gateway.base import Reply
from gateway.language import words
from store.changelog.entries import Change
from store.messages.model import Line, Offer
from store.messages.wording import Local
from store.search import similarity

NOTHING_CHANGED = "Nothing was saved or changed."

_VERBS = """saved added created scheduled rescheduled booked moved deleted removed cancelled canceled updated changed
    set noted marked recorded logged stored sent cleared completed renamed pushed shifted postponed snoozed archived
    pinned put made done handled sorted ticked written jotted erased wiped"""
_DONE = f"(?:{'|'.join(_VERBS.split())}|taken care of)"
_FOREIGN = r"\b(?:guardad|añadid|enregistré|ajouté|gespeichert|erledigt|hinzugefügt|salvat|aggiunt|сохран|добавл)"
_CLAIM = re.compile(
    rf"\b(?:i|we)(?:['’]ve| have|['’]ll| will)?(?: \w+){{0,3}} (?:{_DONE}|remind you|keep|remember)\b"
    rf"|(?:^|[.!,:—-] *|✅ *)(?:\W*)(?:all |both |everything |\w+ )?{_DONE}\b"
    rf"|\b(?:it|that|this|they|those|your|all|both|everything|tasks?|reminders?|events?|notes?|meetings?)\b[^.!?\n]{{0,60}}?"
    rf"(?:['’]s|['’]re| is| are| was| were| been)(?: now| all)? (?:{_DONE}|gone|(?:on|in) your)\b"
    rf"|✅|{_FOREIGN}|\bconsider it\b"
    r"|(?:\b(?:is|are)|['’]s|['’]re) now\b|\bnow (?:starts|begins|ends|runs|fires|repeats)\b",
    re.IGNORECASE | re.MULTILINE,
)
_LONGEST_CLAIM = 120
_SENTENCE_END = re.compile(r"(?<=[.!?]) +")
_ASKS_FOR_TEXT = words.word_set("tell explain write summarise summarize translate describe compare suggest help give")
_OPENS_A_QUESTION = words.QUESTION_WORDS | words.AUXILIARIES | {"shall", "should", "would", "could", "can"}
_ENGLISH = words.word_set("the is are you your it of and to that with for i be has have on")


def claims_a_change(text: str) -> bool:
    return bool(_CLAIM.search(text))


def _is_question(user_text: str) -> bool:
    first, second, *_ = *similarity.plain_words(user_text), "", ""
    ends_as_question = user_text.endswith("?") and first not in ("can", "could", "would", "will")
    return second != "about" and (first in words.QUESTION_WORDS | _ASKS_FOR_TEXT or ends_as_question)


def _is_false_claim(user_text: str, text: str) -> bool:
    """Whether a turn that changed nothing says that it did. In a long answer to a question, "was moved" is history."""
    return claims_a_change(text) and not (_is_question(user_text) and len(text) > _LONGEST_CLAIM)


def _needs_denial(user_text: str, text: str, log: ToolLog) -> bool:
    """Whether the reply has to say that nothing changed.

    No list of claims is complete, so only a plain answer to a plain question, or a question back, goes without.
    """
    if log.failed_writes or claims_a_change(text):
        return True
    first, answer = next(iter(similarity.plain_words(user_text)), ""), similarity.plain_words(text)
    is_readable = first in words.QUESTION_WORDS | words.AUXILIARIES | _ASKS_FOR_TEXT or not _ENGLISH.isdisjoint(answer)
    only_asks = text.endswith("?") and not _SENTENCE_END.search(text) and answer[:1] and answer[0] in _OPENS_A_QUESTION
    return not (_is_question(user_text) and is_readable) and not only_asks


def _without_claims(text: str) -> str:
    """Drop the sentences that claim a change. In another language we can't tell which do, so drop them all."""
    plain = similarity.plain_words(text)
    if len(plain) > 4 and (_ENGLISH | {"a", "in", "at", "me", "an"}).isdisjoint(plain):
        return ""
    lines = (" ".join(filterfalse(claims_a_change, _SENTENCE_END.split(line))) for line in text.split("\n"))
    return "\n".join(lines).strip()


def build_reply(log: ToolLog, user_text: str, text: str, error: str | None) -> Reply:
    from gateway.assistant import markdown  # Its parser is slow to import, and most messages never need it.

    receipts = log.receipts
    blocks: list[list[str | Line]] = [[line for receipt in receipts for line in receipt.lines]]
    if receipts and log.failed_writes:
        blocks.append(["Part of that couldn't be done. Only what is listed here has changed."])
    shown = _without_claims(text) if receipts or log.proposals or _is_false_claim(user_text, text) else text
    blocks.append([*markdown.to_lines(shown), *filter(None, [error])])
    offers: list[Offer] = []
    if log.proposals:
        why = "This came after reading text that isn't yours, so it" if log.has_read_outside else "This"
        blocks.append([f"{why} needs your tap. Not done yet:"])
        for number, proposal in enumerate(log.proposals, 1):
            prefix = f"{number}. " if log.proposals[1:] else ""
            blocks[-1] += [prefix + proposal.lines[0], *proposal.lines[1:]]
            offers.append(replace(proposal.offer, label=f"{proposal.offer.label} {prefix[:-2]}".strip()))
    if not receipts and (log.proposals or error or _needs_denial(user_text, text, log)):
        blocks.append([NOTHING_CHANGED])
    lines = [line for block in filter(None, blocks) for line in ("", *block)][1:]
    about = tuple(dict.fromkeys(ref for receipt in receipts for ref in receipt.about))
    is_outside = log.has_read_outside or any(proposal.is_outside for proposal in log.proposals)
    is_outside = is_outside or any(receipt.outside for receipt in receipts)
    return Reply(tuple(lines), tuple(offers), about, outside=is_outside)


def interrupted(local: Local, written: list[Change]) -> Reply:
    """Report what a turn had written before it was cut short."""
    lines = (
        change.after.describe(local) if change.after else f"🗑 Deleted: {change.record.describe(local)}"
        for change in written
    )
    opening = "I was cut short while working on that, and haven't started it again. This much was done:"
    return Reply((opening, *lines), about=tuple(change.record.ref for change in written))
