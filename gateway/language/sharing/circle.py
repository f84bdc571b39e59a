"""Whom and what a user could name, as patterns."""

import re
from dataclasses import dataclass
from functools import cached_property

from store.messages.wording import Local

_US = r"(?:(?:both|all|the two|each) of )?us(?: both| all| two)?|everyone|everybody|the (?:whole )?(?:family|household)"
_USUAL_CALENDARS = ("family", "shared", "joint", "household", "house")


@dataclass(frozen=True)
class Circle:
    names: tuple[str, ...]
    """What the user may call the other members, as plain words."""
    local: Local

    @property
    def is_group(self) -> bool:
        return self.local.household.own_space is not None

    @cached_property
    def name(self) -> str:
        """One member."""
        spelt = (r"\W{0,2}".join(map(re.escape, name.split())) for name in sorted(self.names, key=len, reverse=True))
        return f"(?:my |our |@)?(?:{'|'.join(spelt)})"

    @cached_property
    def who(self) -> str:
        """One or more members, the user perhaps among them."""
        one = rf"(?:{self.name}|me|myself|i)\b(?!['’]s)"
        return rf"(?:(?:{_US})\b|{one}(?:(?:,? and |, ?| ?[&+] ?){one})*)"

    @cached_property
    def calendar(self) -> str:
        """The words ahead of "calendar" that name a shared one."""
        names = (*(space.name for space in self.local.household.of_kind("calendar")), *_USUAL_CALENDARS)
        return rf"(?:(?:the|our|my) )?(?:shared )?(?:{'|'.join(map(re.escape, names))})|our"

    def named_in(self, text: str) -> list[str]:
        return re.findall(rf"(?i)\b{self.name}(?=(?:['’]?s)?\b)", text)

    def is_touched_by(self, text: str) -> bool:
        return bool(
            self.named_in(text) or re.search(r"(?i)\b(?:(?:un)?shar\w+|private|both|us|we|family|joint)\b", text)
        )
