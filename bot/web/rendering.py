"""What every page shares: who it is for, the frame around it, and how values are put into words."""

import re
from collections.abc import Callable
from datetime import date, datetime
from hashlib import sha256
from pathlib import Path
from typing import Annotated, Any
from urllib.parse import unquote, urlencode

from fastapi import Depends, Request, Response
from fastapi.responses import HTMLResponse, RedirectResponse
from jinja2 import Environment, FileSystemLoader, StrictUndefined, pass_context
from jinja2.runtime import Context
from markupsafe import Markup, escape

from bot.wiring import App
from routines import kinds
from routines.notices import delivery
from store import blobs
from store.accounts import conditions
from store.accounts.accounts import PROVIDERS
from store.changelog import changes
from store.db.scope import Scope
from store.messages import buttons, notices
from store.messages.model import Line, Message
from store.messages.notices import Notice
from store.messages.wording import MONTHS, WEEKDAYS, Local, capitalize, pluralize
from store.queues import outbox
from store.records import people
from store.records.files import format_size
from store.time.repeats import Repeat

SHOWN_TYPES = ("image/jpeg", "image/png", "image/gif", "image/webp", "audio/ogg", "audio/mpeg", "audio/mp4")
"""What a browser may show in place. Anything else, a PDF or an SVG too, can hold a script, and is only downloaded."""

_URL = re.compile(r"""(https?://[^\s<>"]*[^\s<>".,;:!?)\]'])""", re.IGNORECASE)
_OWN_PAGE = re.compile(r"[a-z]*(?:\?[\w=&%+.~-]*)?", re.ASCII)
_MAX_UNSEEN_COUNT = 99
_SOURCES = {"import": "Imported"} | {str(provider): name for provider, name in PROVIDERS.items()}


class SignedOutError(Exception):
    pass


def _user(request: Request) -> int:
    if request.state.user_id is None:
        raise SignedOutError
    return int(request.state.user_id)


async def _form(request: Request) -> dict[str, str]:
    return {name: value for name, value in (await request.form()).items() if isinstance(value, str)}


UserId = Annotated[int, Depends(_user)]
PostedForm = Annotated[dict[str, str], Depends(_form)]


def submission_key(form: dict[str, str]) -> str | None:
    """Take a form's `once` out of it, and return what is the same if that very form is sent again."""
    once = form.pop("once", None)
    return f"{form_key(once)}{_digest(sorted(form.items()))}" if once else None


def form_key(once: str) -> str:
    """Return how a form's every `submission_key` begins, whatever was typed in it."""
    return _digest(once)


def _digest(value: object) -> str:
    return sha256(ascii(value).encode()).hexdigest()[:16]


def _parse_due(text: str) -> date | datetime:
    return datetime.fromisoformat(text) if "T" in text else date.fromisoformat(text)


@pass_context
def _when(context: Context, text: str) -> str:
    return str(context["local"].when(_parse_due(text)))


@pass_context
def _clock(context: Context, text: str) -> str:
    return str(context["local"].clock(datetime.fromisoformat(text).time())) if "T" in text else ""


@pass_context
def _repeat(context: Context, rule: str) -> str:
    return str(context["local"].repeat(Repeat.parse(rule)))


@pass_context
def _is_past(context: Context, text: str) -> bool:
    due, local = _parse_due(text), context["local"]
    return bool(due < local.now if isinstance(due, datetime) else due < local.today)


def _linkify(text: str) -> Markup:
    """Escape text, and make its web addresses clickable."""
    link = Markup('<a href="{0}" rel="noreferrer noopener">{0}</a>')
    return Markup("").join(
        link.format(part) if index % 2 else escape(part) for index, part in enumerate(_URL.split(text))
    )


def _readable(url: str) -> str:
    """Give a file's address as its path, which a browser will not open from a page but a person can copy."""
    if not url.lower().startswith("file://"):
        return url
    path = unquote(url[7:])
    if re.match(r"/[A-Za-z]:/", path):
        return path[1:].replace("/", "\\")
    return path if path.startswith("/") else f"//{path}"


def address(page: str, /, **params: object) -> str:
    """Build a relative address, so that the page also works under a proxy's sub-path."""
    query = urlencode({name: value for name, value in params.items() if value not in (None, "")})
    return f"{page}?{query}" if query else page


_TEMPLATES = Environment(
    loader=FileSystemLoader(Path(__file__).with_name("templates")),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
_TEMPLATES.filters.update(
    when=_when,
    clock=_clock,
    repeat=_repeat,
    linked=_linkify,
    headline=capitalize,
    counted=pluralize,
    readable=_readable,
    birthday=people.describe_birthday,
)
_TEMPLATES.filters["in_order"] = lambda records: sorted(
    records, key=lambda record: record.get("start") or record["due"]
)
_TEMPLATES.filters["size"], _TEMPLATES.globals["MAX_FILE_BYTES"] = format_size, blobs.MAX_BYTES
_TEMPLATES.tests.update(
    shown=SHOWN_TYPES.__contains__, past=_is_past, clickable=lambda url: re.match(r"(?i)https?://", url)
)
_TEMPLATES.globals.update(
    root="",
    new_once=buttons.new_token,
    address=address,
    KINDS=kinds.capabilities(),
    MONTHS=MONTHS,
    WEEKDAYS=WEEKDAYS,
    SOURCES=_SOURCES,
)


def template(name: str, status: int = 200, /, **values: Any) -> Response:
    return HTMLResponse(_TEMPLATES.get_template(name).render(values), status)


def redirect_to(page: str, turn: int | None = None) -> Response:
    """Redirect to one of our own pages, showing the receipt of a turn."""
    page = page if _OWN_PAGE.fullmatch(page) else ""
    return RedirectResponse(f"./{page}{'&' if '?' in page else '?'}done={turn}" if turn else f"./{page}", 303)


def new_notices(scope: Scope, limit: int) -> list[Notice]:
    return [notice for notice in notices.newest(scope, limit, unseen=True) if not delivery.is_finished(scope, notice)]


def _beside_its_brief(receipt: Message) -> Message:
    """Shorten a receipt that is a whole brief, with chat's buttons, for a page that shows the brief itself."""
    undo = tuple(button for button in receipt.buttons if button.label == "Undo")
    return Message(lines=(Line(text="Written afresh."),), buttons=undo)


class Pages:
    def __init__(self, app: App, scheduler_problem: Callable[[], str | None]) -> None:
        self.app, self._scheduler_problem = app, scheduler_problem

    def query(self, user_id: int, name: str, /, **arguments: Any) -> dict[str, Any]:
        args = {field: value for field, value in arguments.items() if value not in (None, "")}
        return self.app.direct.run(user_id, name, args).data

    def local(self, user_id: int) -> Local:
        with self.app.reading(user_id) as scope:
            return scope.local

    def render(self, request: Request, name: str, tab: str, status: int = 200, /, **values: Any) -> Response:
        params = dict(request.query_params)
        turn_id = params.pop("done", "")
        with self.app.reading(_user(request)) as scope:
            receipt = outbox.get_reply(scope, int(turn_id)) if re.fullmatch(r"[0-9]{1,9}", turn_id) else None
            receipt = _beside_its_brief(receipt) if receipt and receipt.brief and tab == "briefs" else receipt
            problems = [*(condition.text for condition in conditions.ongoing(scope)), self._scheduler_problem()]
            frame: dict[str, Any] = {
                "local": scope.local,
                "tab": tab,
                "params": params,
                "here": address(request.url.path.rpartition("/")[2] if request.method == "GET" else tab, **params),
                "receipt": receipt,
                "spent": buttons.spent(scope, [button.token for button in receipt.buttons]) if receipt else set(),
                "unseen": len(new_notices(scope, _MAX_UNSEEN_COUNT)),
                # A button's form is the same one for as long as no record has changed.
                "version": changes.last_sequence(scope),
                "problems": sorted(set(filter(None, problems))),
            }
        frame["spent"] |= values.pop("spent", set())
        return template(name, status, **frame, **values)
