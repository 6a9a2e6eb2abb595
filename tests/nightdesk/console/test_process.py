"""`up`'s console, when its process cannot be started."""

import asyncio
import errno
import socket

from nightdesk.console import process
from tests.support.waiting import soon


async def test_a_console_that_could_not_be_spawned_once_is_tried_again(monkeypatch):
    tries = []

    async def no_room(*_, **__):
        tries.append(1)
        raise OSError(errno.EAGAIN, "Resource temporarily unavailable")

    monkeypatch.setattr(asyncio, "create_subprocess_exec", no_room)
    monkeypatch.setattr(process, "_SECONDS_BEFORE_A_RESTART", 0.01)
    with socket.create_server(("127.0.0.1", 0)) as listener:
        running = asyncio.create_task(process._keep_running(listener))
        await soon(lambda: tries[1:])
        running.cancel()
        await asyncio.gather(running, return_exceptions=True)
    assert len(tries) > 1
