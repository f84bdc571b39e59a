import logging

import pytest

from bot import logs


@pytest.mark.parametrize("with_text", [False, True])
def test_an_exception_s_own_words_are_logged_only_when_asked_for(with_text, capsys, monkeypatch):
    monkeypatch.setattr(logging.root, "handlers", [])
    logs.start(with_text=with_text)
    written = "axolotl"
    try:
        int(written)
    except ValueError:
        logging.getLogger("gateway").exception("Message 1 could not be handled.")
    logged = capsys.readouterr().err
    assert ("ValueError" in logged, "int(written)" in logged, written in logged) == (True, True, with_text)
