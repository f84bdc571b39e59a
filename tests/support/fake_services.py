"""Loopback fakes of the services that the built-in plug-ins use, each with its real paging, limits and errors."""

import json
import re
import threading
from datetime import date, timedelta
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, urlencode, urlsplit

from tests.support.fake_provider import Answer, Request


class FakeService:
    """A subclass gives `answer`. A body may be bytes. `failure`, while it is set, answers every request."""

    def __init__(self):
        self.requests, self.failure, fake = [], None, self

        class Handler(BaseHTTPRequestHandler):
            def do_GET(self):
                parts, content = urlsplit(self.path), self.rfile.read(int(self.headers.get("Content-Length", 0)))
                fake.requests.append(
                    request := Request(self.command, parts.path, parse_qs(parts.query), self.headers, content)
                )
                answer = fake.failure or fake.answer(request)
                answer = answer if isinstance(answer, Answer) else Answer(200, answer)
                body = answer.body if isinstance(answer.body, bytes) else json.dumps(answer.body).encode()
                self.send_response(answer.status)
                for name, value in {"Content-Length": len(body), **answer.headers}.items():
                    self.send_header(name, str(value))
                self.end_headers()
                self.wfile.write(body if answer.status != 304 else b"")

            do_POST = do_GET

            def log_message(self, *_):
                pass

        self._server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self._server.server_port}"
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._server.shutdown()
        self._server.server_close()


class Site(FakeService):
    """Serves `pages`, by path, and honours their ETags."""

    def __init__(self):
        super().__init__()
        self.pages = {}

    def answer(self, request):
        page = self.pages.get(request.path, Answer(404, b"Not found"))
        if isinstance(page, Answer):
            return page
        content = page if isinstance(page, bytes) else page.encode()
        kind = "text/html" if b"<html" in content else "application/xml"
        headers = {"ETag": f'"{hash(content)}"', "Content-Type": kind}
        return Answer(304 if request.headers.get("If-None-Match") == headers["ETag"] else 200, content, headers)


class OpenMeteo(FakeService):
    PLACES = (
        ("London", "England", "United Kingdom", "GB", 51.5, "Europe/London"),
        ("Leeds", "England", "United Kingdom", "GB", 53.8, "Europe/London"),
        ("New York", "New York", "United States", "US", 40.7, "America/New_York"),
        ("Portland", "Oregon", "United States", "US", 45.5, "America/Los_Angeles"),
        ("Portland", "Maine", "United States", "US", 43.7, "America/New_York"),
    )

    def answer(self, request):
        asked = request.query
        if request.path == "/v1/search":
            names = ("name", "admin1", "country", "country_code", "latitude", "timezone")
            found = [
                dict(zip(names, row, strict=True), longitude=0)
                for row in self.PLACES
                if row[0].lower() == asked["name"].lower()
            ]
            return {"generationtime_ms": 0.5, **({"results": found} if found else {})}
        if int(asked["forecast_days"]) > 16 or "timezone" not in asked:
            return Answer(400, {"error": True, "reason": "Forecast days is invalid"})
        days = [
            date(2027, 3, 10) + timedelta(number)
            for number in range(-int(asked["past_days"]), int(asked["forecast_days"]))
        ]
        scale = (lambda celsius: celsius * 1.8 + 32) if asked["temperature_unit"] == "fahrenheit" else float
        columns = {
            "weather_code": [63 if day.day == 11 else None if day.day == 25 else 2 for day in days],
            "temperature_2m_min": [scale(-0.3)] * len(days),
            "temperature_2m_max": [scale(10)] * len(days),
            "precipitation_probability_max": [85 if day.day == 11 else None if day.day > 20 else 3 for day in days],
        }
        return {"daily": {"time": list(map(str, days)), **{name: columns[name] for name in asked["daily"].split(",")}}}


class GitHub(FakeService):
    def __init__(self):
        super().__init__()
        self.assigned, self.reviews, self.is_incomplete = {}, {}, False

    def answer(self, request):
        if request.headers.get("Authorization") != "Bearer ghp_right":
            return Answer(401, {"message": "Bad credentials"})
        is_search = request.path == "/search/issues"
        if is_search and not re.search(r"is:(pr|issue)", request.query["q"]):
            return Answer(422, {"message": "Query must include 'is:issue' or 'is:pull-request'"})
        items = [
            {
                "id": 9000 + number,
                "number": number,
                "title": title,
                "html_url": f"https://github.example/o/lamp/issues/{number}",
            }
            | {"repository_url": f"{self.url}/repos/o/lamp"}
            for number, title in (self.reviews if is_search else self.assigned).items()
        ]
        size, page = min(100, int(request.query.get("per_page", 30))), int(request.query.get("page", 1))
        following = f'<{self.url}{request.path}?{urlencode(request.query | {"page": page + 1})}>; rel="next"'
        shown = items[(page - 1) * size : page * size]
        body = (
            {"total_count": len(items), "incomplete_results": self.is_incomplete, "items": shown}
            if is_search
            else shown
        )
        return Answer(200, body, {"Link": following} if items[page * size :] else {})


class Linear(FakeService):
    def __init__(self):
        super().__init__()
        self.issues = {}

    def add(self, number, title, state="unstarted", **fields):
        node = {
            "id": f"uuid-{number}",
            "identifier": f"ENG-{number}",
            "title": title,
            "url": f"https://linear.example/{number}",
        }
        self.issues[number] = node | {"dueDate": None, "priority": 0, "state": {"type": state}} | fields

    def answer(self, request):
        if request.headers.get("Authorization") != "lin_api_right":  # A personal key has no "Bearer".
            return Answer(
                401,
                {"errors": [{"message": "Authentication required", "extensions": {"code": "AUTHENTICATION_ERROR"}}]},
            )
        size, start = (
            int(re.search(r"first: (\d+)", request.json["query"])[1]),
            int(request.json["variables"]["after"] or 0),
        )
        if size > 250:
            return Answer(
                400, {"errors": [{"message": "Argument Validation Error", "extensions": {"code": "INVALID_INPUT"}}]}
            )
        nodes = [one for one in self.issues.values() if one["state"]["type"] not in ("completed", "canceled")]
        paging = {"hasNextPage": bool(nodes[start + size :]), "endCursor": str(start + size)}
        return {"data": {"viewer": {"assignedIssues": {"nodes": nodes[start : start + size], "pageInfo": paging}}}}


class Markets(FakeService):
    """Frankfurter and Finnhub."""

    def __init__(self):
        super().__init__()
        self.per_dollar, self.prices = {"USD": 1, "EUR": 0.9, "GBP": 0.8, "JPY": 150}, {"AAPL": 190.5, "BRK.B": 480}

    def answer(self, request):
        asked = request.query
        if request.path == "/v2/rates":
            if not {asked["base"], asked["quotes"]} <= self.per_dollar.keys():
                return Answer(422, {"message": "invalid currency"})
            rate = self.per_dollar[asked["quotes"]] / self.per_dollar[asked["base"]]
            return [{"date": "2027-03-09", "base": asked["base"], "quote": asked["quotes"], "rate": round(rate, 5)}]
        if request.headers.get("X-Finnhub-Token") != "right":
            return Answer(401, {"error": "Invalid API key."})
        if request.path == "/v1/search":
            found = [{"description": "APPLE INC", "symbol": "AAPL"}] * (asked["q"].lower() == "apple")
            return {"count": len(found), "result": found}
        price = self.prices.get(asked["symbol"], 0)
        return {"c": price, "d": 2 if price else None, "dp": 1.06 if price else None, "t": 1804676400 if price else 0}


class Ntfy(FakeService):
    def __init__(self):
        super().__init__()
        self.published = []

    def answer(self, request):
        if request.path != "/" or not re.fullmatch(r"[-_A-Za-z0-9]{1,64}", request.json["topic"]):
            return Answer(400, {"code": 40009, "http": 400, "error": "invalid request: topic invalid"})
        if len(request.json["message"].encode()) > 4096:
            return Answer(413, {"code": 41303, "http": 413, "error": "JSON body too large"})
        if request.json["topic"] == "guarded" and request.headers.get("Authorization") != "Bearer tk_right":
            return Answer(403, {"code": 40301, "http": 403, "error": "forbidden"})
        self.published.append(request.json)
        return {"id": "a", "event": "message", **request.json}
