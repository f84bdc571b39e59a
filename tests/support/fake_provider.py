"""What the fakes of Google and Graph share: a loopback server, OAuth, a mailbox, and ways to make a request fail."""

import base64
import hashlib
import itertools
import json
import re
import threading
import traceback
from dataclasses import dataclass, field
from datetime import datetime
from email import message_from_bytes, policy
from email.header import Header
from email.utils import formataddr, parseaddr
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, unquote, urlencode, urlsplit

CLIENT_ID, CLIENT_SECRET = "client-of-the-tests", "secret-of-the-tests"
LOST = "lost"
"""As a failure: the request is acted on, and the connection closes with no answer."""


class Answer(Exception):
    def __init__(self, status, body=None, headers=None):
        self.status, self.body, self.headers = status, body, headers or {}


@dataclass
class Request:
    method: str
    path: str
    lists: dict
    headers: object
    content: bytes

    @property
    def query(self):
        return {name: values[0] for name, values in self.lists.items()}

    @property
    def json(self):
        return json.loads(self.content) if self.content else {}

    @property
    def form(self):
        return {name: values[0] for name, values in parse_qs(self.content.decode()).items()}


@dataclass
class Stored:
    """A mail."""

    id: str
    thread: str
    raw: bytes
    at: datetime
    folder: str
    unread: bool = False
    message: object = field(init=False)

    def __post_init__(self):
        self.message = message_from_bytes(self.raw, policy=policy.default)

    @property
    def text(self):
        return self.message.get_body(("plain", "html")).get_content().strip()

    def as_sent(self, name):
        """A header with nothing decoded, which is how ids are compared."""
        return " ".join(message_from_bytes(self.raw).get(name, "").split())


def encoded(raw):
    return base64.urlsafe_b64encode(raw).decode().rstrip("=")


class FakeProvider:
    """A subclass gives `ROUTES`, as (method, path pattern, the name of a method), and `error` and `admit`."""

    def __init__(self, address, clock):
        self.address, self.clock = address, clock
        self.faults, self.requests = [], []
        """Faults are requests that the real service would take for a mistake of ours."""
        self.page_size = 50
        self.withheld, self.refuses_consent = set(), False
        """`refuses_consent` may be the description of the error."""
        self.mails, self.contacts, self.files = {}, {}, []
        self.subscriptions, self.post = {}, None
        """`post` takes the place of the network, for what the provider sends to a subscription's address."""
        self.epoch = 0
        """Cursors of an earlier one have expired."""
        self.numbers = itertools.count(1)
        self.codes, self.grants, self.accesses, self.issued = {}, {}, {}, []
        self._failures, self._lock = [], threading.RLock()
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _handler(self))
        self.url = f"http://127.0.0.1:{self._server.server_port}"
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()

    def close(self):
        self._server.shutdown()
        self._server.server_close()

    def fail(self, pattern, how, times=1, after=0):
        """For requests whose "METHOD target" fits. `how` is a status, an Answer, LOST, or something to do first."""
        self._failures.append((pattern, iter([*[None] * after, *[how] * times])))

    def mend(self):
        self._failures.clear()

    def asked(self, pattern):
        return [one for one in self.requests if re.search(pattern, one)]

    def mistake(self, what, status=400, code="invalid"):
        self.faults.append(what)
        return self.error(status, code)

    def serve(self, method, target, headers, content):
        with self._lock:
            line, parts = f"{method} {unquote(target)}", urlsplit(target)
            self.requests.append(line)
            due = [next(turns, None) for pattern, turns in self._failures if re.search(pattern, line)]
            how = next(filter(None, due), None)
            if isinstance(how, int | Answer):
                return self.error(how, "failure") if isinstance(how, int) else how
            if callable(how):
                how()
            try:
                answer = self._route(Request(method, parts.path, parse_qs(parts.query), headers, content))
            except Answer as refusal:
                answer = refusal
            except Exception:
                answer = self.mistake(traceback.format_exc(), 500)
            return None if how == LOST else answer if isinstance(answer, Answer) else Answer(200, answer)

    def _route(self, request):
        for method, pattern, name in self.ROUTES:
            if method == request.method and (match := re.fullmatch(pattern, request.path)):
                if name not in ("authorise", "token", "device_code"):
                    scopes = self.accesses.get(request.headers.get("Authorization", "").removeprefix("Bearer "))
                    if scopes is None:
                        raise self.error(401, "InvalidAuthenticationToken")
                    self.admit(request, scopes)
                answer = getattr(self, name)(request, *map(unquote, match.groups()))
                self.check_answer(request, answer.body if isinstance(answer, Answer) else answer)
                return answer
        raise self.mistake(f"no such method: {request.method} {request.path}", 404)

    def check_answer(self, request, body):
        """Hold an answer of the fake's own to what the real service gives."""

    def live_subscriptions(self):
        return [one for one in self.subscriptions.values() if one["ends"] > self.clock()]

    def authorise(self, request):
        asked = request.query
        is_loopback = re.fullmatch(r"http://(127\.0\.0\.1|localhost):\d+/?", asked["redirect_uri"])
        if not is_loopback or (asked["response_type"], asked["code_challenge_method"]) != ("code", "S256"):
            raise self.mistake(f"not a sign-in with PKCE to loopback: {asked}")
        self.codes[code := f"4/code-{next(self.numbers)}"] = asked
        refusal = {"error": "access_denied", "error_description": self.refuses_consent}
        given = refusal if self.refuses_consent else {"code": code}
        ending = urlencode({"state": asked["state"], **given})
        return Answer(302, None, {"Location": f"{asked['redirect_uri']}/?{ending}"})

    def token(self, request):
        form = request.form
        if (form.get("client_id"), form.get("client_secret")) != self.CLIENT:
            return Answer(401, {"error": "invalid_client"})
        if form["grant_type"] == "refresh_token":
            scopes = self.grants.get(form["refresh_token"])
            return self.refreshed(form["refresh_token"]) if scopes else Answer(400, {"error": "invalid_grant"})
        if form["grant_type"] != "authorization_code":
            return self.polled(form)
        asked = self.codes.pop(form["code"], {})
        proof = encoded(hashlib.sha256(form["code_verifier"].encode()).digest())
        if (asked.get("code_challenge"), asked.get("redirect_uri")) != (proof, form["redirect_uri"]):
            return Answer(400, {"error": "invalid_grant"})
        return self.granted(asked)

    def tokens(self, scopes, *, lasting):
        made = {"access_token": f"access-token-{next(self.numbers)}"}
        self.accesses[made["access_token"]] = scopes
        if lasting:
            made["refresh_token"] = f"refresh-token-{next(self.numbers)}"
            self.grants[made["refresh_token"]] = scopes
        self.issued += made.values()
        return {**made, "token_type": "Bearer", "expires_in": 3599, "scope": " ".join(sorted(scopes))}

    def consented(self, asked):
        return {one for one in asked["scope"].split() if not any(word in one.lower() for word in self.withheld)}

    def identity(self, **claims):
        return {"id_token": f"{encoded(b'{}')}.{encoded(json.dumps(claims).encode())}.signature"}

    def revoke(self):
        self.accesses.clear()
        self.grants.clear()

    def page(self, items, position):
        """Some items, and the next position if there is one. A listing that needs pages begins with an empty one."""
        if position is None and len(items) > self.page_size:
            return [], "0"
        end = int(position or 0) + self.page_size
        return items[end - self.page_size : end], str(end) if end < len(items) else None

    def set_contact(self, key, name=None, **details):
        """With no name, it is deleted."""
        self.contacts[key] = {"name": name, "version": next(self.numbers), **details}

    def receive(self, sender, subject, text, *, unread=True, folder="inbox", kind="plain"):
        number = next(self.numbers)
        # Exchange's ids are longer than a folded line.
        name = f"<AM0PR07MB{number:04}{'C4F1' * 8}@AM0PR07MB4000.eurprd07.prod.example.org>"
        sender, subject = formataddr(parseaddr(sender)), Header(subject).encode()
        headers = f"From: {sender}\r\nTo: {self.address}\r\nSubject: {subject}\r\nMessage-ID: {name}\r\n"
        raw = f"{headers}Content-Type: text/{kind}; charset=utf-8\r\n\r\n{text}\r\n".encode()
        return self.file(raw, folder, unread=unread)

    def file(self, raw, folder, thread=None, *, unread=False):
        key = self.new_id()
        self.mails[key] = Stored(key, thread or f"thread-{key}", raw, self.clock(), folder, unread)
        return self.mails[key]

    def folder(self, name):
        return [one for one in self.mails.values() if one.folder == name]

    def newest(self):
        return sorted(self.mails.values(), key=lambda one: one.at)[::-1]


def _handler(fake):
    class Handler(BaseHTTPRequestHandler):
        protocol_version, disable_nagle_algorithm = "HTTP/1.1", True

        def do_GET(self):
            content = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            answer = fake.serve(self.command, self.path, self.headers, content)
            if answer is None:
                self.close_connection = True
                return
            body = b"" if answer.body is None else json.dumps(answer.body).encode()
            self.send_response(answer.status)
            for name, value in {"Content-Length": len(body), **answer.headers}.items():
                self.send_header(name, str(value))
            self.end_headers()
            self.wfile.write(body)

        do_POST = do_PATCH = do_PUT = do_DELETE = do_GET

        def log_message(self, *_):
            pass

    return Handler
