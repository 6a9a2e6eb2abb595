"""What runs share: tags, locks, ephemeral sessions, their caller and the workspace."""

import os
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
from sqlalchemy import select

from activities.kernel import files
from kernel.messages import Identity, SessionLocked
from nightdesk.kernel import Refused, Run, StepFailed, workflow
from nightdesk.kernel.agents import Agents
from store.kernel import runs, sessions
from store.kernel.tables import sessions as table
from store.schema import open_database
from store.workspace import Workspace
from tests.kernel.bindery import fold
from tests.kernel.chandlery import clerk, said, stocktake
from tests.support.waiting import soon
from tests.workflows.newsroom import on_sqlite


def all_sessions(database):
    with database.reading() as tx:
        return tx.db.execute(select(table)).all()


def test_of_racing_acquires_one_makes_the_session_and_the_others_find_it_locked(workspace, database):
    racers, tags = [f"run-{number}" for number in range(6)], ["a", "b", "c", "d"]
    line = threading.Barrier(len(racers), timeout=60)
    with database.writing() as tx:
        for run_id in racers:
            runs.create(tx, run_id, Identity(key="race", version=1, manifest=""), "null", "{}")

    def race(run_id):
        with closing(open_database(workspace)) as own:
            return [(tag, run_id) for tag in tags if wins(own, run_id, tag)]

    def wins(own, run_id, tag):
        line.wait()
        try:
            with own.writing() as tx:
                return sessions.create(runs.lock(tx, run_id), f"{run_id}-{tag}", "clerk", None, tag=tag)
        except SessionLocked:
            return None

    with ThreadPoolExecutor(len(racers)) as pool:
        winners = sorted(each for won in pool.map(race, racers) for each in won)
    assert [tag for tag, _ in winners] == tags
    assert sorted((row.tag, row.locked_by) for row in all_sessions(database)) == winners


@pytest.mark.thorough
async def test_a_lock_fails_others_at_once_is_released_by_a_wait_and_is_taken_again_on_use(host, world):
    async def while_the_model_thinks(run_id, calls):
        await soon(lambda: len(world.of("model")) == calls)
        rival = await host.run(stocktake, [])
        assert (rival.status, f"in use by {run_id}" in rival.error) == ("FAILED", True)
        world.released.set()
        return await host.rested(run_id)

    world.held = {"model"}
    async with host.worker(stocktake):
        run = await while_the_model_thinks(await host.start(stocktake, ["rope", "wait", "tar"]), calls=1)
        assert (await host.run(stocktake, ["oars"])).result == ["rope", "re rope", "oars", "re oars"]
        world.released.clear()
        run = await while_the_model_thinks(await host.runs.answer(run.questions[0].key, True), calls=3)
        assert (await host.run(stocktake, [])).result == run.result == ["rope", "re rope", "tar", "re tar"]


@workflow("visit", version=1)
async def visit(run: Run) -> list[str] | str:
    try:
        return await said(await Agents(run).caller())
    except StepFailed as error:
        return error.cause


@workflow("scratch", version=1)
async def scratch(run: Run) -> list[str]:
    session = await Agents(run).create(clerk, ephemeral=True)
    await session.append("notes")
    if not await run.ask("Go on?"):
        raise LookupError
    await run.call(fold, 1)
    await session.invoke("more")
    return await said(session)


@pytest.mark.thorough
@pytest.mark.parametrize("ending", ["completed", "failed", "cancelled", "terminated"])
async def test_any_ending_archives_an_ephemeral_session_and_a_rerun_has_it_back(host, ending):
    async def seen_by_another():
        return (await host.rested(await host.runs.start(visit, context={"caller": session.id}))).result

    async with host.worker(scratch, visit):
        run = await host.run(scratch)
        (session,) = all_sessions(host.database)
        assert await seen_by_another() == ["notes"]
        if ending == "cancelled":
            await host.runs.cancel(run.id)
        elif ending == "terminated":
            await host.workflow(run.id).terminate()
            await host.sweep()
        else:
            await host.answer(run, ending == "completed")
        assert (await host.runs.show(run.id)).status == ending.upper().replace("TERMINATED", "CANCELLED")
        assert await seen_by_another() == "SessionArchived"
        if ending == "cancelled":
            assert (await host.answer(await host.rerun(run))).result == ["notes", "more", "re more"]
            assert await seen_by_another() == "SessionArchived"


@pytest.mark.thorough
@on_sqlite
async def test_a_child_takes_the_lock_from_a_parent_that_awaits_it_and_branches_each_have_a_handle(host, world):
    @workflow("deputy", version=1)
    async def deputy(run: Run, session_id: str) -> list[list[str]]:
        async def opinion(topic: str) -> list[str]:
            session = await Agents(run).open(session_id, clerk)
            with session.excursion():
                await session.invoke(topic)
                return await said(session)

        return await run.map(opinion, ["rope", "tar"])

    @workflow("chief", version=1)
    async def chief(run: Run) -> list[object]:
        session = await Agents(run).create(clerk)
        await session.append("stock")
        # The other branch keeps this run from ever being at rest.
        opinions, _ = await run.all(run.child(deputy, session.id), run.call(fold, 1))
        return [opinions, await said(await Agents(run).open(session.id))]

    world.held = {"fold"}
    async with host.worker(chief, deputy):
        run_id = await host.start(chief)
        await soon(lambda: host.runs.list("deputy", status="COMPLETED"))
        world.released.set()
        run = await host.rested(run_id)
    assert run.result == [[["stock", "rope", "re rope"], ["stock", "tar", "re tar"]], ["stock"]]


@pytest.fixture
def folder(tmp_path):
    home = tmp_path / "home"
    (home / ".nightdesk").mkdir(parents=True)
    (home / ".nightdesk/worker.log").write_text("private")
    (tmp_path / "beside.txt").write_text("private")
    (home / "out").symlink_to(tmp_path)
    (home / "state").symlink_to(home / ".nightdesk")
    (home / "loop").symlink_to(home / "loop")
    (home / "big.txt").write_bytes(b"a" * (files.MAX_FILE_BYTES + 1))
    (home / "wide.txt").write_text("rope", "utf-16")
    (home / "notes.txt").write_bytes("\ufeffrope\r\ntår\r\n".encode())
    os.mkfifo(home / "pipe")
    (tmp_path / "link").symlink_to(home)
    return Workspace(home=tmp_path / "link")


def test_a_file_reads_the_same_however_it_was_saved_or_named(folder):
    for path in ("notes.txt", "./state/../notes.txt", str(folder.home / "notes.txt")):
        assert files.read(folder, path) == "rope\ntår\n"


def test_a_read_is_confined_and_bounded(folder):
    refusals = {
        "outside the workspace": ["../beside.txt", "out/beside.txt", str(folder.home.with_name("beside.txt"))],
        "own state": [".nightdesk/worker.log", "state/worker.log", ".NightDesk/worker.log", "a/.nightdesk/b"],
        "may hold a password": [".env", ".git/config", "domains/coast/policy.yaml", "secrets/publishing.env"],
        "more than 1,048,576 bytes": ["big.txt"],
        "not UTF-8": ["wide.txt"],
        "has no file": ["missing.txt", "", "pipe", "loop"],
        "cannot be read": ["a\0b", "a" * 5000],
    }
    for why, paths in refusals.items():
        for path in paths:
            with pytest.raises(Refused, match=why):
                files.read(folder, path)
