"""Errors whose text is written for the user to read."""


class UserError(Exception):
    """A failure whose text is one line with the cause and the fix, fit to show in place of a traceback."""


class StoreError(UserError):
    """The database cannot be used at the moment. Whatever was being written has been rolled back."""


class ActionError(Exception):
    """An action cannot be done. The text tells the user why, and anything that it wrote is rolled back."""

    @property
    def sentence(self) -> str:
        """The reason, worded for chat."""
        return str(self)


class FieldError(ActionError):
    """One field's value cannot be used. A person is told `plain_reason`, where the reason is in a program's terms."""

    def __init__(self, field: str, reason: str, plain_reason: str | None = None) -> None:
        super().__init__(f"{field}: {reason}")
        self.field, self.reason = field, plain_reason or reason

    @property
    def sentence(self) -> str:
        return self.reason[0].upper() + self.reason[1:]


class InvalidError(ActionError):
    """Some arguments are not of their types. The text names each field, for a program."""

    @property
    def sentence(self) -> str:
        return "Something in that address or form is not valid."


class NotFoundError(ActionError):
    """The user has no record with that id."""


class ConflictError(ActionError):
    """Some fields have changed since the caller read them. `current` has their values as they are now."""

    def __init__(self, current: dict[str, object]) -> None:
        super().__init__(f"{', '.join(current)}: it has been changed since you read it, so nothing was saved.")
        self.current = current


class TimeLimitError(Exception):
    """A request has used up its processor time, and has been rolled back. The text says so to the user."""
