"""Other accounts can read no state, whatever the umask."""

import os
import stat
from contextlib import closing

import pytest

from store.schema import open_database
from store.upkeep import backup
from store.workspace import Workspace


@pytest.fixture(autouse=True)
def umask_that_hides_nothing():
    usual = os.umask(0)
    yield
    os.umask(usual)


def open_to_others(folder):
    return [path.name for path in folder.rglob("*") if stat.S_IMODE(path.stat().st_mode) & 0o077]


def add_policy(workspace):
    workspace.policy_file("harbour").parent.mkdir(parents=True)
    workspace.policy_file("harbour").touch()


@pytest.mark.parametrize("url", [None, "sqlite:///data/news.db", "sqlite:///news.db"])
def test_a_new_database_and_its_backup_are_their_owners_alone(tmp_path, url):
    with closing(open_database(Workspace(home=tmp_path, database_url=url))) as database:
        backup.back_up(database, tmp_path / "backups" / "monday.db")
        assert list(tmp_path.rglob("*.db-wal"))
        assert open_to_others(tmp_path) == []
    assert os.umask(0) == 0  # Or a web server could not read the site.


def test_a_workspace_that_others_could_read_is_closed_to_them_when_it_is_opened(workspace, database):
    workspace.state.mkdir(exist_ok=True)
    for path in (workspace.state, *workspace.state.iterdir()):
        path.chmod(0o755)
    open_database(workspace).close()
    assert set(open_to_others(workspace.home)) <= {"nightdesk.db.mark"}  # Which is empty.


@pytest.mark.parametrize("database_url", ["postgresql"], indirect=True)
def test_on_postgresql_only_its_owner_makes_a_state_folder_and_only_beside_a_policy(workspace, monkeypatch):
    open_database(workspace).close()
    assert list(workspace.home.iterdir()) == []
    add_policy(workspace)
    with monkeypatch.context() as under_sudo:
        under_sudo.setattr(os, "geteuid", lambda: os.getuid() + 1)
        open_database(workspace).close()
    assert not workspace.state.exists()
    open_database(workspace).close()
    assert stat.S_IMODE(workspace.state.stat().st_mode) == 0o700


@pytest.mark.parametrize("database_url", ["postgresql"], indirect=True)
def test_a_service_on_postgresql_needs_no_state_folder(workspace):
    """Those of the compose file and the units have a workspace that they cannot write to."""
    add_policy(workspace)
    workspace.state.symlink_to("nowhere")  # Unlike a mode, this stops root from making it too.
    open_database(workspace).close()
    assert not workspace.state.exists()
