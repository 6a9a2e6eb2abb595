"""Waits for something that another process or thread will make true."""

import asyncio
import inspect
import time

PATIENCE_SECONDS = 60


def pauses():
    """Longer as time passes, because each look takes CPU from the work that is waited for."""
    started = time.monotonic()
    while (waited := time.monotonic() - started) < PATIENCE_SECONDS:
        yield min(0.05 + waited / 4, 0.3)


def eventually(check):
    for pause in pauses():
        if value := check():
            return value
        time.sleep(pause)
    raise AssertionError("it never became true")


async def soon(check):
    """As `eventually`, without blocking a worker that shares the event loop."""
    for pause in pauses():
        value = check()
        if value := await value if inspect.isawaitable(value) else value:
            return value
        await asyncio.sleep(pause)
    raise AssertionError("it never became true")
