"""What each change of input cost a run: what was reused, redone and refused, and why."""

from briefing.record import Record, Time
from settle.sql import changes_in
from store import checkpoints
from store.checkpoints import NodeTrace
from store.database import Transaction
from store.runs import Run


class NodeWork(Record):
    node: str
    why: str
    steps_done: int
    steps_reused: int


class Revision(Record):
    revision: int
    change: str
    by: str
    at: Time
    reused: tuple[NodeWork, ...]
    redone: tuple[NodeWork, ...]
    refused: tuple[NodeWork, ...]
    """Work of the revision before, which this change overtook."""


def revisions_of(tx: Transaction, run: Run) -> list[Revision]:
    changes = [each for each in changes_in(tx.db, run.edition.id) if each.detail["run_id"] == run.id]
    if not changes:
        return []
    traces = [trace for run_id in filter(None, (run.corrects, run.id)) for trace in checkpoints.traces_of(tx, run_id)]
    return [
        Revision(
            revision=change.revision,
            change=change.detail["summary"],
            by=change.detail["by"],
            at=change.at,
            reused=_work(traces, change.revision, "reused"),
            redone=_work(traces, change.revision, "committed"),
            refused=_work(traces, change.revision - 1, "refused"),
        )
        for change in changes
    ]


def _work(traces: list[NodeTrace], revision: int, result: str) -> tuple[NodeWork, ...]:
    return tuple(
        NodeWork(node=each.node, why=_why(each, traces[:n]), steps_done=each.steps_done, steps_reused=each.steps_reused)
        for n, each in enumerate(traces)
        if (each.revision, each.result) == (revision, result)
    )


def _why(trace: NodeTrace, earlier: list[NodeTrace]) -> str:
    if trace.result == "refused":
        return trace.summary
    if trace.result == "reused":
        return "their inputs are unchanged"
    finished = [each for each in earlier if each.node == trace.node and each.result in ("committed", "reused")]
    if not finished:
        return "not finished before the change"
    before, now = finished[-1].input_refs, trace.input_refs
    changed = sorted(name for name in {*before, *now} if before.get(name) != now.get(name))
    return f"{' and '.join(changed)} changed" if changed else "checked again in every revision"
