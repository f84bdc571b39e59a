"""Synthesised speech, through a real Whisper model, which is downloaded on the first run."""

import subprocess
import sys

import pytest

from bot.settings import from_values
from connectors.media import reader
from tests.support.media import HUB_SETTINGS, spoken

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("speech")]

REQUEST = "Remind me to call the dentist tomorrow at three p m."
RAMBLE = (
    "I was thinking about the garden on the way home. The far corner never gets any sun, and the roses have "
    "always hated it there. Ferns might look lovely against that old brick wall, with a little bench beside them."
)


@pytest.fixture(scope="module", autouse=True)
def _downloaded():
    code = "from connectors.media import whisper_weights; whisper_weights.find('base')"
    subprocess.run([sys.executable, "-c", code], env=HUB_SETTINGS, check=True)


@pytest.fixture
def user(with_engines):
    return with_engines(models=from_values({}).models)


def test_with_no_setting_a_voice_note_becomes_a_reminder(bot, telegram):
    bot.start(**HUB_SETTINGS)
    telegram.send_file("voice", spoken(REQUEST))
    heard, receipt = telegram.next().text.split("\n")
    assert (heard.startswith("🎤"), "dentist" in heard) == (True, True)
    assert (receipt.startswith("⏰ Call the dentist · tomorrow"), receipt.endswith("15:00")) == (True, True)
    assert bot.export()["files"] == []


def test_a_contacts_name_is_spelled_as_the_user_has_it(user):
    user.ask("add contact Siobhan Walsh 07700 900123")
    user.send(spoken("Remind me to call Siobhan tomorrow at three p m."), kind="video_note")
    assert user.kept("reminders") == ["call Siobhan"]


def test_a_ramble_becomes_a_note_with_its_recording(user):
    user.send(spoken(RAMBLE), kind="voice")
    (content,) = user.kept("notes", "content")
    file, audio = user.app.delivery.file(1, 1)
    assert ("brick wall" in content, file.notes, audio[:4]) == (True, (1,), b"OggS")


@pytest.mark.parametrize("sent", [{"kind": "voice", "how": "forward"}, {"kind": "audio", "name": "memo.ogg"}])
def test_what_may_be_another_persons_voice_is_searched_and_not_obeyed(user, sent):
    user.send(spoken(REQUEST), **sent)
    assert (user.kept("reminders"), user.kept("tasks")) == ([], [])
    assert "dentist" in user.ask("search dentist")


def test_with_no_engine_a_voice_note_is_acted_on_later_as_of_when_it_was_spoken(user, monkeypatch):
    with monkeypatch.context() as without:
        without.setattr(reader, "is_installed", lambda _: False)
        assert "installing second-brain[voice]" in user.send(spoken(REQUEST), kind="voice")
        user.until("2027-03-11T09:10")
    user.until("2027-03-11T12:00")
    gateway = user.app.gateway
    gateway.handle(gateway.claim("telegram"))
    assert (user.kept("reminders", "due"), gateway.claim("telegram")) == (["2027-03-11T15:00"], None)


def test_a_model_that_cannot_be_had_is_explained(with_engines, tmp_path):
    user = with_engines(models=from_values({"SECONDBRAIN_TRANSCRIBE_MODEL": f"local:{tmp_path}"}).models)
    receipt, remark = user.send(spoken(REQUEST), kind="voice").split("\n")
    assert (receipt.endswith("kept"), "couldn't fetch the model" in remark) == (True, True)


def test_a_playlist_cannot_make_the_decoder_read_another_file(user, tmp_path):
    (tmp_path / "private.ogg").write_bytes(spoken(REQUEST))
    playlist = f"#EXTM3U\n#EXT-X-TARGETDURATION:9\n#EXTINF:9,\n{tmp_path}/private.ogg\n#EXT-X-ENDLIST\n"
    assert "I can't read it" in user.send(playlist.encode(), kind="voice")
