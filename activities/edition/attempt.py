"""One attempt at one node of the graph: the body of the activity `run_node`.

The problem. Temporal runs an activity at least once, and cannot stop one. An attempt that has timed out, or whose
worker froze, may wake and carry on while its retry runs on another machine. Meanwhile an editor may have changed
the input, or cancelled the run. So several attempts can finish for one node, and any of them can be out of date.

The obvious way is to check that the run is still wanted, do the work, and save it, or to rely on cancellation. Both
leave a gap between the check and the write, and a pause of any length can fall into it. Returning the result to the
workflow for it to judge does not help, because whatever the node wrote to SQL on the way is already there.

The invariant: a node's result takes effect in one transaction, under the edition's lock, which first proves that
it still counts. `_commit_if_valid` is that transaction. It commits nothing of the node's unless

- the *revision* that the attempt began with is still the newest, so the input has not changed;
- the *epoch* of the lease is the same, so the run has not ended or been replaced; and
- the run stands where the attempt found it, so no other attempt has done the node, and no restore has undone the last.

Then the result, the node's own SQL, its trace and the checkpoint that names the next node are written together.
Until then the node has only collected its writes, in `Produced`. A refusal is no error: the attempt returns the
position that SQL now has, as a successful one does, and the workflow goes on from there.

An attempt goes like this:

    begin     read the last checkpoint, and fingerprint what the node reads
    reuse     if the journal has a result for that name, version and fingerprint, take it and skip the code
    perform   run the node's code, which reaches only what its contract allows (see `node.py`)
    commit    as above

So authority never carries over to a new revision, but a value may, and an edit redoes only what depends on it. A
node that fans out commits a step for each page or topic as it goes, under the same check of revision and epoch (see
`journal.py`), so a retry redoes only the items that have no result. Temporal still does the retrying: a failure
that may pass is raised with the delay that it calls for, and any other is committed as the node's result.
"""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from datetime import timedelta
from typing import Literal

from temporalio.exceptions import ApplicationError, ApplicationErrorCategory

from activities.edition.journal import Journal, Lapsed, RetryLater, Step, as_step_error
from activities.edition.node import Node, NodeCode, NodeReport, Produced
from activities.edition.permissions import confined
from activities.services import Services
from activities.telemetry.instruments import NODE_DURATION, Attributes, measuring
from activities.telemetry.propagation import in_trace_of
from briefing.failure import ErrorClass, Failure, StepError
from briefing.messages import NodeCall, Position
from briefing.phrases import Phrase
from briefing.policy.runs import Retry
from briefing.record import Record, Ref
from briefing.run.contract import Breach, NodeContract, Permission
from briefing.run.graph import GRAPH
from briefing.run.loops import LoopState
from briefing.run.state import BRIEFING, FINDINGS, POLICY, Findings, NodeResult, RunState
from briefing.run.status import RunCause
from settle import Authority, Reason, Refused, Work
from settle.effects import Status as EffectStatus
from settle.sql import committed, effects_in
from store import memory, reviews, values
from store.database import StoreUnavailable, Transaction
from store.delivery import dead_letters
from store.runs import LockedEdition, checkpoints, find_run, laps, lifecycle, lock_edition, revisions
from store.runs.checkpoints import Checkpoint, NodeTrace
from store.values import Packed

TraceResult = Literal["committed", "reused", "refused", "retrying", "failed"]

_WHY_REFUSED = {
    Reason.SUPERSEDED: Phrase("the input had changed"),
    Reason.REVOKED: Phrase("the run had ended"),
    Reason.ALREADY_COMMITTED: Phrase("another attempt had"),
}


class _RetryTerms(Record):
    """As much of a stored policy as says how a node is tried again."""

    retry: Retry = Retry()


def state_after(
    before: RunState, contract: NodeContract, result: NodeResult, ref: str, lap: LoopState | None
) -> tuple[RunState, str | None]:
    """The state that a node's result leaves, and the next node. `lap` is what its loop's budget has decided."""
    writes, loops = dict(result.writes), dict(before.loops)
    if contract.loop and lap:
        loops[contract.loop.name] = lap
        if lap.exit:
            del writes[contract.loop.carries]
    findings = {name: each for name, each in before.findings.items() if name != contract.name}
    if result.findings != Findings():
        findings[contract.name] = ref
    failure = before.failure or result.failure
    state = RunState(values=before.values | writes, findings=findings, loops=loops, failure=failure)
    return state, contract.route(result.outcome, another_lap=lap is not None and lap.exit is None)


class NodeAttempt:
    def __init__(self, services: Services, call: NodeCall, attempt: int | None) -> None:
        self._services, self._database = services, services.database
        # A call that was scheduled before an upgrade has the old contract, and it is this release's code that runs.
        call = call.model_copy(update={"contract": GRAPH[call.contract.name]})
        self._call, self._contract, self._attempt = call, call.contract, attempt
        self._authority = Authority(call.edition.id, call.revision, call.epoch)
        self._journal = Journal(self._database, self._authority, call.contract.retry)
        self._started_at = self._database.clock()
        self._state = RunState()
        self._produced = Produced()
        self._traced: NodeTrace | None = None

    async def run(self, code: NodeCode) -> Position:
        async with self._observed():
            try:
                return await self._run(code)
            except asyncio.CancelledError:
                await self._database.write(self._note_stop)
                raise

    @asynccontextmanager
    async def _observed(self) -> AsyncIterator[None]:
        """The attempt's span says what its trace in SQL says, without the words."""
        name, run = self._contract.name, await self._database.read(find_run, self._call.run_id)
        known: Attributes = {
            "nightdesk.node": name,
            "nightdesk.revision": self._call.revision,
            "nightdesk.attempt": self._attempt,
        }
        with in_trace_of(run), measuring(f"node {name}", NODE_DURATION, known) as measured:
            try:
                yield
                measured.result = "overtaken"  # Unless it left a trace, another attempt had done the work.
            except Exception as error:
                if not isinstance(error, ApplicationError):
                    self._traced = None  # Its transaction was rolled back.
                raise
            finally:
                if trace := self._traced:
                    measured.result, measured.error = trace.result, trace.error.error_class if trace.error else None
                    measured.attributes |= {
                        "nightdesk.steps.done": trace.steps_done,
                        "nightdesk.steps.reused": trace.steps_reused,
                        "nightdesk.calls": trace.tool_calls,
                        "nightdesk.usd": trace.usd,
                    }

    async def _run(self, code: NodeCode) -> Position:
        work, earlier, prefetched = await self._database.read(self._begin, code)
        if earlier:
            return await self._commit(earlier, work, "reused")
        node = Node(self._services, self._call, self._state, self._journal, prefetched)
        self._produced = node.produced
        try:
            report = await self._perform(code, node)
        except Lapsed:
            return await self._database.write(self._note_refused_step)
        except RetryLater as later:
            await self._database.write(self._trace, "retrying", later.failure.detail, error=later.failure)
            raise ApplicationError(
                later.failure.detail,
                type=later.failure.error_class.value,
                next_retry_delay=timedelta(seconds=later.seconds),
                category=ApplicationErrorCategory.BENIGN,
            ) from None
        try:
            return await self._conclude(report, work)
        except Breach as breach:  # In what it recorded, so the whole commit has been rolled back.
            return await self._conclude(self._failed(as_step_error(breach)), None)

    async def abandon(self, failure: Failure) -> Position:
        """For a node none of whose attempts came back. It takes the same route as any other failure."""
        async with self._observed():
            await self._database.read(self._load_state)
            return await self._conclude(NodeReport.failed(failure), None)

    def _load_state(self, tx: Transaction) -> None:
        before = checkpoints.numbered(tx, self._call.run_id, self._call.after_checkpoint)
        if before and before.revision == self._call.revision:
            self._state = before.state

    def _begin(self, tx: Transaction, code: NodeCode) -> tuple[Work, NodeResult | None, dict[Ref, bytes]]:
        """The node's work, and either its earlier result or the values that it will ask for."""
        self._load_state(tx)
        if self._contract.retry.attempts > 1 and (policy := self._state.values.get(POLICY.name)):
            self._journal = Journal(self._database, self._authority, values.load(tx, policy, _RetryTerms).retry.budget)
        if (self._attempt or 1) > 1:
            # Attempts that a dead worker or a lost database cut short are not the sources' fault.
            for trace in checkpoints.traces_of(tx, self._call.run_id):
                if (trace.node, trace.revision, trace.result) == (self._contract.name, self._call.revision, "retrying"):
                    self._journal.attempt += 1
        given: dict[str, object] = dict(self._inputs())
        if FINDINGS.name in self._contract.reads:
            given[FINDINGS.name] = self._state.findings
        if Permission.READ_WEB in self._contract.permissions:
            # An edit is no reason to look at the sources again, unless the domain has published something since.
            edition = self._call.edition
            given["at"] = [self._call.run_id, revisions.before_edits(tx, edition, self._call.revision)]
            given["published"] = [memory.published_events(tx, edition), memory.own_events(tx, edition)]
        elif not self._contract.pure:
            # The world may have changed, so the node itself is redone. The steps inside it can still be reused.
            given["at"] = [self._call.run_id, self._call.revision, self._call.after_checkpoint]
        work = Step[NodeResult](self._contract.name, code.version, NodeResult).work(given)
        if ref := committed(tx.db, self._authority.scope, [work]).get(work):
            return work, values.load(tx, ref, NodeResult), {}
        wanted = [ref for name, ref in self._state.values.items() if name in (POLICY.name, *self._contract.reads)]
        return work, None, values.bodies_of(tx, wanted)

    def _inputs(self) -> dict[str, str]:
        return {name: ref for name, ref in self._state.values.items() if name in self._contract.reads}

    async def _perform(self, code: NodeCode, node: Node) -> NodeReport:
        try:
            if self._contract.needs_approval and not await self._database.read(self._is_approved):
                detail = Phrase("{contract} was reached with no approval", self._contract.name)
                raise StepError(ErrorClass.POLICY_VIOLATION, detail)
            return await code.perform(node, self._contract)
        except (Lapsed, RetryLater, StoreUnavailable):
            raise
        except Exception as raised:
            error = as_step_error(raised)
        if (seconds := self._journal.pause_after(error)) is not None:
            raise RetryLater(error.failure, seconds)
        return self._failed(error)

    def _failed(self, error: StepError) -> NodeReport:
        self._produced = Produced(tool_calls=self._produced.tool_calls, usd=self._produced.usd)
        return NodeReport.failed(self._journal.given_up(error))

    def _is_approved(self, tx: Transaction) -> bool:
        digest = self._state.values.get(BRIEFING.name, "")
        return reviews.approved_version(tx, self._call.run_id, self._call.revision, digest) is not None

    async def _conclude(self, report: NodeReport, work: Work | None) -> Position:
        result = self._produced.result(report)
        # A node's failure is not journalled, so nothing can ever reuse it.
        kept = work if self._produced.reusable and not report.failure else None
        return await self._commit(result, kept, "failed" if report.failure else "committed")

    async def _commit(self, result: NodeResult, work: Work | None, how: TraceResult) -> Position:
        ref = await self._journal.keep(result)
        return await self._database.write(self._commit_if_valid, result, ref, work, how, self._journal.unsaved)

    def _commit_if_valid(
        self, tx: Transaction, result: NodeResult, ref: str, work: Work | None, how: TraceResult, unsaved: list[Packed]
    ) -> Position:
        call, locked = self._call, lock_edition(tx, self._call.edition)
        rival = checkpoints.numbered(tx, call.run_id, call.after_checkpoint + 1)
        if rival and rival.revision == call.revision:
            return lifecycle.position(locked)  # Another attempt at this very node got here first.
        scope = locked.scope
        if scope.authority == self._authority and not self._is_next(tx):
            return lifecycle.position(locked)
        # Both check the revision and the epoch. `submit` also puts the result in the journal, for reuse.
        verdict = scope.submit(self._authority, work, ref) if work else scope.admit(self._authority, call.contract.name)
        if isinstance(verdict, Refused):
            self._trace(tx, "refused", Phrase("it finished after {why}", _WHY_REFUSED[verdict.reason]))
            return lifecycle.position(locked)
        values.save(tx, unsaved)
        self._trace(tx, how, result.summary, result.writes, result.failure)
        self._write_checkpoint(locked, result, ref, work)
        return lifecycle.position(locked)

    def _is_next(self, tx: Transaction) -> bool:
        """A run that a restore took away, and that was started again, has the id, revision and epoch that it had."""
        step = lifecycle.next_step(checkpoints.newest(tx, self._call.run_id), self._call.revision)
        return step == (self._call.after_checkpoint, self._contract.name, self._state)

    def _write_checkpoint(self, locked: LockedEdition, result: NodeResult, ref: str, work: Work | None) -> None:
        """With all that must not exist without it: the loop's decision, the node's own SQL and its dead letters."""
        contract, before = self._contract, self._state
        loop = None if result.failure else contract.loop
        lap = laps.arrive(locked, before, loop, result.shortfall, result.writes[loop.carries]) if loop else None
        looping = lap is not None and lap.exit is None
        state, next_node = state_after(before, contract, result, ref, lap)
        if result.findings.gaps and not looping:
            locked.move_if_possible(RunCause.GAP)
        with confined(locked.tx, contract, may_write=True):
            for record in self._produced.records:
                record(locked)
        if result.failure and next_node is None:
            lifecycle.stop(locked, RunCause.FAILED, result.failure.detail)
        effects = effects_in(locked.tx.db, locked.scope.name) if contract.side_effect else []
        checkpoint = Checkpoint(
            run_id=locked.run.id,
            thread_id=locked.run.thread_id,
            number=self._call.after_checkpoint + 1,
            revision=self._call.revision,
            node=contract.name,
            step=work.fingerprint if work else None,
            next_node=next_node,
            state=state,
            pending_effects=tuple(effect.key for effect in effects if effect.status is EffectStatus.PLANNED),
            created_at=locked.tx.now,
        )
        checkpoints.add(locked.tx, checkpoint)
        if not looping:
            given_up = {"the run": result.failure} if result.failure else result.exhausted
            dead_letters.note(locked, contract.name, given_up)

    def _note_refused_step(self, tx: Transaction) -> Position:
        locked = lock_edition(tx, self._call.edition)
        reason = Reason.SUPERSEDED if locked.scope.epoch == self._call.epoch else Reason.REVOKED
        self._trace(tx, "refused", Phrase("a step of it finished after {why}", _WHY_REFUSED[reason]))
        return lifecycle.position(locked)

    def _note_stop(self, tx: Transaction) -> None:
        """Only if its authority has lapsed. A worker that shuts down stops attempts too, and those are retried."""
        if refused := tx.lock(self._authority.scope).admit(self._authority, self._contract.name):
            self._trace(tx, "refused", Phrase("it was stopped because {why}", _WHY_REFUSED[refused.reason]))

    def _trace(
        self,
        tx: Transaction,
        result: TraceResult,
        summary: str,
        outputs: dict[str, str] | None = None,
        error: Failure | None = None,
    ) -> None:
        self._traced = NodeTrace(
            node=self._contract.name,
            attempt=self._attempt,
            revision=self._call.revision,
            result=result,
            summary=summary,
            started_at=self._started_at,
            finished_at=tx.now,
            latency_ms=round((tx.now - self._started_at).total_seconds() * 1000),
            model_id=", ".join(sorted(self._produced.models)) or None,
            tool_calls=self._produced.tool_calls,
            usd=self._produced.usd,
            steps_done=self._journal.done,
            steps_reused=self._journal.reused,
            input_refs=self._inputs(),
            output_refs=outputs or {},
            error=error,
        )
        checkpoints.add_trace(tx, self._call.run_id, self._traced)
