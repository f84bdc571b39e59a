"""The base of the typed values that pass between folders and are stored as JSON."""

from typing import Any, Self

from pydantic import BaseModel, ConfigDict


class Value(BaseModel):
    """Stored copies outlive releases, so a field added later needs a default."""

    model_config = ConfigDict(frozen=True, defer_build=True)

    def but(self, **changes: Any) -> Self:
        return self.model_copy(update=changes)
