"""The checks that `doctor` runs. It never polls Telegram, which would take updates from a running server."""

import asyncio
import json
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import timedelta
from pathlib import Path
from typing import Literal

from bot import wiring
from bot.server import listen
from bot.settings import WEBHOOK_PATH, Settings
from bot.telegram.client import BotApiClient, BotApiError
from bot.telegram.health import FOREIGN_WEBHOOK, token_error
from bot.watchdog import disk_problem
from bot.wiring import App
from connectors import mcp_servers
from connectors.media import reader
from connectors.media.worker import EngineUnavailableError
from gateway.language.tagger import model as tagger
from gateway.subjects.settings.actions import describe_zone
from store.accounts import accounts, conditions, users
from store.errors import UserError
from store.messages.wording import pluralize
from store.queues import inbox, jobs, outbox
from store.search.vectors import VectorsUnavailableError

_OVERDUE_AFTER = timedelta(minutes=2)
_OLLAMA_PORT = 11434
_OLLAMA_CONTEXT = (
    "Ollama keeps 4,096 tokens by default, and past that drops your request in silence. "
    "Start it with OLLAMA_CONTEXT_LENGTH=16384."
)


@dataclass(frozen=True)
class CheckResult:
    level: Literal["ok", "note", "FAIL"]
    text: str


def run_all(settings: Settings) -> Iterator[CheckResult]:
    try:
        with wiring.open_app(settings) as app:
            yield from _check_store(app, settings)
            yield from _check_server(app, settings)
            yield _check_search(app)
            yield from _check_extensions(app)
    except UserError as error:
        yield CheckResult("FAIL", str(error))
    yield _check_tagger()
    for extra in ("voice", "ocr"):
        try:
            reader.require(extra)
        except EngineUnavailableError as error:
            yield CheckResult("note", str(error))
    yield from (CheckResult("FAIL", warning) for warning in settings.models.warnings)
    for role, endpoints in settings.models.roles.items():
        if endpoints:
            yield CheckResult("ok", f"Model to {role}: {', then '.join(map(str, endpoints))} (not called).")
    if any(f":{_OLLAMA_PORT}" in (endpoint.url or "") for endpoint in settings.models.roles.get("chat", ())):
        yield CheckResult("note", _OLLAMA_CONTEXT)
    yield CheckResult("ok", f"For an MCP client: {_mcp_configuration(settings)}")
    if settings.bot_token:
        yield asyncio.run(_check_telegram(BotApiClient(settings.bot_token, settings.telegram_url)))
    else:
        yield CheckResult("note", "Telegram: no bot token. Get one from @BotFather, and set TELEGRAM_BOT_TOKEN.")


def _mcp_configuration(settings: Settings) -> str:
    """Name this store, since a client starts us in another folder, where there is no `.env`. It holds no password."""
    env = {"SECONDBRAIN_HOME": str(settings.home.resolve()), "SECONDBRAIN_TZ": settings.zone}
    env |= {"DATABASE_URL": "(copy yours here)"} if settings.database_url else {}
    server = {"command": str(Path(sys.argv[0]).absolute()), "args": ["mcp"], "env": env}
    return json.dumps({"mcpServers": {"second-brain": server}})


def _check_store(app: App, settings: Settings) -> Iterator[CheckResult]:
    if damage := app.database.check_integrity():
        raise UserError(damage)
    with app.writing(app.owner_id) as scope:
        conditions.set_mark(scope, "doctor")  # Only a write shows that the disk takes one.
        zone, failures, connected = describe_zone(scope.local), inbox.failures(scope), accounts.list_all(scope)
        is_paired = users.get(scope.connection, scope.user_id).telegram_id or settings.owner_id
    yield CheckResult("ok", f"Database: {app.database.name}")
    if hint := wiring.unused_sqlite_warning(app, settings):
        yield CheckResult("note", hint)
    if low_disk := disk_problem(settings.home):
        yield CheckResult("FAIL", low_disk)
    yield CheckResult("ok", f"Time zone: {zone}")
    if settings.bot_token and not is_paired:
        yield CheckResult("note", "Nobody is paired. Open the link that the server prints, or set TELEGRAM_OWNER_ID.")
    for account in connected:
        state = f"{account.problem}. Connect it again, or try: secondbrain sync" if account.problem else "connected."
        line = f"{account.label}: {state}"
        yield CheckResult("FAIL" if account.dead_since else "note" if account.problem else "ok", line)
    if failures:
        row, error = failures[-1]
        count = pluralize(len(failures), "message")
        yield CheckResult("note", f"{count} could not be handled. The last is row {row} of the inbox table: {error}")


def _check_extensions(app: App) -> Iterator[CheckResult]:
    """Check the plug-ins, the skills and the list of MCP servers."""
    plugins, skills = (app.direct.run(app.owner_id, name, {}).data for name in ("plugins.get", "skills.get"))
    on = [plugin["name"] for plugin in plugins["items"] if plugin["on"] and not plugin["is_broken"]]
    yield CheckResult("ok", f"Plug-ins that are on: {', '.join(on) or 'none'}.")
    for plugin in plugins["items"]:
        for problem in plugin["problems"]:
            yield CheckResult("FAIL" if plugin["is_broken"] else "note", f"The {plugin['name']} plug-in: {problem}")
    yield from (CheckResult("FAIL", problem) for problem in skills["problems"])
    try:
        if servers := mcp_servers.read(app.site.data_folder):
            yield CheckResult("ok", f"MCP servers for the model: {', '.join(servers)} (not called).")
    except UserError as error:
        yield CheckResult("FAIL", str(error))


def _check_tagger() -> CheckResult:
    if fault := tagger.load_fault():
        return CheckResult(
            "note", f"Understanding: exact sentences only, since the tagger needs onnxruntime ({fault})."
        )
    return CheckResult("ok", "Understanding: exact sentences and the tagger.")


def _check_search(app: App) -> CheckResult:
    try:
        if app.recall is None:
            raise VectorsUnavailableError("SECONDBRAIN_EMBEDDINGS is off, or names a model that cannot be used")
        behind = app.recall.check()
    except VectorsUnavailableError as error:
        return CheckResult("note", f"Search goes by words alone. {error}.")
    return CheckResult("ok", f"Search by meaning is on. Changes still to be taken in: {behind:,}.")


def _check_server(app: App, settings: Settings) -> Iterator[CheckResult]:
    with app.reading(app.owner_id) as scope:
        problems = [f"{row.text} (Since {scope.local.when(row.since)}.)" for row in conditions.ongoing(scope)]
        overdue = jobs.count_overdue(scope.connection, scope.now - _OVERDUE_AFTER)
        unsent = outbox.count_pending(scope.connection, scope.now - _OVERDUE_AFTER)
    if wiring.is_served(settings, app.database):
        yield CheckResult("ok", "The server is running.")
        yield from (CheckResult("FAIL", problem) for problem in problems)
        if overdue and not problems:
            yield CheckResult(
                "FAIL", f"The scheduler is {pluralize(overdue, 'job')} behind. Read the log, and restart."
            )
    else:
        yield CheckResult("note", "The server is not running, so nothing is being sent. Start it with: secondbrain")
        yield from (CheckResult("note", f"When it last ran: {problem}") for problem in problems)
        try:
            listen("127.0.0.1", settings.port).close()
        except UserError as error:
            yield CheckResult("FAIL", str(error))
    if unsent:
        yield CheckResult("note", f"Waiting to go to Telegram: {pluralize(unsent, 'message')}.")


async def _check_telegram(client: BotApiClient) -> CheckResult:
    try:
        name = await client.username(seconds=5)
        try:
            has_webhook = bool(url := await client.webhook()) and not url.endswith(WEBHOOK_PATH)
        except BotApiError:
            has_webhook = False  # Not every Bot API server tells.
    except BotApiError as error:
        unreachable = f"Cannot reach Telegram ({error}). Check the network, and TELEGRAM_API_URL if it is set."
        return CheckResult("FAIL", token_error(error) if error.kind == "token" else unreachable)
    finally:
        await client.close()
    return (
        CheckResult("FAIL", FOREIGN_WEBHOOK) if has_webhook else CheckResult("ok", f"Telegram: the token is @{name}'s.")
    )
