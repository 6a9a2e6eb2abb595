"""Runs an editorial rule with the policy's embedding model, or by words alone if that cannot be had."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context
from importlib import import_module
from threading import Event
from typing import TypeVar

from activities.edition.node import Node
from activities.late_imports import import_late
from briefing.failure import StepError
from briefing.phrases import Phrase
from briefing.policy import Policy

T = TypeVar("T")

# Fetching and embedding take minutes, and would hold the few threads in which every transaction runs.
_threads = ThreadPoolExecutor(4, thread_name_prefix="meaning")


async def with_meaning(node: Node, policy: Policy, rule: Callable[..., T], what: str) -> T:
    if name := policy.local_models.embeddings:
        try:
            return await _with_model(node, name, rule)
        except StepError as error:
            detail = Phrase("Words alone decided, as {error}", error)
            # The result is reused like any other, or a mere edit would redraft the edition once the model can be had.
            await node.gap_once("local_model", detail, error.failure.error_class)
            node.note(Phrase("{what} by words alone", what))
    return await asyncio.to_thread(rule)


async def _with_model(node: Node, name: str, rule: Callable[..., T]) -> T:
    await import_late(import_module, "activities.models.local")
    from activities.models.local import Embedder

    stop = Event()

    def run() -> T:
        return rule(embed=Embedder(name, node.home, node.vectors, stop))

    try:
        return await asyncio.get_running_loop().run_in_executor(_threads, copy_context().run, run)
    finally:
        stop.set()  # A cancelled node leaves its thread running.
