"""HTTP served from inside a command's own event loop: the console, health checks and the Temporal UI."""

import asyncio
import errno
import socket
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager

import uvicorn
from starlette.types import ASGIApp

from briefing.failure import BadInput


class Server(uvicorn.Server):
    @contextmanager
    def capture_signals(self) -> Iterator[None]:
        """They belong to the command, whose worker stays alive until its sends have finished."""
        yield


@asynccontextmanager
async def serving(app: ASGIApp, what: str, host: str, port: int, *, or_any_port: bool = False) -> AsyncIterator[str]:
    """Yields the address that it listens at. Requests that are open at the end are not waited for."""
    server = Server(uvicorn.Config(app, lifespan="off", ws="none", log_config=None, access_log=False))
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
