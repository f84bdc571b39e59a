"""What an editor refuses though the API takes it: values that a person has most likely mistyped."""

import re
from collections.abc import Iterator
from typing import Any

from bot.web.forms import Values
from store.errors import FieldError
from store.messages.wording import Local
from store.records.base import Shape

_EMAIL = re.compile(r"[^\s@<>,]+@[^\s@<>,.]+(?:\.[^\s@<>,.]+)+")
_PHONE = re.compile(r"(?:\D*\d){3}.*")
_ADDRESS = re.compile(
    r"(?i)https?://[^\s/]+\S*"
    r"|(?!javascript:|data:|[htps]{3,6}:)[a-z][\w+.-]+:\S+"  # An app's own scheme, but not a mistyped "https".
    r"|[\w-]+(?:\.[\w-]+)+(?:[/?:]\S*)?|(?:~?/|[a-z]:[\\/]|\\\\).+"
)


def _new_values(name: str, arguments: dict[str, Any], was: Shape) -> Iterator[str]:
    """Yield those of a list's values that the record did not have. An odd one from an import is no reason to refuse."""
    old, new = (
        [one["value"] if isinstance(one, dict) else one for one in side.get(name) or ()] for side in (was, arguments)
    )
    return (value for value in new if value not in old)


def check(kind: str, form: Values, arguments: dict[str, Any], *, was: Shape, local: Local) -> None:
    for name, pattern, noun in (
        ("emails", _EMAIL, "an email address"),
        ("attendees", _EMAIL, "an email address"),
        ("phones", _PHONE, "a phone number"),
    ):
        for value in _new_values(name, arguments, was):
            if not pattern.fullmatch(value):
                inputs = (key for key, text in form.items() if key.startswith(name[:-1]) and text.strip() == value)
                raise FieldError(next(inputs, name), f"“{value[:60]}” is not {noun}.")
    if kind == "links" and (url := arguments.get("url")) and not _ADDRESS.fullmatch(url.strip()):
        raise FieldError("url", "that is neither a web address nor the full path of a file.")
    if (arguments.get("last_contact") or "") > local.today.isoformat():
        raise FieldError("last_contact", "that day has not come yet.")
