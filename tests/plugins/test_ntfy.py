import pytest

from tests.support.fake_services import Ntfy


@pytest.fixture
def ntfy(owner):
    with Ntfy() as fake:
        owner.ask(f"/plugins ntfy url {fake.url}", "/plugins ntfy topic k3yq", "/plugins ntfy on")
        yield fake


def test_only_what_telegram_is_not_taking_goes_to_it_once_and_still_reaches_telegram(owner, ntfy):
    owner.ask("remind me at 12:10 to stretch", "remind me at 12:20 to call Zoë")
    owner.until("2027-03-10T12:15")
    owner.set_reachable(False)
    owner.until("2027-03-10T12:40")
    assert ["Call Zoë" in message["message"] for message in ntfy.published] == [True]
    owner.set_reachable(True)
    assert len(owner.texts()) == 2


def test_a_refused_message_is_tried_again_once_the_token_is_set(owner, ntfy):
    owner.ask("/plugins ntfy topic guarded", "remind me at 12:10 to " + "é" * 2500)
    assert "refuses that topic" in owner.ask("/ntfy")
    owner.set_reachable(False)
    owner.until("2027-03-10T12:15")
    owner.say("/plugins ntfy token tk_right")
    assert sum("éé" in message["message"] for message in ntfy.published) == 1
