"""What holds for Gmail and Outlook's mail, and for Drive and OneDrive, alike."""

import pytest

from tests.support.fake_provider import LOST
from tests.support.oauth_accounts import FAKES, connect, serving

ANA = "Ana Muñoz <ana@example.org>"
SENDING = "POST .*/send"


@pytest.fixture(params=FAKES)
def fake(request, user):
    with serving(request.param, lambda: user.now) as server:
        server.set_contact("ana", "Ana Muñoz", email="ana@example.org")
        server.receive("Tom <tom@example.org>", "Invoice 12", "<p>It is <b>due</b></p>", unread=False, kind="html")
        server.receive("Tom <tom@example.org>", "Invoice 11", "Paid", unread=False, folder="archive")
        server.receive("Tom <tom@example.org>", "Invoice 10", "Void", folder="bin")
        server.lease = server.receive(ANA, "Café lease", "Can we sign on Friday? It's €900.")
        connect(user, server, "contacts", "mail", "files")
        yield server


def test_mail_is_listed_searched_and_read_without_being_marked(user, fake):
    def subjects(text):
        reply = user.ask(text)
        return [subject for subject in ("Café lease", "Invoice 12", "Invoice 11", "Invoice 10") if subject in reply]

    assert subjects("check my email") == ["Café lease", "Invoice 12"]
    assert subjects("unread emails") == subjects("any mail from Ana?") == ["Café lease"]
    assert subjects("search my mail for invoice") == ["Invoice 12", "Invoice 11"]
    assert user.ask("emails about penguins") == "No mail about penguins."
    assert user.ask("read the email about invoice 12").endswith("It is due")
    read = user.ask("read the latest email from Ana")
    assert ANA in read
    assert read.endswith("Can we sign on Friday? It's €900.")
    assert fake.lease.unread
    assert user.kept("people", "last_contact") == ["2027-03-10"]


def test_a_mail_is_archived_and_then_marked_as_read(user, fake):
    user.ask("read the latest email from Ana", "archive it")
    user.tap("Mark read")
    assert (fake.lease.folder, fake.lease.unread, user.texts("system")) == ("archive", False, [])


def test_a_mail_goes_once_and_only_on_send(user, fake):
    assert "To: ana@example.org" in user.ask("email Ana that I'm running late")
    assert fake.folder("sent") == []
    fake.accesses.clear()
    user.press("Send")
    user.press("Send")
    (sent,) = fake.folder("sent")
    assert (sent.message["To"], sent.message["From"], sent.text) == (
        "ana@example.org",
        fake.address,
        "I'm running late",
    )
    assert user.texts("system")[0].startswith("✉️ Sent")


def test_a_reply_joins_its_thread(user, fake):
    user.ask("read the latest email from Ana", "reply: Friday works")
    user.press("Send")
    (sent,) = fake.folder("sent")
    assert (sent.thread, sent.message["Subject"]) == (fake.lease.thread, "Re: Café lease")


def test_a_draft_is_saved_and_not_sent(user, fake):
    user.ask("draft an email to Ana about the lease saying we accept")
    assert ([draft.text for draft in fake.folder("drafts")], fake.folder("sent")) == (["We accept"], [])


@pytest.mark.parametrize("failure", [LOST, 503])
def test_a_send_whose_outcome_is_unknown_is_not_tried_again(user, fake, failure):
    fake.fail(SENDING, failure)
    user.ask("email Ana that I'm running late")
    user.press("Send")
    user.down_until("2027-03-10T13:00")
    assert len(fake.asked(SENDING)) == 1
    assert ["I don't know whether" in notice for notice in user.texts("system")] == [True]


def test_a_send_that_was_throttled_goes_later(user, fake):
    fake.fail(SENDING, fake.throttled(30))
    user.ask("email Ana that I'm running late")
    user.press("Send")
    assert fake.folder("sent") == []
    user.until("2027-03-10T12:01")
    assert len(fake.folder("sent")) == 1


def test_a_file_is_found_and_saved_to_the_library(user, fake):
    fake.files += ["Ana's budget (binned)", "Ana's budget 2027", "Microsoft and Google contracts"]
    drive = {"google": "Drive", "microsoft": "OneDrive"}[fake.PROVIDER]
    assert user.ask(f"search {drive} for Ana's budget") == "1. Ana's budget 2027 · https://files.example/1"
    user.tap("Save")
    assert user.kept("links", "title", "url") == [("Ana's budget 2027", "https://files.example/1")]
    assert "files.example/2" in user.ask(f"search {drive} for Microsoft and Google")
