"""`map` and `all`: bounded branches, each keyed by its item."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from typing import Any

from temporalio import workflow

from settle import fingerprint
from workflows.kernel.branches import Branch, Fork
from workflows.kernel.passes import BRANCH, Pass


@dataclass(frozen=True)
class Limb:
    key: str
    label: str
    work: Callable[[], Awaitable[Any]]
    is_item: bool = True


async def fork(current: Pass, label: str, limbs: Sequence[Limb], at_once: int) -> list[Any]:
    """After a failure no branch starts, those at work finish or reach a wait, and the first item's error is raised."""
    parent, state = BRANCH.get(), Fork(at_once)
    identity, position, chain = parent.next_place("fork", label), parent.next_position(), parent.chain
    parent.follow(identity, [limb.key for limb in limbs])
    siblings = Branch(path=parent.path, lane=identity)
    results: dict[int, Any] = {}
    errors: dict[int, BaseException] = {}
    begun = 0

    async def grow(index: int, limb: Limb) -> None:
        nonlocal begun
        begun += 1
        path, lane = siblings.identify(limb.key) if limb.is_item else parent.path, siblings.next_place(limb.key)
        labels, its_chain = (*parent.labels, label, limb.label), fingerprint([chain, lane])
        BRANCH.set(Branch(parent, state, path, lane, labels, (*position, index), its_chain, seen=parent.seen))
        try:
            results[index] = await limb.work()
        except (Exception, asyncio.CancelledError) as error:
            errors[index] = error
        current.progress += 1

    tasks: list[asyncio.Task[None]] = []
    for index, limb in enumerate(limbs):
        await workflow.wait_condition(lambda: begun == len(tasks) and (state.engaged < at_once or bool(errors)))
        if errors:
            break
        current.progress += 1
        tasks.append(asyncio.create_task(grow(index, limb)))
    try:
        await workflow.wait_condition(lambda: len(results) == len(limbs) or (bool(errors) and not state.engaged))
    finally:
        current.progress += 1
        if len(results) < len(limbs):
            state.abandoned = True
            current.leave_abandoned_waits()
    if errors:
        raise errors[min(errors)]
    return [results[index] for index in range(len(limbs))]
