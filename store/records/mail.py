"""The headers and first words of a recent mail. The mail itself stays with its provider."""

from datetime import datetime

from store.records.base import Record, joined


class Mail(Record):
    KIND = "mails"

    account_id: int = 0
    key: str
    """Its provider's name for it."""
    thread: str | None = None
    message_id: str | None = None
    references: str | None = None
    sender: str
    sender_name: str | None = None
    reply_to: str | None = None
    recipients: tuple[str, ...] = ()
    subject: str
    snippet: str = ""
    at: datetime
    unread: bool = False
    is_own: bool = False
    """It is in the folder of what the user has sent."""

    @property
    def label(self) -> str:
        return self.subject or "(no subject)"

    @property
    def body(self) -> str:
        return joined(self.sender_name, self.sender, self.snippet)

    @property
    def is_outside(self) -> bool:
        return True
