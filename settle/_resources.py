"""Handles for results that are kept from one revision to the next, and for the attempts that compute them."""

import asyncio
from collections.abc import Awaitable, Callable
from typing import Generic, TypeVar

from settle._copies import private_copy
from settle._core import conflict
from settle._errors import ForeignRevisionError
from settle._graph import Job, ResourceGraph, ResourceNode
from settle._outcomes import Committed, Failed, Reason, Refused
from settle._revision import Revision

Selection = TypeVar("Selection")
Value = TypeVar("Value")


class Attempt(Generic[Selection, Value]):
    """One try at a resource. The host computes a value from `selection`, and then calls `submit` or `fail`."""

    def __init__(self, graph: ResourceGraph, node: ResourceNode, job: Job, revision: Revision) -> None:
        self.id = job.id
        self.selection: Selection = private_copy(job.selection, "the selection")
        self._graph, self._node, self._job, self._revision = graph, node, job, revision
        self._committed: Committed[Value] | None = None

    @property
    def cancel_requested(self) -> bool:
        """The result will be refused, so stopping would save work. Carrying on does no harm."""
        return self._job.cancel_requested

    def on_cancel(self, callback: Callable[[], object]) -> None:
        """Calls `callback` once when cancellation is requested, or now if it has been."""
        with self._graph.core:
            (self._graph.core.trace.deferred if self.cancel_requested else self._job.on_cancel).append(callback)

    def submit(self, value: Value) -> Committed[Value] | Refused:
        """Validates, shows `value`, and brings everything downstream up to date: all or none."""
        core = self._graph.core
        with core:
            core.trace.record("execution", "completed", self._job.revision, self.id, self._node.name)
            refusal = core.lapse(self._revision) or (
                conflict(self._committed, value) if self._committed else self._revocation()
            )
            self._job.ended = True
            if refusal:
                return core.refuse(refusal, self._revision, self.id, self._node.name)
            if not self._committed:
                self._committed = Committed(value)
                self._graph.commit(self._node, self._job, value)
            return self._committed

    def fail(self, error: BaseException) -> Failed | Refused:
        """Fails the revision's settlements until a retry starts. A failure that no longer matters is refused."""
        core, name = self._graph.core, self._node.name
        with core:
            refusal = core.lapse(self._revision) or self._revocation()
            self._job.ended = True
            if refusal:
                return core.refuse(refusal, self._revision, self.id, name)
            core.failures[name] = failure = Failed(error, name, self._job.revision, self.id)
            core.trace.record("execution", "failed", self._job.revision, self.id, name)
            return failure

    def _revocation(self) -> Refused | None:
        if self._committed:
            return Refused(Reason.ALREADY_COMMITTED)
        return None if self._graph.wants(self._node, self._job) else Refused(Reason.REVOKED)


class Resource(Generic[Selection, Value]):
    """A result that stays valid for as long as its selection stays equal. It never starts work by itself."""

    def __init__(self, graph: ResourceGraph, node: ResourceNode) -> None:
        self._graph, self._node = graph, node

    @property
    def name(self) -> str:
        return self._node.name

    def emit(self) -> Value | None:
        """The valid result, or None while there is none. A selector that calls this depends on the resource."""
        value: Value | None = self._graph.read(self._node)
        return value

    def required(self, revision: Revision) -> bool:
        """Whether `revision` lacks a valid result. For an old one, whether it did when it was superseded."""
        if not self._graph.core.owns(revision):
            raise ForeignRevisionError(f"{revision!r} is not a revision of the settler of {self.name!r}")
        return revision._required is None or self.name in revision._required

    def start(self, revision: Revision) -> Attempt[Selection, Value] | Refused | Failed:
        """An attempt, which replaces any earlier one. Or else why there is nothing to do."""
        graph, core = self._graph, self._graph.core
        with core:
            core.check_open()
            core.check_owned(revision)
            graph.catch_up(self._node)
            if not self.required(revision):
                return Refused(Reason.NOT_REQUIRED)
            if superseded := core.supersession(revision):
                return core.refuse(superseded, revision, None, self.name)
            return graph.selector_failure(self.name) or Attempt(graph, self._node, graph.start(self._node), revision)

    async def run(
        self, revision: Revision, work: Callable[[Selection], Awaitable[Value]]
    ) -> Committed[Value] | Refused | Failed:
        """`start`, then `work` in a task that is cancelled on request, then `submit` or `fail`."""
        attempt = self.start(revision)
        if not isinstance(attempt, Attempt):
            return attempt

        async def perform() -> Value:
            return await work(attempt.selection)

        task = asyncio.create_task(perform())
        attempt.on_cancel(task.cancel)
        cancellations = _cancellations_of_caller()
        try:
            value = await task
        except (Exception, asyncio.CancelledError) as error:
            # Reported even when the caller is being cancelled, so that nobody waits for work that has stopped.
            outcome = attempt.fail(error)
            if _cancellations_of_caller() > cancellations:
                raise
            return outcome
        return attempt.submit(value)


def _cancellations_of_caller() -> int:
    task = asyncio.current_task()
    return task.cancelling() if task else 0
