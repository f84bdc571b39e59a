"""A real PostgreSQL on loopback, started once for each process that needs it."""

import atexit
import os
import pwd
import shutil
import subprocess
import tempfile
from contextlib import contextmanager
from functools import cache
from itertools import count
from pathlib import Path

import psycopg
import pytest

from store.db.engine import Database
from store.db.postgres import Postgres
from tests.support.installation import free_port

IS_THE_STORE = os.environ.get("TEST_STORE") == "postgres"
"""Whether the tests that would use SQLite are to use this."""
_IS_CI = bool(os.environ.get("CI"))
_PLACES = [
    os.environ.get("TEST_POSTGRES_BIN", ""),
    *map(str, Path("/usr/lib/postgresql").glob("*/bin")),
    os.environ.get("PATH", ""),
]
_INITDB, _numbers = shutil.which("initdb", path=os.pathsep.join(_PLACES)), count()
_taken = []


@cache
def _server():
    if _INITDB is None:
        (pytest.fail if _IS_CI else pytest.skip)("PostgreSQL is not installed.")
    folder, port = Path(tempfile.mkdtemp()), free_port()
    user = pwd.getpwnam("nobody") if os.geteuid() == 0 else pwd.getpwuid(os.geteuid())  # It will not run as root.
    os.chown(folder, user.pw_uid, -1)

    def run(program, *arguments):
        command = [Path(_INITDB).with_name(program), "-D", folder / "data", *arguments]
        subprocess.run(
            command, user=user.pw_uid, cwd=folder, env={"LC_ALL": "C.UTF-8"}, stdout=subprocess.DEVNULL, check=True
        )

    run("initdb", "--no-sync", "--auth=trust", "--username=brain", "--encoding=UTF8")
    run("pg_ctl", "start", "-l", folder / "log", "-o", f"-p {port} -h 127.0.0.1 -k '' -c fsync=off")
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    atexit.register(run, "pg_ctl", "stop", "-m", "immediate")
    return f"postgres://brain:unused-password@127.0.0.1:{port}"


def new_url():
    """Of an empty database."""
    name = f"brain{next(_numbers)}"
    with psycopg.connect(f"{_server()}/postgres", autocommit=True) as connection:
        connection.execute(f"CREATE DATABASE {name}")
    return f"{_server()}/{name}"


@contextmanager
def away(url):
    """The database drops its connections, and takes no more."""
    name = url.rpartition("/")[2]
    with psycopg.connect(f"{_server()}/postgres", autocommit=True) as connection:
        connection.execute(f"ALTER DATABASE {name} ALLOW_CONNECTIONS false")
        connection.execute("SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE datname = %s", [name])
        yield
        connection.execute(f"ALTER DATABASE {name} ALLOW_CONNECTIONS true")


@cache
def _reused():
    return Postgres(new_url())


@cache
def _in_memory(_number):
    return Database(None)


def begin_test():
    _taken.clear()


def scratch():
    """A store to start afresh in. Later tests use it again, which saves compiling every query anew."""
    _taken.append(_reused() if IS_THE_STORE else _in_memory(len(_taken)))
    return _taken[-1]
