"""One call of a script: from the journal if it is there, or else done and committed under the pass's authority."""

import asyncio
import json
import logging
import random
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import timedelta
from typing import Any

from temporalio.exceptions import ApplicationError, ApplicationErrorCategory

from activities.delivery import sends
from activities.kernel.step import CURRENT_STEP, ScriptStep
from activities.targets.base import Delivery, NotDelivered, Receipt
from briefing.failure import BadInput, RetryBudget
from kernel import plain
from kernel.definitions import DECLARED, Action, Observer, Pending, ScriptTarget
from kernel.errors import Refused
from kernel.messages import CallOutcome, ScriptCall, ScriptStatus
from settle.effects import Move
from settle.sql import Ledger, Order
from store import values
from store.database import Database, StoreUnavailable, Transaction
from store.delivery import outbox
from store.kernel import calls, publications, runs
from store.kernel.calls import CallVisit
from store.kernel.report import ScriptEvent
from store.kernel.waits import IN_SQL

_OBSERVER_SECONDS = 5
_LONGEST_DETAIL = 1_000
_LAPSED = CallOutcome(state="lapsed")

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class _Work:
    """What is left to be done outside the database."""

    step: ScriptStep
    order: Order | None = None
    payload: str = "null"


class CallAttempt:
    def __init__(self, database: Database, observers: Sequence[Observer], call: ScriptCall) -> None:
        self._database, self._observers, self._call = database, observers, call
        self._key = ""

    async def outcome(self) -> CallOutcome:
        work = await self._database.write(self._begin)
        if isinstance(work, CallOutcome):
            return work
        CURRENT_STEP.set(work.step)
        if work.order:
            return await self._deliver(work.order, work.payload)
        if self._call.locator:
            return await self._act(work.step)
        return await self._announce(work.step)

    def _begin(self, tx: Transaction) -> CallOutcome | _Work:
        call = self._call
        if call.kind == "publish":
            tx.begin_claim()
        locked = runs.lock(tx, call.stamp.run_id)
        if locked.stamp != call.stamp or locked.run.status.ended:
            return _LAPSED
        if locked.run.status is ScriptStatus.WAITING:
            locked.update(status=ScriptStatus.RUNNING)
        call = self._call = calls.as_first_made(locked, call)
        visit = calls.visit(locked, call)
        self._key = visit.row.key
        if visit.error:
            return visit.failed(*visit.error)
        if visit.row.state == "done" and call.kind != "publish" and not call.detached:
            return visit.journalled()
        if call.kind in IN_SQL:
            return IN_SQL[call.kind](visit)
        context = json.loads(values.load_json(tx, locked.run.context))
        if call.kind == "publish":
            return self._begin_send(visit, context)
        if visit.row.receipt is not None:  # It was deferred, and the other side is at work on it.
            return visit.waiting(None)
        return _Work(ScriptStep(visit.row.key, locked.run.id, context, visit.failures + 1))

    def _begin_send(self, visit: CallVisit, context: dict[str, Any]) -> CallOutcome | _Work:
        target = self._target
        settings = {"timeout_seconds": target.timeout_seconds, "key_lifetime_seconds": target.key_lifetime_seconds}
        to = outbox.destination_of(target.name, target.guarantee, settings)
        order = publications.next_move(visit, to)
        if isinstance(order, CallOutcome):
            return order
        step = ScriptStep(order.effect.key, visit.locked.run.id, context, order.effect.sends, order.version.number)
        # Loaded by its digest: these are the bytes that the version froze.
        return _Work(step, order, values.load_json(visit.locked.tx, order.version.digest))

    async def _act(self, step: ScriptStep) -> CallOutcome:
        action = DECLARED[self._call.locator]
        assert isinstance(action, Action)
        try:
            async with asyncio.timeout(action.timeout_seconds) as limit:
                returned = await action.function(**action.arguments_in(self._call.input))
        except StoreUnavailable:
            raise
        except Exception as error:
            log.warning("%s failed in %s", action.name, step.run_id, exc_info=not isinstance(error, Refused))
            late = ("TimedOut", f"it took more than {action.timeout_seconds:g} seconds") if limit.expired() else None
            fault = late or (type(error).__name__, _detail(str(error) or type(error).__name__))
            return await self._setback(step, fault, 1 if isinstance(error, Refused) else action.attempts)
        if isinstance(returned, Pending) and action.may_defer:
            return await self._conclude(step, lambda visit: visit.waiting(None, receipt=_detail(returned.receipt)))
        try:
            value = await asyncio.to_thread(plain.checked, returned, action.output, "result")
        except BadInput as error:
            return await self._setback(step, ("BadInput", str(error)), 1)
        return await self._conclude(step, lambda visit: visit.done(value))

    async def _setback(self, step: ScriptStep, fault: tuple[str, str], attempts: int) -> CallOutcome:
        """Attempts are counted in SQL, so that those which an outage or a dead worker cut short are not."""
        pause = RetryBudget(attempts=attempts).pause(step.attempt, random.random())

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
        for observer in self._observers:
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
            locked = runs.lock(tx, call.stamp.run_id)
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

    async def _deliver(self, order: Order, payload: str) -> CallOutcome:
        target, key = self._target, order.effect.key

        async def send() -> Delivery:
            try:
                receipt = await target.function(plain.from_json(payload, target.payload, "payload"))
                return Receipt(_detail(receipt or ""))
            except Refused as refusal:
                return NotDelivered(_detail(str(refusal)))

        async def look_up() -> bool:
            return bool(target.look_up and await target.look_up(key))

        if order.move is Move.LOOK_UP:
            found = await sends.look_up(order, look_up)
            return await self._enter(order, lambda ledger: ledger.looked_up(order, found=found))
        delivery = await sends.send(order, send)
        return await self._enter(
            order, lambda ledger: sends.enter_in_ledger(ledger, order, delivery, can_look_up=False)
        )

    async def _enter(self, order: Order, entry: Callable[[Ledger], object]) -> CallOutcome:
        """With no check of authority: a receipt is a fact about the world."""

        def record(tx: Transaction) -> None:
            runs.lock(tx, self._call.stamp.run_id)
            entry(publications.ledger_of(tx, order.effect.scope))

        await sends.record(self._database, record)
        return CallOutcome(state="waiting", key=self._key, seconds=0)

    @property
    def _target(self) -> ScriptTarget[Any]:
        target = DECLARED[self._call.locator]
        assert isinstance(target, ScriptTarget)
        return target


def _detail(text: object) -> str:
    return "".join(each if each.isprintable() else " " for each in str(text)[:_LONGEST_DETAIL])
