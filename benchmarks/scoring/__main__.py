"""Score sets of examples on `secondbrain replay`. A set is a JSON Lines file, whose sort is told from its fields."""

import argparse
import json
from pathlib import Path

from benchmarks.scoring import conversations, messages

_SCORERS = {
    "say": conversations.score,
    "route": messages.score_routes,
    "expect": messages.score_times,
    "rrule": messages.score_repeats,
    "title_has": messages.score_titles,
    "want": messages.score_plugins,
}

parser = argparse.ArgumentParser(prog="python -m benchmarks.scoring", description=__doc__)
parser.add_argument("files", nargs="+", type=Path, metavar="FILE")
parser.add_argument("--misses", action="store_true", help="Print each row that is missed.")
arguments = parser.parse_args()
for file in arguments.files:
    try:
        rows = [json.loads(line) for line in file.read_text(encoding="utf-8-sig").split("\n") if line.strip()]
        scorer = next(scorer for field, scorer in _SCORERS.items() if field in rows[0])
    except (OSError, ValueError) as error:
        parser.error(f"{file} cannot be read: {error}")
    except (StopIteration, IndexError):
        parser.error(f"{file} has none of the fields {', '.join(_SCORERS)}.")
    score = scorer(rows)
    for miss in score.misses if arguments.misses else ():
        print(" ", miss)
    shares = (f"{name} {sum(marks) / len(marks):.2%}" for name, marks in score.marks.items())
    print(f"{file.name}: {len(rows)} rows; {'; '.join(shares)}", flush=True)
