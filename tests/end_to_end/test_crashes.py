from contextlib import closing

import pytest

from tests.support import postgres
from tests.support.chaos import Chaos

pytestmark = pytest.mark.slow


def test_nothing_is_lost_through_kills_and_each_kind_of_fault(tmp_path):
    with closing(Chaos(tmp_path, 1, postgres.new_url() if postgres.IS_THE_STORE else None)) as chaos:
        for fault in Chaos.FAULTS:
            chaos.round(20, fault)
        wrongs, _ = chaos.audit(patience=120)
    assert wrongs == dict.fromkeys(wrongs, 0)


def test_two_of_three_servers_carry_on_when_the_one_that_polls_is_killed(tmp_path):
    with closing(Chaos(tmp_path, 2, postgres.new_url(), servers=3)) as chaos:
        chaos.write(100)
        chaos.wait_for_work()
        chaos.kill(chaos.servers[0], restart=False)
        chaos.write(50)
        wrongs, _ = chaos.audit(patience=120)
    assert wrongs == dict.fromkeys(wrongs, 0)
