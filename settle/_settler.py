"""The pure core's front door."""

import operator
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from settle._copies import private_copy
from settle._core import Core, Need, Result
from settle._errors import SettleError, SnapshotError
from settle._executions import Execution, Obligation, Slot
from settle._graph import ResourceGraph, ResourceNode
from settle._inspection import Inspection, inspection_of
from settle._resources import Resource
from settle._revision import Revision, Settlement
from settle._snapshot import FORMAT, checked, json_copy
from settle._trace import Event, Trace

Input = TypeVar("Input")
Output = TypeVar("Output")
Selection = TypeVar("Selection")


@dataclass(frozen=True)
class Restored(Generic[Output]):
    """The restored revision, and new handles for what was still open, in the order in which it was required."""

    revision: Revision
    obligations: tuple[Obligation, ...]
    slots: tuple[Slot[Output], ...]


class Settler(Generic[Input, Output]):
    """Decides which results still count as an input changes. For one thread, or one event loop.

    Snapshots need a `name`, and restore only under the same name and `version`. `now` stamps events and snapshots.
    The trace keeps the last `trace_limit` events.
    """

    def __init__(
        self,
        name: str | None = None,
        *,
        version: int = 1,
        now: Callable[[], float] | None = None,
        trace_limit: int = 1_000,
    ) -> None:
        self._name, self._version = name, version
        self._core = Core(Trace(trace_limit, now))
        self._graph = ResourceGraph(self._core)

    def receive(self, input: Input) -> Revision:
        """Makes a copy of `input` the newest revision. All running work is superseded, even if the input is equal."""
        with self._core:
            self._core.check_open()
            revision = self._core.advance(private_copy(input, "the input"), "received")
            self._graph.begin_revision()
            return revision

    def require(self, revision: Revision, *, label: str | None = None) -> Obligation:
        """Keeps `revision` from settling until the obligation is satisfied. A label survives a snapshot."""
        with self._core:
            self._core.check_open()
            self._core.check_owned(revision)
            return Obligation(self._core, revision, label)

    def associate(self, revision: Revision, *, required: bool = False, label: str | None = None) -> Execution[Output]:
        """Binds work that the host is about to do to `revision`. If `required`, settlement waits for its commit."""
        core = self._core
        with core:
            core.check_open()
            core.check_owned(revision)
            execution: Execution[Output] = Execution(core, revision, next(core.ids))
            if required:
                core.add_need(revision, execution.id, Need("execution", label))
            return execution

    def resource(
        self,
        name: str,
        select: Callable[[Input], Selection],
        *,
        equals: Callable[[Selection, Selection], bool] = operator.eq,
    ) -> Resource[Selection, Any]:
        """Declares a result that each revision needs, and that is reused while `equals(earlier, current)` selection.

        `select` must be pure, and return all that the work reads: parts of the input, and other resources' `emit()`.
        """
        with self._core:
            self._core.check_open()
            node = ResourceNode(name, select, equals)
            self._graph.add(node)
            return Resource(self._graph, node)

    def settle(self, revision: Revision) -> Settlement:
        """Ends as `Settled` once nothing is required of `revision`, or as `Superseded`, `Failed` or `Refused`."""
        with self._core:
            self._core.check_owned(revision)
            self._graph.retry_selectors()
            return self._core.settle(revision)

    def emit(self) -> Output | None:
        """The value that an execution last committed under the newest revision, or None."""
        if self._core.changing:
            # A commit of an execution invalidates nothing, so the resource would go stale unnoticed.
            raise SettleError("a selector may read the input and resources, but not the settler's own output")
        value: Output | None = self._core.output.value if self._core.output else None
        return value

    def dispose(self) -> None:
        """Ends all authority and pending settlements, and asks running work to stop. Reads go on working."""
        with self._core:
            if not self._core.disposed:
                self._core.disposed = True
                self._core.trace.record("settler", "disposed", self._core.number or None)
                self._graph.release("disposed")

    def snapshot(self) -> dict[str, Any]:
        """The input, the valid results and what is still required, ready for `json.dumps`. Work carries on."""
        core = self._core
        with core:
            core.check_open()
            if core.newest is None:
                raise SnapshotError("there is nothing to snapshot before the first input")
            needs = core.needs.values()
            return {
                "format": FORMAT,
                "name": self._snapshot_name(),
                "version": self._version,
                "taken_at": core.trace.time,
                "input": json_copy(core.input, "the input"),
                "output": {"value": json_copy(core.output.value, "the output")} if core.output else None,
                "resources": {name: _saved(node) for name, node in self._graph.nodes.items()},
                "conditions": json_copy([need.label for need in needs if need.kind == "condition"], "a label"),
                "executions": json_copy([need.label for need in needs if need.kind == "execution"], "a label"),
            }

    def restore(self, snapshot: object) -> Restored[Output]:
        """Continues from `snapshot`, sharing nothing with its source. Declare the resources first."""
        core = self._core
        with core:
            core.check_open()
            if core.newest:
                raise SnapshotError("only a settler that has had no input can be restored")
            document = checked(snapshot, self._snapshot_name(), self._version, self._graph.nodes)
            revision = core.advance(document["input"], "restored")
            if document["output"]:
                core.output = self._restored_result(document["output"]["value"], None)
            for name, node in self._graph.nodes.items():
                if saved := document["resources"][name]:
                    node.result = self._restored_result(saved["value"], name)
                    node.computed_from, node.from_snapshot = saved["selection"], True
            self._graph.begin_revision()
            return Restored(
                revision,
                tuple(Obligation(core, revision, label) for label in document["conditions"]),
                tuple(Slot(core, revision, label) for label in document["executions"]),
            )

    def inspect(self) -> Inspection:
        return inspection_of(self._core, self._graph)

    def trace(self) -> tuple[Event, ...]:
        """The latest events, oldest first."""
        return self._core.trace.events()

    def subscribe(self, listener: Callable[[Event], object]) -> Callable[[], None]:
        """Calls `listener` with each later event, in order, once its transition is whole. Returns `unsubscribe`.

        A listener may call the settler. What it raises is dropped.
        """
        return self._core.trace.subscribe(listener)

    def _snapshot_name(self) -> str:
        if self._name is None:
            raise SnapshotError('snapshots need a named settler, such as Settler("search")')
        return self._name

    def _restored_result(self, value: Any, resource: str | None) -> Result:
        result = Result(value, self._core.number, next(self._core.ids))
        self._core.trace.record("execution", "restored", result.revision, result.execution, resource)
        return result


def _saved(node: ResourceNode) -> dict[str, Any] | None:
    if node.stale or not (node.valid and node.result):
        return None
    return {
        "selection": json_copy(node.computed_from, f"the selection of {node.name!r}", tuples=True),
        "value": json_copy(node.result.value, f"the result of {node.name!r}"),
    }
