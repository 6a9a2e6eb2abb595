"""Nightdesk as it is shipped: the embedded server's settings, and `nightdesk worker` in processes of its own."""

import asyncio
import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from contextlib import ExitStack, asynccontextmanager, closing
from datetime import date
from pathlib import Path

from sqlalchemy import select
from temporalio.client import Client

from activities.wake import is_idle, wake_run
from bench.articles import ABOUT
from bench.remote import Remote
from briefing.run.review import ReviewAnswer
from briefing.run.state import BRIEFING, EVIDENCE, StateSlot
from briefing.run.status import RunStatus
from nightdesk.acts import editions
from nightdesk.temporal.connection import Connection, embedded
from store import reviews, values
from store.database import Database
from store.runs import Run, checkpoints, find_run
from store.schema import open_database
from store.tables import runs
from store.workspace import Workspace

DAY = date(2025, 3, 3)
UNREVIEWED = {"mode": "optional"}
PUBLISHED = (RunStatus.COMPLETED, RunStatus.COMPLETED_PARTIAL)
NIGHTDESK = (sys.executable, str(Path(__file__).parents[1] / "starter.py"))
_PATIENCE_SECONDS = 600


class Spoiled(Exception):
    """The work was not done as the row says, so its time would mean nothing."""


def require(holds: object, otherwise: str) -> None:
    if not holds:
        raise Spoiled(otherwise)


async def until(check: Callable[[], Awaitable[object]]) -> None:
    """Looks less often as time passes, which takes little from the work and overstates its time by 2% at most."""
    started = time.perf_counter()
    while not await check():
        waited = time.perf_counter() - started
        require(waited < _PATIENCE_SECONDS, f"nothing came of {_PATIENCE_SECONDS} s of waiting")
        await asyncio.sleep(max(0.01, waited / 50))


class Rig:
    def __init__(self, outlets: Remote, workspace: Workspace, database: Database, connection: Connection) -> None:
        self.outlets, self.workspace, self.database = outlets, workspace, database
        self.client: Client = connection.client
        self.connection, self.server = connection, connection.own_server.running
        self.workers: list[subprocess.Popen[bytes]] = []
        self.cleanup = ExitStack()
        (workspace.home / "domains").mkdir()

    def environment(self, home: Path) -> dict[str, str]:
        theirs = ("NIGHTDESK_", "TEMPORAL_", "OTEL_")
        ours = {"NIGHTDESK_HOME": str(home), "TEMPORAL_ADDRESS": self.server.address}
        ours["NIGHTDESK_DATABASE_URL"] = self.workspace.database_url or ""
        return {name: value for name, value in os.environ.items() if not name.startswith(theirs)} | ours

    def spawn(self, command: Sequence[str], home: Path | None = None) -> subprocess.Popen[bytes]:
        home = home or self.workspace.home
        with (home / "workers.log").open("ab") as log:
            process = subprocess.Popen(command, env=self.environment(home), stdout=log, stderr=log)
        self.cleanup.callback(process.wait)
        self.cleanup.callback(process.terminate)
        return process

    def start_worker(self, home: Path | None = None) -> None:
        self.workers.append(self.spawn([*NIGHTDESK, "worker"], home))

    def kill_worker(self) -> None:
        worker = self.workers.pop()
        worker.kill()
        worker.wait()

    def write_policy(self, domain: str, feeds: Sequence[str], **keys: object) -> None:
        policy = {"about": ABOUT, "allow_private_hosts": True, "sources": [{"url": url} for url in feeds], **keys}
        file = self.workspace.policy_file(domain)
        file.parent.mkdir(exist_ok=True)
        file.write_text(json.dumps(policy))

    async def prepare(self, domain: str, pages: int, day: date = DAY, **keys: object) -> list[str]:
        feeds = await self.outlets.call("print_news", domain, day.isoformat(), pages)
        self.write_policy(domain, feeds, **keys)
        return feeds

    async def start(self, domain: str, day: date = DAY) -> Run:
        """What `nightdesk run` does, without the start of an interpreter."""
        run = await self.database.write(editions.start, domain, day)
        await self.wake(run)
        return run

    async def wake(self, run: Run) -> None:
        await wake_run(self.client, self.database, run)

    async def draft(self, domain: str) -> Run:
        return await self.in_review(await self.start(domain))

    async def publish(self, domain: str, day: date = DAY) -> Run:
        """For a policy that waives review. Made-up news now and then raises a doubt, and is then approved at once."""
        run = await self.at_rest(await self.start(domain, day), *PUBLISHED, RunStatus.WAITING_FOR_HUMAN)
        if run.status is RunStatus.WAITING_FOR_HUMAN:
            await self.approve(run)
        return await self.completed(run)

    async def approve(self, run: Run) -> None:
        await self.record_approval(run)
        await self.wake(run)

    async def record_approval(self, run: Run) -> None:
        request = await self.database.read(reviews.open_request_of, run.id)
        answer = ReviewAnswer(token=request.token, action="approve", reviewer="bench")
        refusal = await self.database.write(editions.answer, run, answer)
        require(refusal is None, f"the approval of {run.id} was refused: {refusal}")

    async def in_review(self, run: Run) -> Run:
        return await self.at_rest(run, RunStatus.WAITING_FOR_HUMAN)

    async def parked(self, run: Run) -> None:
        """Returns when its workflow has caught up with SQL, and has no task."""
        handle = self.client.get_workflow_handle(run.edition.id)

        async def has_no_task() -> bool:
            return is_idle(await handle.describe())

        await until(has_no_task)

    async def completed(self, run: Run) -> Run:
        return await self.at_rest(run, *PUBLISHED)

    async def at_rest(self, run: Run, *expected: RunStatus) -> Run:
        status = select(runs.c.status).where(runs.c.id == run.id)

        async def rests() -> bool:
            require(all(each.poll() is None for each in self.workers), "a worker has stopped")
            with self.database.engine.connect() as db:
                return RunStatus(db.scalar(status)).at_rest

        await until(rests)
        run = await self.database.read(find_run, run.id)
        if run.status not in expected:
            head = await self.database.read(checkpoints.newest, run.id)
            findings = await self.database.read(checkpoints.findings_of, head.state)
            raise Spoiled(f"{run.id} is {run.status}, not {expected[0]}: {findings}")
        return run

    async def value(self, run: Run, slot: StateSlot):
        return await self.database.read(lambda tx: values.load_slot(tx, checkpoints.newest(tx, run.id).state, slot))

    async def check_draft(self, run: Run, pages: int) -> None:
        articles, topics = len(await self.value(run, EVIDENCE)), len((await self.value(run, BRIEFING)).topics)
        require((articles, topics) == (pages, 3), f"{run.id} has {articles} of {pages} articles, and {topics} topics")

    async def node_seconds(self, run: Run) -> dict[str, float]:
        """In its last revision."""
        seconds: dict[str, float] = {}
        traces = await self.database.read(checkpoints.traces_of, run.id)
        for trace in (each for each in traces if each.revision == traces[-1].revision):
            seconds[trace.node] = seconds.get(trace.node, 0) + trace.latency_ms / 1000
        return seconds

    async def stored_bytes(self) -> int:
        sqlite = "SELECT page_count * page_size FROM pragma_page_count, pragma_page_size"
        query = sqlite if self.database.backend == "sqlite" else "SELECT pg_database_size(current_database())"
        return await self.database.read(lambda tx: tx.db.exec_driver_sql(query).scalar_one())

    async def warm_up(self, name: str = "warm-up") -> None:
        """A worker imports its rules and starts its pool on its first edition. So do the baselines, also unmeasured."""
        await self.prepare(name, 20, review=UNREVIEWED)
        await self.publish(name)


@asynccontextmanager
async def rigged(outlets: Remote, database_url: str | None = None, *, with_worker: bool = True) -> AsyncIterator[Rig]:
    with tempfile.TemporaryDirectory(prefix="nightdesk-bench-") as folder:
        workspace = Workspace(home=Path(folder), database_url=database_url)
        workspace.state.mkdir()
        with closing(open_database(workspace)) as database:
            async with embedded(workspace, lambda note: print(note, file=sys.stderr)) as connection:
                rig = Rig(outlets, workspace, database, connection)
                with rig.cleanup:
                    if with_worker:
                        rig.start_worker()
                        await rig.warm_up()
                    yield rig
