"""One process for Telegram, the routines and the web page."""

import asyncio
import errno
import gc
import logging
import os
import signal
import socket
import sys
import threading
from contextlib import AsyncExitStack, ExitStack, closing
from functools import partial
from typing import TYPE_CHECKING

from bot import logs, wiring
from bot.background import BackgroundTasks, Wakeup
from bot.cli.hook import ADDRESS_FILE
from bot.inbox_worker import InboxWorker
from bot.settings import Settings
from bot.watchdog import GAVE_UP, Watchdog
from bot.wiring import App
from gateway.plugins import scheduled
from gateway.subjects.settings.actions import describe_zone
from routines.scheduler.loop import SchedulerLoop
from routines.sync import idle
from store.accounts import conditions, tokens
from store.errors import UserError

if TYPE_CHECKING:
    from bot.telegram.channel import TelegramChannel
    from bot.web.server import WebServer
    from store.db.postgres import Fleet

_TELEGRAM_HEAD_START, _HEARTBEAT_SECONDS = 0.1, 1
_GRACE_SECONDS = 4
_NO_TOKEN = """\
Telegram: no bot token yet. The web page and `secondbrain chat` work without one. To get one:
  1. Open https://t.me/BotFather in Telegram and send /newbot.
  2. Choose a name and a username. BotFather answers with a token.
  3. Put TELEGRAM_BOT_TOKEN=<the token> in a file named .env here, and start again."""

_log = logging.getLogger(__name__)


def serve(settings: Settings, host: str) -> None:
    logs.start(with_text=settings.logs_text)
    if settings.ephemeral_host and not (settings.database_url and settings.secret_key):
        raise UserError(
            f"{settings.ephemeral_host} wipes this disk at each deployment, and your data would go with it. Set "
            "DATABASE_URL to a PostgreSQL database and SECONDBRAIN_SECRET_KEY to a long secret, or put "
            "SECONDBRAIN_HOME on a volume."
        )
    with wiring.open_app(settings.but(user=None), host) as app, ExitStack() as stack:
        fleet = None
        if settings.database_url:
            from store.db.postgres import Fleet

            fleet = stack.enter_context(closing(Fleet(app.database)))  # type: ignore[arg-type]
            fleet.heartbeat()
        else:
            stack.enter_context(wiring.server_lock(settings))
        listener = stack.enter_context(listen(host, settings.port))
        with wiring.data_folder_errors(settings.home):
            (settings.home / ADDRESS_FILE).write_text(wiring.local_url(host, settings.port), encoding="utf-8")
        app.recover(is_alone=fleet is None)
        asyncio.run(_run(app, settings, listener, fleet=fleet))


def listen(host: str, port: int) -> socket.socket:
    try:
        listener = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except (OSError, UnicodeError, TypeError) as error:
        code = getattr(error, "errno", None)
        if code == errno.EADDRINUSE:
            raise UserError(f"Port {port} is in use. Stop the program that has it, or set PORT to another.") from error
        cause = os.strerror(code).lower() if code and code > 0 else "no such address"
        raise UserError(f"Cannot listen on {host} port {port}: {cause}. Check --host and PORT.") from error
    # Accepted sockets inherit this. Without it, a response's second write waits 40 ms for an acknowledgement.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


async def _run(app: App, settings: Settings, listener: socket.socket, fleet: "Fleet | None") -> None:
    stop, stopping, background = Wakeup(), threading.Event(), BackgroundTasks()
    for signal_number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(signal_number, lambda *_: stop.set())
    telegram, web_token = _telegram(app, settings, background, fleet=fleet), wiring.web_token(settings)
    scheduler = SchedulerLoop(app.scheduler, app.clock, telegram.send_soon if telegram else lambda: None)

    def web_server() -> "WebServer":
        from bot.web.server import WebServer

        return WebServer(app, web_token, lambda: scheduler.problem, webhook=telegram if settings.uses_webhook else None)

    async with AsyncExitStack() as stack:
        if telegram:
            stack.push_async_callback(telegram.close)
        welcome = _welcome(app, settings, await telegram.open() if telegram else _NO_TOKEN)
        stack.push_async_callback(background.finish, _GRACE_SECONDS)
        scheduler.start()
        stack.callback(scheduler.stop)
        stack.callback(stopping.set)
        watch_mail = partial(idle.run_until_stopped, app.keyring, stopping, lambda: fleet is None or fleet.is_poller)
        threading.Thread(target=watch_mail, name="mail", daemon=True).start()
        threading.Thread(target=scheduled.watch, args=[app.plugins, stopping], name="plug-ins", daemon=True).start()
        if app.recall:
            threading.Thread(target=app.recall.run_until_stopped, args=[stopping], name="recall", daemon=True).start()
        async with asyncio.TaskGroup() as group:
            watchdog = group.create_task(Watchdog(app, scheduler, settings, has_telegram=telegram is not None).run())
            watchdog.add_done_callback(lambda _: stop.set())
            loops = [InboxWorker(app.gateway, "web", background).run(), *([telegram.run()] if telegram else [])]
            loops += [_send_heartbeats(fleet, telegram)] if fleet else []
            tasks = [watchdog, *(group.create_task(loop) for loop in loops)]
            # The web framework is slow to load, so Telegram goes first. Its visitors wait at the socket.
            await asyncio.sleep(_TELEGRAM_HEAD_START if telegram else 0)
            web = await asyncio.to_thread(web_server)
            group.create_task(web.serve([listener]))
            gc.freeze()  # What has been loaded by now stays, so there is no use in looking through it for garbage.
            print(welcome)
            if telegram:
                telegram.welcomed.set()
            await stop.wait(None)
            web.should_exit = True
            app.models.stop()
            for task in tasks:
                task.cancel()
    if not watchdog.cancelled():
        raise UserError(GAVE_UP)
    _log.info("Stopped. Whatever comes due meanwhile will be sent at the next start.")


async def _send_heartbeats(fleet: "Fleet", telegram: "TelegramChannel | None") -> None:
    while True:
        await asyncio.sleep(_HEARTBEAT_SECONDS)
        if await asyncio.to_thread(fleet.heartbeat) and telegram:
            telegram.wake()


def _telegram(app: App, settings: Settings, tasks: BackgroundTasks, fleet: "Fleet | None") -> "TelegramChannel | None":
    if settings.bot_token is None:
        with app.reading(app.owner_id) as scope:
            stale = [condition.name for condition in conditions.ongoing(scope)]
        app.health.clear_failures(*stale)
        return None
    # httpx imports its command-line client if it can, which takes a twentieth of our start. This says that it cannot.
    sys.modules.setdefault("httpx._main", None)  # type: ignore[arg-type]
    from bot.telegram.channel import TelegramChannel

    return TelegramChannel(app, settings, tasks, fleet=fleet)


def _welcome(app: App, settings: Settings, telegram: str) -> str:
    with app.writing(app.owner_id) as scope:
        link, zone = app.site.sign_in_link(tokens.issue(scope, "sign-in")), describe_zone(scope.local)
    models = ", then ".join(map(str, settings.models.roles.get("chat", ())))
    warnings = filter(None, (*settings.models.warnings, wiring.unused_sqlite_warning(app, settings)))
    notes = (f"Model: {models}\n" if models else "") + "".join(f"Warning: {warning}\n" for warning in warnings)
    return (
        f"Second Brain is running. Ctrl-C stops it.\nData: "
        f"{app.database.name if settings.database_url else settings.home}\nTime zone: {zone}\n{notes}\n"
        f"Web page: this link signs you in. It works once, within an hour.\n  {link}\n\n{telegram}\n"
    )
