"""A run's checkpoints, and the trace of every attempt at a node."""

from typing import Literal

from pydantic import AwareDatetime
from sqlalchemy import bindparam, func, insert, select

from briefing.failure import Failure
from briefing.ids import checkpoint_id
from briefing.phrases import Wording, with_codes
from briefing.record import Record, Ref, Time
from briefing.run.state import STATE_VERSION, Findings, NodeResult, RunState
from store import values
from store.database import Transaction
from store.tables import checkpoints, node_traces

# Every node runs these, and building a statement costs more than running it.
_OF_RUN = select(checkpoints).where(checkpoints.c.run_id == bindparam("run_id"))
_NEWEST = _OF_RUN.order_by(checkpoints.c.number.desc()).limit(1)
_NUMBERED = _OF_RUN.where(checkpoints.c.number == bindparam("number"))


class Checkpoint(Record):
    run_id: str
    thread_id: str
    number: int
    revision: int
    node: str
    step: str | None
    """The fingerprint under which the node's result is in the journal. None if it never produced one."""
    next_node: str | None
    state_version: int = STATE_VERSION
    state: RunState
    pending_effects: tuple[str, ...] = ()
    created_at: Time

    @property
    def id(self) -> str:
        return checkpoint_id(self.thread_id, self.number)


class NodeTrace(Record):
    node: str
    attempt: int | None
    """None for the workflow's own note that the attempts ran out."""
    revision: int
    result: Literal["committed", "reused", "refused", "retrying", "failed"]
    summary: Wording
    started_at: AwareDatetime
    finished_at: AwareDatetime
    latency_ms: int
    model_id: str | None = None
    tool_calls: int = 0
    usd: float = 0
    steps_done: int = 0
    steps_reused: int = 0
    input_refs: dict[str, Ref] = {}
    output_refs: dict[str, Ref] = {}
    error: Failure | None = None

    def inputs_changed_since(self, earlier: "NodeTrace") -> list[str]:
        before, now = earlier.input_refs, self.input_refs
        return sorted(name for name in {*before, *now} if before.get(name) != now.get(name))


def add(tx: Transaction, checkpoint: Checkpoint) -> None:
    tx.db.execute(insert(checkpoints), checkpoint.model_dump(mode="json", context=with_codes) | {"created_at": tx.now})


def newest(tx: Transaction, run_id: str) -> Checkpoint | None:
    return next(iter(tx.records(Checkpoint, _NEWEST, run_id=run_id)), None)


def newest_state(tx: Transaction, run_id: str) -> RunState:
    head = newest(tx, run_id)
    return head.state if head else RunState()


def numbered(tx: Transaction, run_id: str, number: int) -> Checkpoint | None:
    return next(iter(tx.records(Checkpoint, _NUMBERED, run_id=run_id, number=number)), None)


def all_of(tx: Transaction, run_id: str) -> list[Checkpoint]:
    return tx.records(Checkpoint, _OF_RUN.order_by(checkpoints.c.number), run_id=run_id)


def findings_of(tx: Transaction, state: RunState) -> Findings:
    results = values.load_all(tx, list(state.findings.values()), NodeResult)
    return Findings(
        gaps=tuple(gap for result in results for gap in result.findings.gaps),
        flags=tuple(flag for result in results for flag in result.findings.flags),
        notes=tuple(note for result in results for note in result.findings.notes),
    )


def add_trace(tx: Transaction, run_id: str, trace: NodeTrace) -> None:
    tx.db.execute(insert(node_traces), {"run_id": run_id, "trace": trace.model_dump(mode="json", context=with_codes)})


def traces_of(tx: Transaction, run_id: str, skip: int = 0) -> list[NodeTrace]:
    query = select(node_traces.c.trace).where(node_traces.c.run_id == run_id).order_by(node_traces.c.id).offset(skip)
    return [NodeTrace.model_validate(trace) for trace in tx.db.scalars(query)]


def count_traces(tx: Transaction, run_id: str) -> int:
    return tx.db.execute(select(func.count()).where(node_traces.c.run_id == run_id)).scalar_one()
