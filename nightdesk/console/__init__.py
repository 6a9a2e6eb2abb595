"""The console and the JSON API, served inside a running event loop."""

import asyncio
import logging
import socket
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass

import uvicorn

from nightdesk.acts import accounts
from nightdesk.servers import HttpServer, address, listen
from nightdesk.temporal.connection import Connection
from nightdesk.temporal.waker import Waker
from store.database import Database
from store.workspace import Workspace

_log = logging.getLogger(__name__)

_SECONDS_TO_WAKE = 5
_SECONDS_TO_FINISH = 15
_FROM_ANYWHERE = {"0.0.0.0": "127.0.0.1", "::": "::1"}


@dataclass(frozen=True)
class ServedConsole:
    url: str
    first_link: str | None
    """Signs the first user in, once. None when somebody can already get in."""


@asynccontextmanager
async def serving_console(
    workspace: Workspace, database: Database, connection: Connection | None, host: str, port: int
) -> AsyncIterator[ServedConsole]:
    async with (
        listening(workspace, database, host, port) as (listener, served),
        answering(workspace, database, connection, listener),
    ):
        yield served


@asynccontextmanager
async def listening(
    workspace: Workspace, database: Database, host: str, port: int, *, or_any_port: bool = False
) -> AsyncIterator[tuple[socket.socket, ServedConsole]]:
    with listen("the console", host, port, or_any_port=or_any_port) as listener:
        url = (workspace.console_url or address(_FROM_ANYWHERE.get(host, host), listener)).rstrip("/")
        link = await database.write(accounts.first_link)
        yield listener, ServedConsole(url, link and url + link)


@asynccontextmanager
async def answering(
    workspace: Workspace, database: Database, connection: Connection | None, listener: socket.socket
) -> AsyncIterator[None]:
    """With no `connection`, Temporal is looked for whenever there is something to tell it."""
    # Not at the top, as a worker that only opens the port has no use for the pages.
    from nightdesk.console.app import make_app
    from nightdesk.console.context import Console

    waker = Waker(workspace, database, _log.info, connection, seconds_for_each=_SECONDS_TO_WAKE)
    # No access log, since the address of a sign-in link is its secret.
    config = uvicorn.Config(
        make_app(Console(workspace, database, waker)),
        log_config=None,
        log_level="warning",
        access_log=False,
        lifespan="off",
        server_header=False,
        timeout_graceful_shutdown=_SECONDS_TO_FINISH,
    )
    server = HttpServer(config)
    serving = asyncio.create_task(server.serve([listener]))
    looking = asyncio.create_task(waker.wake([]))  # Connecting tells it where Temporal's UI is, for links.
    try:
        yield
    finally:
        looking.cancel()
        server.should_exit = True
        await serving
