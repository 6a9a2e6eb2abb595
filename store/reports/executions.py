"""A run's traces, gathered into one execution for each time that a node was to be done."""

from collections.abc import Iterable
from dataclasses import dataclass

from store.runs.checkpoints import NodeTrace


@dataclass(frozen=True)
class NodeExecution:
    setbacks: tuple[NodeTrace, ...]
    """The attempts that failed and asked for another."""
    last: NodeTrace
    """With the result `retrying`, no later attempt has been heard of, and it is also the last of `setbacks`."""

    @property
    def finished(self) -> bool:
        return self.last.result in ("committed", "reused", "failed")

    @property
    def retried(self) -> bool:
        return bool(self.setbacks) or self.last.attempt != 1

    @property
    def lost(self) -> int | None:
        """How many attempts left no trace, as a dead worker's do. None if it was given up because all the rest did."""
        if self.last.attempt is None:
            return None
        return max(0, self.last.attempt - 1 - sum(each is not self.last for each in self.setbacks))


def executions_in(traces: Iterable[NodeTrace]) -> list[NodeExecution]:
    """Of one run, in the order in which they ended. Those that have not come last."""
    ended = []
    # By revision too, because an overtaken attempt may report after the next revision has begun.
    pending: dict[tuple[str, int], list[NodeTrace]] = {}
    for trace in traces:
        if trace.result == "retrying":
            pending.setdefault((trace.node, trace.revision), []).append(trace)
        else:
            ended.append(NodeExecution(tuple(pending.pop((trace.node, trace.revision), ())), trace))
    return ended + [NodeExecution(tuple(setbacks), setbacks[-1]) for setbacks in pending.values()]
