"""The servers of well-known providers, so that an email address is enough to connect one."""

import re
from dataclasses import dataclass
from urllib.parse import urlsplit

OUTLOOK_ADVICE = "Outlook.com and Microsoft 365 take no password from other programs. Connect Microsoft instead."
_OUTLOOK = re.compile(r"(?:[\w-]+\.)?(?:outlook|hotmail|live|msn|office365|outlook\.office)\.(?:com?\.)?[a-z]{2,3}")


@dataclass(frozen=True, kw_only=True)
class KnownHost:
    name: str
    domains: str
    """A pattern for the domains of its addresses and of its servers."""
    app_passwords: str
    """Where a user makes one."""
    imap: str
    smtp: str
    caldav: str | None = None
    carddav: str | None = None


KNOWN_HOSTS = (
    KnownHost(
        name="iCloud",
        domains=r"(?:icloud|me|mac)\.com",
        app_passwords="account.apple.com, under Sign-In and Security",
        imap="imaps://imap.mail.me.com",
        smtp="smtp://smtp.mail.me.com:587",
        caldav="https://caldav.icloud.com/",
        carddav="https://contacts.icloud.com/",
    ),
    KnownHost(
        name="Fastmail",
        domains=r"fastmail\.(?:com|fm|net|org|us|co\.uk|com\.au|de|fr|nl|es|se|jp|in)",
        app_passwords="Fastmail's Settings, under Privacy & Security",
        imap="imaps://imap.fastmail.com",
        smtp="smtps://smtp.fastmail.com",
        caldav="https://caldav.fastmail.com/",
        carddav="https://carddav.fastmail.com/",
    ),
    KnownHost(
        name="Gmail",
        domains=r"(?:gmail|googlemail)\.com",
        app_passwords="myaccount.google.com/apppasswords, with 2-Step Verification on",
        imap="imaps://imap.gmail.com",
        smtp="smtps://smtp.gmail.com",
    ),
    KnownHost(
        name="Yahoo",
        # Yahoo Japan is another company, with servers of its own.
        domains=r"yahoo\.(?!co\.jp)(?:com?\.)?[a-z]{2,3}|(?:ymail|rocketmail)\.com",
        app_passwords="login.yahoo.com/account/security",
        imap="imaps://imap.mail.yahoo.com",
        smtp="smtps://smtp.mail.yahoo.com",
        caldav="https://caldav.calendar.yahoo.com/",
        carddav="https://carddav.address.yahoo.com/",
    ),
)


def _domain(url: str | None, address: str) -> str:
    """A server that is named counts for more than the address, which may be in a domain of the user's own."""
    return (urlsplit(url).hostname or "") if url else address.partition("@")[2].lower()


def find(url: str | None, address: str = "") -> KnownHost | None:
    domain = _domain(url, address)
    return next((host for host in KNOWN_HOSTS if re.fullmatch(rf"(?:.+\.)?(?:{host.domains})", domain)), None)


def is_outlook(url: str | None, address: str) -> bool:
    return bool(_OUTLOOK.fullmatch(_domain(url, address)))


def dav_urls(url: str) -> tuple[str, str]:
    """Return the addresses of an account's calendars and of its contacts, which some providers keep apart."""
    host = find(url)
    if not (host and host.caldav and host.carddav):
        return url, url
    return (host.caldav, url) if re.search("carddav|contacts", urlsplit(url).netloc) else (url, host.carddav)
