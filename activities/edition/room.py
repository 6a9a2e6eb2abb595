"""Bounds the memory of reading many large sources: a few are read at a time, and the rest wait on disk."""

import pickle
import threading
import weakref
from asyncio import Semaphore, get_running_loop, to_thread
from collections.abc import Callable
from os import SEEK_END
from tempfile import SpooledTemporaryFile
from typing import Self, TypeVar, cast

from activities.allocator import give_back_memory
from activities.sources.listings import LARGE_REPLY_BYTES, Get
from activities.web.response import Response
from activities.web.terms import Terms

T = TypeVar("T")

LARGE_AT_ONCE = 6
"""A read holds several times the size of its reply."""
_LARGE_COPY_BYTES = LARGE_REPLY_BYTES // 2
_SECONDS_TO_SHOW_SIZE = 0.5
"""After that, a slow server of unknown size keeps no other waiting."""
_SPOOL_MEMORY_BYTES = 2 * 2**20


class Spool:
    """Keeps on disk what is large, since all of an edition's sources together may not fit in memory."""

    def __init__(self) -> None:
        self._file = SpooledTemporaryFile(_SPOOL_MEMORY_BYTES)  # noqa: SIM115  # The node's commit still needs it.
        self._lock = threading.Lock()
        weakref.finalize(self, self._file.close)

    def keep(self, value: T) -> Callable[[], T]:
        with self._lock:
            start = self._file.seek(0, SEEK_END)
            pickle.dump(value, self._file)

        def load() -> T:
            with self._lock:
                self._file.seek(start)
                return cast(T, pickle.load(self._file))

        return load


class Room:
    """Keeps a large source to one of a few places. One that has no copy yet may be large, until its reply shows."""

    def __init__(self, places: Semaphore, copy_bytes: int | None) -> None:
        self._places, self._has_place = places, False
        self._is_unknown, self._is_large = copy_bytes is None, (copy_bytes or 0) > _LARGE_COPY_BYTES

    async def __aenter__(self) -> Self:
        if self._is_large or self._is_unknown:
            await self._take()
        return self

    async def __aexit__(self, *_: object) -> None:
        self._leave()
        if self._is_large:
            await to_thread(give_back_memory)

    async def get(self, get: Get, url: str, terms: Terms) -> Response:
        patience = get_running_loop().call_later(_SECONDS_TO_SHOW_SIZE, self._leave_unless_large)
        try:
            response = await get(url, terms)
        finally:
            patience.cancel()
        if len(response.body) > LARGE_REPLY_BYTES:
            self._is_large = True
            await self._take()
        self._leave_unless_large()
        return response

    async def _take(self) -> None:
        self._has_place = self._has_place or await self._places.acquire()

    def _leave_unless_large(self) -> None:
        if not self._is_large:
            self._leave()

    def _leave(self) -> None:
        if self._has_place:
            self._has_place = False
            self._places.release()
