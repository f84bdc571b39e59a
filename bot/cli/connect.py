"""`secondbrain connect`"""

from typing import Annotated, Literal

from typer import Option


def connect(
    provider: Literal["google", "microsoft", "dav", "imap", "ics"],
    url: Annotated[
        str | None, Option(help="The server, unless the address is a well-known one; the feed, for ics.")
    ] = None,
    username: str | None = None,
    password_stdin: Annotated[bool, Option("--password-stdin", help="Read the password from standard input.")] = False,
    smtp_url: Annotated[str | None, Option(help="For imap: smtp://HOST:587 or smtps://HOST.")] = None,
    address: Annotated[str | None, Option(help="For imap: your address, if the user name is not.")] = None,
    client_id: Annotated[str | None, Option(help="Of your own OAuth client.")] = None,
    use: Annotated[str | None, Option(help="Some of calendar, contacts, mail and files, with commas between.")] = None,
    device_code: Annotated[bool, Option("--device-code", help="For microsoft: sign in with a code.")] = False,
) -> None:
    """Add an account, or mend one whose password or grant has stopped working."""
    from bot import account_prompts, settings, wiring

    flags = account_prompts.ConnectFlags(url, username, password_stdin, smtp_url, address, client_id, use, device_code)
    with wiring.open_app(settings.load()) as app:
        account_prompts.connect(app, provider, flags)
