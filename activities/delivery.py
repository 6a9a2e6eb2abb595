"""One move of a publisher: claim in the ledger, go outside, record the answer.

Temporal may run this twice, or let a timed-out attempt carry on. That is harmless, as every send needs its own claim.
"""

import asyncio
import logging
import random
import traceback
from collections.abc import Callable, Sequence
from contextlib import suppress
from weakref import WeakValueDictionary

from temporalio import activity

from activities import dispatch
from activities.services import Services
from activities.targets import open_target
from activities.targets.base import Delivery, NoAnswer, NotDelivered, Receipt, Target
from briefing.edition import Parcel
from briefing.failure import BadInput
from briefing.messages import Progress, Route
from settle.effects import Guarantee, Move
from settle.sql import Ledger, Order
from store import dead_letters, outbox
from store.database import StoreUnavailable, Transaction
from store.runs import Desk, lock_edition, newest_run

# A target keeps to its own timeout. This is for one that does not.
_OVERRUN_SECONDS = 2
_RECORD_PAUSES = (0.5, 1, 2, 4, 8, 16)
_TURN_SECONDS = 10
_LONGEST_RETRY_AFTER = 24 * 3600

log = logging.getLogger(__name__)


class DeliveryActivities:
    def __init__(self, services: Services) -> None:
        self._database, self._workspace, self._client = services.database, services.workspace, services.client
        self._turns: WeakValueDictionary[tuple[str, str], asyncio.Lock] = WeakValueDictionary()

    @activity.defn
    async def deliver(self, route: Route) -> Progress:
        due = await self._database.write(_peek, route)
        if isinstance(due, Progress):
            return due
        order, parcel = due
        target, parts = await asyncio.to_thread(self._open, route, order, parcel)
        if order.move is Move.LOOK_UP:
            found = await _look_up(target, parcel, _seconds(order))
            return await self._record(route, lambda ledger: ledger.looked_up(order, found=found))
        if order.effect.to.guarantee is not Guarantee.FENCED:
            return await self._claim_and_send(route, order, parcel, target, parts)
        # A site's dates share its index. Queueing here keeps a backlog from spending its sends on the site's lock.
        turn = self._turns.setdefault((route.edition.domain, route.target), asyncio.Lock())
        try:
            await asyncio.wait_for(turn.acquire(), _TURN_SECONDS)
        except TimeoutError:
            return Progress(wait_seconds=random.uniform(1, _TURN_SECONDS))
        try:
            return await self._claim_and_send(route, order, parcel, target, parts)
        finally:
            turn.release()

    def _open(self, route: Route, order: Order, parcel: Parcel) -> tuple[Target, Sequence[str]]:
        try:
            target = open_target(order.effect.to.settings, self._workspace, route.edition.domain)
            return target, target.parts(parcel)
        except BadInput as error:
            return _Unusable(str(error)), order.effect.parts_to_go
        except Exception as error:
            return _Unusable(f"it could not be opened: {_noted(error)}"), order.effect.parts_to_go

    async def _claim_and_send(
        self, route: Route, seen: Order, parcel: Parcel, target: Target, parts: Sequence[str]
    ) -> Progress:
        await dispatch.honour_cancel(self._client, self._database, route.edition)
        if not (claim := await self._database.write(_claim, route, seen, parts)):
            return Progress()
        delivery = await _send(target, parcel, claim.effect.part, _seconds(claim))
        return await self._record(route, lambda ledger: _enter(ledger, claim, delivery, target.can_look_up))

    async def _record(self, route: Route, entry: Callable[[Ledger], object]) -> Progress:
        """Only this process knows the answer, and losing it would leave a person to find out."""

        def record(tx: Transaction) -> Progress:
            desk = lock_edition(tx, route.edition)
            entry(desk.ledger)
            return _progress(desk, desk.ledger.peek(route.target))

        for seconds in _RECORD_PAUSES:
            with suppress(StoreUnavailable):
                return await self._database.write(record)
            await asyncio.sleep(seconds)
        return await self._database.write(record)


class _Unusable(Target):
    def __init__(self, why: str) -> None:
        self._why = why

    async def send(self, parcel: Parcel, part: str = "") -> Delivery:
        return NotDelivered(self._why)


def _peek(tx: Transaction, route: Route) -> tuple[Order, Parcel] | Progress:
    if newest_run(tx, route.edition) is None:  # The database was restored to a time before it.
        return Progress(finished=True, round_over=True)
    desk = lock_edition(tx, route.edition)
    order = desk.ledger.peek(route.target)
    if order and order.move in (Move.SEND, Move.LOOK_UP):
        return order, outbox.parcel_for(tx, order)
    return _progress(desk, order)


def _claim(tx: Transaction, route: Route, seen: Order, parts: Sequence[str]) -> Order | None:
    """Only if what is due is still what the target and the parcel were made ready for."""
    tx.begin_claim()
    ledger = lock_edition(tx, route.edition).ledger
    due = ledger.peek(route.target)
    if not due or (due.move, due.effect) != (Move.SEND, seen.effect):
        return None
    claim = ledger.claim(route.target, parts)
    return claim if claim and (claim.move, claim.effect.key) == (Move.SEND, seen.effect.key) else None


def _enter(ledger: Ledger, claim: Order, delivery: Delivery, can_look_up: bool) -> None:
    detail = f"{claim.effect.part}: {delivery.detail}" if claim.effect.part else delivery.detail
    pause = outbox.ROUND.pause(claim.effect.tries, random.random()) or 0
    if isinstance(delivery, Receipt):
        ledger.receipt(claim, detail, read_back=can_look_up)
    elif isinstance(delivery, NotDelivered):
        ledger.refusal(claim, detail, pause=max(pause, min(delivery.retry_after or 0, _LONGEST_RETRY_AFTER)))
    else:
        ledger.no_answer(claim, detail, pause=pause)


def _progress(desk: Desk, order: Order | None) -> Progress:
    dead_letters.note_effects(desk)
    if order is None or order.move is Move.HOLD:
        return Progress(finished=True, round_over=True)
    wait = (order.until - desk.tx.now).total_seconds() if order.until else 0
    return Progress(wait_seconds=wait, round_over=not outbox.is_in_first_round(desk.tx, order))


def _seconds(order: Order) -> float:
    return float(order.effect.to.settings["timeout_seconds"]) + _OVERRUN_SECONDS


async def _send(target: Target, parcel: Parcel, part: str, seconds: float) -> Delivery:
    try:
        return await asyncio.wait_for(target.send(parcel, part), seconds)
    except Exception as error:
        return NoAnswer(f"the send broke off with {_noted(error)}")


async def _look_up(target: Target, parcel: Parcel, seconds: float) -> bool:
    try:
        return await asyncio.wait_for(target.look_up(parcel), seconds)
    except Exception as error:
        _noted(error)
        return False


def _noted(error: Exception) -> str:
    """Logs where a target broke, and returns how. Its message is left out, as that may quote a secret address."""
    log.error("a target raised %s\n%s", type(error).__name__, "".join(traceback.format_tb(error.__traceback__)))
    return type(error).__name__
