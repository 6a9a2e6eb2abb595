"""Which resources are valid: selections, the one result that each remembers, and who reads whom.

A resource is valid when its selection equals the one that its result was computed from. A change marks stale all
that it could reach, and then each is evaluated. A selector that reads a stale resource has it evaluated first,
so no selector sees a value that is about to be hidden, whatever the order of registration.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Any

from settle._copies import private_copy
from settle._core import Core, Result
from settle._errors import SettleError
from settle._outcomes import Failed
from settle._snapshot import has_json_form

# Selectors nest when a chain is declared downstream first. This many stay well within Python's recursion limit.
_MAX_NESTING = 40


@dataclass(slots=True, eq=False)
class Job:
    """The state of one attempt."""

    id: int
    revision: int
    selection: Any
    outdated: bool = False
    ended: bool = False
    cancel_requested: bool = False
    on_cancel: list[Callable[[], object]] = field(default_factory=list)


@dataclass(slots=True, eq=False)
class ResourceNode:
    """The state of one resource."""

    name: str
    select: Callable[[Any], Any]
    equals: Callable[[Any, Any], bool]
    selection: Any = None
    result: Result | None = None
    computed_from: Any = None
    from_snapshot: bool = False
    valid: bool = False
    job: Job | None = None
    """The latest attempt under the newest revision."""
    readers: dict["ResourceNode", None] = field(default_factory=dict)
    stale: bool = False
    evaluated_in: int = 0


class _TooDeep(BaseException):
    """Unwinds nested selectors so that `node` can be evaluated first. No `except Exception` in one stops it."""

    def __init__(self, node: ResourceNode) -> None:
        self.node = node


class ResourceGraph:
    def __init__(self, core: Core) -> None:
        self.core = core
        self.nodes: dict[str, ResourceNode] = {}
        self._readers: list[ResourceNode] = []
        self._postponed: list[ResourceNode] = []
        self._declared_late = False

    def add(self, node: ResourceNode) -> None:
        if node.name in self.nodes:
            raise SettleError(f"there is already a resource named {node.name!r}")
        self.nodes[node.name] = node
        if self.core.newest:
            self._declared_late = True
            self._refresh([node])

    def begin_revision(self) -> None:
        self.release("superseded")
        self.core.required.update(dict.fromkeys(self.nodes))
        self._evaluate_stale(self.nodes.values())

    def release(self, reason: str) -> None:
        """Asks all running work to stop, and forgets who read whom."""
        for node in self.nodes.values():
            node.stale = not self.core.disposed
            if node.readers:
                node.readers = {}
            if node.job:
                self._cancel(node, reason)
                node.job = None

    def read(self, node: ResourceNode) -> Any:
        if self._readers:
            node.readers[self._readers[-1]] = None
            if node.stale:
                if node in self._readers or node in self._postponed:
                    raise SettleError(f"the resource {node.name!r} depends on itself")
                if len(self._readers) >= _MAX_NESTING:
                    raise _TooDeep(node)
                self._evaluate(node)
        return node.result.value if node.result and node.name not in self.core.required else None

    def selector_failure(self, name: str) -> Failed | None:
        failure = self.core.failures.get(name)
        return failure if failure and failure.execution is None else None

    def retry_selectors(self) -> None:
        """One that raised may have been looking for a resource declared since, whose handle the host now has."""
        if self._declared_late and not self.core.disposed:
            self._declared_late = False
            self._refresh(self.nodes[name] for name in self.core.failures if self.selector_failure(name))

    def catch_up(self, node: ResourceNode) -> None:
        self.retry_selectors()
        # Between transitions a node is stale only if one was cut short, as by `KeyboardInterrupt`.
        self._evaluate_stale([node])

    def start(self, node: ResourceNode) -> Job:
        core = self.core
        selection = private_copy(node.selection, f"the selection of {node.name!r}")
        job = Job(next(core.ids), core.number, selection)
        if node.job and not node.job.ended:
            core.trace.record("execution", "replaced", core.number, node.job.id, node.name, by=job.id)
            self._cancel(node, "replaced")
        node.job = job
        core.failures.pop(node.name, None)
        core.trace.record("execution", "started", core.number, job.id, node.name)
        return job

    def wants(self, node: ResourceNode, job: Job) -> bool:
        return node.job is job and not (job.ended or job.outdated or node.valid or node.stale)

    def commit(self, node: ResourceNode, job: Job, value: Any) -> None:
        core = self.core
        core.trace.record("execution", "committed", job.revision, job.id, node.name)
        core.trace.record("resource", "recomputed", job.revision, job.id, node.name, _why_required(node))
        node.result, node.computed_from = Result(value, job.revision, job.id), job.selection
        node.valid, node.job = True, None
        del core.required[node.name]
        self._refresh(node.readers)

    def _cancel(self, node: ResourceNode, reason: str) -> None:
        if (job := node.job) and not job.ended:
            job.cancel_requested = True
            self.core.trace.record("execution", "cancelled", job.revision, job.id, node.name, reason)
            self.core.trace.deferred.extend(job.on_cancel)

    def _refresh(self, changed: Iterable[ResourceNode]) -> None:
        reached = list(changed)
        for node in reached:
            if not node.stale:
                node.stale = True
                self.core.required[node.name] = None
                reached.extend(node.readers)
        self._evaluate_stale(reached)

    def _evaluate_stale(self, nodes: Iterable[ResourceNode]) -> None:
        self._postponed = []
        for node in nodes:
            while node.stale or self._postponed:
                if not node.stale:
                    node = self._postponed.pop()
                try:
                    self._evaluate(node)
                except _TooDeep as unwound:
                    self._postponed.append(node)
                    node = unwound.node

    def _evaluate(self, node: ResourceNode) -> None:
        """A stale node is counted as required beforehand, so even an interrupt here cannot leave it showing."""
        core = self.core
        self._readers.append(node)
        try:
            node.selection = selection = node.select(core.input)
            if node.from_snapshot and has_json_form(selection, node.computed_from):
                # JSON made lists of its tuples, so compare with the live form from now on.
                node.computed_from = private_copy(selection, "the selection")
            result = node.result if node.result and node.equals(node.computed_from, selection) else None
            if node.job:
                node.job.outdated = not node.equals(node.job.selection, selection)
        except Exception as error:
            self._fail_selector(node, error)
            return
        finally:
            self._readers.pop()

        node.stale = node.from_snapshot = False
        if node.name in core.failures:
            attempt_still_fits = not result and node.job and not node.job.outdated
            if self.selector_failure(node.name) or not attempt_still_fits:
                del core.failures[node.name]
        news = node.evaluated_in != core.number or node.valid != (result is not None)
        node.valid, node.evaluated_in = result is not None, core.number
        if result:
            del core.required[node.name]
            if news:
                core.trace.record("resource", "reused", core.number, result.execution, node.name, "selection_unchanged")
        elif news:
            core.trace.record("resource", "invalidated", core.number, None, node.name, _why_required(node))

    def _fail_selector(self, node: ResourceNode, error: Exception) -> None:
        node.valid = node.stale = False
        if node.job:
            node.job.outdated = True
        self.core.failures[node.name] = Failed(error, node.name, self.core.number, None)
        self.core.trace.record("resource", "failed", self.core.number, None, node.name, "selector_raised")


def _why_required(node: ResourceNode) -> str:
    return "selection_changed" if node.result else "no_result"
