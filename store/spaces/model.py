"""The shared spaces that one user can see."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

SpaceKind = Literal["list", "calendar", "people", "group"]
"""A "people" space holds the single records that some people share: notes, and reminders or tasks for each other."""


@dataclass(frozen=True)
class Space:
    id: int
    """The row in `users` that its records, jobs and settings belong to."""
    kind: SpaceKind
    name: str
    owner_id: int
    members: tuple[int, ...]
    """In the order in which they came."""
    invited: tuple[int, ...]
    """Those who have yet to accept, and can see nothing of it."""
    has_chat: bool
    """Whether it is a group that the bot is still in."""

    @property
    def everyone(self) -> tuple[int, ...]:
        return *self.members, *self.invited

    @property
    def label(self) -> str:
        return "reminders, tasks and notes" if self.kind == "people" else f"{self.name} {self.kind}"


@dataclass(frozen=True)
class Household:
    """A user's spaces, and the names of the people in them. A space's own household is itself alone."""

    viewer: int = 0
    spaces: Mapping[int, Space] = field(default_factory=dict)
    names: Mapping[int, str] = field(default_factory=dict)

    @property
    def own_space(self) -> Space | None:
        """The viewer, if that is a space and not a person."""
        return self.spaces.get(self.viewer)

    def name(self, user_id: int | None) -> str:
        return "you" if user_id == self.viewer else self.names.get(user_id or 0, "someone")

    def others(self, space: Space) -> list[str]:
        return [self.name(user_id) for user_id in space.everyone if user_id != self.viewer]

    def of_kind(self, kind: SpaceKind, name: str | None = None) -> list[Space]:
        return [space for space in self.spaces.values() if space.kind == kind and name in (None, space.name)]

    def title(self, space: Space) -> str:
        return f"with {', '.join(self.others(space))}" if space.kind == "people" else space.label
