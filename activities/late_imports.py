"""Imports what only some work needs, so that a worker starts, and takes over a waiting run, without it."""

import asyncio
import threading
from importlib import import_module
from types import ModuleType

# Two threads that enter one package's circle of imports from different sides can be handed half a module.
_one_at_a_time = threading.Lock()
_loaded: dict[str, ModuleType] = {}


async def imported(name: str) -> ModuleType:
    """In a thread, because heartbeats must go on meanwhile."""
    return _loaded.get(name) or await asyncio.to_thread(_import, name)


def _import(name: str) -> ModuleType:
    with _one_at_a_time:
        _loaded[name] = import_module(name)
        return _loaded[name]
