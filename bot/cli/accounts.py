"""`secondbrain sync`, `accounts` and `disconnect`"""

from typing import Annotated

import typer

from store.errors import UserError

_NO_ACCOUNTS = "No account is connected. Add one with: secondbrain connect"


def sync() -> None:
    """Sync every account now, and wait for the result."""
    from bot import settings, wiring
    from routines.sync import runner

    with wiring.open_app(settings.load()) as app:
        outcomes = list(runner.sync_all(app.keyring, app.owner_id))
    for line in [outcome.text for outcome in outcomes if outcome.is_ok] if outcomes else [_NO_ACCOUNTS]:
        print(line)
    if failed := [outcome.text for outcome in outcomes if not outcome.is_ok]:
        raise UserError(" ".join(failed))


def accounts() -> None:
    """List the connected accounts and their calendars."""
    from bot import settings, wiring
    from gateway.subjects.accounts.actions import describe_accounts

    with wiring.open_app(settings.load()) as app, app.reading(app.owner_id) as scope:
        print("\n".join(describe_accounts(scope)) or _NO_ACCOUNTS)


def disconnect(
    account: Annotated[str, typer.Argument(help="Its number, name or provider, as `accounts` lists it.")],
) -> None:
    """Forget an account and what was synced from it. Nothing is changed at its provider."""
    from bot import settings, wiring
    from routines.sync import removal, runner
    from store.accounts.accounts import list_all

    with wiring.open_app(settings.load()) as app:
        with app.writing(app.owner_id) as scope:
            matches = [
                row for row in list_all(scope) if account.lower() in (str(row.id), row.name.lower(), row.provider)
            ]
            if (count := len(matches)) != 1:
                raise UserError(f"{account!r} fits {count or 'no'} accounts. See its number in: secondbrain accounts")
            is_gone = removal.disconnect(scope, matches[0])
        if not is_gone:
            runner.sync_when_free(app.keyring, matches[0])
    print(f"Disconnected {matches[0].label}.")
