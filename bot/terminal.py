"""The terminal door. A button is pressed by typing its label in square brackets."""

import sys
from collections.abc import Iterator
from contextlib import suppress

from bot.wiring import Brain
from connectors.formats import textfiles
from routines.scheduler import MAILING
from store import notices, outbox
from store.errors import Problem
from store.messages import MAX_MESSAGE, TOO_LONG, Incoming, Message, tidy

_UNSERVED = "(The server is not running, so nothing will be sent when it is due. Start it with: secondbrain)"
_LOOKED_BACK = 10
_MOST_NOTICES = 20


class Terminal:
    def __init__(self, brain: Brain, *, served: bool) -> None:
        self._brain = brain
        self._warn_unserved = not served

    def say(self, text: str) -> None:
        brain = self._brain
        if len(text) > MAX_MESSAGE:
            raise Problem(TOO_LONG)
        # A turn that an earlier terminal stored and never finished comes first.
        while entry := brain.gateway.claim("terminal"):
            _show(brain.gateway.take(entry).message)
        incoming = self._incoming(tidy(text))
        self.show_notices()
        turn = brain.gateway.converse(brain.owner_id, "terminal", incoming)
        _show(turn.message)
        if turn.route == "email" and turn.effect == "write":  # With no server, nothing else would send it.
            list(brain.scheduler.run_due(MAILING))
            self.show_notices()
        if self._warn_unserved and turn.effect == "write" and turn.when:
            self._warn_unserved = False
            print(_UNSERVED, file=sys.stderr)

    def show_notices(self) -> None:
        """Those of routines that deliver to the terminal. They wait here until it is next used."""
        brain = self._brain
        with brain.reading(brain.owner_id) as scope:
            waiting, local = notices.for_terminal(scope, _MOST_NOTICES), scope.local
        for notice in waiting:
            print(f"({local.when(notice.at)})")
            _show(notice.message)
            print()
        if waiting:
            with brain.writing(brain.owner_id) as scope:
                notices.mark_read(scope, [notice.id for notice in waiting])

    def converse(self) -> None:
        self.show_notices()
        for line in _typed() if sys.stdin.isatty() else textfiles.decode(sys.stdin.buffer.read()).split("\n"):
            if line.strip().lower() in ("exit", "quit", "/exit", "/quit"):
                return
            if line.strip():
                self.say(line)

    def _incoming(self, text: str) -> Incoming:
        brain = self._brain
        with brain.reading(brain.owner_id) as scope:
            shown = outbox.last_on(scope, "terminal", _LOOKED_BACK)
        for button in (button for message in shown for button in message.buttons):
            if text.casefold() == f"[{button.label}]".casefold():
                return Incoming(kind="press", text=button.token, sent_at=brain.clock())
        return Incoming(text=text, sent_at=brain.clock())


def _typed() -> Iterator[str]:
    with suppress(ImportError):
        import readline  # noqa: F401  (importing it gives `input` a history and line editing)
    print("Type a message, or a button's label such as [Undo]. Ctrl-D ends the conversation.")
    with suppress(EOFError, KeyboardInterrupt):
        while True:
            yield input("> ")
    print()


def _show(message: Message | None) -> None:
    if message:
        print(message.text)
        if message.buttons:
            print(" ".join(f"[{button.label}]" for button in message.buttons))
