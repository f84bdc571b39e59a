"""Composes and parses MIME mail."""

import re
from datetime import UTC, datetime
from email import message_from_bytes, policy
from email.message import EmailMessage, Message
from email.utils import format_datetime, getaddresses, make_msgid
from typing import Any

from connectors import charsets, html_text
from store.queues.effects import OutgoingMail
from store.records.mails import Mail
from store.text import clean_text

_SNIPPET_LENGTH = 200
_WORD_CHARSET = re.compile(rb"(?<==\?)[\w-]{1,40}(?=\?[BbQq]\?)")


def one_line(text: str) -> str:
    return " ".join(clean_text(text).split())


def compose(mail: OutgoingMail, sender: str, now: datetime) -> bytes:
    """Serialize a mail. Every header is made one line, whatever it came from, so none can add another."""
    message = EmailMessage(policy.SMTP.clone(cte_type="7bit"))
    headers = {
        "From": sender,
        "To": ", ".join(mail.to),
        "Subject": mail.subject,
        "Date": format_datetime(now),
        "Message-ID": make_msgid(domain=sender.rpartition("@")[2] or "localhost"),
        "In-Reply-To": mail.in_reply_to,
        "References": mail.references,
    }
    for name, value in headers.items():
        if value:
            message[name] = one_line(value.replace("=?", "= ?"))  # An encoded word could hold a line break too.
    message.set_content(mail.body)
    return message.as_bytes(policy=policy.SMTP.clone(max_line_length=998))  # A folded id is encoded, and so lost.


def body_text(raw: bytes) -> str:
    """Return a mail's body as plain text. `raw` may be only the start of the mail."""
    message: Any = message_from_bytes(raw, policy=policy.default)
    part = message.get_body(("plain", "html"))
    if part is None:
        return ""
    content = part.get_payload(decode=True) or b""
    decoded = content.decode(charsets.codec_for(part.get_content_charset("utf-8")) or "utf-8", "replace")
    return html_text.extract(decoded).text if part.get_content_subtype() == "html" else clean_text(decoded)


def _header(message: Message, name: str) -> str:
    try:
        return one_line(str(message.get(name, "")))[:2000]
    except (ValueError, IndexError, AttributeError, TypeError):  # The standard parser raises on some malformed ones.
        return ""


def _as_codec(label: re.Match[bytes]) -> bytes:
    return (charsets.codec_for(label[0].decode()) or "utf-8").encode()


def parse(raw: bytes, key: str, at: datetime, preview: str, **fields: Any) -> Mail:
    message = message_from_bytes(_WORD_CHARSET.sub(_as_codec, raw), policy=policy.default)

    def addresses(*names: str) -> list[tuple[str, str]]:
        pairs = (pair for name in names for pair in getaddresses([_header(message, name)]))
        return [(name, address.lower()) for name, address in pairs if address]

    name, address = next(iter(addresses("From")), ("", "unknown"))
    return Mail(
        key=key,
        message_id=_header(message, "Message-ID") or None,
        references=_header(message, "References") or None,
        sender=address,
        sender_name=name[:100] or None,
        reply_to=next((address for _, address in addresses("Reply-To")), None),
        recipients=tuple(address for _, address in addresses("To", "Cc"))[:50],
        subject=_header(message, "Subject")[:300],
        snippet=snippet(preview),
        at=at.astimezone(UTC),
        **fields,
    )


def snippet(text: str) -> str:
    return one_line(text)[:_SNIPPET_LENGTH]
