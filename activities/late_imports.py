"""Imports what only some work needs, so that a worker starts, and takes over a waiting run, without it."""

import asyncio
import threading
from collections.abc import Callable, Hashable
from typing import Any, TypeVar

Key = TypeVar("Key", bound=Hashable)
T = TypeVar("T")

# Two threads that enter one package's circle of imports from different sides can be handed half a module.
_one_at_a_time = threading.Lock()
_loaded: dict[Hashable, Any] = {}


async def import_late(importer: Callable[[Key], T], key: Key) -> T:
    """`importer(key)`, worked out once. It runs in a thread, because heartbeats must go on meanwhile."""

    def load() -> T:
        with _one_at_a_time:
            return importer(key)

    if key not in _loaded:
        _loaded[key] = await asyncio.to_thread(load)
    loaded: T = _loaded[key]
    return loaded
