import pytest

from tests.support.coding_agent import Agent
from tests.support.user import User


@pytest.fixture
def owner(tmp_path):
    """A user whose plug-ins may use the network, with a data folder of their own."""
    (tmp_path / "data").mkdir()
    return User(home=tmp_path / "data", runs_plugins=True)


@pytest.fixture
def agent(owner, tmp_path, monkeypatch, capsys):
    return Agent(owner, tmp_path, monkeypatch, capsys)
