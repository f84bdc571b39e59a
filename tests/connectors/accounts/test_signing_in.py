"""`secondbrain connect google|microsoft`, as a real process."""

import re
import subprocess
import threading
from datetime import UTC, datetime

import pytest

from connectors import http_client
from connectors.oauth import Session, SignIn
from store.errors import UserError
from tests.support.fake_provider import CLIENT_ID, CLIENT_SECRET
from tests.support.oauth_accounts import consent, serving

REDIRECT = "http://localhost:1"


@pytest.fixture
def google(installation):
    with serving("google", lambda: datetime.now(UTC)) as fake:
        installation.settings.update(
            GOOGLE_API_URL=fake.url, GOOGLE_CLIENT_ID=CLIENT_ID, GOOGLE_CLIENT_SECRET=CLIENT_SECRET
        )
        yield fake


@pytest.fixture
def microsoft(installation):
    with serving("microsoft", lambda: datetime.now(UTC)) as fake:
        installation.settings.update(MICROSOFT_API_URL=fake.url, MICROSOFT_CLIENT_ID=CLIENT_ID)
        yield fake


@pytest.fixture
def sign_in(microsoft):
    with http_client.client() as http:
        secret = {"client_id": CLIENT_ID, "stand_in": microsoft.url}
        yield SignIn(Session(http, "microsoft", secret, lambda _: None), ("calendar",))


def signed_in(installation, provider, browse):
    """Sign in and return all that is printed. `browse` takes the final URL and returns what the user pastes."""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    with subprocess.Popen(**installation._launch(("connect", provider), {}), **pipes) as process:
        (watch := threading.Timer(30, process.kill)).start()
        try:
            printed = ""
            while not (link := re.search(r"http://127\S+", printed)):
                printed += (line := process.stdout.readline())
                assert line, printed
            process.stdin.write(browse(consent(link[0])))
            process.stdin.flush()
            printed += process.stdout.read()
            assert process.wait() == 0, printed
        finally:
            watch.cancel()
            process.kill()
    return printed


def test_google_is_connected_by_a_browser_here_and_no_secret_is_stored_in_clear(installation, google):
    def browse(final_url):
        with http_client.client() as browser:
            assert browser.get(f"{final_url.partition('?')[0]}favicon.ico").status_code == 404
            assert "close this page" in browser.get(final_url).text
        return ""

    google.set_contact("a", "Ana Silva")
    printed = signed_in(installation, "google", browse)
    for words in ("seven days", "(me@gmail.example) for calendar, contacts, mail, files", "1 change", "go to Personal"):
        assert words in printed
    stored = b"".join(file.read_bytes() for file in installation.home.iterdir() if file.is_file())
    assert b"Ana Silva" in stored
    assert [key for key in (*google.issued, CLIENT_SECRET) if key.encode() in stored or key in printed] == []


def test_a_pasted_address_connects_what_was_granted_and_names_what_was_not(installation, microsoft):
    microsoft.withheld = {"mail.send", "files"}
    printed = signed_in(installation, "microsoft", lambda final_url: f"\n  {final_url} \n")
    assert "(me@outlook.example) for calendar, contacts." in printed
    assert "not granted for mail and files" in printed


def test_microsoft_is_connected_by_a_device_code_through_a_brief_failure(installation, microsoft):
    microsoft.fail("POST .*/token", 503)
    done = installation.run("connect", "microsoft", "--device-code", "--use", "calendar")
    assert "enter the code HJ4K9" in done.stdout
    assert "(me@outlook.example) for calendar." in done.stdout, done
    assert not any("Mail" in scope for scopes in microsoft.grants.values() for scope in scopes)


@pytest.mark.parametrize(
    ("error", "words"),
    [
        ("authorization_declined", "was declined"),
        ("expired_token", "code has expired"),
        ("bad_verification_code", "bad_verification_code"),
        ("invalid_grant AADSTS530035: blocked", "leave out --device-code"),
        ("invalid_request AADSTS50194: not a multi-tenant application", "Set MICROSOFT_TENANT to its directory"),
        ("invalid_request AADSTS9002331: for use by Microsoft Account users only", "to consumers"),
        ("unauthorized_client The client does not exist or is not enabled for consumers.", "personal Microsoft"),
    ],
)
def test_a_device_code_that_fails_says_why(sign_in, microsoft, error, words):
    microsoft.polls.append(error)
    with pytest.raises(UserError, match=words):
        sign_in.by_device_code(lambda _: None)


def test_a_refusal_or_the_end_of_another_sign_in_connects_nothing(sign_in, microsoft):
    final_url = consent(sign_in.link(REDIRECT))
    with pytest.raises(UserError, match="not the address"):
        sign_in.finish(REDIRECT, final_url.replace("state=", "state=other"))
    other = consent(re.sub("code_challenge=", "code_challenge=other", sign_in.link(REDIRECT)))
    with pytest.raises(UserError, match="invalid_grant"):
        sign_in.finish(REDIRECT, other)
    microsoft.refuses_consent = True
    with pytest.raises(UserError, match="was declined"):
        sign_in.finish(REDIRECT, consent(sign_in.link(REDIRECT)))
    assert microsoft.issued == []


def test_a_need_for_admin_consent_is_not_taken_for_a_refusal_whether_it_is_sent_or_pasted(sign_in, microsoft):
    microsoft.refuses_consent = "AADSTS90094: The grant requires admin permission."
    for ending in (consent(sign_in.link(REDIRECT)), f"Message: {microsoft.refuses_consent}"):
        with pytest.raises(UserError, match="only an administrator"):
            sign_in.finish(REDIRECT, ending)
