"""What the schedules set off: starting an edition, and sweeping up whatever was missed or left behind."""

import asyncio
import logging
from collections.abc import AsyncIterator
from contextlib import suppress
from datetime import datetime
from zoneinfo import ZoneInfo

from temporalio import activity
from temporalio.client import WorkflowExecutionDescription, WorkflowExecutionStatus
from temporalio.service import RPCError, RPCStatusCode

from activities import dispatch
from activities.services import Services
from briefing.cron import Cron
from briefing.failure import BadInput
from briefing.ids import SWEEPER_SCHEDULE, Edition, schedule_id
from briefing.messages import EDITION_WORKFLOW, TASK_QUEUE, WAKE_SIGNAL, Firing, Trigger
from briefing.status import Status
from store import holds, lifecycle, outbox
from store.database import Transaction
from store.runs import Run, live_runs, newest_run, open_run

log = logging.getLogger(__name__)

_MOST_NOTES = 100


class ScheduledActivities:
    def __init__(self, services: Services) -> None:
        self._workspace, self._database, self._client = services.workspace, services.database, services.client

    @activity.defn
    async def start_edition(self, firing: Firing) -> str:
        day = firing.trigger.time.astimezone(ZoneInfo(firing.schedule.timezone)).date()
        return await self._start(Edition(domain=firing.schedule.domain, day=day), firing.trigger)

    @activity.defn
    async def sweep(self) -> list[str]:
        chores = self._stalled_runs, self._forgotten_workflows, self._outbox, self._missed_editions
        notes = [note for chore in chores async for note in chore()]
        for note in notes:
            log.info("sweeper: %s", note)
        return notes[:_MOST_NOTES]

    async def _start(self, edition: Edition, trigger: Trigger) -> str:
        if hold := await self._database.read(holds.pause_of, edition.domain):
            return f"not started: {hold}"
        run = await self._database.write(open_run, edition, trigger)
        if run.status is Status.CREATED:
            await dispatch.wake_run(self._client, self._database, run)
        return run.id

    async def _missed_editions(self) -> AsyncIterator[str]:
        """Only ever today's: an edition for a day that is over is a person's decision."""
        for domain in await asyncio.to_thread(self._workspace.domain_folders):
            try:
                policy = await asyncio.to_thread(self._workspace.read_policy, domain)
            except BadInput as error:
                yield str(error)
                continue
            now = self._database.clock()
            edition = Edition(domain=domain, day=now.astimezone(policy.zone).date())
            due = Cron.parse(policy.schedule).due(edition.day, policy.zone) if policy.schedule else None
            if due and due <= now and not await self._database.read(newest_run, edition):
                if await self._database.read(holds.pause_of, domain) or await self._is_paused(domain):
                    continue
                run_id = await self._start(edition, Trigger(type="cron", time=due, scheduler_id=SWEEPER_SCHEDULE))
                yield f"started {run_id}, which was due at {due:%H:%M %Z}"

    async def _stalled_runs(self) -> AsyncIterator[str]:
        for run in await self._database.read(live_runs):
            workflow = await dispatch.describe(self._client, run.edition)
            status = workflow and workflow.status
            if workflow and status is WorkflowExecutionStatus.TERMINATED and _ended_after(workflow, run.created_at):
                await self._database.write(lifecycle.cancel_if_live, run, "its workflow was terminated")
                yield f"closed {run.id}, whose workflow was terminated"
            elif status is not WorkflowExecutionStatus.RUNNING:
                await dispatch.wake_run(self._client, self._database, run)
                yield f"started a workflow for {run.id}"
            elif workflow and dispatch.is_idle(workflow) and await self._database.read(_has_work, run):
                # An answer can reach SQL while its wake never reaches Temporal.
                await dispatch.wake_run(self._client, self._database, run)
                yield f"woke {run.id}"

    async def _forgotten_workflows(self) -> AsyncIterator[str]:
        """Those whose run was ended in SQL while Temporal was away."""
        live = {run.edition.id for run in await self._database.read(live_runs)}
        running = f"WorkflowType = '{EDITION_WORKFLOW}' AND TaskQueue = '{TASK_QUEUE}' AND ExecutionStatus = 'Running'"
        async for workflow in self._client.list_workflows(running):
            if workflow.id not in live:
                with suppress(RPCError):  # The list lags, so it may have closed.
                    await self._client.get_workflow_handle(workflow.id).signal(WAKE_SIGNAL)
                    yield f"told {workflow.id} that its run has ended"

    async def _outbox(self) -> AsyncIterator[str]:
        """Asking the ledger what is due also expires the claims of senders that have died."""
        for edition in await self._database.read(outbox.unfinished_editions):
            for target in await dispatch.wake_publishers(self._client, self._database, edition, only_due=True):
                yield f"woke the publisher of {edition.id} to {target}"

    async def _is_paused(self, domain: str) -> bool:
        try:
            return (await self._client.get_schedule_handle(schedule_id(domain)).describe()).schedule.state.paused
        except RPCError as error:
            if error.status is not RPCStatusCode.NOT_FOUND:
                raise
            return False


def _has_work(tx: Transaction, run: Run) -> bool:
    return not run.status.at_rest and not holds.holding(tx, run.edition.domain, run.status)


def _ended_after(workflow: WorkflowExecutionDescription, time: datetime) -> bool:
    """Otherwise it was an earlier run's workflow, and this run has yet to get its own."""
    return workflow.close_time is not None and workflow.close_time > time
