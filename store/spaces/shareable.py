"""The base of the records that can be shared, and the one place that decides who may write what in a space.

What a user can read is decided by `Scope`.
"""

from typing import Any, ClassVar, Self

from pydantic import Field

from store.db.scope import Scope
from store.errors import ActionError, FieldError
from store.messages.wording import Local, join_dotted, join_words
from store.patches import Id, Patch
from store.records.base import Record, Shape
from store.spaces.model import Space
from store.values import Internal

NOT_SHARED = "That is no longer shared with you."


class Shareable(Record):
    space_id: int | None = Field(None, description="The shared space that it is in, or null if it is private.")
    added_by: int | None = Field(None, description="The member who put it there.")

    def as_private(self) -> Self:
        return self.but(space_id=None, added_by=None)

    @property
    def placement(self) -> dict[str, Any]:
        """The fields of a patch that make another record as shared as this one."""
        return {"space_id": self.space_id}

    def space(self, local: Local) -> Space | None:
        return local.household.spaces.get(self.space_id or 0)

    def checked(self, scope: Scope, before: Self | None) -> Self:
        household = scope.household
        space_id = scope.user_id if household.own_space else self.space_id
        is_moved = before is not None and before.space_id != space_id
        if before and is_moved:
            before.check_may_move(scope)
        if space_id is None:
            return self.as_private()
        check_member(scope, space_id)
        if before and before.space_id and (not is_moved or scope.origin == "membership"):
            return self.but(space_id=space_id, added_by=before.added_by)
        is_restored = before is None and self.id != 0 and self.added_by is not None
        return self.but(space_id=space_id, added_by=self.added_by if is_restored else scope.actor_id)

    def check_may_move(self, scope: Scope) -> None:
        """Refuse to let anyone but its author pass on, or take away, a record that was shared by itself."""
        space = self.space(scope.local)
        is_anothers = space and self.added_by != scope.actor_id and self.added_by in space.members
        if space and space.kind == "people" and is_anothers and scope.origin != "membership":
            raise ActionError(f"Only {scope.household.name(self.added_by)} can change who that is shared with.")

    def after_others_change(self, scope: Scope) -> None:
        """Bring one member's own records into line, after somebody else has changed this one."""

    def sharing(self, local: Local) -> str:
        """Word whose it is, such as "family calendar · added by Tom". It is empty for a private record."""
        household, space = local.household, self.space(local)
        if space is None:
            return ""
        author = None if self.added_by == household.viewer else household.name(self.added_by)
        if space.kind in ("calendar", "group"):
            return join_dotted(None if household.own_space else space.label, author and f"added by {author}")
        if author:
            return f"{'from' if space.kind == 'people' else 'added by'} {author}"
        return f"shared with {join_words(others)}" if (others := household.others(space)) else ""

    def shape(self, local: Local) -> Shape:
        return {**super().shape(local), "sharing": self.sharing(local) or None}


def space_of(record: Record | None) -> int | None:
    return record.space_id if isinstance(record, Shareable) else None


def check_member(scope: Scope, space_id: int) -> None:
    space = scope.household.spaces.get(space_id) if space_id in scope.owner_ids else None
    if space is None or scope.actor_id not in (space.id, *space.members):
        raise ActionError(NOT_SHARED)


class Assignable(Shareable):
    """A record that one member of its space is to do, or several by turns."""

    SHARING_FIELDS: ClassVar[set[str]] = {"space_id", "added_by", "assignee", "rotation", "done_by"}

    assignee: int | None = Field(None, description="The member who is to do it. With none, it is for them all.")
    rotation: tuple[int, ...] = Field((), description="The members who take turns at it, in order.")
    done_by: int | None = Field(None, description="The member who ticked it off.")

    def as_private(self) -> Self:
        return super().as_private().but(assignee=None, rotation=(), done_by=None)

    @property
    def placement(self) -> dict[str, Any]:
        return {**super().placement, "assignee": self.assignee, "rotation": self.rotation}

    @property
    def completion(self) -> object:
        """What is different each time that it is ticked off, and false while it is not."""
        raise NotImplementedError

    def is_for(self, user_id: int) -> bool:
        return self.assignee in (None, user_id) or self.space_id == user_id

    def next_turn(self) -> Self:
        if self.assignee not in self.rotation:
            return self
        return self.but(assignee=self.rotation[(self.rotation.index(self.assignee) + 1) % len(self.rotation)])

    def checked(self, scope: Scope, before: Self | None) -> Self:
        """Also drop anyone who is not in the space, and note who has ticked it off."""
        record = super().checked(scope, before)
        if (space := record.space(scope.local)) is None:
            return record
        rotation = tuple(member for member in self.rotation if member in space.everyone)
        assignee = self.assignee if self.assignee in space.everyone else next(iter(rotation), None)
        is_just_done = self.completion != (before and before.completion) and scope.origin == "user"
        done_by = (scope.actor_id if is_just_done else self.done_by) if self.completion else None
        return record.but(assignee=assignee, rotation=rotation if rotation[1:] else (), done_by=done_by)

    def by_whom(self, local: Local) -> str:
        """Say who ticked it off, as the end of a line, unless that was the reader."""
        return (
            f" · by {local.household.name(self.done_by)}" if self.done_by not in (None, local.household.viewer) else ""
        )

    def whose_job(self, local: Local) -> str | None:
        name = local.household.name(self.assignee)
        if self.rotation:
            return "your turn" if self.assignee == local.household.viewer else f"{name}'s turn"
        return f"for {name}" if self.assignee else None

    def sharing(self, local: Local) -> str:
        household, space = local.household, self.space(local)
        is_implied = self.assignee and space and space.kind == "people" and self.added_by == household.viewer
        is_implied = is_implied or (household.own_space and self.assignee == self.added_by)
        done = f"done by {household.name(self.done_by)}" if self.done_by and self.is_over else None
        return join_dotted(done or self.whose_job(local), None if is_implied else super().sharing(local))


class ShareablePatch(Patch):
    space_id: Id | None = Field(None, description="A shared space to move it to. Null makes it private.")

    def sharing(self, scope: Scope, record: Shareable) -> dict[str, Any]:
        """Return the fields that change whose a record is."""
        if self.space_id and self.space_id not in scope.household.spaces:
            raise FieldError("space_id", "you are in no such space.")
        return self.values(optional=("space_id",))


class AssignablePatch(ShareablePatch):
    assignee: Id | None = Field(None, description="The member of its space who is to do it.")
    rotation: Internal[tuple[int, ...]] = ()

    def sharing(self, scope: Scope, record: Shareable) -> dict[str, Any]:
        fields = super().sharing(scope, record) | self.values("rotation", optional=("assignee",))
        space = scope.household.own_space or record.but(**fields).space(scope.local)
        is_new = self.assignee and self.assignee != getattr(record, "assignee", None)
        if is_new and not (space and self.assignee in space.everyone):
            raise FieldError("assignee", "it is not shared with them.")
        return fields
