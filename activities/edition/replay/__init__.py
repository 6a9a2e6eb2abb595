"""Runs an edition's nodes again as far as the review, outside Temporal, on a database that cannot be written."""

import time
from collections.abc import AsyncIterator, Mapping
from dataclasses import dataclass

from activities.edition.attempt import state_after
from activities.edition.journal import as_step_error
from activities.edition.node import NodeReport, Produced
from activities.edition.nodes import NODES
from activities.edition.replay.sandbox import ReplayNode, Sandbox
from briefing.failure import BadInput
from briefing.messages import NodeCall
from briefing.record import Ref
from briefing.run.contract import FIRST_NODE, NodeContract
from briefing.run.loops import Loop, LoopState
from briefing.run.state import BRIEFING, POLICY, READING, Findings, NodeResult, RunState
from store.database import StoreUnavailable
from store.runs.recordings import RecordedNode, Recording
from store.values import DamagedValue


@dataclass(frozen=True)
class Replayed:
    node: str
    result: NodeResult
    state: RunState
    recorded: RecordedNode | None
    """None if the run did not come this way as often."""
    seconds: float
    calls: int


def replayable(graph: Mapping[str, NodeContract]) -> list[str]:
    """The nodes that lead up to the text. Those after it ask people, send, and close the run."""
    names = list(graph)
    return names[: next(n for n, name in enumerate(names) if BRIEFING.name in graph[name].writes) + 1]


def place_of(recording: Recording, start: str) -> int:
    """How many nodes the run had been through when it first came to this one."""
    reached = [FIRST_NODE, *(each.checkpoint.next_node for each in recording.passages)]
    if start not in reached:
        failed = (each for each in recording.passages if each.checkpoint.state.failure)
        last = (next(failed) if recording.state.failure else recording.passages[-1]).checkpoint.node
        what = f"revision {recording.revision} of {recording.run.id}"
        raise BadInput(f"{what} did not reach {start}: start at {last} or earlier")
    return reached.index(start)


class Walk:
    def __init__(
        self, sandbox: Sandbox, recording: Recording, graph: Mapping[str, NodeContract], policy: Ref | None
    ) -> None:
        """`policy` takes the place of the run's own."""
        self._sandbox, self._recording, self._graph, self._policy = sandbox, recording, graph, policy
        self._done: list[Replayed] = []

    async def nodes_from(self, start: str) -> AsyncIterator[Replayed]:
        passages, place = self._recording.passages, place_of(self._recording, start)
        state = passages[place - 1].checkpoint.state if place else RunState()
        ahead = passages[place:]
        if self._policy:
            state = state.model_copy(update={"values": state.values | {POLICY.name: self._policy}})
        name: str | None = start
        while name and name in replayable(self._graph):
            contract, began = self._graph[name], time.monotonic()
            recorded = next((each for each in ahead if each.checkpoint.node == name), None)
            ahead = [each for each in ahead if each is not recorded]
            self._sandbox.database.moment = (recorded or passages[-1]).trace.finished_at
            result, calls = await self._perform(contract, state)
            seconds = time.monotonic() - began
            lap = None
            if contract.loop and not result.failure:
                lap = await self._arrive(contract.loop, state, result, recorded, seconds)
            state, name = state_after(state, contract, result, await self._sandbox.keep(result), lap)
            self._done.append(Replayed(contract.name, result, state, recorded, seconds, calls))
            if recorded or not self._is_new_and_idle(contract, result):
                yield self._done[-1]

    def _is_new_and_idle(self, contract: NodeContract, result: NodeResult) -> bool:
        """A node that the run's release did not have is no difference, as long as it finds nothing."""
        met = {each.checkpoint.node for each in self._recording.passages}
        went_past = contract.name not in met and contract.then in met
        return went_past and result.findings == Findings() and not (result.shortfall or result.failure)

    async def _perform(self, contract: NodeContract, state: RunState) -> tuple[NodeResult, int]:
        if self._policy and POLICY.name in contract.writes:
            state = await self._as_if_reloaded(state)
        run = self._recording.run
        call = NodeCall(
            edition=run.edition,
            run_id=run.id,
            revision=self._recording.revision,
            epoch=0,
            after_checkpoint=0,
            graph_version=(run.runtime or {}).get("graph_version", ""),
            contract=contract,
        )
        node = ReplayNode(self._sandbox, call, state)
        try:
            result = node.produced.result(await NODES[contract.name].perform(node, contract))
        except (StoreUnavailable, DamagedValue):
            raise
        except Exception as error:
            result = Produced().result(NodeReport.failed(as_step_error(error).failure))
        return result, node.produced.tool_calls

    async def _as_if_reloaded(self, state: RunState) -> RunState:
        reading = await self._sandbox.load_one(state.values[READING.name], READING.type)
        ref = await self._sandbox.keep(reading.model_copy(update={"policy": self._policy}))
        return state.model_copy(update={"values": state.values | {READING.name: ref}})

    async def _arrive(
        self, loop: Loop, state: RunState, result: NodeResult, recorded: RecordedNode | None, seconds: float
    ) -> LoopState:
        """A lap that the run took costs what it cost then, so that a replay's speed does not buy it more laps."""
        current = state.loops.get(loop.name, LoopState())
        if recorded and (then := recorded.checkpoint.state.loops.get(loop.name)):
            current = current.model_copy(update=then.model_dump(include={"seconds", "calls", "usd"}))
        elif loop.name in state.loops and current.exit is None:
            lap = self._done[current.lap_began :]
            current = current.after_spending(seconds + sum(n.seconds for n in lap), sum(n.calls for n in lap), 0)
        policy = await self._sandbox.load_one(state.values[POLICY.name], POLICY.type)
        budget = loop.budget_in(policy.loops)
        return current.decided(result.shortfall, budget).model_copy(update={"lap_began": len(self._done) + 1})
