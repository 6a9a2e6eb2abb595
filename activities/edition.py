"""The activities of the edition workflow: running a node, and the bookkeeping between nodes."""

from collections.abc import Callable
from typing import Any

from temporalio import activity

from activities import dispatch
from activities.following_up import follow_up
from activities.nodes import NODES
from activities.runner import NodeAttempt
from activities.services import Services
from briefing.failure import BadInput
from briefing.ids import Edition
from briefing.messages import Abandonment, NodeCall, Position, RawSignal, Sync, Synced
from briefing.review import read_signal
from briefing.status import Cause, Status
from store import approval, conflicts, lifecycle
from store.database import Transaction
from store.runs import Desk, lock_edition, newest_run, recent_runs

# Any beyond these are still caught when they are approved.
_MOST_RIVALS = 100


class EditionActivities:
    def __init__(self, services: Services) -> None:
        self._services = services

    def all(self) -> list[Callable[..., Any]]:
        return [self.sync_edition, self.run_node, self.abandon_node, self.wake_publishers, self.reopen_rivals]

    @activity.defn
    async def sync_edition(self, request: Sync) -> Synced:
        position = await self._services.database.write(_sync, request)
        # No node ends a run whose review expired, or whose last node was given up on.
        if position and position.status in (Status.CANCELLED, Status.FAILED):
            await follow_up(self._services, position.run_id)
        return Synced(position=position, searchable=self._services.searchable)

    @activity.defn
    async def run_node(self, call: NodeCall) -> Position:
        position = await NodeAttempt(self._services, call, activity.info().attempt).run(NODES[call.contract.name])
        if position.status.at_rest:
            await follow_up(self._services, position.run_id)
        return position

    @activity.defn
    async def abandon_node(self, abandonment: Abandonment) -> None:
        await NodeAttempt(self._services, abandonment.call, attempt=None).abandon(abandonment.failure)

    @activity.defn
    async def wake_publishers(self, edition: Edition) -> None:
        await dispatch.wake_publishers(self._services.client, self._services.database, edition)

    @activity.defn
    async def reopen_rivals(self, edition: Edition) -> None:
        """Sends back the other dates' drafts that share an event with this edition, now that it is approved."""
        client, database = self._services.client, self._services.database
        for rival in await database.read(recent_runs, edition.domain, Status.WAITING_FOR_HUMAN, _MOST_RIVALS):
            # Each in a transaction of its own, since no two editions are ever locked together.
            if run := await database.write(conflicts.reopen_if_overtaken, rival.edition):
                await dispatch.wake_run(client, database, run)


def _sync(tx: Transaction, request: Sync) -> Position | None:
    if newest_run(tx, request.edition) is None:
        return None
    desk = lock_edition(tx, request.edition)
    # Before the signals, so that a cancel beats an approval that came with it.
    if request.cancel and request.cancel.run_id in (None, desk.run.id) and not desk.run.status.ended:
        lifecycle.stop(desk, Cause.CANCELLED, "cancelled through Temporal")
    lifecycle.expire_review(desk)
    for signal in request.signals:
        _take_signal(desk, signal)
    return lifecycle.position(desk)


def _take_signal(desk: Desk, signal: RawSignal) -> None:
    try:
        answer = read_signal(signal)
    except BadInput as error:
        approval.record_refusal(desk, approval.Refusal("malformed", str(error)), "a signal")
    else:
        approval.answer_review(desk, answer, "signal")
