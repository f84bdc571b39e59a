"""`secondbrain sync`, `accounts` and `disconnect`"""

from typing import Annotated

import typer

from store.errors import Problem

_NONE = "No account is connected. Add one with: secondbrain connect"


def sync() -> None:
    """Sync every account now, and wait for the result."""
    from bot import settings, wiring
    from routines.sync import running

    with wiring.opened(settings.load()) as brain:
        outcomes = list(running.every(brain.keyring, brain.owner_id))
    for line in [one.text for one in outcomes if one.is_fine] if outcomes else [_NONE]:
        print(line)
    if failed := [one.text for one in outcomes if not one.is_fine]:
        raise Problem(" ".join(failed))


def accounts() -> None:
    """List the connected accounts and their calendars."""
    from bot import settings, wiring
    from gateway.actions.accounts import lines

    with wiring.opened(settings.load()) as brain, brain.reading(brain.owner_id) as scope:
        print("\n".join(lines(scope)) or _NONE)


def disconnect(
    account: Annotated[str, typer.Argument(help="Its number, name or provider, as `accounts` lists it.")],
) -> None:
    """Forget an account and what was synced from it. Nothing is changed at its provider."""
    from bot import settings, wiring
    from routines.sync import running
    from store.accounts import every

    with wiring.opened(settings.load()) as brain, brain.writing(brain.owner_id) as scope:
        found = [one for one in every(scope) if account.lower() in (str(one.id), one.name.lower(), one.provider)]
        if len(found) != 1:
            raise Problem(f"{account!r} fits {len(found) or 'no'} accounts. Give its number from: secondbrain accounts")
        running.disconnect(scope, found[0])
    print(f"Disconnected {found[0].label}.")
