"""Radicale, Dovecot and aiosmtpd on loopback."""

import getpass
import grp
import os
import pwd
import shutil
import socket
import subprocess
import sys
import tempfile
from contextlib import suppress
from email import message_from_bytes, policy
from functools import cache
from pathlib import Path

import httpx2
import pytest
import trustme
from aiosmtpd.controller import Controller
from imapclient import IMAPClient

from tests.support.installation import eventually, free_port

PASSWORD = "corrèct horse"
_IS_CI = bool(os.environ.get("CI"))
_DOVECOT = shutil.which("dovecot", path=f"{os.environ.get('PATH', '')}:/usr/sbin:/opt/homebrew/sbin")
_DOVECOT_SETTINGS = """
base_dir = {folder}/run
state_dir = {folder}/state
log_path = {folder}/log
protocols = imap
listen = 127.0.0.1
ssl_cert = <{certificate}
ssl_key = <{certificate}
disable_plaintext_auth = no
auth_failure_delay = 0
first_valid_uid = 1
default_login_user = {user}
default_internal_user = {user}
default_internal_group = {group}
mail_location = maildir:~/Maildir
mail_fsync = never
passdb {{
  driver = static
  args = password=secret
}}
userdb {{
  driver = static
  args = uid={user} gid={group} home={folder}/mail/%u
}}
service imap-login {{
  chroot =
  inet_listener imap {{
    port = {port}
  }}
  inet_listener imaps {{
    port = {tls_port}
  }}
}}
service anvil {{
  chroot =
  unix_listener anvil-auth-penalty {{
    mode = 0
  }}
}}
"""


@cache
def authority():
    return trustme.CA()


def certificate_file(folder):
    """For 127.0.0.1, with its key."""
    authority().issue_cert("127.0.0.1").private_key_and_cert_chain_pem.write_to_path(folder / "certificate.pem")
    return folder / "certificate.pem"


def _is_listening(port):
    with suppress(OSError), socket.create_connection(("127.0.0.1", port), 1):
        return True
    return False


class _Program:
    def start(self, *command):
        self._process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        eventually(lambda: _is_listening(self.port) or self._process.poll() is not None)
        assert self._process.poll() is None, f"{command[0]} did not start"

    def close(self):
        self._process.terminate()
        self._process.wait(30)


class Radicale(_Program):
    def __init__(self, folder, users, *, tls=False):
        self.port, pem = free_port(), tls and certificate_file(folder)
        self.url = f"{'https' if tls else 'http'}://127.0.0.1:{self.port}/"
        (folder / "users").write_text("".join(f"{user}:{PASSWORD}\n" for user in users), encoding="utf-8")
        self.start(
            *(sys.executable, "-m", "radicale", "--config", "", "--hosts", f"127.0.0.1:{self.port}"),
            *("--storage-filesystem-folder", folder / "collections", "--auth-type", "htpasswd", "--auth-delay", "0"),
            *("--auth-htpasswd-filename", folder / "users", "--auth-htpasswd-encryption", "plain"),
            *(("--ssl", "--certificate", pem, "--key", pem) if tls else ()),
        )


class DavHome:
    """One user's side of Radicale, as another client of theirs sees it."""

    def __init__(self, server, user):
        self.secret = {"url": server.url, "username": user, "password": PASSWORD}
        self.http = httpx2.Client(base_url=f"{server.url}{user}/", auth=(user, PASSWORD), trust_env=False)
        self.make("work", "C:calendar")
        self.make("people", "A:addressbook")

    def make(self, name, kind):
        spaces = 'xmlns="DAV:" xmlns:C="urn:ietf:params:xml:ns:caldav" xmlns:A="urn:ietf:params:xml:ns:carddav"'
        properties = f"<resourcetype><collection/><{kind}/></resourcetype><displayname>{name.title()}</displayname>"
        body = f"<mkcol {spaces}><set><prop>{properties}</prop></set></mkcol>"
        self.http.request("MKCOL", f"{name}/", content=body).raise_for_status()

    def put(self, path, text):
        self.http.put(path, content=text.encode()).raise_for_status()

    def put_event(self, uid, *entries, calendar="work"):
        body = "".join(f"BEGIN:VEVENT\nUID:{uid}\nDTSTAMP:20270101T000000Z\n{one}\nEND:VEVENT\n" for one in entries)
        self.put(f"{calendar}/{uid}.ics", f"BEGIN:VCALENDAR\nVERSION:2.0\nPRODID:tests\n{body}END:VCALENDAR\n")

    def events(self, calendar="work"):
        """Their texts, by path."""
        listing = self.http.request("PROPFIND", f"{calendar}/", headers={"Depth": "1"}).text
        names = [one.rpartition("/")[2] + ".ics" for one in listing.split(".ics</href>")[:-1]]
        return {f"{calendar}/{name}": self.http.get(f"{calendar}/{name}").text for name in names}


class Dovecot(_Program):
    def __init__(self):
        if _DOVECOT is None:
            (pytest.fail if _IS_CI else pytest.skip)("Dovecot is not installed.")
        # It will not run mail processes as root, and its sockets' paths have to be short.
        self._folder, self.port = Path(tempfile.mkdtemp()), free_port()
        user = pwd.getpwnam("nobody" if os.geteuid() == 0 else getpass.getuser())
        self._folder.chmod(0o755)
        (self._folder / "mail").mkdir()
        os.chown(self._folder / "mail", user.pw_uid, user.pw_gid)
        names = {"user": user.pw_name, "group": grp.getgrgid(user.pw_gid).gr_name}
        self.tls_port = free_port()
        names |= {"tls_port": self.tls_port, "certificate": certificate_file(self._folder)}
        (self._folder / "conf").write_text(_DOVECOT_SETTINGS.format(folder=self._folder, port=self.port, **names))
        self.start(_DOVECOT, "-F", "-c", self._folder / "conf")

    def close(self):
        super().close()
        shutil.rmtree(self._folder, ignore_errors=True)


class Mailbox:
    """One user's folders in Dovecot, and an SMTP server that keeps what they send."""

    def __init__(self, dovecot, address):
        self.received, self.fault = [], None
        """`fault` is an SMTP answer, or "drop" to lose the connection once the mail is in."""
        self.smtp = Controller(self, "127.0.0.1", free_port(), server_hostname="localhost")
        self.smtp.start()
        urls = {"url": f"imap://127.0.0.1:{dovecot.port}", "smtp_url": f"smtp://127.0.0.1:{self.smtp.port}"}
        self.secret = {**urls, "username": address, "address": address, "password": "secret"}
        self.imap = IMAPClient("127.0.0.1", dovecot.port, ssl=False)
        self.imap.login(address, "secret")

    async def handle_DATA(self, server, _session, envelope):
        if self.fault in (None, "drop"):
            self.received.append((envelope.rcpt_tos, message_from_bytes(envelope.content, policy=policy.default)))
        if self.fault == "drop":
            server.transport.abort()
        return self.fault or "250 OK"

    def arrives(self, sender, subject, body, at, headers=""):
        raw = f"From: {sender}\nTo: {self.secret['address']}\nSubject: {subject}\n{headers}\n{body}\n"
        self.imap.append("INBOX", raw.replace("\n", "\r\n").encode(), msg_time=at)

    def count(self, folder, criterion="ALL"):
        self.imap.select_folder(folder, readonly=True)
        return len(self.imap.search(criterion))

    def close(self):
        self.imap.logout()
        self.smtp.stop()
