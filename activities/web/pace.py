"""Keeps to the rate that a service asks for."""

import asyncio
from collections import defaultdict
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager

import httpx


class Pace:
    def __init__(self, clock: Callable[[], float], sleep: Callable[[float], Awaitable[None]]) -> None:
        self._clock, self._sleep = clock, sleep
        self._queues: defaultdict[str, asyncio.Lock] = defaultdict(asyncio.Lock)
        self._next_turns: dict[str, float] = {}

    @asynccontextmanager
    async def turn(self, address: httpx.URL, seconds_apart: float) -> AsyncIterator[None]:
        """One request to the host at a time, each starting `seconds_apart` after the last has ended."""
        if not seconds_apart:
            yield
            return
        host = address.netloc.decode()
        async with self._queues[host]:
            if (wait := self._next_turns.get(host, 0) - self._clock()) > 0:
                await self._sleep(wait)
            try:
                yield
            finally:
                self._next_turns[host] = self._clock() + seconds_apart
