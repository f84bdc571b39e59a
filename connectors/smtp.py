"""Sends an IMAP account's mail. Anywhere but this machine, it insists on TLS."""

import re
import smtplib
import ssl
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from urllib.parse import urlsplit

from connectors import public_hosts
from connectors.http_client import Json
from connectors.services import ProviderError

LOOPBACK = ("localhost", "127.0.0.1", "::1")
_TIMEOUT_SECONDS = 20


def default_url(imap_url: str) -> str:
    host = urlsplit(imap_url).hostname or ""
    host = f"[{host}]" if ":" in host else re.sub(r"^imap\.", "smtp.", host)
    return f"smtp://{host}:587"


@contextmanager
def _signed_in(secret: Json) -> Iterator[smtplib.SMTP]:
    url, context = urlsplit(secret["smtp_url"]), ssl.create_default_context()
    host, is_tls = url.hostname or "", url.scheme == "smtps"
    with ExitStack() as stack:
        try:
            if public_only := secret.get("public_only"):
                public_hosts.resolve(host, url.port)
            smtp = (
                smtplib.SMTP_SSL(host, url.port or 465, "localhost", timeout=_TIMEOUT_SECONDS, context=context)
                if is_tls
                else smtplib.SMTP(host, url.port or 587, "localhost", timeout=_TIMEOUT_SECONDS)
            )
            stack.enter_context(closing(smtp))
            if public_only and smtp.sock:
                public_hosts.check_peer(smtp.sock)
            if not is_tls and host not in LOOPBACK:
                smtp.starttls(context=context)
            smtp.ehlo()
            if smtp.has_extn("auth"):
                smtp.login(secret["username"], secret["password"])
        except (smtplib.SMTPAuthenticationError, UnicodeError):
            raise ProviderError("refused", "the SMTP server refuses the user name or password") from None
        except ssl.SSLCertVerificationError:
            raise ProviderError("down", f"the certificate of the SMTP server {host} is not trusted") from None
        except OSError:
            raise ProviderError("down", f"the SMTP server {host} cannot be reached securely") from None
        yield smtp


def check(secret: Json) -> None:
    with _signed_in(secret):
        pass


def send(secret: Json, recipients: tuple[str, ...], raw: bytes) -> None:
    with _signed_in(secret) as smtp:
        _send_envelope(smtp, secret["address"], recipients)
        try:
            code, _ = smtp.data(raw)
        except smtplib.SMTPDataError as error:
            code = error.smtp_code
        except OSError:
            raise ProviderError("unsure", "the connection was lost as the mail went out") from None
    if code != 250:
        raise ProviderError("down" if code < 500 else "refused", f"the mail server answered {code}")


def _send_envelope(smtp: smtplib.SMTP, sender: str, recipients: tuple[str, ...]) -> None:
    """Name the sender and recipients. Any refusal fails it, so a mail goes to all who were shown or to none."""
    try:
        codes = {sender: smtp.mail(sender)[0], **{address: smtp.rcpt(address)[0] for address in recipients}}
    except OSError:
        raise ProviderError("down", "the connection was lost before the mail went out") from None
    for address, code in codes.items():
        if code not in (250, 251):
            raise ProviderError(
                "down" if code < 500 else "refused", f"the mail server would not take {address} ({code})"
            )
