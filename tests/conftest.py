import os

import pytest
from hypothesis import settings

from tests.support import postgres
from tests.support.fake_telegram import OWNER, TOKEN, FakeTelegram
from tests.support.installation import Installation
from tests.support.model_protocols import PROTOCOLS
from tests.support.scripted_model import ScriptedModel
from tests.support.user import Household, User

settings.register_profile("seeded", derandomize=True, database=None, deadline=None)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def _nothing_of_the_developers(monkeypatch, tmp_path):
    """No test sees the developer's settings, `.env` file or data."""
    for name in list(os.environ):
        if not name.startswith("PYTEST_"):
            monkeypatch.delenv(name)
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("SECONDBRAIN_HOME", str(tmp_path / "data"))
    monkeypatch.chdir(tmp_path)
    postgres.begin_test()


@pytest.fixture
def user():
    """In London, at noon on Wednesday 10 March 2027."""
    return User()


@pytest.fixture
def home():
    return Household()


@pytest.fixture
def telegram():
    fake = FakeTelegram()
    yield fake
    fake.close()


@pytest.fixture
def installation(tmp_path):
    """With no bot token."""
    made = Installation(tmp_path)
    yield made
    made.close()


@pytest.fixture
def bot(installation, telegram):
    """With a token and an owner, and not yet started."""
    installation.settings.update(TELEGRAM_BOT_TOKEN=TOKEN, TELEGRAM_API_URL=telegram.url, TELEGRAM_OWNER_ID=str(OWNER))
    return installation


@pytest.fixture
def model():
    scripted = ScriptedModel()
    yield scripted
    scripted.close()
    assert scripted.faults == []


@pytest.fixture(params=PROTOCOLS)
def provider(request):
    return request.param


@pytest.fixture
def helped(model):
    """Makes a user who has a model."""
    return lambda provider="compatible", **settings: User(models=model.choices(provider, **settings))
