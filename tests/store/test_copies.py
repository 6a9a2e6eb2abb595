"""Which databases are held as copies, and which go on."""

import shutil
import subprocess
import tempfile
from contextlib import closing
from datetime import timedelta
from pathlib import Path

import pytest
from sqlalchemy import delete

from briefing.ids import Edition
from briefing.messages import Trigger
from briefing.policy import Policy
from store import stops
from store.access import users
from store.notices.due import due
from store.runs import open_run
from store.schema import open_database
from store.tables import location
from store.upkeep import backup
from store.workspace import Workspace
from tests.support.postgres import empty_database


def is_held(home, url=None):
    with closing(open_database(Workspace(home=home, database_url=url))) as database, database.reading() as tx:
        return stops.of_a_copy(tx) is not None


def put_to_use(database):
    with closing(database), database.writing() as tx:
        users.add(tx, "kim")


@pytest.fixture
def original(tmp_path, migrated_sqlite):
    workspace = Workspace(home=tmp_path / "original")
    shutil.copy(migrated_sqlite, workspace.private_state())
    put_to_use(open_database(workspace))
    return workspace.home


@pytest.fixture
def other_disk(tmp_path):
    if not Path("/dev/shm").is_dir() or Path("/dev/shm").stat().st_dev == tmp_path.stat().st_dev:
        pytest.skip("there is no second file system")
    with tempfile.TemporaryDirectory(dir="/dev/shm") as folder:
        yield Path(folder)


def shell(script, original, **variables):
    subprocess.run(script, shell=True, check=True, cwd=original.parent, env={"PATH": "/usr/bin:/bin"} | variables)


@pytest.mark.parametrize(
    ("script", "opened", "held"),
    [
        ("cp -a original new", "new", True),
        ("cp -a original new", "original", False),
        ("cp -a original new && mv original renamed", "new", True),
        ("cp -a original saved && rm -r original && cp -a saved original", "original", True),
        ("cp -a original saved && cp -a saved/. original", "original", True),
        ("cd original/.nightdesk && cp nightdesk.db old && mv old nightdesk.db", "original", True),
        ("mv original new", "new", False),
        ("mv original new && mkdir original", "new", False),
        ("mv original new && ln -s new original", "original", False),
        ("ln -s original new", "new", False),
        ("chmod -R a+rX original", "original", False),
    ],
)
def test_on_one_disk(original, script, opened, held):
    shell(script, original)
    assert [is_held(original.with_name(opened)) for _ in range(2)] == [held, held]


@pytest.mark.parametrize(
    ("script", "held"),
    [
        ('cp -a original "$NEW"', True),
        ('mv original "$NEW"', False),
        ('mv original "$NEW"; ln -s "$NEW" original', False),
    ],
)
def test_on_another_disk(original, other_disk, script, held):
    shell(script, original, NEW=other_disk / "new")
    assert is_held(other_disk / "new") == held


def test_on_another_machine_the_original_may_still_be_at_work(original, other_disk, monkeypatch):
    shutil.move(original, other_disk)
    monkeypatch.setattr("socket.gethostname", lambda: "another-machine")
    assert is_held(other_disk / "original")


def test_containers_may_have_one_volume_under_any_path_and_host_name(original, monkeypatch):
    for name in ("first", "second", "first"):
        original = original.rename(original.with_name(name))
        monkeypatch.setattr("socket.gethostname", lambda name=name: name)
        assert not is_held(original)


def test_a_backup_that_is_put_in_the_databases_place_is_a_copy(original):
    workspace = Workspace(home=original)
    with closing(open_database(workspace)) as database:
        backup.back_up(database, original / "backup.db")
    shutil.copyfile(original / "backup.db", workspace.sqlite_file)
    assert is_held(original)


def test_a_database_from_before_locations_were_kept_is_taken_for_the_original(original):
    with closing(open_database(Workspace(home=original))) as database, database.writing() as tx:
        tx.db.execute(delete(location))
    assert not is_held(original)
    assert is_held(shutil.copytree(original, original.with_name("new")))


def test_workspaces_that_share_a_database_share_its_ledger(database, tmp_path):
    put_to_use(database)
    assert not is_held(tmp_path / "another", database.url.render_as_string(hide_password=False))


@pytest.mark.parametrize("database_url", ["postgresql"], indirect=True)
def test_a_copy_made_by_postgresql_is_held(database, database_url, postgres, tmp_path):
    put_to_use(database)
    with empty_database(postgres, like=database_url) as copy:
        assert (is_held(tmp_path, copy), is_held(tmp_path, database_url)) == (True, False)


@pytest.mark.parametrize(("kind", "told"), [("copy", ["edition_missed"]), ("all", [])])
def test_editions_that_a_copys_hold_costs_are_told_since_no_person_asked_for_it(database, today, kind, told):
    policy = Policy(sources=["https://example.org/feed"], schedule="0 0 * * *", notify={"to": ["EDITOR"]})
    with database.writing() as tx:
        open_run(tx, Edition(domain="coast", day=today - timedelta(3)), Trigger(type="cron", time=tx.now))
        stops.place(tx, kind, "", "operator")
        assert [notice.kind for notice in due(tx, "coast", policy)] == told
