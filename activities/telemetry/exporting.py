"""Starts and stops a worker's exports. Nothing that goes wrong with them holds up an edition."""

import asyncio
import logging
import threading
import time
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager, suppress
from importlib import import_module
from typing import Protocol

from activities.telemetry import milestones, settings
from activities.telemetry.spans import SINKS, Span
from store.database import Database

_LAST_FLUSH_SECONDS = 5

log = logging.getLogger(__name__)


class Pipeline(Protocol):
    def take(self, span: Span) -> None: ...
    def close(self) -> None: ...


@asynccontextmanager
async def exporting(database: Database) -> AsyncIterator[None]:
    if not (pipelines := [each for signal in settings.SIGNALS if (each := _open(signal, database))]):
        yield
        return
    token = SINKS.set(tuple(each.take for each in pipelines))
    stopping = asyncio.Event()
    watching = asyncio.create_task(milestones.watch(database, stopping))
    try:
        yield
    finally:
        stopping.set()
        with suppress(TimeoutError):
            await asyncio.wait_for(watching, _LAST_FLUSH_SECONDS)
        await asyncio.to_thread(_close, pipelines)
        SINKS.reset(token)


def _open(signal: settings.Signal, database: Database) -> Pipeline | None:
    try:
        if not (transport := settings.transport_of(signal)):
            return None
        pipeline: Pipeline = import_module(f"activities.telemetry.otlp_{signal}").Pipeline(transport, database)
    except (ValueError, OSError) as error:
        log.warning("no %s are exported: %s", signal, error)
        return None
    return pipeline


def _close(pipelines: Sequence[Pipeline]) -> None:
    """In threads that can be left behind, as each exporter would go on trying a collector that is away."""
    closing = [threading.Thread(target=each.close, daemon=True) for each in pipelines]
    for thread in closing:
        thread.start()
    deadline = time.monotonic() + _LAST_FLUSH_SECONDS
    for thread in closing:
        thread.join(max(deadline - time.monotonic(), 0))
