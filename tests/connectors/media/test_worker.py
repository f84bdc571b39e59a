import os

import pytest

from connectors.media.worker import EngineUnavailableError, Worker, WorkerTimeoutError
from store.errors import UserError
from tests.support.installation import eventually

pytestmark = pytest.mark.slow


def test_it_starts_on_need_and_ends_when_idle():
    worker = Worker(idle_seconds=0.2)
    assert worker.pid is None
    pid = worker.call("os:getpid", seconds=30)
    assert pid != os.getpid()
    eventually(lambda: worker.pid is None)
    assert worker.call("os:getpid", seconds=30) != pid


@pytest.mark.parametrize(
    ("function", "argument", "seconds", "error"),
    [
        ("time:sleep", 60, 0.5, WorkerTimeoutError),
        ("os:_exit", 1, 30, EngineUnavailableError),
        ("no_such_engine:read", b"", 30, EngineUnavailableError),
        ("json:loads", "{", 30, UserError),
    ],
)
def test_it_serves_on_after_a_hang_a_crash_or_a_failure(function, argument, seconds, error):
    worker = Worker()
    with pytest.raises(error):
        worker.call(function, argument, seconds=seconds)
    assert worker.call("operator:neg", 1, seconds=30) == -1
    worker.stop()
