"""The console as a process of its own. In a worker's, each page would wait its turn behind the editions' work."""

import asyncio
import logging
import os
import socket
import sys
from asyncio.subprocess import PIPE
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress

from nightdesk import logs
from nightdesk.console import ServedConsole, answering, listening
from store.database import Database
from store.schema import open_database
from store.workspace import Workspace

_log = logging.getLogger(__name__)

_SECONDS_BEFORE_A_RESTART = 2


@asynccontextmanager
async def console_process(
    workspace: Workspace, database: Database, host: str, port: int, *, or_any_port: bool
) -> AsyncIterator[ServedConsole]:
    """The port stays open here, so a request that comes while the process starts has only to wait."""
    async with listening(workspace, database, host, port, or_any_port=or_any_port) as (listener, served):
        running = asyncio.create_task(_keep_running(listener))
        try:
            yield served
        finally:
            running.cancel()
            with suppress(asyncio.CancelledError):
                await running


async def _keep_running(listener: socket.socket) -> None:
    while True:
        try:
            _log.error("the console ended with status %s, and is started again", await _run(listener))
        except OSError as error:
            _log.error("the console could not be started, and is tried again: %s", error)
        await asyncio.sleep(_SECONDS_BEFORE_A_RESTART)


async def _run(listener: socket.socket) -> int:
    child = await asyncio.create_subprocess_exec(
        *(sys.executable, "-P", "-m", __name__, str(listener.fileno())),
        stdin=PIPE,
        pass_fds=[listener.fileno()],
        env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)},
        start_new_session=True,  # Ctrl-C is for the parent.
    )
    assert child.stdin
    try:
        return await child.wait()
    finally:
        child.stdin.close()
        await child.wait()


async def _serve(listener: socket.socket) -> None:
    """Until the end of input, which also comes when the parent is killed."""
    logs.to_standard_error()
    workspace, let_go = Workspace(), asyncio.Event()
    asyncio.get_running_loop().add_reader(sys.stdin, let_go.set)
    async with answering(workspace, open_database(workspace), None, listener):
        await let_go.wait()
        asyncio.get_running_loop().remove_reader(sys.stdin)


if __name__ == "__main__":
    asyncio.run(_serve(socket.socket(fileno=int(sys.argv[1]))))
