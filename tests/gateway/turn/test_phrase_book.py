"""Every example in docs/phrases.md is run, and so are the chats in the README and transcripts.md."""

import re
from pathlib import Path

import pytest

BOOK = (Path(__file__).parents[3] / "docs/phrases.md").read_text(encoding="utf-8")
README = (Path(__file__).parents[3] / "README.md").read_text(encoding="utf-8")
TRANSCRIPTS = Path(__file__).with_name("transcripts.md").read_text(encoding="utf-8")
CHATS = re.findall(r"```chat\n(.*?)```", BOOK + README + TRANSCRIPTS, re.DOTALL)
TIMES = re.findall(r"^\| `(.+?)` \| (.+?) \|$", BOOK, re.MULTILINE)


def test_the_book_has_been_found():
    assert len(CHATS) > 8
    assert len(TIMES) > 15


@pytest.mark.parametrize("chat", CHATS, ids=lambda chat: chat[2:40])
def test_a_chat_goes_as_printed(user, chat):
    printed = ""
    for text in re.findall(r"^> (.*)", chat, re.MULTILINE):
        before = len(user.shown)
        if text.startswith("@"):
            user.until(text[1:])
        else:
            user.say(text.replace("\\n", "\n"))
        printed += f"> {text}\n" + "".join(f"{message.text}\n" for message in user.shown[before:])
    assert printed == chat
    assert "something went wrong" not in chat


@pytest.mark.parametrize(("words", "meaning"), TIMES)
def test_a_time_means_what_is_printed(user, words, meaning):
    assert user.ask(f"remind me {words} to go").split("\n")[0] == f"⏰ Go · {meaning}"
