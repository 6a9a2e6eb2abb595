"""The edition workflow: takes one domain's briefing for one date through the graph, to a review and out.

The problem. An edition waits hours for an editor, who may approve it, or change its input and so void the draft.
Answers come from the console, the command line and Temporal signals. Workers die, and operators reset workflows.
Through all that, what was approved must be what is published, once.

The obvious way is to write the nodes as a line of `await`s, keep the draft in a variable, and wait for an `approve`
signal. A workflow's memory is the wrong place for that decision, for three reasons:

- A reset rewinds the memory, runs the later activities again and re-applies the old signals. A regenerated draft
  then meets the approval that was given to another text.
- It says nothing to an activity that is running elsewhere. A cancel arrives only with a heartbeat, so work on an old
  input can still write its result after the workflow has moved on.
- The console has to tell an editor at once whether an answer counted, even with no worker up. So it writes to SQL,
  and SQL and Temporal cannot be written in one transaction.

The invariant: SQL says where the run is, and this workflow never decides that. It is a loop of three moves:

    sync    hand SQL the signals and the cancel that have come, and get back a `Position`
    act     run the node that the position names, or start the publishers
    wait    until a signal, a cancel or a timer, any of which only means "sync again"

A position is a hint that may be stale by the time it is used. That is safe, as each activity checks under the
edition's lock that its work still counts (see `activities/edition/attempt.py`). So a reset, a restart, a repeated
signal and continue-as-new all come to the same thing: the workflow syncs, and finds the run where it really stands.
A lost wake costs only time, since the sweeper sends another.

Only signals and a cancel that SQL does not yet have exist nowhere else. That is why a sync is retried without end,
and why the workflow syncs until nothing is pending before it returns.

Editions and scripts (`workflows/kernel/`) are two runtimes on one core. They share the journal, the value store, the
ledger and the code that sends, but an edition keeps its position in SQL, where a script finds its own by replay.
"""

import asyncio
from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime, timedelta
from typing import Any

from temporalio import workflow
from temporalio.common import RawValue, SearchAttributeKey
from temporalio.exceptions import ActivityError, RetryState

from briefing import messages
from briefing.ids import Edition
from briefing.messages import Abandonment, Activity, Cancel, NodeCall, Position, RawSignal, Recheck, Request, Sync
from briefing.run.graph import GRAPH, GRAPH_VERSION
from briefing.run.status import RunStatus
from workflows import calls
from workflows.rechecks import recheck

# Keeps a flood of large signals below Temporal's limit for one payload.
_SIGNALS_PER_SYNC = 10

_DELIVERY_CHECK = timedelta(minutes=1)
_PAUSE_CHECK = timedelta(hours=1)


@workflow.defn(name=messages.EDITION_WORKFLOW)
class EditionWorkflow:
    @workflow.init
    def __init__(self, edition: Edition) -> None:
        self._edition = edition
        self._position: Position | None = None
        self._inbox: list[RawSignal] = []
        self._signals_seen = 0
        self._refusals: tuple[messages.RefusedAnswer, ...] = ()
        self._woken = True
        """SQL may know something that `_position` does not, so sync before acting on it."""
        self._asked_at = workflow.now()
        """When the last sync began, which is no later than the time at which `_position` was true."""
        self._cancel: Cancel | None = None
        self._cancel_recorded = False
        self._searchable = False
        self._rechecked_for: int | None = None

    @workflow.run
    async def run(self, edition: Edition) -> RunStatus | None:
        # In a task of its own, so that Temporal's cancel lands here and never half-way through a call to SQL.
        walk = asyncio.create_task(self._walk())
        try:
            await workflow.wait_condition(walk.done)
        except asyncio.CancelledError:
            known = self._position
            live_run = known.run_id if known and not known.status.ended else None
            self._cancel = Cancel(run_id=live_run)
            self._woken = True
            await workflow.wait_condition(walk.done)
            await self._walk()  # The first walk may have returned before it saw the cancel.
        walk.result()
        status = self._position.status if self._position else None
        if status and not status.ended:
            # The history is long, or a new run wants the id. Temporal would ignore a second cancel of this one.
            workflow.continue_as_new(edition)
        if self._cancel and status is RunStatus.CANCELLED:
            raise asyncio.CancelledError
        return status

    @workflow.signal(dynamic=True)
    def on_signal(self, name: str, arguments: Sequence[RawValue]) -> None:
        """Takes anything: a signal that did not fit a typed handler would be dropped, or would stop the workflow."""
        self._woken = True
        if name != messages.WAKE_SIGNAL:
            self._signals_seen += 1
            self._inbox.append(calls.received(RawSignal, name, arguments, self._signals_seen))

    @workflow.query
    def state(self) -> messages.State | None:
        return messages.State(**dict(self._position), refusals=self._refusals) if self._position else None

    @workflow.query
    def review(self) -> messages.Proposal | None:
        return self._position.review if self._position else None

    async def _walk(self) -> None:
        while True:
            while self._woken:
                await self._sync()
            at = self._position
            if at and at.status.ended and at.delivering:
                await self._wake_publishers()  # A discarded correction releases what it was holding back.
                if self._woken:
                    continue
            if not at or not at.next_node:
                return  # There is no run, or it has ended.
            if self._cancel_recorded or workflow.info().is_continue_as_new_suggested():
                return  # The run is live, so `run` continues as new.
            if at.delivering:
                await self._await_delivery()
            elif at.publish_at:
                await self._await_time(at, at.publish_at)
            elif at.held:
                await self._wait_for_wake(_PAUSE_CHECK, "until it is resumed")
            elif at.review:
                await self._wait_for_wake(at.review.expires_at - at.as_of, "until the review expires")
            elif at.recheck_for not in (None, self._rechecked_for):
                await self._recheck(at)
            else:
                await self._run_node(at, at.next_node)

    async def _sync(self) -> None:
        # A cancel or an answer exists only here until SQL has it.
        await calls.retry_through_outage(self._sync_once, sooner=lambda: self._woken)

    async def _sync_once(self) -> None:
        self._woken = False  # Before the call, so that a signal which comes during it is not lost.
        self._asked_at = workflow.now()
        signals = self._inbox[:_SIGNALS_PER_SYNC]
        cancel = None if self._cancel_recorded else self._cancel
        request = Sync(edition=self._edition, signals=tuple(signals), cancel=cancel)
        synced = await calls.call(messages.SYNC_EDITION, request, summary=_summary_of(request))
        del self._inbox[: len(signals)]
        if self._inbox:
            self._woken = True
        if cancel:
            self._cancel_recorded = True
        self._searchable, self._refusals = synced.searchable, synced.refusals
        self._take_position(synced.position)

    async def _run_node(self, at: Position, name: str) -> None:
        contract = GRAPH[name]
        call = NodeCall(
            edition=self._edition,
            run_id=at.run_id,
            revision=at.revision,
            epoch=at.epoch,
            after_checkpoint=at.checkpoint,
            graph_version=GRAPH_VERSION,
            contract=contract,
        )
        seconds, attempts = contract.timeout_seconds, contract.retry.attempts
        node = calls.start(messages.RUN_NODE, call, summary=name, seconds=seconds, attempts=attempts)
        node.add_done_callback(_mark_seen)
        while not node.done():
            await workflow.wait_condition(lambda: node.done() or self._woken)
            if not node.done():
                await self._sync()
                now = self._position
                if not now or (now.revision, now.epoch) != (at.revision, at.epoch):
                    node.cancel()  # Only to save work: SQL already refuses its result.
                    return
        if self._position is not at:
            self._woken = True  # A sync while the node ran may have been newer than the position that it returns.
        try:
            self._take_position(node.result())
        except ActivityError as error:
            if failure := calls.failure_of(error):
                if error.retry_state is RetryState.MAXIMUM_ATTEMPTS_REACHED:
                    failure = failure.model_copy(update={"attempts": attempts + calls.SPARE_ATTEMPTS})
                abandonment = Abandonment(call=call, failure=failure)
                await _call_best_effort(messages.ABANDON_NODE, abandonment, f"give up on {name}")
            self._woken = True

    async def _recheck(self, at: Position) -> None:
        """What it finds is a change of input in SQL, like any other. If it fails, the draft is still made."""
        task = asyncio.create_task(recheck(Recheck(domain=self._edition.domain, day=self._edition.day)))
        task.add_done_callback(_mark_seen)
        while not task.done():
            await workflow.wait_condition(lambda: task.done() or self._woken)
            if not task.done():
                await self._sync()
                if not self._position or self._position.epoch != at.epoch:
                    task.cancel()
                    return
        self._rechecked_for, self._woken = at.recheck_for, True

    async def _await_time(self, at: Position, time: datetime) -> None:
        """The timer only prompts a sync. It is SQL that says whether the time has come."""
        await self._reopen_rivals()
        if at.held:
            await self._wait_for_wake(_PAUSE_CHECK, "until it is resumed")
        else:
            # Less what has passed since the position was read, which is long if the workers were down.
            left = time - at.as_of - (workflow.now() - self._asked_at)
            await self._wait_for_wake(left, f"until it goes out, at {time:%Y-%m-%d %H:%M:%S} UTC")

    async def _reopen_rivals(self) -> None:
        await _call_best_effort(messages.REOPEN_RIVALS, self._edition, "take its events out of other open drafts")

    async def _await_delivery(self) -> None:
        await self._reopen_rivals()
        await self._wake_publishers()
        woken_at = workflow.now()
        while (at := self._position) and at.status is RunStatus.PUBLISHING and at.delivering:
            # From when the publishers were woken, or frequent signals would put the check off for ever.
            longest = _PAUSE_CHECK if at.held else _DELIVERY_CHECK - (workflow.now() - woken_at)
            if not await self._wait_for_wake(longest, "until the publishers report"):
                return  # The walk then wakes the publishers again, in case one has died.
            await self._sync()

    async def _wake_publishers(self) -> None:
        await _call_best_effort(messages.WAKE_PUBLISHERS, self._edition, "start the publishers")

    async def _wait_for_wake(self, longest: timedelta, summary: str) -> bool:
        """True if something woke it, and False if the time ran out. Either way it is time to ask SQL."""
        await calls.wait_until(lambda: self._woken, max(longest, timedelta(seconds=1)), summary)
        was_woken = self._woken
        self._woken = True
        return was_woken

    def _take_position(self, position: Position | None) -> None:
        self._position = position
        if position:
            workflow.set_current_details(_details(position))
            if self._searchable:
                self._update_search_attributes(position)

    def _update_search_attributes(self, position: Position) -> None:
        wanted = {
            messages.DOMAIN_ATTRIBUTE: self._edition.domain,
            messages.DATE_ATTRIBUTE: self._edition.day.isoformat(),
            messages.STATUS_ATTRIBUTE: position.status.value,
        }
        shown = workflow.info().typed_search_attributes
        keys = {SearchAttributeKey.for_keyword(name): value for name, value in wanted.items()}
        updates = [key.value_set(value) for key, value in keys.items() if shown.get(key) != value]
        if updates:
            workflow.upsert_search_attributes(updates)


async def _call_best_effort(activity: Activity[Request, None], request: Request, summary: str) -> None:
    """For a chore that SQL goes on asking for until it is done. Failing the workflow over it could lose a cancel."""
    with suppress(ActivityError):
        await calls.call(activity, request, summary=summary)


def _mark_seen(node: asyncio.Future[Any]) -> None:
    """Keeps asyncio from logging the failure of work that was given up on."""
    if not node.cancelled():
        node.exception()


def _summary_of(request: Sync) -> str:
    if request.cancel:
        return "cancel the run"
    return "record an answer" if request.signals else "read the run's position"


def _details(at: Position) -> str:
    headline = f"**{at.status}**: run `{at.run_id}`, revision {at.revision}"
    if at.held:
        return f"{headline}, held by a pause"
    if at.publish_at:
        return f"{headline}, approved. It goes out at {at.publish_at:%Y-%m-%d %H:%M:%S} UTC"
    if at.review:
        token = f"The token is `{at.review.token}`" if at.review.token else "`nightdesk show` gives the token"
        return f"{headline}\n\nAnswer with `nightdesk review {at.run_id}`. {token}."
    return f"{headline}, at `{at.next_node}`" if at.next_node else headline
