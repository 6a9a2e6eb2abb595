"""The embedded server's database is damaged or of another version, or the server dies. Runs go on from SQL."""

import json
import sqlite3
import subprocess
from contextlib import closing

import psutil
import pytest

from nightdesk.temporal.embedded import server, state_file
from nightdesk.temporal.embedded.supervisor import Supervisor
from tests.kernel.world import World
from tests.support.waiting import eventually
from tests.workflows.newsroom import on_sqlite

UP = ("starter.py", "up", "--port", 0, "--ui-port", 0, "--console-port", 0)


def execute(file, statement):
    with closing(sqlite3.connect(file, isolation_level=None)) as database:
        return database.execute(statement).fetchall()


def garble_pages(file):
    # A running server may write a sound copy of a page to its log meanwhile, which would hide the damage.
    while not state_file.damage(file):
        execute(file, "PRAGMA wal_checkpoint(TRUNCATE)")
        pages = execute(file, "SELECT rootpage FROM sqlite_master WHERE tbl_name IN ('executions', 'history_node')")
        with file.open("r+b") as opened:
            for (page,) in pages:
                opened.seek((page - 1) * 4096)
                opened.write(b"damaged " * 512)
        execute(file, "PRAGMA user_version = 1")  # A write makes the server drop the pages that it has cached.


def overwrite(file, content=b"damaged " * 6000):
    execute(file, "PRAGMA wal_checkpoint(TRUNCATE)")
    file.write_bytes(content)


FAULTS = {
    "it is empty": lambda file: overwrite(file, b""),
    "not a database": overwrite,
    "is damaged": garble_pages,
    "this version of the server": lambda file: execute(file, "DROP TABLE nexus_endpoints"),
    "keeps the server from starting": lambda file: execute(file, "UPDATE cluster_metadata_info SET data = x'ff'"),
}


async def start_and_stop(program, folder):
    said = []
    supervisor = Supervisor(program, folder, said.append, with_ui=False)
    try:
        await supervisor.start(0)
    finally:
        supervisor.stop()
    return said


def temporal(shell, program, *words):
    address = json.loads((shell.home / ".nightdesk/temporal.json").read_text())["address"]
    command = [program, *words, "--address", address, "--output", "json"]
    return json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout or "null")


@pytest.mark.parametrize("fault", FAULTS)
async def test_a_database_that_the_server_cannot_use_is_set_aside_once(temporal_cli, tmp_path, fault):
    assert await start_and_stop(temporal_cli, tmp_path) == []
    FAULTS[fault](tmp_path / "temporal.db")

    (said,) = await start_and_stop(temporal_cli, tmp_path)

    assert fault in said
    assert (tmp_path / "temporal.old.db").exists()
    assert await start_and_stop(temporal_cli, tmp_path) == []


@pytest.mark.parametrize("remembered", [None, '{"version": "another", "digest": "other tables"}'])
async def test_a_sound_database_of_an_earlier_release_is_kept(temporal_cli, tmp_path, remembered):
    with server.started(temporal_cli, tmp_path) as running:
        await running.ready()
    if remembered:
        (tmp_path / "temporal.schema.json").write_text(remembered)
    assert await start_and_stop(temporal_cli, tmp_path) == []


async def test_a_program_that_cannot_start_at_all_costs_no_database(temporal_cli, tmp_path):
    await start_and_stop(temporal_cli, tmp_path)
    broken = tmp_path / "broken"
    broken.write_text(f'#!/bin/sh\n[ "$1" = --version ] && exec {temporal_cli} --version\necho out of order\n')
    broken.chmod(0o700)
    with pytest.raises(server.Stopped, match="out of order"):
        await start_and_stop(str(broken), tmp_path)
    assert not (tmp_path / "temporal.old.db").exists()


@on_sqlite
@pytest.mark.thorough
def test_a_waiting_draft_is_published_once_and_doctor_names_the_file(embedded, hook, edition):
    draft, file = embedded.json("run", "coast"), embedded.home / ".nightdesk/temporal.db"
    garble_pages(file)
    assert "set aside" in embedded("review", edition, "approve", f"--token={draft['review']['token']}").stderr
    assert (embedded.json("show", edition)["status"], len(hook.received)) == ("COMPLETED", 1)
    overwrite(file)
    (finding,) = [each for each in embedded.json("doctor") if each["state"] != "ok"]
    assert (finding["state"], "temporal.db is damaged" in finding["detail"]) == ("warning", True)


@pytest.mark.thorough
@on_sqlite
def test_a_script_whose_history_is_lost_goes_on_and_repeats_nothing(embedded, monkeypatch):
    monkeypatch.setenv("NIGHTDESK_WORKFLOWS", "tests.kernel.bindery")
    with World() as world:
        context = json.dumps({"world": world.url})
        run = embedded.json("workflow", "start", "book", "--input", "[1, 2]", "--context", context)
        (question,) = run["waits"]
        overwrite(embedded.home / ".nightdesk/temporal.db")
        assert embedded.json("workflow", "answer", question["key"], "true")["result"] == "shipped"
        assert [len(world.of(name)) for name in ("fold", "sew", "ship")] == [2, 1, 1]


@pytest.mark.thorough
@on_sqlite
def test_up_outlives_its_server_and_its_database_and_a_paused_schedule_stays_paused(
    embedded, policy, hook, edition, temporal_cli
):
    policy.set(schedule="0 0 * * *")
    state = embedded.home / ".nightdesk"
    up = embedded.spawn(*UP)
    draft = eventually(lambda: embedded.json("list")) and embedded.until(edition, "WAITING_FOR_HUMAN")
    temporal(embedded, temporal_cli, "schedule", "toggle", "-s", "nightdesk-coast", "--pause")
    eventually((state / "temporal.paused").exists)

    def restarts():
        return embedded.log.read_text().count("is running again")

    (tether,) = [each for each in psutil.Process(up.pid).children() if "start-dev" in each.cmdline()]
    tether.children()[0].kill()
    eventually(lambda: restarts() == 1)
    assert not (state / "temporal.old.db").exists()

    garble_pages(state / "temporal.db")
    embedded.spawn("starter.py", "review", edition, "approve", f"--token={draft['review']['token']}", "--no-wait")
    eventually(lambda: restarts() == 2)

    embedded.until(edition, "COMPLETED")
    (schedule,) = [each for each in embedded.json("doctor") if each["subject"] == "coast" and each["state"] != "ok"]
    assert (schedule["detail"], len(hook.received)) == ("it is paused in Temporal", 1)
    up.terminate()
    assert up.wait(60) == 0
