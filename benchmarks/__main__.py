"""`python -m benchmarks [NAME...]` runs those benchmarks, or all of them."""

import importlib
import sys

_ALL = [
    "understanding",
    "recall",
    "replay",
    "month",
    "punctuality",
    "pages",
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

if unknown := set(sys.argv[1:]) - set(_ALL):
    sys.exit(f"There is no benchmark called {min(unknown)}. There are: {', '.join(_ALL)}.")
for name in sys.argv[1:] or _ALL:
    module = importlib.import_module(f"benchmarks.{name}")
    print(f"\n{name}: {module.__doc__}", flush=True)
    module.main()
