"""A release's accounts still sign in with their encrypted passwords, and know what they have synced."""

from contextlib import closing

import pytest

from tests.compatibility.effects import differences
from tests.compatibility.harness import API, DAV_USER, MAIL_ADDRESS, read_json
from tests.support.installation import eventually
from tests.support.real_servers import DavHome, Dovecot, Mailbox, Radicale

pytestmark = pytest.mark.slow


@pytest.fixture
def dav(release, tmp_path):
    """Holds what the release's own server held."""
    with closing(Radicale(tmp_path, [DAV_USER])) as radicale:
        home = DavHome(radicale, DAV_USER)
        for path, content in release.manifest["dav"].items():
            home.put(path, content)
        yield home


@pytest.fixture
def mailbox():
    with closing(Dovecot()) as dovecot, closing(Mailbox(dovecot, MAIL_ADDRESS)) as mailbox:
        yield mailbox


def test_a_sync_changes_records_in_place_on_both_sides_and_approved_mail_is_sent(release, tmp_path, dav, mailbox):
    frozen, paths = release.exports["owner"], dav.events().keys()
    ids = {event["title"]: event["id"] for event in frozen["events"]}
    dav.put("work/choir.ics", release.manifest["dav"]["work/choir.ics"].replace("SUMMARY:Choir", "SUMMARY:Chorus"))
    send = next(step for step in read_json(release.data / "presses.json.xz") if step["action"] == "mails.confirm")
    with (
        release.installed(tmp_path, addresses={"dav": dav.secret, "imap": mailbox.secret}) as server,
        server.start().web() as web,
    ):
        change = {"id": ids["boiler service"], "location": "Cellar"}
        web.post(f"{API}/calendar/upsert", json=change).raise_for_status()
        assert [account["ok"] for account in web.post(f"{API}/sync").json()["accounts"]] == [True, True]

        export = web.get("/export").json()
        assert {event["title"].replace("Chorus", "Choir"): event["id"] for event in export["events"]} == ids
        assert len(export["events"]) == len(ids)
        assert "Chorus" in {event["title"] for event in export["events"]}
        assert differences(frozen["people"], export["people"]) == []
        assert dav.events().keys() == paths
        assert ["boiler" in text.lower() for text in dav.events().values() if "LOCATION:Cellar" in text] == [True]

        web.post(f"{API}/press", json={"token": send["token"]}).raise_for_status()
        ((recipients, mail),) = eventually(lambda: mailbox.received)
        assert (recipients, mail["Subject"]) == (["tom@example.com"], "The quote is on its way")
