"""Blocking calls to the outside world."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

Result = TypeVar("Result")


async def in_own_thread(call: Callable[..., Result], *arguments: object) -> Result:
    """Not in the loop's small pool, where a few targets that hang would hold up every other."""
    thread = ThreadPoolExecutor(1, thread_name_prefix="target")
    try:
        return await asyncio.wrap_future(thread.submit(call, *arguments))
    finally:
        thread.shutdown(wait=False)
