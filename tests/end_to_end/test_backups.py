import random
import shutil
import zipfile
from datetime import datetime

import psycopg
import pytest

from bot import backup_files, backups, settings, wiring
from store.db.engine import Database
from tests.support import postgres
from tests.support.user import User

pytestmark = pytest.mark.slow


def titles(installation):
    return [task["title"] for task in installation.export()["tasks"]]


@pytest.fixture(params=["sqlite", "postgres"])
def either(request, installation):
    installation.settings["DATABASE_URL"] = postgres.new_url() if request.param == "postgres" else None
    return installation


def test_a_backup_made_while_running_is_restored_and_what_it_replaced_is_kept(either):
    either.run("chat", "todo: descale the kettle")
    either.start()
    made = either.run("backup").stdout.strip()
    either.run("chat", "todo: later")
    assert "Stop it first" in either.refusal("restore", made)
    either.stop()
    former = either.run("restore", made).stdout.rpartition(" is in ")[2].partition(".\n")[0]
    assert titles(either) == ["descale the kettle"]
    assert "Descale" in either.run("chat", "search kettles").stdout
    either.run("restore", former)
    assert titles(either) == ["descale the kettle", "later"]


def test_a_backup_brings_its_key_to_a_new_machine_and_mends_a_damaged_store(installation, tmp_path):
    installation.run("chat", "todo: mine")
    (installation.home / "secret-key").write_text("the key")
    installation.run("backup", "saved.zip")
    assert (tmp_path / "saved.zip").stat().st_mode & 0o077 == 0
    (installation.home / "brain.db").write_bytes(b"SQLite format 3\0" + b"x" * 9000)
    assert "damaged-" in installation.run("restore", "saved.zip").stdout
    assert titles(installation) == ["mine"]
    installation.settings["SECONDBRAIN_HOME"] = str(tmp_path / "new")
    installation.run("restore", "saved.zip")
    assert (titles(installation), (tmp_path / "new" / "secret-key").read_text()) == (["mine"], "the key")


def test_a_bad_backup_is_refused_and_changes_nothing(installation, tmp_path):
    installation.run("chat", "todo: mine")
    installation.run("backup", "whole.zip")
    (tmp_path / "cut.zip").write_bytes((tmp_path / "whole.zip").read_bytes()[:-200])
    with zipfile.ZipFile(tmp_path / "other.zip", "w") as archive:
        archive.writestr("brain.db", "my diary\n" * 100)
    for name, cause in (("cut", "not a whole"), ("other", "is damaged"), ("none", "No such file")):
        assert cause in installation.refusal("restore", f"{name}.zip")
    assert titles(installation) == ["mine"]


def test_a_backup_replaces_only_another_backup(installation, tmp_path):
    for name in ("notes.txt", "photos.zip"):
        (tmp_path / name).write_text("precious")
        assert name in installation.refusal("backup", name)
        assert (tmp_path / name).read_text() == "precious"
    assert "a folder that exists" in installation.refusal("backup", "missing/")
    assert [installation.run("backup", "mine.zip").returncode for _ in range(2)] == [0, 0]


def test_a_restore_revives_no_session(installation):
    code = installation.start().sign_in_link.partition("code=")[2]
    with installation.web(headers={}) as web:
        web.post("/signin", data={"code": code})
        assert web.get("/").status_code == 200
        made = installation.run("backup").stdout.strip()
        installation.stop()
        installation.run("restore", made)
        installation.start()
        assert web.get("/").status_code == 401


def test_a_database_that_cannot_be_ours_is_refused_in_one_line(installation):
    url = postgres.new_url()
    assert 'option "schema"' in installation.refusal("export", DATABASE_URL=f"{url}?schema=public")
    with psycopg.connect(url) as connection:
        connection.execute("CREATE TABLE users (name text)")
    assert "another program's table, users" in installation.refusal("export", DATABASE_URL=url)


def test_one_command_moves_everything_to_postgres_once(installation):
    said = "todo: descale the kettle\nyoga every monday at 6pm\nnote: Zoë's key\ntodo: gone\ndelete it\n"
    installation.run("chat", stdin=said.encode())
    before = installation.export()
    installation.settings["DATABASE_URL"] = postgres.new_url()
    assert "move-to-postgres" in installation.start().output
    installation.stop()
    assert "Copied" in installation.run("move-to-postgres").stdout
    assert "move-to-postgres" not in installation.run("doctor").stdout
    assert "holds records already" in installation.refusal("move-to-postgres")
    (installation.home / "brain.db").unlink()
    assert installation.export() == before
    assert "Zoë's key" in installation.run("chat", stdin=b"undo\ntodo: new\nsearch zoe\n").stdout
    assert [(task["id"], task["title"]) for task in installation.export()["tasks"]][1:] == [(2, "gone"), (3, "new")]


def test_nightly_backups_share_a_files_bytes_and_a_manual_one_holds_them(either, tmp_path):
    content = random.Random(1).randbytes(2**20)
    either.start()
    with either.web() as web:
        web.post("/api/second-brain/files/upload", files={"file": ("a.bin", content)}).raise_for_status()
    either.stop()
    config = settings.from_values({name: value for name, value in either.settings.items() if value})
    with wiring.open_app(config) as app:
        nights = [backups.create(app.database, either.home, "nightly", datetime(2099, 1, day)) for day in (1, 2, 3)]
    assert sum(file.stat().st_size for file in (either.home / "backups").rglob("*")) < 1.3 * len(content)

    def restored(backup, home):
        elsewhere = {"SECONDBRAIN_HOME": str(tmp_path / home), "DATABASE_URL": None}
        report = either.run("restore", backup, **elsewhere).stdout
        either.run("export", "--format", "zip", "--to", "out.zip", **elsewhere)
        with zipfile.ZipFile(tmp_path / "out.zip") as export:
            return [export.read(name) == content for name in export.namelist()[1:]], "were not found" in report

    either.run("backup", "manual.zip")
    assert restored("manual.zip", "one") == restored(nights[0], "two") == ([True], False)
    assert restored(shutil.copy(nights[0], tmp_path / "alone.zip"), "three") == ([], True)


def test_the_shared_folder_loses_a_file_once_no_backup_needs_it(tmp_path, monkeypatch):
    monkeypatch.setattr(backup_files, "_UNDER_WAY_SECONDS", -1)
    user = User(database=Database(tmp_path / "brain.db"))
    user.send(b"secret", "a.bin")
    for day in range(1, 9):
        backups.create(user.app.database, tmp_path, "nightly", datetime(2099, 1, day))
        assert len(list((tmp_path / "backups/files").iterdir())) == (day < 8)
        user.ask("/erase")
        user.tap("Erase everything")
