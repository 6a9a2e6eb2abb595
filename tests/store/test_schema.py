import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from alembic.script import ScriptDirectory
from sqlalchemy import inspect, make_url
from sqlalchemy.exc import IntegrityError

from briefing.failure import BadInput
from nightdesk.acts import editions
from store import schema
from store.database import Database
from store.tables import metadata, runs


def test_the_migrations_produce_the_declared_schema(database):
    with database.reading() as tx:
        assert compare_metadata(MigrationContext.configure(tx.db), metadata) == []
        assert ScriptDirectory.from_config(schema.alembic_config(tx.db)).get_current_head() == schema.HEAD


def test_they_also_produce_the_declared_keys_checks_and_index_conditions(database):
    """Alembic's comparison overlooks these, and they hold the invariants."""
    with database.writing() as tx:
        migrated = constraints_in(tx.db)
        metadata.drop_all(tx.db)
        metadata.create_all(tx.db)
        assert migrated == constraints_in(tx.db)
    assert "finished_at IS NULL" in migrated["runs"]["conditions"]["one_live_run_per_edition"]


def constraints_in(db):
    found, where = inspect(db), f"{db.dialect.name}_where"
    return {
        table: {
            "key": found.get_pk_constraint(table)["constrained_columns"],
            "checks": {each["name"]: each["sqltext"] for each in found.get_check_constraints(table)},
            "conditions": {
                each["name"]: str(each.get("dialect_options", {}).get(where)) for each in found.get_indexes(table)
            },
        }
        for table in metadata.tables
    }


@pytest.mark.thorough
def test_processes_that_meet_an_empty_database_together_all_get_in(workspace):
    settings = {"NIGHTDESK_HOME": str(workspace.home), "NIGHTDESK_DATABASE_URL": workspace.database_url or ""}
    script = "from store.schema import *; import alembic.command; input(); open_database(Workspace())"
    racers = [subprocess.Popen([sys.executable, "-c", script], env=settings, stdin=subprocess.PIPE) for _ in range(3)]
    for racer in racers:
        racer.stdin.write(b"\n")
        racer.stdin.close()
    assert [racer.wait() for racer in racers] == [0, 0, 0]


def test_threads_may_migrate_different_databases_at_once(tmp_path):
    databases = [Database(make_url(f"sqlite:///{tmp_path}/{number}.db")) for number in range(4)]

    with ThreadPoolExecutor(len(databases)) as threads:
        list(threads.map(schema.migrate, databases))

    for database in databases:
        with database.reading() as tx:
            assert set(inspect(tx.db).get_table_names()) == {*metadata.tables, "alembic_version"}
        database.close()


def test_a_database_from_a_later_release_is_refused(workspace, database):
    with database.writing() as tx:
        tx.db.exec_driver_sql("UPDATE alembic_version SET version_num = '9999'")
    with pytest.raises(BadInput, match="schema 9999, which this Nightdesk does not know"):
        schema.open_database(workspace)


def test_a_database_from_before_the_first_release_is_refused_as_such(workspace, database):
    with database.writing() as tx:
        tx.db.exec_driver_sql("UPDATE alembic_version SET version_num = '0009'")
    with pytest.raises(BadInput, match="schema 0009, from before Nightdesk's first release"):
        schema.open_database(workspace)


def test_the_schema_itself_allows_one_live_run_of_an_edition(database, today):
    with database.writing() as tx:
        editions.start(tx, "coast", today)
        first = tx.db.execute(runs.select()).one()._asdict()
    with pytest.raises(IntegrityError), database.writing() as tx:
        tx.db.execute(runs.insert().values(first | {"id": "another", "number": 2}))
