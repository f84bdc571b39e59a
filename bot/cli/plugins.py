"""`secondbrain plugins`, and the commands that plug-ins add."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from store.errors import ActionError, UserError

app = typer.Typer(rich_markup_mode=None)
Name = Annotated[str, typer.Argument(help="The plug-in's name.")]


@app.callback(invoke_without_command=True)
def list_(context: typer.Context) -> None:
    """List the plug-ins and skills, broken ones too."""
    if context.invoked_subcommand:
        return
    from bot import settings, wiring

    with wiring.open_app(settings.load()) as running:
        plugins, skills = (
            running.direct.run(running.owner_id, name, {}).data for name in ("plugins.get", "skills.get")
        )
    for plugin in plugins["items"]:
        state = "broken" if plugin["is_broken"] else "on" if plugin["on"] else "off"
        print(f"{plugin['name']:<12} {state:<6} {plugin['origin']}. {plugin['about']}".rstrip())
        for problem in plugin["problems"]:
            print(f"{'':<19} {problem}")
    print(f"\nSkills: {', '.join(skill['name'] for skill in skills['items'])}", *skills["problems"], sep="\n")


@app.command()
def new(name: Name) -> None:
    """Write a working plug-in into plugins/NAME in the data folder. It answers /NAME."""
    from bot import settings, subjects, wiring
    from secondbrain._plugin import NAME

    if not NAME.fullmatch(name):
        raise UserError(
            "A plug-in's name is up to 32 small letters, digits and _, beginning with a letter, as my_tool is."
        )
    if any(command.name == name for command, _ in subjects.registry().phrasebook.commands):
        raise UserError(f"/{name} is a command already. Choose another name.")
    home = settings.load().home
    folder = home / wiring.PLUGINS_FOLDER / name
    if folder.exists() or folder.with_suffix(".py").exists():
        raise UserError(f"There is a plug-in called {name} in {folder.parent} already. Choose another name.")
    source = Path(__file__).with_name("new_plugin.txt").read_text(encoding="utf-8").replace("NAME", name)
    with wiring.data_folder_errors(home):
        home.mkdir(mode=0o700, parents=True, exist_ok=True)
        folder.mkdir(parents=True)
        (folder / "__init__.py").write_text(source, encoding="utf-8")
    print(f"Wrote {folder / '__init__.py'}\nTry it, with no restart: secondbrain chat /{name}")


@app.command("set")
def set_(name: Name, setting: str, value: Annotated[str | None, typer.Argument()] = None) -> None:
    """Change a plug-in's setting. With no value it is read from standard input, as a secret should be."""
    from bot import settings, wiring

    if value is None:
        value = typer.prompt(setting, hide_input=True) if sys.stdin.isatty() else sys.stdin.readline()
    with wiring.open_app(settings.load()) as running:
        try:
            arguments = {"plugin": name, "setting": setting, "value": value.strip()}
            answer = running.direct.run(running.owner_id, "plugins.set", arguments).data
        except ActionError as error:
            raise UserError(str(error)) from None
    print(answer["receipt"])


@app.command()
def token(name: Name, renew: Annotated[bool, typer.Option("--renew", help="End the old token.")] = False) -> None:
    """Print the bearer token that opens a plug-in's routes, and nothing else."""
    from bot import settings, wiring
    from gateway.plugins import preferences

    with wiring.open_app(settings.load()) as running:
        if name not in running.plugins.catalog.sources():
            raise UserError("There is no plug-in by that name. See: secondbrain plugins")
        with running.writing(running.owner_id) as scope:
            print(preferences.token(scope, running.keyring, name, is_renewed=renew))
    if renew and name == "coding":
        typer.echo("Hooks will only spool until they have it. Beside each agent, run coding install again.", err=True)


def coding(words: Annotated[list[str] | None, typer.Argument()] = None) -> None:
    """Add our hooks to Claude Code, or remove them."""
    if not run_command("coding", words or []):
        raise UserError("The coding plug-in is not working. See: secondbrain plugins")


def hook(
    wait: Annotated[
        bool, typer.Option("--wait", help="After a stop, wait for something to wake the agent for.")
    ] = False,
) -> None:
    """Take one of Claude Code's hook events on standard input, and print the answer."""
    from bot.cli.hook import run

    raise typer.Exit(run(is_waiter=wait))


def run_command(command: str, words: list[str]) -> bool:
    """Run a plug-in's command. Return False if no plug-in has it."""
    from bot import settings, wiring
    from gateway.plugins import background

    config = settings.load()
    catalog = wiring.plugin_catalog(config)
    sources = catalog.sources()
    for names in ([command] * (command in sources), sources):  # Its namesake first, which spares loading the others.
        for loaded in catalog.load_all(names):
            if command in loaded.declared.commands:
                with wiring.open_app(config) as running:
                    background.run_command(running.plugins, running.owner_id, loaded, command=command, words=words)
                return True
    return False
