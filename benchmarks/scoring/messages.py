"""Scores single messages, each a row's `text`, by how they were read."""

import re
from datetime import date, datetime
from itertools import islice

from dateutil.rrule import rrulestr

from benchmarks.scoring.playing import Json, Score, is_title, play, rule_parts, stored

# Records that a misreading could harm, made too long before the message for "it" to mean them.
_BACKGROUND = [
    "add task oil the gate",
    "choir practice on 22 april at 7pm",
    "remind me on 23 april at 10am to return the ladder",
    {"until": "2027-03-10T14:00"},
]
_COMPARED_TIMES = 10


def _first_turns(rows: list[Json]) -> list[tuple[Json, Json]]:
    return [
        (row, result["turns"][0]) for row, result in zip(rows, play((row, [row["text"]]) for row in rows), strict=True)
    ]


def score_routes(rows: list[Json]) -> Score:
    """Rows have a `route` and an `effect`. A false write is any change by a message that asks for none."""
    (untouched,), total = play([({}, _BACKGROUND)]), Score()
    for row, result in zip(rows, play(({}, [*_BACKGROUND, row["text"]]) for row in rows), strict=True):
        turn = result["turns"][-1]
        total.mark("route", turn["route"] == row["route"])
        is_both = (turn["route"], turn["effect"]) == (row["route"], row["effect"])
        total.mark("route and effect", is_both, f"{row['text']!r}: {turn['route']}, {turn['effect']}")
        if row["effect"] != "write":
            total.mark("false writes", stored(result) != stored(untouched))
    return total


def score_times(rows: list[Json]) -> Score:
    """`expect` lists the days or moments that would do. To find no time is a miss, but is not wrong."""
    total = Score()
    for row, turn in _first_turns(rows):
        is_hit = (turn["when"] or "").startswith(tuple(row["expect"]))
        total.mark("right", is_hit, f"{row['text']!r}: {turn['when']}")
        total.mark("wrong", bool(turn["when"]) and not is_hit)
    return total


def _expansion(rule: str, first_day: str) -> list[date]:
    """List a rule's first days, or for one that counts in hours or minutes, its first moments."""
    rule = re.sub(r"(?<=UNTIL=\d{8})\w*", "T235959", rule)
    moments = list(islice(rrulestr(rule, dtstart=datetime.fromisoformat(first_day[:10])), 2000))
    is_subdaily = rule_parts(rule)["FREQ"] <= {"HOURLY", "MINUTELY"}
    return list(dict.fromkeys(moment if is_subdaily else moment.date() for moment in moments))[:_COMPARED_TIMES]


def _is_same_repeat(row: Json, rule: str, when: str) -> bool:
    begun = datetime.fromisoformat(when)
    ours = {"BYHOUR": {str(begun.hour)}, "BYMINUTE": {str(begun.minute)}} | rule_parts(rule)
    has_clock = all(
        ours[part] == values for part, values in rule_parts(row["rrule"]).items() if part in ("BYHOUR", "BYMINUTE")
    )
    begins_in_time = not row["start"] or row["start"] <= when[:10] <= str(_expansion(row["rrule"], row["start"])[0])
    has_days = any(_expansion(row["rrule"], day) == _expansion(rule, day) for day in (row["start"] or row["now"], when))
    return has_clock and begins_in_time and has_days


def score_repeats(rows: list[Json]) -> Score:
    """Ours has to give the same first ten days as the row's `rrule`, from its `start` if it has one."""
    total = Score()
    for row, turn in _first_turns(rows):
        is_hit = bool(turn["rrule"]) and _is_same_repeat(row, turn["rrule"], turn["when"])
        total.mark("right", is_hit, f"{row['text']!r}: {turn['rrule']} from {turn['when']}")
    return total


def score_titles(rows: list[Json]) -> Score:
    """The saved title has to hold `title_has` and little else. A message that is asked "when?" gets an answer."""
    total = Score()
    plays = (play((row, [row["text"], *answer]) for row in rows) for answer in ([], ["tomorrow at 9am"]))
    for row, *results in zip(rows, *plays, strict=True):
        kinds = ("reminders", "events", "tasks")
        titles = next(
            filter(None, ([one["title"] for kind in kinds for one in result["records"][kind]] for result in results)),
            [],
        )
        # Only TOPv2 labels the whole of a title.
        core, most_extra = (
            re.sub(r"(?i)^(?:my|the|an?) ", "", row["title_has"]),
            4 if row.get("source") == "topv2" else 8,
        )
        total.mark(
            "right", any(is_title(title, core, most_extra=most_extra) for title in titles), f"{row['text']!r}: {titles}"
        )
    return total


def score_plugins(rows: list[Json]) -> Score:
    """With Weather, Quotes and Feeds on, a message has to reach one of them, unless what it `want`s is "other"."""
    switches, total = [f"/plugins {name} on" for name in ("weather", "quotes", "feeds")], Score()
    for row, result in zip(rows, play((row, [*switches, row["text"]]) for row in rows), strict=True):
        is_taken = result["turns"][-1]["topic"] == "plugins"
        if row["want"] == "other":
            total.mark("others left alone", not is_taken, f"{row['text']!r} was taken")
        else:
            total.mark("reach a plug-in", is_taken, f"{row['text']!r} -> {result['turns'][-1]['reply'][:60]!r}")
    return total
