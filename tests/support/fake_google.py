"""Google on loopback: OAuth, Calendar, People, Gmail and Drive, with each request held to the discovery documents."""

import base64
import html
import re
from datetime import timedelta

from tests.support import google_discovery
from tests.support.fake_diary import Diary
from tests.support.fake_google_calendar import GoogleCalendar
from tests.support.fake_provider import CLIENT_ID, CLIENT_SECRET, Answer, FakeProvider, encoded

_GMAIL = "/gmail/v1/users/me"
_LABELS = {"inbox": "INBOX", "sent": "SENT", "drafts": "DRAFT", "bin": "TRASH"}
_WEEK = timedelta(days=7)


class FakeGoogle(GoogleCalendar, FakeProvider):
    PROVIDER, CLIENT = "google", (CLIENT_ID, CLIENT_SECRET)
    ROUTES = (
        ("GET", "/o/oauth2/v2/auth", "authorise"),
        ("POST", "/token", "token"),
        *GoogleCalendar.ROUTES,
        ("GET", "/v1/people/me/connections", "list_connections"),
        ("GET", f"{_GMAIL}/messages", "list_messages"),
        ("GET", f"{_GMAIL}/messages/([^/]+)", "get_message"),
        ("POST", f"{_GMAIL}/messages/([^/]+)/modify", "modify_message"),
        ("POST", f"{_GMAIL}/messages/send", "send_message"),
        ("POST", f"{_GMAIL}/drafts", "create_draft"),
        ("GET", "/drive/v3/files", "list_files"),
    )

    def __init__(self, clock, address="me@gmail.example"):
        super().__init__(address, clock)
        self.diary = Diary(self)
        self.is_in_testing, self._granted_at = False, None
        self.expired_status = 400
        """Of a contacts cursor. 410 is reported too."""

    def new_id(self):
        return f"a{next(self.numbers):07}"

    def error(self, status, reason, headers=None):
        return Answer(status, {"error": {"code": status, "errors": [{"reason": reason}], "message": "…"}}, headers)

    def throttled(self, seconds):
        return self.error(403, "userRateLimitExceeded", {"Retry-After": seconds})

    def admit(self, request, scopes):
        if faults := list(google_discovery.faults(request, scopes)):
            raise self.mistake(faults)

    def serve(self, *request):
        if self.is_in_testing and self._granted_at and self.clock() - self._granted_at > _WEEK:
            self.revoke()
            self._granted_at = None
        return super().serve(*request)

    def granted(self, asked):
        self._granted_at = self.clock()
        tokens = self.tokens(self.consented(asked), lasting=asked.get("access_type") == "offline")
        return tokens | (self.identity(email=self.address) if "email" in asked["scope"].split() else {})

    def refreshed(self, token):
        return self.tokens(self.grants[token], lasting=False)

    def _person(self, key, card):
        about = {"previousResourceNames": [f"people/{card['was']}"]} if "was" in card else {}
        person = {"resourceName": f"people/{key}", "etag": f"%{card['version']}", "metadata": about}
        if card["name"] is None:
            return person | {"metadata": {"deleted": True}}
        born = card.get("born", "").split("-")
        fields = {
            "names": {"displayName": card["name"]},
            "emailAddresses": "email" in card and {"value": card["email"]},
            "phoneNumbers": "phone" in card and {"value": card["phone"], "type": "mobile"},
            "organizations": "company" in card and {"name": card["company"]},
            "birthdays": born[1:] and {"date": dict(zip(("day", "month", "year"), map(int, born[::-1]), strict=False))},
        }
        return person | {name: [value] for name, value in fields.items() if value}

    def list_connections(self, request):
        asked = request.query
        shape = encoded(repr([asked.get(name) for name in ("personFields", "pageSize", "requestSyncToken")]).encode())
        epoch, version, began, its_shape = asked.get("syncToken", f"{self.epoch}/0/{self._second}/{shape}").split("/")
        if "personFields" not in asked or its_shape != shape:
            raise self.mistake(f"not the parameters of the first call: {asked}")
        if int(epoch) != self.epoch or self._second - int(began) > _WEEK.total_seconds():
            details = [{"@type": "type.googleapis.com/google.rpc.ErrorInfo", "reason": "EXPIRED_SYNC_TOKEN"}]
            raise Answer(self.expired_status, {"error": {"status": "FAILED_PRECONDITION", "details": details}})
        people = [
            self._person(key, card)
            for key, card in self.contacts.items()
            if card["version"] > int(version) and (card["name"] or "syncToken" in asked)
        ]
        some, following = self.page(people, asked.get("pageToken"))
        page = {"connections": some} if some else {}
        if following or asked.get("requestSyncToken") != "true":
            return page | ({"nextPageToken": following} if following else {})
        return page | {"nextSyncToken": f"{epoch}/{next(self.numbers)}/{began}/{shape}"}

    @property
    def _second(self):
        return int(self.clock().timestamp())

    def _fits(self, mail, term):
        if term.startswith("-"):
            return not self._fits(mail, term[1:])
        operator, value = re.fullmatch(r'(?:(\w+):)?"?(.*?)"?', term.lower()).groups()
        return {
            "in": lambda: mail.folder == value,
            "is": lambda: mail.unread == (value == "unread"),
            "from": lambda: value in mail.message["From"].lower(),
            "after": lambda: mail.at.timestamp() >= int(value),
            None: lambda: value in f"{mail.message['Subject']} {mail.text}".lower(),
        }[operator]()

    def list_messages(self, request):
        terms = re.findall(r'(?:[^\s"]|"[^"]*")+', request.query.get("q", ""))
        found = [one for one in self.newest() if one.folder != "bin" and all(self._fits(one, term) for term in terms)]
        listed = [{"id": one.id, "threadId": one.thread} for one in found[: int(request.query.get("maxResults", 100))]]
        return {"resultSizeEstimate": len(found), **({"messages": listed} if listed else {})}

    def _mail(self, key):
        if key not in self.mails:
            raise self.error(404, "notFound")
        return self.mails[key]

    def get_message(self, request, key):
        mail, wanted = self._mail(key), {name.lower() for name in request.lists.get("metadataHeaders", ())}
        found = {
            "id": key,
            "threadId": mail.thread,
            "labelIds": [*filter(None, [_LABELS.get(mail.folder), mail.unread and "UNREAD"])],
            "snippet": html.escape(re.sub("<.*?>", "", mail.text)[:200]),
            "internalDate": str(int(mail.at.timestamp() * 1000)),
        }
        if request.query.get("format") == "raw":
            return found | {"raw": base64.urlsafe_b64encode(mail.raw).decode()}
        headers = [{"name": name, "value": str(one)} for name, one in mail.message.items() if name.lower() in wanted]
        return found | {"payload": {"headers": headers} if headers else {}}

    def modify_message(self, request, key):
        mail, labels = self._mail(key), request.json.get("removeLabelIds", ())
        mail.unread &= "UNREAD" not in labels
        mail.folder = "archive" if "INBOX" in labels and mail.folder == "inbox" else mail.folder
        return {"id": key, "threadId": mail.thread}

    def _filed(self, message, folder):
        """It joins a thread only with the thread's id, both headers and the same subject."""
        mail = self.file(base64.urlsafe_b64decode(message["raw"]), folder)
        for other in (one for one in self.mails.values() if one.thread == message.get("threadId")):
            name = other.as_sent("Message-ID")
            subjects = {re.sub("(?i)^re: *", "", one.message["Subject"]) for one in (mail, other)}
            if mail.as_sent("In-Reply-To") == name and name in mail.as_sent("References") and len(subjects) == 1:
                mail.thread = other.thread
        return {"id": mail.id, "threadId": mail.thread}

    def send_message(self, request):
        return self._filed(request.json, "sent")

    def create_draft(self, request):
        return {"id": self.new_id(), "message": self._filed(request.json["message"], "drafts")}

    def list_files(self, request):
        """`files` holds names, and those in the bin end with "(binned)"."""
        query, term = request.query["q"], r"name contains '((?:[^'\\]|\\.)*)'"
        if not re.fullmatch(rf"(?:(?:{term}|trashed ?= ?false)(?: and |$))+", query):
            raise self.mistake(f"not a query: {query}")
        words = [re.sub(r"\\(.)", r"\1", word).lower() for word in re.findall(term, query)]
        return {
            "files": [
                {"name": name, "webViewLink": f"https://files.example/{number}"}
                for number, name in enumerate(self.files)
                if all(word in name.lower() for word in words) and not ("trashed" in query and "(binned)" in name)
            ]
        }
