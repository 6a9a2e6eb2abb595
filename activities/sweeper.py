"""Takes up whatever SQL or a policy says is due, and Temporal has missed or left behind."""

import asyncio
import logging
from collections.abc import AsyncIterator
from contextlib import suppress
from datetime import datetime

from temporalio import activity
from temporalio.client import WorkflowExecutionDescription, WorkflowExecutionStatus
from temporalio.exceptions import WorkflowAlreadyStartedError
from temporalio.service import RPCError, RPCStatusCode

from activities import dispatch
from activities.following_up import wake_teller
from activities.kernel import waking
from activities.notices.telling import Teller
from activities.polling import due_sources
from activities.services import Services
from briefing.cron import Cron
from briefing.failure import BadInput
from briefing.ids import SWEEPER_SCHEDULE, Edition, schedule_id
from briefing.messages import (
    EDITION_WORKFLOW,
    POLL_WORKFLOW,
    TASK_QUEUE,
    WAKE_SIGNAL,
    Poll,
    Trigger,
)
from briefing.policy import Policy
from briefing.wording import count
from store import lifecycle, outbox, stops
from store.database import Transaction
from store.runs import Run, live_runs, newest_run
from store.values import DamagedValue

log = logging.getLogger(__name__)

_MOST_NOTES = 100


class Sweeper:
    def __init__(self, services: Services) -> None:
        self._workspace, self._database, self._client = services.workspace, services.database, services.client
        self._teller = Teller(services.workspace, services.database)

    @activity.defn
    async def sweep(self) -> list[str]:
        chores = self._stalled_runs, self._forgotten_workflows, self._outbox, self._scripts, self._domains
        notes = [note for chore in chores async for note in chore()]
        for note in notes:
            log.info("sweeper: %s", note)
        return notes[:_MOST_NOTES]

    async def _domains(self) -> AsyncIterator[str]:
        policies: dict[str, Policy | None] = {}
        for domain in await asyncio.to_thread(self._workspace.domain_folders):
            try:
                policy = policies[domain] = await asyncio.to_thread(self._workspace.read_policy, domain)
            except BadInput as error:
                policies[domain] = None
                yield str(error)
                continue
            for chore in (self._missed_edition, self._poll):
                if note := await chore(domain, policy):
                    yield note
        # Last of all, so that nothing about a notice can keep an edition from starting.
        for domain, known in policies.items():
            if note := await self._notices(domain, known):
                yield note

    async def _notices(self, domain: str, policy: Policy | None) -> str | None:
        try:
            if not await self._teller.has_news(domain, policy):
                return None
        except DamagedValue as error:
            return f"the notices of {domain} cannot be worked out: {error}"
        await wake_teller(self._client, domain)
        return f"sending the notices of {domain}"

    async def _missed_edition(self, domain: str, policy: Policy) -> str | None:
        """Only ever today's: an edition for a day that is over is a person's decision."""
        now = self._database.clock()
        edition = Edition(domain=domain, day=now.astimezone(policy.zone).date())
        due = Cron.parse(policy.schedule).due(edition.day, policy.zone) if policy.schedule else None
        if not due or due > now or await self._database.read(newest_run, edition) is not None:
            return None
        if await self._database.read(stops.pause_of, domain) or await self._is_paused(domain):
            return None
        trigger = Trigger(type="cron", time=due, scheduler_id=SWEEPER_SCHEDULE)
        run_id = await dispatch.start_run(self._client, self._database, edition, trigger)
        return f"started {run_id}, which was due at {due:%H:%M %Z}"

    async def _poll(self, domain: str, policy: Policy) -> str | None:
        if not (due := await self._database.read(due_sources, domain, policy)):
            return None
        try:
            await self._client.start_workflow(
                POLL_WORKFLOW, Poll(domain=domain), id=f"poll/{domain}", task_queue=TASK_QUEUE
            )
        except WorkflowAlreadyStartedError:
            return None
        return f"polling {count(len(due), 'source')} of {domain}"

    async def _stalled_runs(self) -> AsyncIterator[str]:
        for run in await self._database.read(live_runs):
            workflow = await dispatch.describe(self._client, run.edition.id)
            status = workflow and workflow.status
            if workflow and status is WorkflowExecutionStatus.TERMINATED and _ended_after(workflow, run.created_at):
                await self._database.write(lifecycle.cancel_if_live, run, lifecycle.TERMINATED)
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

    def _scripts(self) -> AsyncIterator[str]:
        return waking.sweep(self._client, self._database)

    async def _is_paused(self, domain: str) -> bool:
        try:
            return (await self._client.get_schedule_handle(schedule_id(domain)).describe()).schedule.state.paused
        except RPCError as error:
            if error.status is not RPCStatusCode.NOT_FOUND:
                raise
            return False


def _has_work(tx: Transaction, run: Run) -> bool:
    return not run.status.at_rest and not stops.holding(tx, run.edition.domain, run.status)


def _ended_after(workflow: WorkflowExecutionDescription, time: datetime) -> bool:
    """Otherwise it was an earlier run's workflow, and this run has yet to get its own."""
    return workflow.close_time is not None and workflow.close_time > time
