import pytest

from tests.support.user import User


@pytest.fixture
def owner(tmp_path):
    """A user whose plug-ins may use the network, with a data folder of their own."""
    (tmp_path / "data").mkdir()
    return User(home=tmp_path / "data", runs_plugins=True)
