"""An edition's steps: fingerprinted work whose result is committed through `settle`, or found already there.

A node is a step, and so is each item that a node fans out over. Scripts commit their calls to the same table, by a
way of their own (`activities/kernel/calls.py`): the two runtimes share the journal, and neither runs on the other.
"""

import asyncio
import logging
import random
from collections import deque
from collections.abc import Awaitable, Callable, Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from pydantic_core import to_jsonable_python

from briefing.failure import ErrorClass, Failure, RetryBudget, StepError
from briefing.phrases import Phrase
from briefing.record import Record, Ref
from briefing.run.contract import Breach
from settle import Authority, Reason, Refused, Work, fingerprint
from settle.sql import committed
from store import values
from store.database import Database, StoreUnavailable, Transaction
from store.values import Packed

T = TypeVar("T")
Input = TypeVar("Input")
Output = TypeVar("Output")

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Step(Generic[Output]):
    """Raise `version` when the same input would now give a different result."""

    name: str
    version: int
    output: Any
    forgets_outages: bool = False
    """A failure that may pass is not kept. For a step whose input stays the same when a person asks to try again."""

    def work(self, given: object) -> Work:
        return Work(self.name, self.version, fingerprint(to_jsonable_python(given)))

    @property
    def stored_type(self) -> Any:
        return Tried.__class_getitem__(self.output)


class Tried(Record, Generic[Output]):
    """An item's value, or the failure that it was given up on."""

    value: Output | None = None
    failure: Failure | None = None


class Lapsed(Exception):
    """The run's input changed or its lease was revoked, so there is no point in going on."""


class RetryLater(Exception):
    """Some items failed with budget to spare. The activity's next attempt redoes only those."""

    def __init__(self, failure: Failure, seconds: float) -> None:
        super().__init__(failure.detail)
        self.failure, self.seconds = failure, seconds


def as_step_error(error: Exception) -> StepError:
    """A fault that nobody foresaw is taken for a bug, which another attempt would only repeat."""
    if isinstance(error, StepError):
        return error
    if isinstance(error, Breach):
        return StepError(ErrorClass.POLICY_VIOLATION, str(error))
    log.error("unexpected error", exc_info=error)
    return StepError(ErrorClass.DETERMINISTIC_VALIDATION, Phrase("unexpected {error}", repr(error)[:489]))


async def in_turns(items: Collection[T], do: Callable[[T], Awaitable[None]], at_once: int) -> RetryLater | None:
    """An item that is put off stops no other. It gives the one that asked for the longest pause."""
    queue, postponed = iter(items), list[RetryLater]()

    async def work_through() -> None:
        for item in queue:
            try:
                await do(item)
            except RetryLater as later:
                postponed.append(later)

    try:
        async with asyncio.TaskGroup() as group:
            for _ in range(min(at_once, len(items))):
                group.create_task(work_through())
    except ExceptionGroup as errors:
        raise errors.exceptions[0] from None
    return max(postponed, key=lambda later: later.seconds, default=None)


class Journal:
    """One attempt's access to its edition's finished work."""

    def __init__(self, database: Database, authority: Authority, budget: RetryBudget, attempt: int = 1) -> None:
        self._database, self._authority = database, authority
        self._budget, self.attempt = budget, attempt
        self._unsaved: list[Packed] = []
        self._finished: list[tuple[Work, Ref]] = []
        self._ahead: deque[Callable[[], Awaitable[None]]] = deque()
        self._committing = asyncio.Lock()
        self.done = self.reused = 0

    async def keep(self, value: object) -> Ref:
        """The reference of a value, which is stored with the next commit."""
        packed = await asyncio.to_thread(values.pack, value)
        self._unsaved.append(packed)
        return packed.ref

    @property
    def unsaved(self) -> list[Packed]:
        return list(self._unsaved)

    def pause_after(self, error: StepError) -> float | None:
        return self._budget.pause_after(error, self.attempt, random.random())

    def given_up(self, error: StepError) -> Failure:
        return error.failure.model_copy(update={"attempts": self.attempt})

    async def try_each(
        self,
        step: Step[Output],
        items: Sequence[Input],
        perform: Callable[[Input], Awaitable[Output]],
        *,
        at_once: int = 1,
    ) -> list[Output | Failure]:
        """Runs `step` for each item that has no result yet, keyed by the item and not by its position.

        An item that runs out of budget gets its failure as its result. So it costs no other item, and is not tried
        again for the same input.
        """
        works = await asyncio.to_thread(lambda: [step.work(item) for item in items])
        found = await self._database.read(lambda tx: committed(tx.db, self._authority.scope, works))
        missing = {work: item for work, item in zip(works, items, strict=True) if work not in found}
        self.reused += len(found)
        forgotten: dict[Work, Output | Failure] = {}

        async def do(work: Work) -> None:
            tried = await self._try(perform, missing[work])
            if step.forgets_outages and tried.failure and tried.failure.may_pass:
                forgotten[work] = tried.failure
            else:
                await self._finish(work, tried)
            await self._commit()
            if self._ahead:
                await self._ahead.popleft()()

        later = await in_turns(missing, do, at_once)
        await self._commit()
        if later:
            raise later
        results = forgotten | await self._database.read(self._results, step, works)
        return [results[work] for work in works]

    def do_ahead(self, step: Step[Output], item: Input, perform: Callable[[Input], Awaitable[Output]]) -> None:
        """For an item of `try_each` to call, once, with a step that a later node is likely to want.

        No item's commit waits for it, so it adds nothing to what a crash makes this node repeat. The later node finds
        the result, or else does the step itself.
        """

        async def do() -> None:
            with suppress(RetryLater):  # That is for the step's own node.
                tried = await self._try(perform, item)
                if not (tried.failure and tried.failure.may_pass):
                    await self._finish(step.work(item), tried)

        self._ahead.append(do)

    async def do_one(self, step: Step[Output], item: Input, perform: Callable[[Input], Awaitable[Output]]) -> Output:
        """For one item that the node cannot do without."""
        (result,) = await self.try_each(step, [item], perform)
        if isinstance(result, Failure):
            raise StepError(result.error_class, result.detail)
        return result

    async def values_so_far(self, step: Step[Output], items: Sequence[Input]) -> dict[Input, Output]:
        """What `step` has already made of those items that it has succeeded for. It starts nothing."""
        works = await asyncio.to_thread(lambda: {step.work(item): item for item in items})
        results = await self._database.read(self._results, step, list(works))
        return {works[work]: value for work, value in results.items() if not isinstance(value, Failure)}

    async def _try(self, perform: Callable[[Input], Awaitable[Output]], item: Input) -> Tried[Any]:
        try:
            return Tried(value=await perform(item))
        except (StoreUnavailable, Breach):
            raise
        except Exception as raised:
            error = as_step_error(raised)
        if (seconds := self.pause_after(error)) is not None:
            raise RetryLater(error.failure, seconds)
        return Tried(failure=self.given_up(error))

    async def _finish(self, work: Work, tried: Tried[Any]) -> None:
        ref = await self.keep(tried)
        self._finished.append((work, ref))

    async def _commit(self) -> None:
        # Whatever finishes during one transaction goes together in the next.
        async with self._committing:
            batch, self._finished = self._finished, []
            if not batch:
                return
            unsaved = self.unsaved
            if not await self._database.write(self._submit, batch, unsaved):
                raise Lapsed
            # Only now: had the write failed, another item's commit could still refer to one of these.
            del self._unsaved[: len(unsaved)]
            self.done += len(batch)

    def _submit(self, tx: Transaction, batch: list[tuple[Work, Ref]], unsaved: list[Packed]) -> bool:
        scope = tx.lock(self._authority.scope)
        outcomes = [scope.submit(self._authority, work, ref) for work, ref in batch]
        if any(isinstance(each, Refused) and each.reason is not Reason.ALREADY_COMMITTED for each in outcomes):
            return False
        values.save(tx, unsaved)
        return True

    def _results(self, tx: Transaction, step: Step[Output], works: list[Work]) -> dict[Work, Output | Failure]:
        """Read back, because where two attempts raced it is the first one's value that stands."""
        refs = committed(tx.db, self._authority.scope, works)
        tried = values.load_all(tx, list(refs.values()), step.stored_type)
        return {work: each.failure or each.value for work, each in zip(refs, tried, strict=True)}
