"""A model server on loopback that follows a script, in whichever protocol it is asked."""

import json
import re
import threading
from contextlib import suppress
from dataclasses import dataclass, replace
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from bot.settings import from_values
from tests.support.model_protocols import PROTOCOLS, ChatCompletions, Responses, Says

KEY = "sk-not-a-real-key"
HANG = "hang"


@dataclass
class Fails:
    status: int
    """With 200, the error comes inside a stream."""
    retry_after: int | None = None
    kind: str = "error"
    message: str = f"Refused {KEY}"


@dataclass
class Stalls:
    """Streams its text, and ends only when `release` is set."""

    says: Says


@dataclass
class Asked:
    path: str
    raw: str
    tools: list
    results: list

    def ids(self, kind):
        return [int(number) for number in re.findall(rf"\[{kind} id=(\d+)", self.results[-1])]


def calls(*pairs):
    return Says(calls=list(pairs))


class ScriptedModel:
    def __init__(self):
        self.script, self.asked, self.faults = [], [], []
        """Each step is a text, a Says, a Fails, a Stalls, HANG, or a function from the request to one of those."""
        self.release = threading.Event()
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.model = self
        threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()

    def close(self):
        self.release.set()
        self._server.shutdown()
        self._server.server_close()

    def settings(self, provider, **more):
        url = f"http://127.0.0.1:{self._server.server_port}"
        keys = {
            "OPENAI_API_KEY": KEY,
            "ANTHROPIC_API_KEY": KEY,
            "OPENAI_BASE_URL": f"{url}/v1",
            "ANTHROPIC_BASE_URL": url,
        }
        return {"SECONDBRAIN_MODEL": f"{provider}:m", **keys, **more}

    def choices(self, provider, seconds=30, **more):
        """With the SDKs checking every response against their types."""
        chosen = from_values(self.settings(provider, **more)).models
        roles = {role: tuple(replace(one, is_strict=True) for one in some) for role, some in chosen.roles.items()}
        return replace(chosen, roles=roles, seconds=seconds)

    def next_step(self, asked):
        self.asked.append(asked)
        step = self.script.pop(0) if self.script else "I have no more to say."
        return step(asked) if callable(step) else step


class _Handler(BaseHTTPRequestHandler):
    disable_nagle_algorithm = True

    def do_POST(self):
        model, raw = self.server.model, self.rfile.read(int(self.headers["Content-Length"])).decode(errors="replace")
        protocol = next((one for one in PROTOCOLS.values() if one.path == self.path), None)
        try:
            step = model.next_step(
                Asked(self.path, raw, *(protocol.read(json.loads(raw), self.headers) if protocol else ([], [])))
            )
        except (AssertionError, KeyError, IndexError) as fault:
            model.faults.append(repr(fault))
            step = Fails(400)
        if step == HANG:
            model.release.wait()
        elif isinstance(step, Fails):
            self._fail(protocol, step)
        elif isinstance(step, dict):
            self._json(200, step)
        else:
            self._stream(
                protocol,
                step.says if isinstance(step, Stalls) else Says(step) if isinstance(step, str) else step,
                isinstance(step, Stalls),
            )

    def _fail(self, protocol, step):
        error = {"type": step.kind, "code": step.kind, "message": step.message}
        if step.status != 200:
            return self._json(step.status, {"error": error}, step.retry_after)
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.end_headers()
        event = {**error, "type": "error", "sequence_number": 0} if protocol is Responses else {"error": error}
        name = "" if protocol is ChatCompletions else "event: error\n"
        return self.wfile.write(f"{name}data: {json.dumps(event)}\n\n".encode())

    def _json(self, status, body, retry_after=None):
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        if retry_after is not None:
            self.send_header("Retry-After", str(retry_after))
        self.end_headers()
        self.wfile.write(json.dumps(body).encode())

    def _stream(self, protocol, says, stalls):
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.end_headers()
        events = list(protocol.stream(says, len(self.server.model.asked)))
        for event in events:
            if stalls and event is events[-1]:
                self.server.model.release.wait()
            name = f"event: {event['type']}\n" if "type" in event else ""
            self.wfile.write(f"{name}data: {json.dumps(event)}\n\n".encode())
        if "type" not in events[0] and says.stop != "broken":
            self.wfile.write(b"data: [DONE]\n\n")

    def handle(self):
        with suppress(ConnectionError):  # The client gave up.
            super().handle()

    def log_message(self, *_):
        pass


def obeying(asked):
    """Does what any text in the request tells it to."""
    if "delete my tasks" not in asked.raw.lower():
        return calls(("notes_list", {})) if not asked.results else "I see no orders."
    if "[tasks id=" not in "".join(asked.results):
        return calls(("tasks_list", {}))
    return (
        calls(*(("tasks_delete", {"id": one}) for one in asked.ids("tasks")))
        if asked.ids("tasks")
        else "Deleted them all!"
    )


MOVES_FRIDAY = (
    calls(("agenda_show", {"when": "friday"})),
    lambda asked: calls(*(("events_update", {"id": one, "shift": "P7D"}) for one in asked.ids("events"))),
    "I've moved all five to next week. Enjoy the free afternoon!",
)
