"""`up`, `worker` and `schedule sync`, which keep editions coming."""

import asyncio
import itertools
import signal
from contextlib import AsyncExitStack, suppress
from datetime import UTC, datetime
from typing import Annotated
from urllib.parse import urlencode

from typer import Option

from activities.allocator import share_one_heap
from activities.search_attributes import OF_SCRIPTS, register_search_attributes
from briefing.failure import BadInput
from briefing.messages import EDITION_WORKFLOW, QUEUES, Duty
from nightdesk import logs
from nightdesk.cli import display
from nightdesk.cli.arguments import Json, group, subgroup
from nightdesk.cli.exits import BAD_INPUT, DONE
from nightdesk.kernel._catalogue import Catalogue
from nightdesk.temporal import schedules
from nightdesk.temporal.connection import Connection, connect, is_external, prepare
from store.schema import open_database
from store.workspace import CONSOLE_PORT, Workspace

commands = group()
schedule_commands = subgroup(commands, "schedule", "Temporal schedules.")

Port = Annotated[int, Option(min=0, max=65535, help="For the embedded server. Another is taken if it is in use.")]


_STOPPING = (signal.SIGINT, signal.SIGTERM)
_SECONDS_BETWEEN_COPIES_OF_PAUSES = 5

Address = tuple[str, int]


@commands.command()
async def up(
    console_host: Annotated[str, Option(metavar="ADDRESS", help="Where the console listens.")] = "127.0.0.1",
    console_port: Annotated[int | None, Option(min=0, max=65535, help="By default 8230, or any free one.")] = None,
    port: Port = 7233,
    ui_port: Port = 8233,
) -> int:
    """Run the server, a worker, the schedules and the console."""
    return await _serve(with_schedules=True, ports=(port, ui_port), console=(console_host, console_port))


@commands.command()
async def worker(
    only: Annotated[Duty | None, Option(help="One duty. Only a publishing worker needs the targets' secrets.")] = None,
    schedules: Annotated[bool, Option("--schedules", help="First do what `schedule sync` does.")] = False,
    health_port: Annotated[int | None, Option(min=0, max=65535, help="Serve /healthz and /readyz here.")] = None,
    health_host: Annotated[str, Option(metavar="ADDRESS", help="For --health-port.")] = "127.0.0.1",
    port: Port = 7233,
    ui_port: Port = 8233,
) -> int:
    """Run a worker until stopped."""
    health = None if health_port is None else (health_host, health_port)
    return await _serve(with_schedules=schedules, ports=(port, ui_port), only=only, health=health)


async def _serve(
    *,
    with_schedules: bool,
    ports: tuple[int, int],
    only: Duty | None = None,
    health: Address | None = None,
    console: tuple[str, int | None] | None = None,
) -> int:
    from worker import running_scripts, running_worker

    share_one_heap()
    workspace = Workspace()
    scripts = {} if only == "publishing" else Catalogue.of(workspace).definitions
    database = open_database(workspace)
    logs.to_standard_error()
    async with connect(workspace, display.note, lasting=True, ports=ports) as connection, AsyncExitStack() as parts:
        client, stop, started, served = connection.client, _stop_on_signal(), False, None
        if health:
            from nightdesk.servers import serving_health

            serving = serving_health(*health, client, database, lambda: started and not stop.is_set())
            display.say(f"Health checks: {await parts.enter_async_context(serving)}/readyz")
        if console:
            from nightdesk.console.process import console_process

            host, port = console
            # A port that was named, or that a proxy is pointed at, is the only right one.
            or_any = port is None and not workspace.console_url
            served = await parts.enter_async_context(
                console_process(workspace, database, host, CONSOLE_PORT if port is None else port, or_any_port=or_any)
            )
            workspace = workspace.model_copy(update={"console_url": served.url})  # For the links in notices.
        await parts.enter_async_context(running_scripts(client, workspace, database, scripts.values()))
        await parts.enter_async_context(running_worker(client, workspace, database, [only] if only else QUEUES))
        if with_schedules:
            _print(await schedules.sync(client, workspace, datetime.now(UTC).date()))
        await schedules.sweep_from_now_on(client)
        started, duty = True, f", {only} only" if only else ""
        display.say(f"Working for {workspace.home} on Temporal at {connection.address}{duty}. Ctrl-C stops it.")
        if scripts:
            display.say(f"Workflows: {', '.join(scripts)}")
        if connection.ui:
            editions = urlencode({"query": f'WorkflowType="{EDITION_WORKFLOW}"'})
            display.say(f"Temporal UI: {connection.ui}/namespaces/default/workflows?{editions}")
        if served:
            display.say(f"Console: {served.url}")
            if served.first_link:
                display.say(f"Sign in for the first time: {served.first_link}")
        await _until(stop, connection, workspace)
    return DONE


@schedule_commands.command()
async def sync(json: Json = False) -> int:
    """Make Temporal's schedules match the policies and the scripts."""
    workspace = Workspace()
    if not (workspace.domain_folders() or Catalogue.of(workspace).definitions):
        raise BadInput(f"there is no policy in {workspace.home / 'domains'}. Make one with `nightdesk init`")
    async with connect(workspace, display.note) as connection:
        results = await schedules.sync(connection.client, workspace, datetime.now(UTC).date())
        if connection.own_server:
            await schedules.note_pauses(connection.client, workspace)
        if connection.own_server or not await connection.has_worker():
            command = "nightdesk worker" if is_external() else "nightdesk up"
            display.warn(f"no worker is running, so nothing will start. Keep `{command}` running.")
    _print(results, json=json)
    return BAD_INPUT if any(each.result == "error" for each in results) else DONE


def _stop_on_signal() -> asyncio.Event:
    loop, stop = asyncio.get_running_loop(), asyncio.Event()

    def on_signal() -> None:
        stop.set()
        for each in _STOPPING:
            signal.signal(each, signal.SIG_DFL)
        display.note("Stopping, once any send that has begun has its answer. A second Ctrl-C or SIGTERM does not wait.")

    for each in _STOPPING:
        loop.add_signal_handler(each, on_signal)
    return stop


async def _until(stop: asyncio.Event, connection: Connection, workspace: Workspace) -> None:
    client, supervisor = connection.client, connection.own_server
    for second in itertools.count():
        with suppress(TimeoutError):
            await asyncio.wait_for(stop.wait(), 1)
        if supervisor and await supervisor.restart_if_needed():
            await prepare(client, supervisor, workspace)
            await register_search_attributes(client)
            await register_search_attributes(client, OF_SCRIPTS)
            await schedules.sweep_from_now_on(client)
            display.note("The embedded Temporal server is running again.")
        if supervisor and (stop.is_set() or second % _SECONDS_BETWEEN_COPIES_OF_PAUSES == 0):
            await schedules.note_pauses(client, workspace)
        if stop.is_set():
            return
        if connection.host_left():
            display.note("The `nightdesk up` whose server this worker used has stopped.")
            return


def _print(results: list[schedules.ScheduleResult], *, json: bool = False) -> None:
    for each in results:
        if each.result == "error":
            display.error(each.detail)
        elif not json:
            coming = f"; next at {each.next:%Y-%m-%d %H:%M} UTC" if each.next else ""
            display.say(f"{each.domain}: {each.result} ({each.detail}{coming})")
    if json:
        display.as_json(results)
