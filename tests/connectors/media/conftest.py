import pytest

from connectors.media.reader import MediaReader
from tests.support.media import HUB_SETTINGS
from tests.support.user import User


@pytest.fixture(scope="module")
def media():
    """One pair of workers for a module, since loading an engine takes longer than using it."""
    reader = MediaReader()
    yield reader
    reader.stop()


@pytest.fixture
def with_engines(media, monkeypatch):
    for name, value in HUB_SETTINGS.items():
        monkeypatch.setenv(name, value)

    def make(**settings):
        user = User(**settings)
        user.app.models.media = media
        return user

    return make
