"""The `secondbrain` command, with the clock that it is given moved by the seconds in the file that SKEW names."""

import os
from datetime import datetime, timedelta
from pathlib import Path

from bot import cli, wiring


class _Skewed(datetime):
    @classmethod
    def now(cls, tz=None):
        return datetime.now(tz) + timedelta(seconds=int(Path(os.environ["SKEW"]).read_text()))


if __name__ == "__main__":
    wiring.datetime = _Skewed
    cli.main()
