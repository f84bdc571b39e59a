"""What a release left unfinished is finished, and what it had learned or granted still holds."""

from datetime import timedelta

import pytest

from tests.compatibility.harness import API, INVITEE, MEMBER
from tests.support.fake_telegram import BOT, OWNER
from tests.support.installation import eventually

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("compatibility-pending-work")]


@pytest.fixture(scope="module")
def server(release, tmp_path_factory):
    with release.installed(tmp_path_factory.mktemp("pending")) as server:
        yield release.resume(server)


def say(server, message, expected, sender=OWNER):
    """Wait for a reply that holds `expected`, since a notice may come between."""
    count = len(server.telegram.sent)
    server.write(message, sender, message_id=server.telegram.next_update_id)
    server.telegram.wait_for(
        lambda: any(sent.chat == sender and expected in sent.text for sent in server.telegram.sent[count:])
    )


def records(server, kind, title):
    with server.web() as web:
        items = web.get(f"{API}/{kind}", params={"limit": 1000}).json()["items"]
    return [item for item in items if item["title"].lower() == title]


def test_an_unread_message_is_acted_on_once(server):
    assert len(records(server, "tasks", "buy stamps")) == 1


def test_the_open_question_can_be_answered(release, tmp_path):
    """It has a server of its own, since the other tests' messages move the conversation on."""
    with release.installed(tmp_path) as server:
        say(release.resume(server), "tonight at 9", expected="The bins")
        assert [record["due"] for record in records(server, "reminders", "the bins")] == ["2021-03-10T21:00:00+00:00"]


def test_lessons_and_aliases_still_apply(server):
    say(server, "remind me at EOD to lock up", expected="Lock up")
    assert [reminder["due"] for reminder in records(server, "reminders", "lock up")] == ["2021-03-10T18:00:00+00:00"]
    say(server, "ping the builder friday at 3pm", expected="Ping the builder")
    assert (len(records(server, "tasks", "ping the builder")), records(server, "calendar", "ping the builder")) == (
        1,
        [],
    )
    say(server, "what do I know about Dee?", expected="Dana Whitfield")


def test_the_search_index_still_finds_records(server):
    with server.web() as web:
        hits = web.get(f"{API}/search", params={"q": "slates"}).json()["items"]
    assert [(hit["kind"], hit["title"]) for hit in hits] == [("captures", "Roof survey")]


def test_a_member_undoes_their_own_turns_by_word_and_by_a_button_in_telegram(release, server):
    button, telegram = release.manifest["member_button"], server.telegram
    say(server, "undo", expected="The recital is in May", sender=MEMBER)
    message = {"message_id": button["message_id"], "date": 1, "chat": {"id": MEMBER, "type": "private"}, "from": BOT}
    sender = {"id": MEMBER, "is_bot": False, "first_name": "Sam"}
    query = {"id": "1", "from": sender, "chat_instance": "1", "data": button["data"], "message": message}
    telegram.push(callback_query=query)
    telegram.wait_for(lambda: any(sent.chat == MEMBER and "Rosin the bow" in sent.text for sent in telegram.sent))
    export = server.export(user=2)
    assert (export["notes"], [task["title"] for task in export["tasks"]]) == ([], ["practise the cello"])


def test_a_browser_is_still_signed_in(release, server):
    with server.web(headers={}, cookies=release.manifest["cookies"]) as browser:
        assert browser.get(f"{API}/tasks").status_code == 200


def test_an_invitation_can_still_be_used(release, server):
    say(server, f"/start {release.manifest['invitation']}", expected="Europe/London", sender=INVITEE)


def test_the_queued_notice_is_delivered_once_and_alarms_still_fire(release, tmp_path):
    def count(text):
        return sum(text in sent.text for sent in server.telegram.sent if sent.chat == OWNER)

    with release.installed(tmp_path) as server:
        release.resume(server)
        eventually(lambda: any(notice["delivered"] and "cake" in notice["text"] for notice in server.notices()))
        server.set_clock(release.resumed_at + timedelta(minutes=15))
        eventually(lambda: count("Book the ferry"))  # It was snoozed until 12:30.
        server.stop()
        assert (count("Take the cake out"), count("Book the ferry"), count("Ring the plumber")) == (1, 1, 0)
