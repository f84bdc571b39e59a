import pytest

from tests.support.channels import Channels


@pytest.fixture
def channels(user):
    return Channels(user)
