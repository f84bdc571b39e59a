"""`python -m benchmarks [NAME...]` runs those benchmarks, or all of them."""

import importlib
import sys

_ALL = [
    "understanding",
    "recall",
    "speech",
    "replay",
    "month",
    "punctuality",
    "pages",
    "hook",
    "speed",
    "years",
    "birthdays",
    "crowd",
    "flood",
    "importing",
    "searching",
    "endurance",
    "faults",
]
_ON_REQUEST = ["tool_calls"]  # It needs a model.

if unknown := set(sys.argv[1:]) - {*_ALL, *_ON_REQUEST}:
    sys.exit(f"There is no benchmark called {min(unknown)}. There are: {', '.join(_ALL + _ON_REQUEST)}.")
for name in sys.argv[1:] or _ALL:
    module = importlib.import_module(f"benchmarks.{name}")
    print(f"\n{name}: {module.__doc__}", flush=True)
    module.main()
