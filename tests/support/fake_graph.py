"""Microsoft on loopback: sign-in, and Graph's calendars, contacts, mail and OneDrive."""

import base64
import re
from datetime import UTC, datetime, timedelta
from urllib.parse import urlencode

from tests.support import graph_shapes
from tests.support.fake_diary import Diary
from tests.support.fake_graph_calendar import GraphCalendar
from tests.support.fake_provider import CLIENT_ID, Answer, FakeProvider

_HOST, _ME, _LOGIN = "https://graph.microsoft.com", "/v1.0/me", r"/[^/]+/oauth2/v2\.0"
_FOLDERS = {"inbox": "inbox", "sentitems": "sent", "archive": "archive", "drafts": "drafts", "deleteditems": "bin"}
_SCOPES = {
    "calendars|events": "Calendars.ReadWrite",
    "contact": "Contacts.Read",
    "sendMail": "Mail.Send",
    "mailFolders|messages": "Mail.ReadWrite",
    "drive": "Files.Read",
}
_VALIDATION = "Validation: <b>reachability</b> + Request-Id: 1"
_BOOK = "AAMkContacts=="


class FakeGraph(GraphCalendar, FakeProvider):
    PROVIDER, CLIENT = "microsoft", (CLIENT_ID, None)
    ROUTES = (
        ("GET", f"{_LOGIN}/authorize", "authorise"),
        ("POST", f"{_LOGIN}/token", "token"),
        ("POST", f"{_LOGIN}/devicecode", "device_code"),
        *GraphCalendar.ROUTES,
        ("POST", "/v1.0/subscriptions", "subscribe"),
        ("DELETE", "/v1.0/subscriptions/([^/]+)", "unsubscribe"),
        ("GET", f"{_ME}/contacts", "list_contacts"),
        ("GET", f"{_ME}/contactFolders", "list_contact_folders"),
        ("GET", f"{_ME}/contactFolders/([^/]+)/contacts/delta", "contact_delta"),
        ("GET", f"{_ME}/mailFolders/([^/]+)/messages", "list_messages"),
        ("GET", f"{_ME}/messages/([^/]+)", "get_message"),
        ("PATCH", f"{_ME}/messages/([^/]+)", "patch_message"),
        ("POST", f"{_ME}/messages/([^/]+)/move", "move_message"),
        ("POST", f"{_ME}/messages", "create_draft"),
        ("POST", f"{_ME}/sendMail", "send_mail"),
        ("GET", rf"{_ME}/drive/root/search\(q='(.*)'\)", "search_files"),
    )

    def __init__(self, clock, address="me@outlook.example"):
        super().__init__(address, clock)
        self.diary = Diary(self)
        self.mailbox_name = "outlook_5f3a@outlook.example"
        """A mailbox need not go by the address that signs in to it."""
        self.polls = ["authorization_pending"]
        """The errors that a device code gets before its grant."""
        self.expired_status = 410
        self._states = {}

    def new_id(self):
        return f"AAMk/{next(self.numbers)}+x="

    def error(self, status, code, headers=None):
        return Answer(status, {"error": {"code": code, "message": "…"}}, headers)

    def throttled(self, seconds):
        return self.error(429, "TooManyRequests", {"Retry-After": seconds})

    def admit(self, request, scopes):
        if faults := list(graph_shapes.request_faults(request)):
            raise self.mistake(faults)
        if request.path.startswith("/v1.0/subscriptions/"):
            return
        path = f"/v1.0/{request.json['resource']}" if request.path == "/v1.0/subscriptions" else request.path
        needed = next(scope for start, scope in _SCOPES.items() if re.match(f"{_ME}/({start})", path))
        if needed not in scopes:
            raise self.mistake(f"{path} needs {needed}", 403, "ErrorAccessDenied")

    def check_answer(self, request, body):
        if request.path.startswith("/v1.0/") and body:
            self.faults += graph_shapes.answer_faults(request, body)

    def subscribe(self, request):
        """The address has to echo a token first. A second subscription to the same thing is refused."""
        body, ends = request.json, datetime.fromisoformat(request.json["expirationDateTime"])
        is_in_limits = ends - self.clock() <= timedelta(minutes=4230) and len(body["clientState"]) <= 128
        if not (is_in_limits and body["notificationUrl"].startswith("https://")):
            raise self.mistake(f"not a subscription: {body}")
        if any(one["resource"] == body["resource"] for one in self.live_subscriptions()):
            raise self.error(409, "Conflict")
        echo = self.post(body["notificationUrl"], params={"validationToken": _VALIDATION})
        if (echo.status_code, echo.text, echo.headers["Content-Type"][:10]) != (200, _VALIDATION, "text/plain"):
            raise self.error(400, "ValidationError")
        key = f"subscription-{next(self.numbers)}"
        self.subscriptions[key] = {**body, "id": key, "ends": ends}
        return Answer(201, {**body, "id": key})

    def unsubscribe(self, request, key):
        if self.subscriptions.pop(key, None) is None:
            raise self.error(404, "ResourceNotFound")
        return Answer(204)

    def announce(self, secret=None):
        def tell(one):
            notice = {"subscriptionId": one["id"], "changeType": "updated", "clientState": secret or one["clientState"]}
            return self.post(one["notificationUrl"], json={"value": [notice]}).status_code

        return [*map(tell, self.live_subscriptions())]

    def granted(self, asked):
        tokens = self.tokens(self.consented(asked), lasting="offline_access" in asked["scope"])
        return tokens | self.identity(preferred_username=self.address.title())

    def refreshed(self, token):
        return self.tokens(self.grants.pop(token), lasting=True)

    def device_code(self, request):
        self.codes[code := f"device-{next(self.numbers)}"] = request.form
        link = "https://microsoft.example/devicelogin"
        return {"device_code": code, "user_code": "HJ4K9", "verification_uri": link, "interval": 0, "expires_in": 900}

    def polled(self, form):
        if form["device_code"] not in self.codes:
            return Answer(400, {"error": "bad_verification_code"})
        if self.polls:
            error, _, description = self.polls.pop(0).partition(" ")
            return Answer(400, {"error": error, "error_description": description})
        return self.granted(self.codes.pop(form["device_code"]))

    def paged(self, request, items, state=None):
        """With a state, the last page has a link to what changes next."""
        some, following = self.page(items, request.query.get("$skiptoken"))
        if following:
            query = urlencode({**request.query, "$skiptoken": following}, safe="$")
            return {"value": some, "@odata.nextLink": f"{_HOST}{request.path}?{query}"}
        if state is None:
            return {"value": some}
        self._states[token := f"d{next(self.numbers)}"] = (self.epoch, state)
        return {"value": some, "@odata.deltaLink": f"{_HOST}{request.path}?$deltatoken={token}"}

    def delta_state(self, request):
        epoch, state = self._states.get(request.query.get("$deltatoken"), (self.epoch, None))
        if epoch != self.epoch:
            raise self.error(self.expired_status, "syncStateNotFound")
        return state

    def selected(self, request, item):
        names = request.query.get("$select", ",".join(item)).split(",")
        return {name: value for name, value in item.items() if name in ("id", "@odata.etag", *names)}

    def _contact(self, key, card):
        if card["name"] is None:
            return {"id": key, "@removed": {"reason": "deleted"}}
        born = card.get("born")
        return {
            "id": key,
            "@odata.etag": f'W/"{card["version"]}"',
            "parentFolderId": _BOOK,
            "displayName": card["name"],
            "emailAddresses": [{"name": card["name"], "address": card["email"]}] if "email" in card else [],
            "mobilePhone": card.get("phone"),
            "businessPhones": [],
            "homeAddress": {},
            "companyName": card.get("company"),
            "birthday": born and f"{'1604-' * (len(born) == 5)}{born}T11:59:00Z",
        }

    def list_contacts(self, request):
        found = [self._contact(key, card) for key, card in self.contacts.items() if card["name"]]
        return {"value": found[: int(request.query.get("$top", 10))]}

    def list_contact_folders(self, request):
        """The main folder is not among them."""
        return {"value": []}

    def contact_delta(self, request, folder):
        if folder != _BOOK:
            raise self.mistake(f"no folder {folder}", 404)
        since = self.delta_state(request) or 0
        cards = [(key, card) for key, card in self.contacts.items() if card["version"] > since]
        found = [self._contact(key, card) for key, card in cards if since or card["name"]]
        return self.paged(request, found, next(self.numbers))

    def _message(self, request, mail):
        def people(name):
            found = mail.message[name].addresses if mail.message[name] else ()
            return [{"emailAddress": {"name": one.display_name, "address": one.addr_spec}} for one in found]

        text = re.sub("<.*?>", "", mail.text)
        is_text = 'outlook.body-content-type="text"' in request.headers.get("Prefer", "")
        message = {
            "id": mail.id,
            "conversationId": mail.thread,
            "internetMessageId": mail.as_sent("Message-ID"),
            "from": people("From")[0],
            "replyTo": people("Reply-To"),
            "toRecipients": people("To"),
            "ccRecipients": people("Cc"),
            "subject": mail.message["Subject"],
            "bodyPreview": text[:255],
            "body": {"contentType": "text" if is_text else "html", "content": text if is_text else f"<p>{text}</p>"},
            "receivedDateTime": f"{mail.at.astimezone(UTC):%Y-%m-%dT%H:%M:%SZ}",
            "isRead": not mail.unread,
        }
        return self.selected(request, message)

    def list_messages(self, request, folder):
        asked, found = request.query, [one for one in self.newest() if one.folder == _FOLDERS[folder]]
        if "$search" in asked and asked.keys() & {"$filter", "$orderby"}:
            raise self.mistake("$search goes with neither $filter nor $orderby")
        if "$filter" in asked and not asked["$filter"].startswith(asked.get("$orderby", "").split(" ")[0]):
            raise self.mistake("the sort field does not lead the filter", code="InefficientFilter")
        for term in filter(None, asked.get("$filter", "").split(" and ")):
            if term == "isRead eq false":
                found = [one for one in found if one.unread]
            else:
                since = datetime.fromisoformat(term.removeprefix("receivedDateTime ge "))
                found = [one for one in found if one.at >= since]
        for word in re.fullmatch('"([^"]*)"', asked.get("$search", '""'))[1].lower().split():
            if word.startswith("from:"):
                found = [one for one in found if word[5:] in one.message["From"].lower()]
            else:
                found = [one for one in found if word in f"{one.message['Subject']} {one.text}".lower()]
        return {"value": [self._message(request, one) for one in found[: int(asked.get("$top", 10))]]}

    def _mail(self, key):
        if key not in self.mails:
            raise self.error(404, "ErrorItemNotFound")
        return self.mails[key]

    def get_message(self, request, key):
        return self._message(request, self._mail(key))

    def patch_message(self, request, key):
        self._mail(key).unread = not request.json["isRead"]
        return self.get_message(request, key)

    def move_message(self, request, key):
        mail = self._mail(key)
        mail.folder = _FOLDERS[request.json["destinationId"]]
        if 'IdType="ImmutableId"' not in request.headers.get("Prefer", ""):
            mail.id = self.new_id()
            self.mails[mail.id] = self.mails.pop(key)
        return Answer(201, self._message(request, mail))

    def _filed(self, request, folder):
        if request.headers["Content-Type"] != "text/plain":
            raise self.mistake("this fake takes mail only as MIME")
        mail = self.file(base64.b64decode(request.content, validate=True), folder)
        answered = (one for one in self.mails.values() if one.as_sent("Message-ID") == mail.as_sent("In-Reply-To"))
        mail.thread = next(answered, mail).thread
        return mail

    def create_draft(self, request):
        return Answer(201, self._message(request, self._filed(request, "drafts")))

    def send_mail(self, request):
        self._filed(request, "sent")
        return Answer(202)

    def search_files(self, request, text):
        if "'" in text.replace("''", ""):
            raise self.mistake(f"an apostrophe is not doubled: {text}")
        words = text.replace("''", "'").lower().split()
        return {
            "value": [
                {"name": name, "webUrl": f"https://files.example/{number}"}
                for number, name in enumerate(self.files)
                if all(word in name.lower() for word in words) and "(binned)" not in name
            ]
        }
