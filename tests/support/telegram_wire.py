"""The HTTP side of the fake Bot API."""

import json
from contextlib import suppress
from email import message_from_bytes, policy
from http.server import BaseHTTPRequestHandler
from urllib.parse import parse_qsl, unquote

TOKEN = "7000000001:AAE-not_a_real_token"
_TEXT_FIELDS = {"text", "parse_mode", "callback_query_id", "action", "file_id", "url", "secret_token"}
_TEXT_FIELDS |= {"photo", "voice", "document"}


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_POST(self):
        body = self.rfile.read(length := int(self.headers.get("Content-Length", 0)))
        if len(body) < length:
            raise ConnectionError("The bot was killed halfway through its request.")
        kind = self.headers.get("Content-Type", "")
        if "json" in kind:
            parameters = json.loads(body)
        elif "multipart" in kind:
            parts = message_from_bytes(f"Content-Type: {kind}\r\n\r\n".encode() + body, policy=policy.HTTP).iter_parts()
            parameters = {
                one.get_param("name", header="Content-Disposition"): one.get_payload(decode=True) for one in parts
            }
        else:
            parameters = {
                name: text if name in _TEXT_FIELDS else json.loads(text) for name, text in parse_qsl(body.decode())
            }
        token, _, method = self.path.removeprefix("/bot").partition("/")
        status, answer = self.server.fake.handle(token, method, parameters)
        # A proxy in front of the API answers with a page of its own, which quotes the address.
        payload = (f"<html>No answer for {self.path}</html>" if status == 504 else json.dumps(answer)).encode()
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(payload)))
        self.end_headers()
        self.wfile.write(payload)

    def do_GET(self):
        content = self.server.fake.files.get(unquote(self.path).removeprefix(f"/file/bot{TOKEN}/files/"))
        self.send_response(200 if content else 404)
        self.send_header("Content-Length", str(len(content or b"")))
        self.end_headers()
        self.wfile.write(content or b"")

    def handle(self):
        with suppress(ConnectionError):  # The bot gave up waiting, or was killed.
            super().handle()

    def log_message(self, *_):
        pass
