"""Waits for something that another process or thread will make true."""

import asyncio
import inspect
import time

PATIENCE_SECONDS = 60


def eventually(check):
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not (value := check()):
        assert time.monotonic() < deadline, "it never became true"
        time.sleep(0.05)
    return value


async def soon(check):
    """As `eventually`, without blocking a worker that shares the event loop."""
    deadline = time.monotonic() + PATIENCE_SECONDS
    while True:
        value = check()
        if value := await value if inspect.isawaitable(value) else value:
            return value
        assert time.monotonic() < deadline, "it never became true"
        await asyncio.sleep(0.05)
