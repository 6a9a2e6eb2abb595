"""Behind a pooler, each transaction may get another session, which other programs use too."""

from contextlib import closing, suppress

import psycopg
import pytest
from sqlalchemy import func, select

from store import stops
from store.schema import open_database
from store.upkeep import backup
from tests.support.pgbouncer import through_pgbouncer
from tests.support.postgres import empty_database

SETTINGS = """SELECT current_setting('lock_timeout'), current_setting('idle_in_transaction_session_timeout'),
    current_setting('transaction_isolation')"""


@pytest.fixture(params=["postgresql"])
def database_url(postgres, tmp_path_factory):
    """Empty, so that the migrations pass through the pooler too."""
    with empty_database(postgres) as url, through_pgbouncer(url, tmp_path_factory.mktemp("pgbouncer")) as pooled:
        yield pooled


def test_each_transaction_has_the_timeouts_and_leaves_nothing_in_its_session(database, database_url):
    with database.writing() as writing, database.reading() as reading:
        assert writing.db.exec_driver_sql(SETTINGS).one() == ("15s", "10s", "read committed")
        assert reading.db.exec_driver_sql(SETTINGS).one() == ("15s", "10s", "repeatable read")
    with psycopg.connect(database_url) as one, psycopg.connect(database_url) as other:
        for neighbour in (one, other):
            assert neighbour.execute(SETTINGS).fetchone() == ("0", "0", "read committed")


def test_two_processes_can_repeat_their_queries_in_each_others_sessions(database, workspace):
    with closing(open_database(workspace)) as other:
        for number in range(20):
            for each in (database, other):
                with each.reading() as tx:
                    assert tx.db.scalar(select(func.abs(-number))) == number


def test_a_transaction_that_fails_leaves_nothing(database):
    with suppress(ValueError), database.writing() as tx:
        stops.place(tx, "all", "", "operator")
        raise ValueError
    with database.reading() as tx:
        assert stops.in_force(tx) == []


@pytest.mark.thorough
async def test_an_edition_is_published_backed_up_and_restored(room, hook, tmp_path):
    assert (await room.approve(await room.draft())).status == "COMPLETED"
    backup.back_up(room.database, tmp_path / "backup.db")
    backup.restore(room.database, tmp_path / "backup.db", "operator", set_aside=tmp_path / "aside.db")
    assert ([each.number for each in (await room.show()).versions], len(hook.received)) == ([1], 1)
