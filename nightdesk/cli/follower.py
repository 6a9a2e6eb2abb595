"""Sees a run through to its next rest: a person is needed, it is paused, or it has ended. Progress is read from SQL."""

import asyncio
import time
from collections.abc import AsyncIterator, Iterable, Sequence
from contextlib import asynccontextmanager, suppress

from temporalio.client import Client, WorkflowExecutionStatus
from temporalio.service import RPCError

from activities.wake import is_idle, wake_publishers, wake_run
from briefing.messages import PUBLISHING_QUEUE, DomainNotices, Pruning, Route
from briefing.run.status import RunStatus
from nightdesk import logs
from nightdesk.cli import display
from nightdesk.cli.display import run_display
from nightdesk.errors import Unreachable
from nightdesk.temporal.connection import Connection, connect, is_running
from settle.sql import effects_in
from store import stops
from store.database import Database
from store.delivery import outbox
from store.runs import Run, checkpoints, find_run, live_runs, lock_edition
from store.workspace import Workspace

_POLL_SECONDS = 0.1
_SECONDS_BEFORE_WORRY = 8
_WIND_DOWN_SECONDS = 20


async def hand_over(workspace: Workspace, database: Database, run: Run) -> None:
    """Tells Temporal about a change without waiting for what follows."""
    if is_running(workspace):
        async with connect(workspace, display.note) as connection:
            await wake_run(connection.client, database, run)
    elif not run.status.ended:
        display.note("Recorded. Nothing is running, so it goes on with `nightdesk up` or the next `nightdesk run`.")


async def see_through(workspace: Workspace, database: Database, run: Run, traces_seen: int) -> None:
    await _follow_all(workspace, database, [Follower(database, run, traces_seen)])


async def catch_up(workspace: Workspace, database: Database, runs: Sequence[Run], *, wait: bool) -> None:
    """Sets going whatever these runs and their editions' publishers have to do, and waits for the first round."""
    followers = []
    for run in runs:
        seen = await database.read(checkpoints.count_traces, run.id)
        followers.append(Follower(database, run, seen, with_delivery=True))
    if not is_running(workspace):
        followers = [each for each in followers if not await each.rests()]
        if followers and not wait:
            display.note("Recorded. Nothing is running, so it goes on with the next `nightdesk up`.")
            return
    if wait:
        await _follow_all(workspace, database, followers)
    elif followers:
        async with connect(workspace, display.note) as connection:
            for follower in followers:
                await follower.wake(connection.client)


async def _follow_all(workspace: Workspace, database: Database, followers: list["Follower"]) -> None:
    while followers:
        async with connect(workspace, display.note) as connection, worker_if_needed(connection, workspace, database):
            try:
                for follower in followers:
                    await follower.wake(connection.client)
                for follower in followers:
                    await follower.follow(connection)
            except RPCError:
                if not connection.host_left():
                    raise
        followers = [each for each in followers if not each.at_rest]


@asynccontextmanager
async def worker_if_needed(connection: Connection, workspace: Workspace, database: Database) -> AsyncIterator[None]:
    if connection.own_server is None:
        yield
        return
    from worker import running_worker  # Slow to import, and a client has no use for it.

    with logs.to_file(workspace.state / "worker.log"):
        async with running_worker(connection.client, workspace, database):
            yield


class Follower:
    def __init__(self, database: Database, run: Run, traces_seen: int = 0, *, with_delivery: bool = False) -> None:
        self._database, self._run, self._traces_seen = database, run, traces_seen
        self._with_delivery = with_delivery
        self.at_rest = False

    async def wake(self, client: Client) -> None:
        await wake_run(client, self._database, self._run)
        if self._with_delivery:
            await wake_publishers(client, self._database, self._run.edition)

    async def rests(self) -> bool:
        """Whether it has ended, or waits for a person, or is held by a pause."""
        run, edition = self._run, self._run.edition
        if not run.status.at_rest and not await self._database.read(stops.holding, edition.domain, run.status):
            return False
        return not self._with_delivery or not await self._database.write(
            lambda tx: outbox.delivering(lock_edition(tx, edition), with_held=False)
        )

    async def follow(self, connection: Connection) -> None:
        """Returns when the run is at rest, or the command whose server this is has ended."""
        last_news = time.monotonic()
        warned = False
        with display.working(self._run.id):
            while not connection.host_left():
                if await self._print_news():
                    last_news = time.monotonic()
                if self.at_rest:
                    break
                if time.monotonic() - last_news > _SECONDS_BEFORE_WORRY:
                    last_news = time.monotonic()
                    await self._check_workflow(connection)
                    warned = warned or await self._warn_of_missing_worker(connection)
                await asyncio.sleep(_POLL_SECONDS)
        if connection.own_server:
            await self._wind_down(connection.client)

    async def _warn_of_missing_worker(self, connection: Connection) -> bool:
        if not await connection.has_worker():
            display.warn("no worker is running. The run is saved, and waits for `nightdesk worker`.")
        elif self._sends and not await connection.has_worker(PUBLISHING_QUEUE):
            display.warn("no worker publishes. The delivery waits for `nightdesk worker --only publishing`.")
        else:
            return False
        return True

    @property
    def _sends(self) -> bool:
        return self._with_delivery or self._run.status is RunStatus.PUBLISHING

    async def _print_news(self) -> bool:
        self._run, traces = await self._database.read(
            lambda tx: (find_run(tx, self._run.id), checkpoints.traces_of(tx, self._run.id, skip=self._traces_seen))
        )
        for trace in traces:
            run_display.progress(trace)
        self._traces_seen += len(traces)
        self.at_rest = await self.rests()
        return bool(traces)

    async def _check_workflow(self, connection: Connection) -> None:
        if connection.own_server:
            connection.own_server.check_alive()
        status = (await connection.client.get_workflow_handle(self._run.edition.id).describe()).status
        if status is not WorkflowExecutionStatus.RUNNING:
            await self._print_news()
            if not self._run.status.ended and not self.at_rest:
                ending = status.name.lower() if status else "closed"
                raise Unreachable(f"the run's workflow is {ending}. `nightdesk run` goes on with the edition")

    async def _wind_down(self, client: Client) -> None:
        edition = self._run.edition
        effects, live = await self._database.read(lambda tx: (effects_in(tx.db, edition.id), live_runs(tx)))
        # An approval can send another date's draft back, and nobody else is here to see that through.
        siblings = {run.edition.id for run in live if run.edition.domain == edition.domain}
        publishers = {Route(edition=edition, target=effect.target).workflow_id for effect in effects}
        # Last, because the others start them.
        sequels = DomainNotices(domain=edition.domain).workflow_id, Pruning(domain=edition.domain).workflow_id
        await wind_down(client, (*publishers, edition.id, *siblings, *sequels), _WIND_DOWN_SECONDS)


async def wind_down(client: Client, workflow_ids: Iterable[str], seconds: float) -> None:
    """Lets the workflows catch up with SQL. A task cut off by our exit would cost the next command a timeout."""
    with suppress(TimeoutError):
        async with asyncio.timeout(seconds):
            for workflow_id in workflow_ids:
                while await _is_busy(client, workflow_id):  # noqa: ASYNC110 - Temporal has no event for this.
                    await asyncio.sleep(0.05)


async def _is_busy(client: Client, workflow_id: str) -> bool:
    with suppress(RPCError):
        return not is_idle(await client.get_workflow_handle(workflow_id).describe())
    return False
