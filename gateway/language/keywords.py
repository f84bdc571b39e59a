"""Finds the time that a message names, and the words that say what a question is about."""

from gateway.language import words
from gateway.language.slots.titles import Found, take_time
from gateway.language.text import Span, Text
from gateway.language.times.resolution import resolve_span, resolve_time
from gateway.language.times.when import When

_LONGEST_DAY = 5
_FRAME = (
    words.SMALL_WORDS
    | words.QUESTION_WORDS
    | words.AUXILIARIES
    | words.word_set(
        """please hey okay hi you im ive id ill we us need needs want wants like let lets help make sure just also
        there theres here be been get give add added put set create save note down new remind reminded
        reminding reminder reminders remember forget dont calendar schedule scheduled diary agenda event
        events task tasks todo list lists item items entry notification notify alert mark down so if as into
        onto any all some thanks thank"""
    )
)
_ASKING_FRAME = _FRAME | words.word_set(
    """tell show read know see check find look search got have had going coming happening planned anything
    something everything thing things time day many much next upcoming pending left still already yet again
    else currently now right say said write wrote saved notes contact contacts link links number details
    info information back open not no"""
)


def time_in(text: Text, *, spans: bool = False) -> tuple[When | None, list[Span]]:
    """The time that a message names, wherever it stands, and the stretches that say it."""
    found: Found = {"spans": spans}
    taken = take_time(text, text.whole, found, [], expected=True)
    parts = text.times.exactly(0, len(text.tokens), spans=spans) or found.get("when")
    for start in range(max(1, len(text.tokens) - _LONGEST_DAY), len(text.tokens)) if parts is None else ():
        if (closing := text.times.exactly(start, len(text.tokens))) and closing.monthdays:  # "I'm back the 21st."
            parts, taken = closing, [Span(start, len(text.tokens))]
            break
    return (resolve_span if spans else resolve_time)(parts, text.local) if parts else None, taken


def telling_words(text: Text) -> list[str]:
    """Those of a question that say what it is about, as typed."""
    _, taken = time_in(text)
    left = (text.tokens[at] for piece in text.whole.without(taken) for at in text.word_positions(piece))
    typed = (text.raw[token.start : token.end] for token in left if token.word not in _ASKING_FRAME)
    return [word.removesuffix("'s").removesuffix("’s") for word in typed]
