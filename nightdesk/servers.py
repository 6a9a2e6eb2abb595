"""HTTP served from inside a command's own event loop: the console, the Temporal UI and a worker's health checks."""

import asyncio
import errno
import socket
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator
from contextlib import asynccontextmanager, contextmanager

import uvicorn
from fastapi import FastAPI
from fastapi.responses import JSONResponse
from starlette.types import ASGIApp
from temporalio.api.workflowservice.v1 import DescribeNamespaceRequest
from temporalio.client import Client
from temporalio.service import RPCError

from briefing.failure import BadInput
from store import stops
from store.database import Database, StoreUnavailable


class HttpServer(uvicorn.Server):
    @contextmanager
    def capture_signals(self) -> Iterator[None]:
        """They belong to the command, whose worker stays alive until its sends have finished."""
        yield


@asynccontextmanager
async def serving(app: ASGIApp, what: str, host: str, port: int, *, or_any_port: bool = False) -> AsyncIterator[str]:
    """Yields the address that it listens at. Requests that are open at the end are not waited for."""
    server = HttpServer(uvicorn.Config(app, lifespan="off", ws="none", log_config=None, access_log=False))
    with listen(what, host, port, or_any_port=or_any_port) as listener:
        task = asyncio.create_task(server.serve([listener]))
        try:
            yield address(host, listener)
        finally:
            server.should_exit = server.force_exit = True
            await task


def listen(what: str, host: str, port: int, *, or_any_port: bool = False) -> socket.socket:
    try:
        listener = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        if error.errno == errno.EADDRINUSE and or_any_port:
            return listen(what, host, 0)
        raise BadInput(f"{what} cannot listen on {host}, port {port}: {error.strerror}") from None
    # asyncio does this only for sockets that it made. Without it, each answer waits 40 ms for an acknowledgement.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def address(host: str, listener: socket.socket) -> str:
    return f"http://{f'[{host}]' if ':' in host else host}:{listener.getsockname()[1]}"


_ANSWER_SECONDS = 3


@asynccontextmanager
async def serving_health(
    host: str, port: int, client: Client, database: Database, working: Callable[[], bool]
) -> AsyncIterator[str]:
    """Yields the address that it listens at."""
    async with serving(_app(client, database, working), "the health checks", host, port) as address:
        yield address


def _app(client: Client, database: Database, working: Callable[[], bool]) -> FastAPI:
    app = FastAPI(openapi_url=None, telemetry={"tracing": False, "metrics": False, "logs": False})

    @app.api_route("/healthz", methods=["GET", "HEAD"])
    async def alive() -> dict[str, bool]:
        return {"alive": True}

    @app.api_route("/readyz", methods=["GET", "HEAD"])
    async def ready() -> JSONResponse:
        namespace = DescribeNamespaceRequest(namespace=client.namespace)
        temporal, sql = await asyncio.gather(
            _answers(client.workflow_service.describe_namespace(namespace)), _answers(database.read(stops.in_force))
        )
        # No causes: these need no login, and a cause names hosts and users.
        parts = {"working": working(), "temporal": temporal, "database": sql}
        return JSONResponse(parts, 200 if all(parts.values()) else 503)

    return app


async def _answers(question: Awaitable[object]) -> bool:
    try:
        await asyncio.wait_for(question, _ANSWER_SECONDS)
    except (TimeoutError, RPCError, StoreUnavailable):
        return False
    return True
