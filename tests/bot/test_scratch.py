import subprocess
import sys
from pathlib import Path

from tests.support.installation import eventually

WORK = """
import pathlib, sys, time
from bot.scratch import scratch_folder
with scratch_folder(pathlib.Path(sys.argv[1])) as folder:
    (folder / "brain.db").write_text("a copy")
    print(flush=True)
    time.sleep(60)
"""


def test_a_copy_of_the_database_goes_when_its_process_is_killed(tmp_path):
    command, root = [sys.executable, "-c", WORK, tmp_path], Path(__file__).parents[2]
    with subprocess.Popen(command, stdout=subprocess.PIPE, cwd=root) as process:
        process.stdout.readline()
        assert list(tmp_path.rglob("brain.db"))
        process.kill()
    eventually(lambda: not list(tmp_path.iterdir()))
