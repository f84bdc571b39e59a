"""One process for Telegram, the routines and the web page."""

import asyncio
import errno
import logging
import os
import signal
import socket
import sys
import threading
from collections.abc import Iterator
from contextlib import AsyncExitStack, contextmanager
from typing import TYPE_CHECKING

import uvicorn

from bot import wiring
from bot.answering import Answerer
from bot.chores import Bell, Chores
from bot.settings import Settings
from bot.watchdog import DEAD, Watchdog
from bot.web.app import create_app
from bot.wiring import Brain
from gateway.actions.settings import zone_line
from routines.alarm import Alarm
from store import conditions, tokens
from store.errors import Problem

if TYPE_CHECKING:
    from bot.telegram.door import Door

_GRACE_SECONDS = 4
_NO_TOKEN = """\
Telegram: no bot token yet. The web page and `secondbrain chat` work without one. To get one:
  1. Open https://t.me/BotFather in Telegram and send /newbot.
  2. Choose a name and a username. BotFather answers with a token.
  3. Put TELEGRAM_BOT_TOKEN=<the token> in a file named .env here, and start again."""

_log = logging.getLogger(__name__)


class _WebServer(uvicorn.Server):
    @contextmanager
    def capture_signals(self) -> Iterator[None]:
        """Signals are ours: uvicorn would raise them again on its way out, before the rest had stopped."""
        yield


def serve(settings: Settings, host: str) -> None:
    logging.basicConfig(stream=sys.stderr, format="%(asctime)s %(message)s", datefmt="%Y-%m-%d %H:%M:%S")
    # Ours alone are raised to INFO: at that level httpx would log each address, and so the bot token.
    for name in ("bot", "gateway", "routines", "connectors"):
        logging.getLogger(name).setLevel(logging.INFO)
    logging.getLogger("apscheduler").setLevel(logging.ERROR)
    with wiring.opened(settings, host) as brain, wiring.sole_server(settings), listen(host, settings.port) as listener:
        brain.recover()
        asyncio.run(_run(brain, settings, listener))


def listen(host: str, port: int) -> socket.socket:
    try:
        listener = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except (OSError, UnicodeError, TypeError) as error:
        number = getattr(error, "errno", None)
        if number == errno.EADDRINUSE:
            raise Problem(f"Port {port} is in use. Stop the program that has it, or set PORT to another.") from error
        cause = os.strerror(number).lower() if number and number > 0 else "no such address"
        raise Problem(f"Cannot listen on {host} port {port}: {cause}. Check --host and PORT.") from error
    # Accepted sockets inherit this. Without it, a response's second write waits 40 ms for an acknowledgement.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


async def _run(brain: Brain, settings: Settings, listener: socket.socket) -> None:
    stop, chores = Bell(), Chores()
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: stop.ring())
    door = _telegram(brain, settings, chores)
    alarm = Alarm(brain.scheduler, brain.clock, door.send_soon if door else lambda: None)
    app = create_app(brain, wiring.web_token(settings), lambda: alarm.problem)
    web = _WebServer(
        uvicorn.Config(app, log_config=None, access_log=False, lifespan="off", timeout_graceful_shutdown=2)
    )
    async with AsyncExitStack() as stack:
        if door:
            stack.push_async_callback(door.close)
        print(_welcome(brain, settings, await door.open() if door else _NO_TOKEN))
        stack.push_async_callback(chores.finish, _GRACE_SECONDS)
        alarm.start()
        stack.callback(alarm.stop)
        if brain.recall:
            stopping = threading.Event()
            threading.Thread(target=brain.recall.keep_up, args=[stopping], name="recall", daemon=True).start()
            stack.callback(stopping.set)
        async with asyncio.TaskGroup() as group:
            group.create_task(web.serve([listener]))
            watch = group.create_task(Watchdog(brain, alarm, settings.home, has_telegram=door is not None).run())
            watch.add_done_callback(lambda _: stop.ring())
            loops = [Answerer(brain.gateway, "web", chores).run(), *([door.run()] if door else [])]
            tasks = [watch, *(group.create_task(loop) for loop in loops)]
            await stop.wait(None)
            web.should_exit = True
            brain.models.stop()
            for task in tasks:
                task.cancel()
    if not watch.cancelled():
        raise Problem(DEAD)
    _log.info("Stopped. Whatever comes due meanwhile will be sent at the next start.")


def _telegram(brain: Brain, settings: Settings, chores: Chores) -> "Door | None":
    if settings.bot_token is None:
        with brain.reading(brain.owner_id) as scope:
            left_over = [condition.name for condition in conditions.current(scope)]
        brain.health.recovered(*left_over)
        return None
    from bot.telegram.door import Door

    return Door(brain, settings, chores)


def _welcome(brain: Brain, settings: Settings, telegram: str) -> str:
    with brain.writing(brain.owner_id) as scope:
        link, zone = brain.site.sign_in_link(tokens.issue(scope, "sign-in")), zone_line(scope.local)
    named = ", then ".join(map(str, settings.models.roles.get("chat", ())))
    model = "".join(
        f"{line}\n"
        for line in (*([f"Model: {named}"] if named else []), *(f"Warning: {one}" for one in settings.models.warnings))
    )
    return (
        f"Second Brain is running. Ctrl-C stops it.\nData: {settings.home}\nTime zone: {zone}\n{model}\n"
        f"Web page: this link signs you in. It works once, within an hour.\n  {link}\n\n{telegram}\n"
    )
