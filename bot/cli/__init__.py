"""The `secondbrain` command."""

import sys


def main() -> None:
    if sys.argv[1:] in (
        ["hook"],
        ["hook", "--wait"],
    ):  # It runs at each of a coding agent's tool calls, so loads little.
        from bot.cli import hook

        sys.exit(hook.run(is_waiter=len(sys.argv) > 2))
    from bot.cli import app

    app.main()
