"""Each workspace in tests/released opens with this code, on both databases, and its work goes on."""

import json
import shutil
import sqlite3
from contextlib import closing
from datetime import datetime
from pathlib import Path

import pytest
from alembic import command
from sqlalchemy import MetaData, func, select
from temporalio.client import WorkflowHistory

from store import schema, values
from store.database import Database, database_url
from store.delivery import outbox
from store.reports.audit import audit
from store.runs import find_run
from tests.released.world import outside_world
from tests.workflows.newsroom import on_sqlite, replayer
from tests.workflows.rechecks.desk import recheck

RELEASES = sorted(path.parent for path in Path(__file__).parents[1].glob("released/*/database.sql"))


@pytest.fixture(params=RELEASES, ids=lambda path: path.name)
def release(request):
    return request.param


@pytest.fixture
def shown(release):
    """Its two runs, as that release printed them."""
    return [json.loads((release / f"{name}.json").read_text()) for name in ("published", "waiting")]


@pytest.fixture
def today(shown, clock):
    """Just after the workspace was made, so that its review has not expired."""
    clock.set(datetime.fromisoformat(shown[1]["traces"][-1]["finished_at"]))
    return datetime.fromisoformat(shown[1]["date"]).date()


@pytest.fixture
def policy(release, workspace):
    for folder in ("domains", "site"):
        shutil.copytree(release / folder, workspace.home / folder)


@pytest.fixture
def world():
    with outside_world() as world:
        yield world


@pytest.fixture
def database(release, workspace, clock, world):
    workspace.state.mkdir()
    with closing(sqlite3.connect(workspace.sqlite_file)) as file:
        file.executescript((release / "database.sql").read_text())
        if workspace.database_url:
            with closing(Database(database_url(workspace))) as postgresql, postgresql.writing() as tx:
                copy_at_its_own_schema(file, tx.db)
    with closing(schema.open_database(workspace, clock)) as database:
        yield database


def copy_at_its_own_schema(file, db):
    """A restore would migrate it as SQLite, and leave PostgreSQL's migrations with no rows to carry."""
    db.exec_driver_sql("DROP SCHEMA public CASCADE; CREATE SCHEMA public")  # The tests' databases start at the newest.
    command.upgrade(schema.alembic_config(db), *file.execute("SELECT version_num FROM alembic_version").fetchone())
    db.exec_driver_sql("SET LOCAL TIME ZONE 'UTC'; DELETE FROM alembic_version")
    (tables := MetaData()).reflect(db)
    for table in tables.sorted_tables:
        names = ", ".join(f'"{column.name}"' for column in table.columns)
        rows = file.execute(f"SELECT {names} FROM {table.name}").fetchall()
        with db.connection.cursor().copy(f"COPY {table.name} ({names}) FROM STDIN") as copying:
            for row in rows:
                copying.write_row(row)
        if (serial := table.autoincrement_column) is not None:
            db.execute(select(func.setval(func.pg_get_serial_sequence(table.name, serial.name), func.max(serial))))


def as_far_as(now, then):
    """`now` without the fields that later releases have added."""
    if isinstance(now, dict) and isinstance(then, dict):
        return {key: as_far_as(now[key], then[key]) for key in now if key in then}
    if isinstance(now, list) and isinstance(then, list) and len(now) == len(then):
        return [*map(as_far_as, now, then)]
    return now


async def test_the_waiting_runs_history_replays(release, shown):
    history = WorkflowHistory.from_json(shown[1]["workflow_id"], (release / "history.json").read_text())
    assert (await replayer().replay_workflow(history, raise_on_replay_failure=False)).replay_failure is None


@pytest.mark.thorough
async def test_the_waiting_run_is_finished_and_the_published_edition_corrected(room, release, shown, world):
    (outlets, hook), (published, waiting) = world, shown
    await room.database.read(values.verify_all)
    old, new = waiting["review"]["token"], (await room.show()).review.token
    if release.name == "0.1.0":  # It did not keep an open request's token secret, so that is replaced.
        assert (len(new), (await room.answer(await room.show(), token=old, wake=False)).reason) == (32, "wrong_token")
    else:
        assert new == old
    for then in shown:
        now = json.loads((await room.show(then["run_id"])).model_dump_json().replace(new, old))
        now["refusals"] = [each for each in now["refusals"] if each["reason"] != "wrong_token"]
        assert as_far_as(now, then) == then

    done = await room.approve(await room.show())
    assert done.status == "COMPLETED"
    (sent,) = hook.received
    assert (sent["date"], sent["version"], sent["digest"]) == (waiting["date"], 1, waiting["review"]["digest"])
    assert as_far_as(sent["topics"], waiting["topics"]) == waiting["topics"]
    index = (room.workspace.home / "site/coast/index.html").read_text()
    assert [topic["title"] for run in shown for topic in run["topics"] if topic["title"] not in index] == []

    dropped = published["topics"][0]["sentences"][0]["url"]
    room.edition = (await room.database.read(find_run, published["run_id"])).edition
    corrected = await room.approve(await room.revise(drop=[dropped]))
    assert [(each["date"], each["version"]) for each in hook.received[1:]] == [(published["date"], 2)]
    assert dropped not in room.site_text()
    record = await room.database.read(lambda tx: audit(tx, find_run(tx, corrected.run_id)))
    found = [each.quote_found for version in record.versions for topic in version.topics for each in topic.sentences]
    assert ([each.kind for each in record.versions], set(found)) == (["published", "corrected"], {True})
    assert outlets.requests == []


@on_sqlite
async def test_a_recheck_finds_nothing_in_pages_that_are_as_that_release_read_them(room, shown, world, today):
    outlets, _ = world
    outlets.publish(today, "")
    before = await room.show()

    assert await recheck(room) == []

    assert (room.rechecked.pages > 0, room.rechecked.unread, await room.show()) == (True, {}, before)


async def test_a_domain_that_has_published_keeps_the_ids_that_feed_readers_know(database, release, shown):
    record = json.loads((release / f"site/coast/{shown[0]['date']}.json").read_text())
    assert await database.write(outbox.site_id, "coast") == record.get("site_id")  # 0.1.0 had none.
    assert await database.write(outbox.site_id, "inland")
