"""What sort of occasion an event's title names."""

import re
from typing import Literal

from store.search.similarity import plain_words

Journey = Literal["flight", "train"]

FOCUS = "Focus: "
"""Opens the title of time that is blocked for a task."""
JOURNEY_ALERT_MINUTES: dict[Journey, int] = {"flight": 180, "train": 120}

_ERRAND = re.compile(r"(?:focus|book|buy|check|pay|cancel|change|call|look|find|sort|plan|review|pack)\b")
_FLIGHT = re.compile(
    r"\b(?:flights?(?! (?:sim|school|lesson|review|training))|fly(?:ing)? (?:to|from|home|back|out))\b"
)
_FLIGHT_NUMBER = re.compile(r"✈|\b[A-Z][A-Z\d] ?\d{2,4}\b.*\b[A-Z]{3}\W+(?:to )?[A-Z]{3}\b")
_TRAIN = re.compile(r"\b(?:train|ferry)(?: (?:to|from|home|back|journey|with .* to)\b|$)|\b(?:eurostar|amtrak)\b")
MEETING_PHRASE = re.compile(
    r"\b(?:1[:-]1|1[ -]on[ -]1|one[ -](?:on|to)[ -]one|(?:catch|stand)[ -]up|check[ -]in|kick[ -]off|all[ -]hands)\b",
    re.I,
)
_MEETING = """meeting mtg call sync review interview standup catchup workshop demo kickoff retro retrospective checkin
    briefing debrief consultation negotiation pitch huddle 1on1 onboarding planning presentation"""
MEETING_WORDS = frozenset(_MEETING.split())
_ALWAYS_PERSONAL = """lesson lessons lecture dentist doctor doctors gp physio vet optician therapy haircut pickup
    dropoff playdate"""
_PERSONAL = """class classes seminar tutorial lab exam practice rehearsal club study swimming swim gym workout yoga
    pilates run running football soccer tennis ballet dance karate piano match game training birthday party wedding
    funeral concert gig cinema movie shift school nursery drive taxi bus commute travel holiday massage pt"""


def journey(title: str) -> Journey | None:
    """Say whether a title names a flight or a train, as opposed to "book a flight" or "train the new hire"."""
    words = " ".join(plain_words(title))
    if _ERRAND.match(words):
        return None
    return (
        "flight" if _FLIGHT.search(words) or _FLIGHT_NUMBER.search(title) else "train" if _TRAIN.search(words) else None
    )


def has_meeting_word(title: str) -> bool:
    return bool(MEETING_WORDS.intersection(plain_words(title)) or MEETING_PHRASE.search(title))


def is_personal(title: str) -> bool:
    """Whether it is a lesson, a journey, sport, a party or the like, whoever else is there."""
    words = set(plain_words(title))
    if title.startswith(FOCUS) or journey(title) or not words.isdisjoint(_ALWAYS_PERSONAL.split()):
        return True
    return not words.isdisjoint(_PERSONAL.split()) and not has_meeting_word(title)
