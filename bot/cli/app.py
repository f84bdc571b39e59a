"""The commands of the program. Each imports what it needs when it runs, so that none pays for the others."""

import gc
import io
import os
import sys
from importlib.metadata import version
from typing import Annotated

import typer

from bot.cli import accounts, backup, chat, connect, demo, doctor, export, importing, mcp, plugins, replay, serve
from store.errors import UserError

_app = typer.Typer(add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)
_app.command()(serve.serve)
_app.command(context_settings={"ignore_unknown_options": True})(chat.chat)
_app.command()(replay.replay)
_app.command("import")(importing.import_)
_app.command()(export.export)
_app.command()(connect.connect)
_app.command()(accounts.accounts)
_app.command()(accounts.disconnect)
_app.command()(accounts.sync)
_app.command()(mcp.mcp)
_app.command()(demo.demo)
_app.command()(backup.backup)
_app.command()(backup.restore)
_app.command()(backup.move_to_postgres)
_app.command()(doctor.doctor)
_app.add_typer(plugins.app, name="plugins")
_app.command(add_help_option=False, context_settings={"ignore_unknown_options": True})(plugins.coding)
_app.command()(plugins.hook)


@_app.callback(invoke_without_command=True)
def _default(
    context: typer.Context, show_version: Annotated[bool, typer.Option("--version", help="Print the version.")] = False
) -> None:
    """Second Brain, a personal assistant that lives in Telegram. With no command, it serves."""
    if show_version:
        print(f"second-brain {version('second-brain')}")
        raise typer.Exit
    if context.invoked_subcommand is None:
        serve.serve()


def _is_unknown(words: list[str]) -> bool:
    """Whether a command line begins with a word that is none of our commands."""
    names = (one.name or getattr(one.callback, "__name__", "").replace("_", "-") for one in _app.registered_commands)
    return bool(words) and not words[0].startswith("-") and words[0] not in (*names, "plugins")


def main() -> None:
    # Most of what we hold is loaded once and kept, so looking through it after every 700 allocations finds nothing.
    gc.set_threshold(20_000)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace", line_buffering=True)
    try:
        is_plugins = _is_unknown(sys.argv[1:2]) and plugins.run_command(sys.argv[1], sys.argv[2:])
        status = None if is_plugins else _app(prog_name="secondbrain", standalone_mode=False)
    except UserError as error:
        sys.exit(" ".join(str(error).splitlines()))
    except typer.Abort:
        sys.exit(130)
    except typer.TyperException as error:
        print(f"{error.format_message()} See secondbrain --help.", file=sys.stderr)
        sys.exit(2)
    except OSError as error:
        # Python would try again to flush what could not be written, and print a second error.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(f"Cannot write {error.filename or 'the output'}: {error.strerror}. Check the disk and its space.")
    sys.exit(status)
