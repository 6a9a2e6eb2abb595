"""What a restore does to the tables that are not a run's."""

import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from sqlalchemy import select

from briefing.failure import BadInput
from nightdesk.acts import editions
from store.access import act_log, credentials, tables, users
from store.access.users import Role
from store.schema import open_database
from store.upkeep import backup
from store.workspace import Workspace

ADMIN = act_log.Actor(by="admin", via="console")


def let_in(tx, name, role, password):
    users.add(tx, name)
    users.grant(tx, name, "*", role)
    users.set_password(tx, name, password)
    return {credentials.issue(tx, kind, name, None)[0].id for kind in ("token", "session", "link")}


def access(database):
    with database.reading() as tx:
        found = {row.name: (row.roles, row.password) for row in tx.db.execute(select(tables.users))}
        return found, {each.id for each in credentials.listed(tx)}


@pytest.fixture
def old(tmp_path, migrated_sqlite, today):
    """A workspace in which Ann and Kim were admins."""
    workspace = Workspace(home=tmp_path / "old")
    shutil.copy(migrated_sqlite, workspace.private_state())
    with closing(open_database(workspace)) as database:
        with database.writing() as tx:
            editions.start(tx, "coast", today)
            for name in ("ann", "kim"):
                let_in(tx, name, Role.ADMIN, "old")
            act_log.record(tx, ADMIN, "pause", None)
        backup.back_up(database, workspace.home / "backup ?#%.db")
    return workspace


@pytest.fixture
def file(old):
    return old.home / "backup ?#%.db"


def test_an_empty_database_gets_the_users_names_and_no_way_in(database, file):
    restored = backup.restore(database, file, "operator", set_aside=None)
    assert access(database) == ({"ann": ({}, None), "kim": ({}, None)}, set())
    assert [(each.name, each.roles) for each in restored.locked_out] == [
        (name, {"*": "admin"}) for name in ("ann", "kim")
    ]
    with database.writing() as tx:
        act_log.record(tx, ADMIN, "resume", None)
        assert [each.act for each in act_log.newest(tx, None, 2)] == ["resume", "pause"]


@pytest.mark.parametrize("has_runs", [False, True])
def test_present_users_stay_as_they_are(database, file, tmp_path, today, has_runs):
    with database.writing() as tx:
        theirs = let_in(tx, "bob", Role.ADMIN, "new") | let_in(tx, "kim", Role.VIEWER, "new")
        if has_runs:
            editions.start(tx, "coast", today)
    backup.restore(database, file, "operator", set_aside=tmp_path / "aside.db")
    present = {"bob": ({"*": "admin"}, "new"), "kim": ({"*": "viewer"}, "new")}
    # A database with runs knows that Ann was removed.
    assert access(database) == (present if has_runs else present | {"ann": ({}, None)}, theirs)


def test_the_users_of_a_held_copy_are_trusted_no_more_than_the_backups(old, file, tmp_path):
    with closing(open_database(Workspace(home=shutil.copytree(old.home, tmp_path / "copy")))) as copy:
        backup.restore(copy, file, "operator", set_aside=tmp_path / "aside.db")
        assert access(copy) == ({"ann": ({}, None), "kim": ({}, None)}, set())


def test_a_databases_own_file_is_restored_with_what_is_only_in_its_log(database, old, today):
    with closing(open_database(old)) as live:
        with live.writing() as tx:
            editions.start(tx, "inland", today)
        assert backup.restore(database, old.sqlite_file, "operator", set_aside=None).runs == 2


def test_a_backup_from_before_the_first_release_is_refused_as_such(database, tmp_path):
    backup.back_up(database, file := tmp_path / "early.db")
    with closing(sqlite3.connect(file)) as early, early:
        early.execute("UPDATE alembic_version SET version_num = '0008'")
    with pytest.raises(BadInput, match="schema 0008, from before Nightdesk's first release"):
        backup.restore(database, file, "operator", set_aside=None)


@pytest.mark.parametrize("dump", sorted(Path(__file__).parents[1].glob("released/*/database.sql")))
def test_an_earlier_releases_backup_is_restored_and_left_unchanged(database, tmp_path, dump):
    with closing(sqlite3.connect(file := tmp_path / "released.db")) as released:
        released.executescript(dump.read_text())
    before = file.read_bytes()
    assert backup.restore(database, file, "operator", set_aside=None).runs == 2
    assert file.read_bytes() == before
