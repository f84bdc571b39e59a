"""A mailbox by IMAP. Anywhere but this machine, it insists on TLS."""

import imaplib
import re
import ssl
import threading
from collections.abc import Callable, Container, Iterator
from contextlib import contextmanager, suppress
from time import monotonic
from typing import Any
from urllib.parse import urlsplit

from imapclient import IMAPClient
from imapclient.exceptions import LoginError

from connectors import mime, public_hosts, smtp
from connectors.http_client import Json
from connectors.services import MailQuery, ProviderError
from store.queues.effects import OutgoingMail
from store.records.mails import Mail
from store.time.schedules import Clock

_TIMEOUT_SECONDS = 20
_SNIPPET_BYTES, _MAX_BYTES = 16_384, 2**20
_IDLE_SECONDS, _IDLE_CHECK_SECONDS = 9 * 60, 1
"""Servers and routers drop an IDLE that has been silent for long, some after ten minutes."""
_FOLDER_NAMES = {
    "Sent": """sent|sent items|sent messages|sent mail|gesendet|gesendete elemente|gesendete objekte|envoyés
        |éléments envoyés
        |messages envoyés|enviados|elementos enviados|itens enviados|enviadas|posta inviata|inviata|inviati|verzonden
        |verzonden items|skickat|skickade objekt|sendt|sendt post|sendte elementer|lähetetyt|wysłane|elementy wysłane
        |odeslané|odeslaná pošta|elküldött elemek|gönderilmiş öğeler|απεσταλμένα|отправленные|надіслані|送信済み
        |送信済みアイテム|已发送|已发送邮件|寄件備份|보낸 편지함""",
    "Drafts": """drafts|draft|entwürfe|brouillons|borradores|rascunhos|bozze|concepten|utkast|kladder|luonnokset|robocze
        |wersje robocze|koncepty|piszkozatok|taslaklar|πρόχειρα|черновики|чернетки|下書き|草稿|草稿箱|임시 보관함""",
    "Archive": "archive|archives|archiv|archivo|arquivo|archivio|archief|arkiv|arkisto|archiwum|arşiv|архив|архів",
}
"""For servers that do not mark their folders' uses."""


class Imap:
    def __init__(self, secret: Json, clock: Clock) -> None:
        self._secret, self._clock = secret, clock

    @contextmanager
    def _signed_in(self) -> Iterator[Any]:
        url, context = urlsplit(self._secret["url"]), ssl.create_default_context()
        is_tls = url.scheme == "imaps"
        try:
            if public_only := self._secret.get("public_only"):
                public_hosts.resolve(url.hostname or "", url.port)
            with IMAPClient(url.hostname, url.port, ssl=is_tls, ssl_context=context, timeout=_TIMEOUT_SECONDS) as imap:
                if public_only:
                    public_hosts.check_peer(imap.socket())
                imap.normalise_times = False
                if not is_tls and url.hostname not in smtp.LOOPBACK:
                    if not imap.has_capability("STARTTLS"):
                        raise ProviderError("refused", "it offers no TLS, so the password was not sent")
                    imap.starttls(context)
                _sign_in(imap, self._secret["username"], self._secret["password"])
                yield imap
        except LoginError as error:
            if "UNAVAILABLE" in str(error):
                raise ProviderError("down", "it cannot sign anyone in just now") from None
            raise ProviderError("dead", "it refuses the user name or password") from None
        except ssl.SSLError:
            raise ProviderError(
                "down", "its certificate is not trusted, or it does not speak TLS on that port"
            ) from None
        except (OSError, imaplib.IMAP4.abort, UnicodeError):
            raise ProviderError("down", "it cannot be reached") from None
        except imaplib.IMAP4.error:
            raise ProviderError("refused", "it would not do that") from None

    def check(self) -> None:
        with self._signed_in() as imap:
            imap.select_folder("INBOX", readonly=True)

    def watch(self, on_mail: Callable[[], None], stop: threading.Event) -> None:
        """Call `on_mail` whenever mail arrives in the inbox, until stopped."""
        with self._signed_in() as imap:
            if not imap.has_capability("IDLE"):
                raise ProviderError("refused", "it has no IDLE")
            imap.select_folder("INBOX", readonly=True)
            while not stop.is_set():
                if any(response[1:2] == (b"EXISTS",) for response in _idle(imap, stop)):
                    on_mail()

    def search(self, search: MailQuery, known: Container[str] = ()) -> list[Mail]:
        criteria: list[Any] = ["UNDELETED", *(["UNSEEN"] if search.unread else [])]
        criteria += ["FROM", mime.one_line(search.sender)] if search.sender else []
        criteria += [part for word in mime.one_line(search.about or "").split() for part in ("TEXT", word)]
        criteria += ["SINCE", search.since.date()] if search.since else []
        with self._signed_in() as imap:
            folder = _find_folder(imap, "Sent") if search.sent else "INBOX"
            if folder is None:
                return []
            validity = imap.select_folder(folder, readonly=True)[b"UIDVALIDITY"]
            uids = sorted(_search(imap, criteria))[-search.limit :]
            keys = {uid: key for uid in uids if (key := f"{validity}:{uid}:{folder}") not in known}
            fetched = imap.fetch(keys, ["FLAGS", "INTERNALDATE", f"BODY.PEEK[]<0.{_SNIPPET_BYTES}>"]) if keys else {}
        mails = []
        for uid, data in fetched.items():
            if uid in keys and (raw := data.get(b"BODY[]<0>")):
                flags = {"unread": b"\\Seen" not in data[b"FLAGS"], "is_own": search.sent}
                mails.append(mime.parse(raw, keys[uid], at=data[b"INTERNALDATE"], preview=mime.body_text(raw), **flags))
        return sorted(mails, key=lambda mail: (mail.at, int(mail.key.split(":")[1])), reverse=True)

    @contextmanager
    def _selected(self, key: str, *, readonly: bool = False) -> Iterator[tuple[Any, int]]:
        """Select a mail's folder and yield its UID. UIDs mean other mails once the folder's validity has changed."""
        validity, uid, folder = key.split(":", 2)
        with self._signed_in() as imap:
            is_valid = imap.select_folder(folder, readonly)[b"UIDVALIDITY"] == int(validity)
            if not is_valid or not imap.search(["UID", uid]):
                raise ProviderError("gone", "that mail has been moved or deleted")
            yield imap, int(uid)

    def text(self, key: str) -> str:
        with self._selected(key, readonly=True) as (imap, uid):
            return mime.body_text(imap.fetch([uid], [f"BODY.PEEK[]<0.{_MAX_BYTES}>"])[uid][b"BODY[]<0>"])

    def mark_read(self, key: str) -> None:
        with self._selected(key) as (imap, uid):
            imap.add_flags([uid], [b"\\Seen"])

    def archive(self, key: str) -> None:
        with self._selected(key) as (imap, uid):
            if imap.has_capability("MOVE"):
                imap.move([uid], _ensure_folder(imap, "Archive"))
                return
            imap.copy([uid], _ensure_folder(imap, "Archive"))
            imap.delete_messages([uid])
            if imap.has_capability("UIDPLUS"):  # A plain expunge would take others' deletions with it.
                imap.uid_expunge([uid])

    def draft(self, mail: OutgoingMail) -> None:
        with self._signed_in() as imap:
            imap.append(_ensure_folder(imap, "Drafts"), self._compose(mail), [b"\\Draft", b"\\Seen"])

    def send(self, mail: OutgoingMail) -> None:
        raw = self._compose(mail)
        smtp.send(self._secret, mail.to, raw)
        if "gmail" not in self._secret["url"]:  # Gmail files its own copy.
            with suppress(ProviderError), self._signed_in() as imap:
                imap.append(_ensure_folder(imap, "Sent"), raw, [b"\\Seen"])

    def _compose(self, mail: OutgoingMail) -> bytes:
        return mime.compose(mail, self._secret["address"], self._clock())


def _sign_in(imap: Any, username: str, password: str) -> None:
    """Sign in with LOGIN, or with PLAIN if the credentials are not ASCII, which LOGIN cannot carry."""
    (imap.login if f"{username}{password}".isascii() else imap.plain_login)(username, password)


def _idle(imap: Any, stop: threading.Event) -> list[tuple[Any, ...]]:
    """Run one IDLE until the server says something. A lost connection shows as an early return, and then raises."""
    imap.idle()
    responses = []
    for _ in range(_IDLE_SECONDS // _IDLE_CHECK_SECONDS):
        began = monotonic()
        responses = imap.idle_check(_IDLE_CHECK_SECONDS)
        if responses or stop.is_set() or monotonic() - began < _IDLE_CHECK_SECONDS / 2:
            break
    return [*responses, *imap.idle_done()[1]]


def _search(imap: Any, criteria: list[Any]) -> list[int]:
    """Name a charset only where the words need one, since Exchange refuses UTF-8."""
    try:
        return list(imap.search(criteria, None if str(criteria).isascii() else "UTF-8"))
    except imaplib.IMAP4.error as error:
        if "BADCHARSET" in str(error):
            raise ProviderError("refused", "it can search only for words in plain English letters") from None
        raise


def _find_folder(imap: Any, role: str) -> str | None:
    folders = imap.list_folders()
    role_flags = {f"\\{role}".encode(), *([b"\\All"] if role == "Archive" else [])}
    marked = (name for flags, _, name in folders if role_flags.intersection(flags))
    usual = [name.strip() for name in _FOLDER_NAMES[role].split("|")]
    by_name = {re.sub(r"^inbox[./]", "", name.lower()): name for _, _, name in folders}
    named = (by_name[name] for name in usual if name in by_name)
    return next(marked, None) or next(named, None)


def _ensure_folder(imap: Any, role: str) -> str:
    if folder := _find_folder(imap, role):
        return folder
    prefix = imap.namespace().personal[0][0] if imap.has_capability("NAMESPACE") else ""
    imap.create_folder(f"{prefix}{role}")
    return f"{prefix}{role}"
