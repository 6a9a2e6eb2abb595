"""A backup or a restore that is killed leaves no copy of the database."""

import os
import signal
import subprocess
import sys
from contextlib import contextmanager

import pytest

from nightdesk.acts import editions
from store.upkeep import backup
from store.upkeep.backup import scratch_folder
from tests.support.waiting import eventually

# Stops once every row has been copied, which is when there is most to leave behind.
COMMAND = """
import sys
from pathlib import Path
from store.schema import Workspace, open_database
from store.upkeep import backup, copies, recovery

def stall(*_):
    print(flush=True)
    sys.stdin.read()

database, home = open_database(Workspace()), Workspace().home
if sys.argv[1] == "backup":
    copies.record = stall
    backup.back_up(database, home / "new.db")
else:
    recovery.begin = stall
    backup.restore(database, home / "old.db", "operator", set_aside=home / "aside.db")
"""


@contextmanager
def stalled(workspace, command):
    settings = {"NIGHTDESK_HOME": workspace.home, "TMPDIR": workspace.home}
    settings["NIGHTDESK_DATABASE_URL"] = workspace.database_url or ""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", COMMAND, command], env=settings, process_group=0, **pipes) as process:
        assert process.stdout.readline()
        yield process


@pytest.mark.parametrize("command", ["backup", "restore"])
def test_kill_9_leaves_nothing(workspace, database, today, command):
    with database.writing() as tx:
        editions.start(tx, "coast", today)
    backup.back_up(database, workspace.home / "old.db")
    before = set(workspace.home.iterdir())
    with stalled(workspace, command) as process:
        assert len(set(workspace.home.iterdir()) - before) == 1
        os.killpg(process.pid, signal.SIGKILL)
    eventually(lambda: set(workspace.home.iterdir()) == before)


def test_what_a_power_cut_left_goes_with_the_next_backup_and_one_in_progress_stays(database, tmp_path):
    folder = tmp_path / "backups"
    with scratch_folder(folder) as in_progress:
        (abandoned := in_progress.with_name(f"{in_progress.name}0")).mkdir()
        (abandoned / "backup.db").write_bytes(b"half")
        backup.back_up(database, folder / "monday.db")
        assert set(folder.iterdir()) == {in_progress, folder / "monday.db"}
    assert list(folder.iterdir()) == [folder / "monday.db"]
