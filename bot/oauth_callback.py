"""Waits for the end of an OAuth sign-in: a browser here coming back, or the user pasting where theirs ended."""

import os
import queue
import sys
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from connectors.oauth import SignIn
from store.accounts.accounts import Use
from store.errors import UserError

_MINUTES = 15
_INSTRUCTIONS = """\
Open this in a browser, on any device, and allow access:

{link}

On another device it ends on a page that cannot be reached. Paste that page's address here, and press Enter.
If it stops at an error with a code, such as AADSTS50194, paste that line, and I will explain it."""


def sign_in_by_browser(sign_in: SignIn, host: str) -> tuple[str, tuple[Use, ...]]:
    redirects: queue.Queue[str] = queue.Queue()

    class CallbackHandler(BaseHTTPRequestHandler):
        def do_GET(self) -> None:
            self.send_response(200 if sign_in.has_our_state(self.path) else 404)
            self.send_header("Content-Type", "text/plain")
            self.end_headers()
            if sign_in.has_our_state(self.path):
                self.wfile.write(b"You can close this page, and go back to the terminal.")
                redirects.put(self.path)

        def log_message(self, *_: object) -> None:
            """Log nothing: the request line holds the code."""

    def read_pasted() -> None:
        # Through sys.stdin, a read that is still waiting would hold a lock that Python needs in order to exit.
        pasted = b""
        with suppress(OSError, ValueError):
            while not (pasted.strip() and pasted.endswith(b"\n")) and (chunk := os.read(sys.stdin.fileno(), 65536)):
                pasted += chunk
        if pasted.strip():
            redirects.put(pasted.decode(errors="replace"))

    with ThreadingHTTPServer(("127.0.0.1", 0), CallbackHandler) as server:
        redirect = f"http://{host}:{server.server_port}"
        print(_INSTRUCTIONS.format(link=sign_in.link(redirect)))
        for target in (server.serve_forever, read_pasted):
            threading.Thread(target=target, daemon=True).start()
        try:
            return sign_in.finish(redirect, redirects.get(timeout=_MINUTES * 60))
        except queue.Empty:
            raise UserError(f"Nothing was connected: the sign-in took over {_MINUTES} minutes. Run it again.") from None
        finally:
            server.shutdown()
