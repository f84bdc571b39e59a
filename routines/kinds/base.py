"""What a capability declares."""

from collections.abc import Callable
from dataclasses import dataclass, field

from routines.briefs.writing import ComposedBrief
from routines.memory.related import Meeting
from routines.notices.candidates import NoticeCandidate
from routines.runner.context import ScanContext
from store.db.scope import Scope
from store.messages.wording import Local
from store.records.briefs import BriefKind
from store.records.routines import CapabilitySpec, Routine


@dataclass(frozen=True)
class RoutineResult:
    """What one run of a routine would send, and how far it has read the change log."""

    routine: Routine
    candidates: list[NoticeCandidate] = field(default_factory=list)
    cursor: int | None = None
    job: str | None = None
    """The kind of job that it leaves some slow work to."""


@dataclass(frozen=True, kw_only=True)
class Capability(CapabilitySpec):
    """Something that a routine can do: either `check` for news, or send what `write` returns on a schedule."""

    rank: int
    """Its place in the catalogue."""
    description: str
    purpose: Callable[[Routine, Local], str] | None = None
    """Describes one routine, where `description` is not exact enough."""
    is_default: bool = False
    check: Callable[[ScanContext, Routine], RoutineResult] | None = None
    brief_kind: BriefKind | None = None
    write: Callable[[ScanContext, str | None], ComposedBrief | None] | None = None
    write_for_meeting: Callable[[Scope, Meeting, str | None], ComposedBrief | None] | None = None
    if_empty: str = ""
    """What to answer when its brief is asked for and there is nothing to put in it."""
    is_about_today: bool = False
    """Whether its brief is sent only on its own day, and lists plans that the user then needs no other notice of."""
    runs_in_quiet_hours: bool = False
    digest_lines: int = 10
    """How many lines of a missed notice the digest after downtime shows. With 0, it is left out of the digest."""
    polish: str | None = None
    """What a model is asked to do with its text, if polishing is on."""
    polish_is_summary: bool = False
    """Whether the model's text goes above the plain one, rather than in its place."""
