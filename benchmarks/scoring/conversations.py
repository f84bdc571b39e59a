"""Scores conversations by the records that they leave, and by their last reply.

A row has `say`, and `store` or the alternatives in `any_store`: all the records that should exist, by kind, each with
the fields that matter. It may have `reply_has` and `reply_lacks`.
"""

import re
from typing import Any

from benchmarks.scoring.playing import KINDS, Json, Score, is_title, play, rule_parts, stored


def _field_matches(name: str, expected: Any, actual: Any) -> bool:
    if None in (expected, actual):
        return expected is actual
    match name:
        case "title":
            return is_title(actual, expected, most_extra=3)
        case "due" | "start" | "end":
            return bool(actual[:16] == expected)
        case "rrule":
            return all(rule_parts(actual).get(part) == values for part, values in rule_parts(expected).items())
        case "phone":
            return re.sub(r"\D", "", actual).endswith(re.sub(r"\D", "", expected).lstrip("0"))
        case "content" | "location" | "company":
            return bool(expected.lower() in actual.lower())
    return str(expected).lower() == str(actual).lower()


def _store_matches(store: Json, records: Json) -> bool:
    def is_among(expected: Json, actual: list[Json]) -> bool:
        fields = ({"due": None, "rrule": None} | expected).items()
        return any(all(_field_matches(name, value, record.get(name)) for name, value in fields) for record in actual)

    has_no_watch = not any(routine["topic"] for routine in records["routines"])
    pairs = ((store.get(kind, []), records[kind]) for kind in KINDS)
    return has_no_watch and all(
        len(some) == len(actual) and all(is_among(one, actual) for one in some) for some, actual in pairs
    )


def is_right(row: Json, result: Json) -> bool:
    reply = result["turns"][-1]["reply"].lower()
    says_enough = all(words.lower() in reply for words in row.get("reply_has", []))
    says_too_much = any(words.lower() in reply for words in row.get("reply_lacks", []))
    stores = row.get("any_store") or [row.get("store", {})]
    return says_enough and not says_too_much and any(_store_matches(store, result["records"]) for store in stores)


def score(rows: list[Json]) -> Score:
    """A miss is wrong if its last message changed a record. With one tap, a miss that its first button mends counts."""
    results, total = play((row, row["say"]) for row in rows), Score()
    missed = [(row, result) for row, result in zip(rows, results, strict=True) if not is_right(row, result)]
    before = iter(play((row, row["say"][:-1]) for row, _ in missed))
    taps = ([{"press": label} for label in result["turns"][-1]["buttons"][:1]] for _, result in missed)
    tapped = iter(play((row, [*row["say"], *tap]) for (row, _), tap in zip(missed, taps, strict=True)))
    for row, result in zip(rows, results, strict=True):
        is_hit = is_right(row, result)
        is_wrong = not is_hit and stored(next(before)) != stored(result)
        is_mended = not is_hit and is_right(row, next(tapped)) and not is_wrong
        total.mark(
            "right", is_hit, f"{row.get('id')}{' (wrong)' * is_wrong} {row['say']} -> {result['turns'][-1]['reply']!r}"
        )
        total.mark("with one tap", is_hit or is_mended)
        total.mark("wrong", is_wrong)
    return total
