"""The commands that keep editions coming."""

import asyncio
import logging
import signal
from contextlib import suppress
from datetime import UTC, datetime
from urllib.parse import urlencode

from briefing.failure import BadInput
from briefing.messages import EDITION_WORKFLOW
from nightdesk import display, schedules
from nightdesk.cli.exits import BAD_INPUT, DONE
from nightdesk.connection import Connection, connect, is_external
from store.schema import open_database
from store.workspace import Workspace


async def serve(*, with_schedules: bool, ports: tuple[int, int]) -> int:
    from worker import running_worker

    workspace = Workspace()
    database = open_database(workspace)
    logging.basicConfig(format=display.LOG_FORMAT)
    logging.getLogger("activities").setLevel(logging.INFO)
    async with (
        connect(workspace, display.note, lasting=True, ports=ports) as connection,
        running_worker(connection.client, workspace, database),
    ):
        stop = asyncio.Event()
        for stopping in (signal.SIGINT, signal.SIGTERM):
            asyncio.get_running_loop().add_signal_handler(stopping, stop.set)
        if with_schedules:
            _print(await schedules.sync(connection.client, workspace, datetime.now(UTC).date()))
        await schedules.sweep_from_now_on(connection.client)
        display.say(f"Working for {workspace.home} on Temporal at {connection.address}. Ctrl-C stops it.")
        if connection.ui:
            editions = urlencode({"query": f'WorkflowType="{EDITION_WORKFLOW}"'})
            display.say(f"Temporal UI: {connection.ui}/namespaces/default/workflows?{editions}")
        await _until(stop, connection)
    return DONE


async def sync_schedules(json: bool) -> int:
    workspace = Workspace()
    if not workspace.domain_folders():
        raise BadInput(f"there is no policy in {workspace.home / 'domains'}. Make one with `nightdesk init`")
    async with connect(workspace, display.note) as connection:
        results = await schedules.sync(connection.client, workspace, datetime.now(UTC).date())
        if connection.own_server or not await connection.has_worker():
            command = "nightdesk worker" if is_external() else "nightdesk up"
            display.warn(f"no worker is running, so no edition will start. Keep `{command}` running.")
    _print(results, json=json)
    return BAD_INPUT if any(each.result == "error" for each in results) else DONE


async def _until(stop: asyncio.Event, connection: Connection) -> None:
    while not stop.is_set():
        if connection.own_server:
            connection.own_server.check_alive()
        if connection.host_left():
            display.note("The `nightdesk up` whose server this worker used has stopped.")
            return
        with suppress(TimeoutError):
            await asyncio.wait_for(stop.wait(), 1)


def _print(results: list[schedules.Synced], *, json: bool = False) -> None:
    for each in results:
        if each.result == "error":
            display.error(each.detail)
        elif not json:
            coming = f"; next at {each.next:%Y-%m-%d %H:%M} UTC" if each.next else ""
            display.say(f"{each.domain}: {each.result} ({each.detail}{coming})")
    if json:
        display.as_json(results)
