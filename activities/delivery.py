"""One move of a publisher: claim in the ledger, go outside, record the answer.

Temporal may run this twice, or let a timed-out attempt carry on. That is harmless, as every send needs its own claim.
"""

import asyncio
import logging
import random
from collections.abc import Callable
from contextlib import suppress

from temporalio import activity

from activities import dispatch
from activities.services import Services
from activities.targets import open_target
from activities.targets.base import Delivery, NoAnswer, NotDelivered, Receipt, Target
from briefing.edition import Briefing, Parcel
from briefing.failure import BadInput, RetryBudget
from briefing.messages import Progress, Route
from settle.effects import Move
from settle.sql import Ledger, Order
from store import values
from store.approval import SENDS_PER_ROUND
from store.database import StoreUnavailable, Transaction

# Two pauses of at most this keep a round's back-off under 30 s.
_BACK_OFF = RetryBudget(attempts=SENDS_PER_ROUND, longest_seconds=14)
# A target keeps to its own timeout. This is for one that does not.
_OVERRUN_SECONDS = 2
_RECORD_PAUSES = (0.5, 1, 2, 4, 8, 16)

log = logging.getLogger(__name__)


class DeliveryActivities:
    def __init__(self, services: Services) -> None:
        self._database, self._workspace, self._client = services.database, services.workspace, services.client

    @activity.defn
    async def deliver(self, route: Route) -> Progress:
        await dispatch.honour_cancel(self._client, self._database, route.edition)
        claimed = await self._database.write(_claim, route)
        if claimed is None or claimed[0].move is Move.HOLD:
            return Progress(finished=True)
        order, parcel = claimed
        if order.move is Move.AWAIT_ANSWER:
            assert order.effect.deadline
            return Progress(wait_seconds=max((order.effect.deadline - self._database.clock()).total_seconds(), 0.1))
        settings = dict(order.version.destination(route.target).settings)
        seconds = settings["timeout_seconds"] + _OVERRUN_SECONDS
        try:
            target = open_target(settings, self._workspace, route.edition.domain)
        except BadInput as error:
            if order.move is Move.LOOK_UP:
                await self._record(route, lambda ledger: ledger.looked_up(order, found=False))
                return Progress()
            return await self._record_delivery(route, order, NotDelivered(str(error)))
        if order.move is Move.LOOK_UP:
            found = await _look_up(target, parcel, seconds)
            await self._record(route, lambda ledger: ledger.looked_up(order, found=found))
            return Progress()
        return await self._record_delivery(route, order, await _send(target, parcel, seconds))

    async def _record_delivery(self, route: Route, order: Order, delivery: Delivery) -> Progress:
        if isinstance(delivery, Receipt):
            await self._record(route, lambda ledger: ledger.receipt(order, delivery.detail))
            return Progress()
        told = delivery.retry_after if isinstance(delivery, NotDelivered) else None
        pause = _BACK_OFF.pause(order.effect.sends, random.random(), told)
        if isinstance(delivery, NotDelivered):
            await self._record(route, lambda ledger: ledger.refusal(order, delivery.detail, final=pause is None))
        else:
            await self._record(route, lambda ledger: ledger.no_answer(order, delivery.detail))
        return Progress(wait_seconds=pause or 0)

    async def _record(self, route: Route, entry: Callable[[Ledger], object]) -> None:
        """Only this process knows the answer, and losing it would leave a person to find out."""
        for seconds in _RECORD_PAUSES:
            with suppress(StoreUnavailable):
                await self._database.write(_enter, route, entry)
                return
            await asyncio.sleep(seconds)
        await self._database.write(_enter, route, entry)


def _enter(tx: Transaction, route: Route, entry: Callable[[Ledger], object]) -> None:
    entry(Ledger(tx.lock(route.edition.id)))


def _claim(tx: Transaction, route: Route) -> tuple[Order, Parcel] | None:
    order = Ledger(tx.lock(route.edition.id)).claim(route.target)
    if order is None:
        return None
    version = order.version
    # Loaded by its digest and checked against it: these are the bytes that were approved.
    briefing = values.load(tx, version.digest, Briefing)
    return order, Parcel(
        key=order.effect.key,
        kind="published",
        version=version.number,
        digest=version.digest,
        authorised_at=version.authorised_at,
        corrected=version.kind == "corrected",
        briefing=briefing,
    )


async def _send(target: Target, parcel: Parcel, seconds: float) -> Delivery:
    try:
        return await asyncio.wait_for(target.send(parcel), seconds)
    except Exception as error:
        log.exception("a target broke off its send")
        return NoAnswer(f"the send broke off with {type(error).__name__}")


async def _look_up(target: Target, parcel: Parcel, seconds: float) -> bool:
    try:
        return await asyncio.wait_for(target.look_up(parcel), seconds)
    except Exception:
        log.exception("a target broke off its look-up")
        return False
