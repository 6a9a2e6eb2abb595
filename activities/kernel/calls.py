"""One call of a script: from the journal if it is there, or else done and committed under the pass's authority."""

import asyncio
import json
import logging
import random
from collections.abc import Callable
from datetime import timedelta
from typing import Any

from temporalio.exceptions import ApplicationError, ApplicationErrorCategory

from activities.delivery import sends
from activities.kernel.sends import Errand, destination
from activities.kernel.step import CURRENT_STEP, ScriptStep, one_line
from activities.telemetry.instruments import CALL_DURATION, Attributes, measuring
from briefing.failure import BadInput, RetryBudget
from kernel import plain
from kernel.definitions import DECLARED, Action, Definition, Pending, ScriptTarget
from kernel.errors import Refused
from kernel.messages import CallOutcome, ScriptCall, ScriptStatus
from store import values
from store.database import Database, StoreUnavailable, Transaction
from store.kernel import calls, publications, repeats, runs
from store.kernel.calls import CallVisit
from store.kernel.report import ScriptEvent
from store.kernel.waits import IN_SQL

_OBSERVER_SECONDS = 5
_ONCE = RetryBudget(attempts=1)
_LAPSED = CallOutcome(state="lapsed")

log = logging.getLogger(__name__)


class CallAttempt:
    def __init__(self, database: Database, definition: Definition[Any], call: ScriptCall) -> None:
        self._database, self._definition, self._call = database, definition, call
        self._key = ""

    async def outcome(self) -> CallOutcome:
        work = await self._database.write(self._begin)
        if isinstance(work, CallOutcome):
            return work
        if isinstance(work, Errand):
            await work.carry_out(self._database)
            return CallOutcome(state="waiting", key=self._key, seconds=0)
        CURRENT_STEP.set(work)
        return await (self._act(work) if self._call.locator else self._announce(work))

    def _begin(self, tx: Transaction) -> CallOutcome | Errand | ScriptStep:
        call = self._call
        if call.kind == "publish":
            tx.begin_claim()
        locked = runs.lock_for_pass(tx, call.stamp, call.started_at)
        if locked.stamp != call.stamp or locked.run.status.ended:
            return _LAPSED
        if locked.run.status is ScriptStatus.WAITING:
            locked.update(status=ScriptStatus.RUNNING)
        if call.inherited:
            repeats.reach_inherited(locked, call.execution, call.inherited)
        call = self._call = calls.as_first_made(locked, call)
        visit = calls.visit(locked, call)
        self._key, work = visit.row.key, self._work_for(visit)
        if call.kind in repeats.GUARDED and visit.row.receipt:
            repeats.reach(locked, call.execution, [visit.row.receipt])
        return work

    def _work_for(self, visit: CallVisit) -> CallOutcome | Errand | ScriptStep:
        call, locked = visit.call, visit.locked
        if visit.error:
            return visit.failed(*visit.error)
        if visit.row.state == "done" and call.kind != "publish" and not call.detached:
            return visit.journalled()
        if call.kind in IN_SQL:
            return IN_SQL[call.kind](visit)
        if call.kind == "publish":
            target = DECLARED[call.locator]
            assert isinstance(target, ScriptTarget)
            order = publications.next_move(visit, destination(target), target.payload)
            return order if isinstance(order, CallOutcome) else Errand.of(locked.tx, target, order)
        if visit.row.receipt is not None:  # It was deferred, and the other side is at work on it.
            return visit.waiting(None)
        context = json.loads(values.load_json(locked.tx, locked.run.context))
        return ScriptStep(visit.row.key, locked.run.id, context, visit.failures + 1)

    async def _act(self, step: ScriptStep) -> CallOutcome:
        action = DECLARED[self._call.locator]
        assert isinstance(action, Action)
        known: Attributes = {
            "nightdesk.script": self._definition.key,
            "nightdesk.run.id": step.run_id,
            "nightdesk.call": action.name,
            "nightdesk.attempt": step.attempt,
        }
        try:
            with measuring(f"{action.kind} {action.name}", CALL_DURATION, known) as measured:
                async with asyncio.timeout(action.timeout_seconds) as limit:
                    returned = await action.function(**action.arguments_in(self._call.input))
                measured.result = "deferred" if isinstance(returned, Pending) else "done"
        except StoreUnavailable:
            raise
        except Exception as error:
            log.warning("%s failed in %s", action.name, step.run_id, exc_info=not isinstance(error, Refused))
            late = ("TimedOut", f"it took more than {action.timeout_seconds:g} seconds") if limit.expired() else None
            fault = late or (type(error).__name__, one_line(str(error) or type(error).__name__))
            return await self._setback(step, fault, _ONCE if isinstance(error, Refused) else action.retry)
        if isinstance(returned, Pending) and action.may_defer:
            return await self._conclude(step, lambda visit: visit.waiting(None, receipt=one_line(returned.receipt)))
        try:
            value = await asyncio.to_thread(plain.checked, returned, action.output, "result")
        except BadInput as error:
            return await self._setback(step, ("BadInput", str(error)), _ONCE)
        return await self._conclude(step, lambda visit: visit.done(value))

    async def _setback(self, step: ScriptStep, fault: tuple[str, str], budget: RetryBudget) -> CallOutcome:
        """Attempts are counted in SQL, so that those which an outage or a dead worker cut short are not."""
        pause = budget.pause(step.attempt, random.random())

        def count(visit: CallVisit) -> CallOutcome:
            visit.note("running", failures=step.attempt)
            return visit.failed(*fault) if pause is None else CallOutcome(state="waiting")

        outcome = await self._conclude(step, count)
        if pause is None or outcome.state != "waiting" or outcome.key:
            return outcome
        delay, benign = timedelta(seconds=pause), ApplicationErrorCategory.BENIGN
        raise ApplicationError(fault[1], type=fault[0], next_retry_delay=delay, category=benign)

    async def _announce(self, step: ScriptStep) -> CallOutcome:
        """Before the commit, so that an observer sees each event at least once."""
        call = self._call
        for observer in self._definition.observers:
            payload = json.loads(call.input)
            event = ScriptEvent(key=step.key, run_id=step.run_id, kind=call.kind, name=call.name, payload=payload)
            try:
                await asyncio.wait_for(observer.function(event), _OBSERVER_SECONDS)
            except Exception:
                log.warning("an observer of %s failed", step.run_id, exc_info=True)
        return await self._conclude(step, CallVisit.done)

    async def _conclude(self, step: ScriptStep, write: Callable[[CallVisit], CallOutcome]) -> CallOutcome:
        call = self._call

        def commit_if_valid(tx: Transaction) -> CallOutcome:
            locked = runs.lock_for_pass(tx, call.stamp, call.started_at)
            if locked.scope.admit(runs.authority_of(call.stamp), f"{call.kind} {step.key}"):
                calls.note_visit(tx, call, "refused")
                return _LAPSED
            visit = calls.visit(locked, call)
            # Another attempt, or an early completion, may have got here first.
            if visit.row.state == "done":
                return visit.journalled()
            if visit.row.error:
                return visit.failed(*visit.row.error)
            return write(visit) if visit.row.key == step.key else CallOutcome(state="waiting", key=step.key, seconds=0)

        return await sends.record(self._database, commit_if_valid)
