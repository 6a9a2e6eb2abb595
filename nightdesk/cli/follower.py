"""How a command acts, and then sees the run through to its next rest. Progress is read from SQL.

Where no server is running, the command starts one, with a worker, for as long as that takes.
"""

import asyncio
import time
from collections.abc import AsyncIterator, Iterable
from contextlib import asynccontextmanager, suppress

from temporalio.client import Client, WorkflowExecutionStatus
from temporalio.service import RPCError

from activities.models.downloads import Download
from activities.wake import is_idle
from briefing.messages import PUBLISHING_QUEUE, DomainNotices, Pruning, Route
from briefing.run.status import RunStatus
from nightdesk import logs
from nightdesk.acts.door import Acts, Done
from nightdesk.cli import display, terminal
from nightdesk.cli.display import run_display
from nightdesk.cli.display.download_display import showing_downloads
from nightdesk.cli.exits import DONE, FAILED
from nightdesk.cli.lookup import database_of_run, read_run
from nightdesk.errors import ActDeclined, Unreachable
from nightdesk.temporal.connection import Connection, connect, is_running
from nightdesk.temporal.waker import Wake, Waker
from settle.sql import effects_in
from store.database import Database
from store.runs import Run, checkpoints, find_run, lifecycle, live_runs
from store.workspace import Workspace

_POLL_SECONDS = 0.1
_SECONDS_BEFORE_WORRY = 8
_SECONDS_BETWEEN_LOOKS_AT_A_DOWNLOAD = 1
_WIND_DOWN_SECONDS = 20


def acts_in(workspace: Workspace, database: Database, name: str | None = None) -> Acts:
    """Those of the person at the terminal, or of the one who is named."""
    return Acts(workspace, database, Waker(workspace, database, display.note), terminal.actor(name))


async def acts_on(run_name: str) -> tuple[Acts, Run]:
    database = database_of_run(workspace := Workspace(), run_name)
    return acts_in(workspace, database), await database.read(find_run, run_name)


async def finish(
    acts: Acts,
    done: Done,
    no_wait: bool,
    json: bool,
    *,
    traces_seen: int | None = None,
    with_delivery: bool = False,
    with_topics: bool = True,
) -> int:
    """Prints the run whatever happened, and only then reports a refusal or an outage."""
    outage = None
    try:
        await see_through(acts, done.wake, wait=not no_wait, traces_seen=traces_seen, with_delivery=with_delivery)
    except Unreachable as error:
        if done.run.status.ended and not with_delivery:
            # SQL has the last word, so the run is over whether or not its workflow has heard.
            display.warn(f"{error}. The run has ended all the same.")
        else:
            outage = Unreachable(f"{error}\nThe change is recorded, and a worker takes it up as soon as one runs.")
    report = await read_run(acts.database, done.run.id)
    run_display.print_run(report, json, with_topics=with_topics)
    if report.publish_at and not is_running(acts.workspace):
        display.warn("nothing is running. It goes out at its time only if `nightdesk up` is running then.")
    if done.refusal:
        raise ActDeclined(f"refused: {done.refusal.detail}")
    if outage:
        raise outage
    if report.status is RunStatus.FAILED:
        display.error(f"{report.run_id} failed: {report.ending}")
        return FAILED
    return DONE


async def see_held_work_through(acts: Acts, wake: Wake, *, wait: bool) -> None:
    """After a stop is lifted, which has been done whether or not Temporal can be reached."""
    try:
        await see_through(acts, wake, wait=wait, with_delivery=True)
    except Unreachable as error:
        display.warn(f"{error}. The work goes on as soon as a worker runs.")


async def see_through(
    acts: Acts, wake: Wake, *, wait: bool, with_delivery: bool, traces_seen: int | None = None
) -> None:
    """Progress is printed from after the first `traces_seen` attempts at nodes, or else from now."""
    if wake.fault:
        raise wake.fault
    followers = []
    for run in wake.runs:
        seen = await acts.database.read(checkpoints.count_traces, run.id) if traces_seen is None else traces_seen
        # With nothing running, nobody else is here to send what the act has released.
        followers.append(Follower(acts.database, run, seen, with_delivery=with_delivery or not wake.heard))
    if not wake.heard:
        followers = [each for each in followers if not await each.rests()]
    if wait:
        await _follow(acts, followers, heard=wake.heard)
    elif followers and not wake.heard:
        # `run` only reports a run that is at rest, and sends nothing for it.
        or_run = "" if any(each.run.status.at_rest for each in followers) else " or the next `nightdesk run`"
        display.note(f"Recorded. Nothing is running, so it goes on with `nightdesk up`{or_run}.")


async def _follow(acts: Acts, followers: list["Follower"], *, heard: bool) -> None:
    """Goes round again if the command whose server this one borrowed ends first."""
    workspace, database = acts.workspace, acts.database
    while followers:
        async with connect(workspace, display.note) as connection, worker_if_needed(connection, workspace, database):
            try:
                if not heard:
                    waker = Waker(workspace, database, display.note, connection)
                    if fault := (await waker.wake([each.run for each in followers])).fault:
                        raise fault
                for follower in followers:
                    await follower.follow(connection)
            except (RPCError, Unreachable):
                if not connection.host_left():
                    raise
        followers, heard = [each for each in followers if not each.at_rest], False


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
        self._database, self.run, self._traces_seen = database, run, traces_seen
        self._with_delivery = with_delivery
        self.at_rest = False

    async def rests(self) -> bool:
        return await lifecycle.is_at_rest(self._database, self.run, with_delivery=self._with_delivery)

    async def follow(self, connection: Connection) -> None:
        """Returns when the run is at rest, or the command whose server this is has ended."""
        last_news = last_look = time.monotonic()
        warned = False
        watches_a_worker = display.err.is_terminal and not connection.own_server
        with display.working(self.run.id), showing_downloads() as bar:
            while not connection.host_left():
                if await self._print_news():
                    last_news = time.monotonic()
                if self.at_rest:
                    break
                if watches_a_worker and time.monotonic() - last_look > _SECONDS_BETWEEN_LOOKS_AT_A_DOWNLOAD:
                    last_look = time.monotonic()
                    bar.show(await self._workers_download(connection.client))
                if time.monotonic() - last_news > _SECONDS_BEFORE_WORRY:
                    last_news = time.monotonic()
                    await self._check_workflow(connection)
                    warned = warned or await self._warn_of_missing_worker(connection)
                await asyncio.sleep(_POLL_SECONDS)
        if connection.own_server:
            await self._wind_down(connection.client)

    async def _workers_download(self, client: Client) -> Download | None:
        """A worker in another process tells of it in its node's heartbeats."""
        with suppress(RPCError):
            described = await client.get_workflow_handle(self.run.edition.id).describe()
            for pending in described.raw_description.pending_activities:
                if details := pending.heartbeat_details.payloads:
                    return Download.model_validate((await client.data_converter.decode(details))[0])
        return None

    async def _warn_of_missing_worker(self, connection: Connection) -> bool:
        sends = self._with_delivery or self.run.status is RunStatus.PUBLISHING
        if not await connection.has_worker():
            display.warn("no worker is running. The run is saved, and waits for `nightdesk worker`.")
        elif sends and not await connection.has_worker(PUBLISHING_QUEUE):
            display.warn("no worker publishes. The delivery waits for `nightdesk worker --only publishing`.")
        else:
            return False
        return True

    async def _print_news(self) -> bool:
        # Asked first, so that no progress that led to the rest is left unprinted.
        self.at_rest = await self.rests()
        self.run, traces = await self._database.read(
            lambda tx: (find_run(tx, self.run.id), checkpoints.traces_of(tx, self.run.id, skip=self._traces_seen))
        )
        for trace in traces:
            run_display.progress(trace)
        self._traces_seen += len(traces)
        return bool(traces)

    async def _check_workflow(self, connection: Connection) -> None:
        if connection.own_server:
            connection.own_server.check_alive()
        status = (await connection.client.get_workflow_handle(self.run.edition.id).describe()).status
        if status is not WorkflowExecutionStatus.RUNNING:
            await self._print_news()
            if not self.run.status.ended and not self.at_rest:
                ending = status.name.lower() if status else "closed"
                raise Unreachable(f"the run's workflow is {ending}. `nightdesk run` goes on with the edition")

    async def _wind_down(self, client: Client) -> None:
        edition = self.run.edition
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
