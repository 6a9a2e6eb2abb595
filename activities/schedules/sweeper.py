"""Takes up whatever SQL or a policy says is due, and Temporal has missed or left behind."""

import asyncio
import logging
from collections.abc import Awaitable
from contextlib import suppress

from temporalio.client import WorkflowExecutionStatus
from temporalio.exceptions import WorkflowAlreadyStartedError
from temporalio.service import RPCError, RPCStatusCode

from activities import wake
from activities.kernel import wake as scripts
from activities.notices.notifier import Notifier
from activities.rechecks.activities import why_not
from activities.schedules.policies import Policies
from activities.schedules.polls import due_sources
from activities.services import Services, implements
from briefing.failure import BadInput
from briefing.ids import SWEEPER_SCHEDULE, Edition, schedule_id
from briefing.messages import (
    EDITION_WORKFLOW,
    POLL_WORKFLOW,
    SWEEP,
    TASK_QUEUE,
    TASK_TIMEOUT,
    WAKE_SIGNAL,
    Poll,
    Recheck,
    State,
    Trigger,
)
from briefing.phrases import count
from briefing.policy import Policy
from briefing.policy.cron import Cron
from briefing.run.status import RunStatus
from kernel.messages import SCOPE_PREFIX, SCRIPT_WORKFLOW, task_queue, workflow_id
from store import reviews, stops
from store.delivery import outbox
from store.kernel import publications
from store.kernel import runs as script_runs
from store.rechecks import visits
from store.runs import Run, lifecycle, live_runs, wants_a_run

log = logging.getLogger(__name__)

_MOST_NOTES = 100
# Longer than most sites take to deploy.
_SECONDS_TO_ASK_AGAIN = 600


class Sweeper:
    def __init__(self, services: Services) -> None:
        self._services, self._policies = services, Policies(services.workspace)

    @implements(SWEEP)
    async def sweep(self, request: None = None) -> list[str]:
        return (await _Sweep(self._services, self._policies).notes())[:_MOST_NOTES]


class _Sweep:
    def __init__(self, services: Services, policies: Policies) -> None:
        self._policies, self._database, self._client = policies, services.database, services.client
        self._notifier = Notifier(services.workspace, services.database)
        self._notes: list[str] = []

    async def notes(self) -> list[str]:
        await self._try("stalled runs", self._stalled_runs())
        await self._try("forgotten workflows", self._forgotten_workflows())
        await self._try("the outbox", self._outbox())
        await self._try("scripts", self._scripts())
        await self._try("the domains", self._domains())
        await self._try("the notices of scripts", self._notices(SCOPE_PREFIX, None))
        return self._notes

    async def _try(self, subject: str, chore: Awaitable[str | None]) -> None:
        """A chore that fails costs no other, and the next sweep tries it again."""
        try:
            note = await chore
        except Exception as error:
            log.exception("sweeper: could not see to %s", subject)
            note = f"could not see to {subject}: {error}"
        if note:
            log.info("sweeper: %s", note)
            self._notes.append(note)

    async def _domains(self) -> None:
        policies = await asyncio.to_thread(self._policies.read)
        for domain, policy in policies.items():
            if isinstance(policy, Exception):
                await self._try(f"the policy of {domain}", self._unreadable(policy))
            else:
                await self._try(f"the edition of {domain}", self._missed_edition(domain, policy))
                await self._try(f"the polling of {domain}", self._poll(domain, policy))
                await self._try(f"the recheck of {domain}", self._recheck(domain, policy))
        # Last of all, so that no notice delays an edition.
        for domain, known in policies.items():
            await self._try(
                f"the notices of {domain}", self._notices(domain, known if isinstance(known, Policy) else None)
            )

    async def _unreadable(self, error: Exception) -> str:
        if not isinstance(error, BadInput):
            raise error
        return str(error)

    async def _notices(self, domain: str, policy: Policy | None) -> str | None:
        if not await self._notifier.has_news(domain, policy):
            return None
        await wake.wake_notifier(self._client, domain)
        return f"sending the notices of {domain}"

    async def _missed_edition(self, domain: str, policy: Policy) -> str | None:
        """Only ever today's: an edition for a day that is over is a person's decision."""
        now = self._database.clock()
        edition = Edition(domain=domain, day=now.astimezone(policy.zone).date())
        due = Cron.parse(policy.schedule).due(edition.day, policy.zone) if policy.schedule else None
        if not due or due > now:
            return None
        trigger = Trigger(type="cron", time=due, scheduler_id=SWEEPER_SCHEDULE)
        if not await self._database.read(wants_a_run, edition, trigger):
            return None
        if await self._database.read(stops.pause_of, domain) or await self._is_paused(domain):
            return None
        run_id = await wake.start_run(self._client, self._database, edition, trigger)
        return f"started {run_id}, which was due at {due:%H:%M %Z}"

    async def _poll(self, domain: str, policy: Policy) -> str | None:
        if not any(source.poll_minutes for source in policy.every_source):
            return None
        if not (due := await self._database.read(due_sources, domain, policy)):
            return None
        with suppress(WorkflowAlreadyStartedError):
            poll = Poll(domain=domain)
            await self._client.start_workflow(POLL_WORKFLOW, poll, id=f"poll/{domain}", task_queue=TASK_QUEUE)
            return f"polling {count(len(due), 'source')} of {domain}"
        return None

    async def _recheck(self, domain: str, policy: Policy) -> str | None:
        if not await self._database.read(lambda tx: visits.is_due(tx, domain) and not why_not(tx, domain, policy)):
            return None
        with suppress(WorkflowAlreadyStartedError):
            recheck = Recheck(domain=domain, pause_seconds=_SECONDS_TO_ASK_AGAIN)
            await wake.start_recheck(self._client, recheck, f"recheck/{domain}")
            return f"rechecking the pages that {domain} has quoted"
        return None

    async def _stalled_runs(self) -> None:
        for run in await self._database.read(live_runs):
            await self._try(run.id, self._stalled_run(run))

    async def _stalled_run(self, run: Run) -> str | None:
        workflow = await wake.describe(self._client, run.edition.id)
        if workflow and wake.was_terminated_since(workflow, run.created_at):
            await self._database.write(lifecycle.cancel_if_live, run, lifecycle.TERMINATED)
            return f"closed {run.id}, whose workflow was terminated"
        if not workflow or workflow.status is not WorkflowExecutionStatus.RUNNING:
            await wake.wake_run(self._client, self._database, run)
            return f"started a workflow for {run.id}"
        if wake.is_idle(workflow) and await self._is_behind(run):
            # An answer can reach SQL while its wake never reaches Temporal.
            await wake.wake_run(self._client, self._database, run)
            return f"woke {run.id}"
        return None

    async def _is_behind(self, run: Run) -> bool:
        """Whether an idle workflow has work, or has no timer for the time that its approval waits for."""
        if not await lifecycle.is_at_rest(self._database, run, with_delivery=False):
            return True
        if not (waiting := await self._database.read(reviews.waiting_approval, run.id)):
            return False
        workflow = self._client.get_workflow_handle(run.edition.id)
        known = await workflow.query("state", result_type=State, rpc_timeout=TASK_TIMEOUT)
        return not known or known.publish_at != waiting.publish_at

    async def _forgotten_workflows(self) -> None:
        """Those whose run was ended in SQL while Temporal was away, or that a reset has brought back."""
        live = {run.edition.id for run in await self._database.read(live_runs)}
        live |= {workflow_id(run.id) for run in await self._database.read(script_runs.fetch, script_runs.LIVE)}
        editions = f"WorkflowType = '{EDITION_WORKFLOW}' AND TaskQueue = '{TASK_QUEUE}'"
        theirs = f"WorkflowType = '{SCRIPT_WORKFLOW}' AND TaskQueue STARTS_WITH '{task_queue('')}'"
        async for workflow in self._client.list_workflows(f"ExecutionStatus = 'Running' AND ({editions} OR {theirs})"):
            if workflow.id not in live:
                await self._try(workflow.id, self._forgotten_workflow(workflow.id))

    async def _forgotten_workflow(self, name: str) -> str | None:
        with suppress(RPCError):  # The list lags, so it may have closed.
            await self._client.get_workflow_handle(name).signal(WAKE_SIGNAL)
            return f"told {name} that its run has ended"
        return None

    async def _outbox(self) -> None:
        # A run also waits for the look-up that follows a receipt, and a late receipt finds its publisher gone.
        waiting = [run.edition for run in await self._database.read(live_runs) if run.status is RunStatus.PUBLISHING]
        for edition in dict.fromkeys([*await self._database.read(outbox.unfinished_editions), *waiting]):
            await self._try(f"the deliveries of {edition.id}", self._deliveries(edition))

    async def _deliveries(self, edition: Edition) -> str | None:
        """Asking the ledger what is due also expires the claims of senders that have died."""
        targets = await wake.wake_publishers(self._client, self._database, edition, only_due=True)
        return f"woke the publisher of {edition.id} to {', '.join(targets)}" if targets else None

    async def _scripts(self) -> None:
        for run_id in await self._database.read(publications.runs_with_a_send_due):
            await self._try(f"the sends of {run_id}", self._database.write(publications.mark_ready, run_id))
        for run in await scripts.unfinished(self._database):
            await self._try(run.id, scripts.see_to(self._client, self._database, run))

    async def _is_paused(self, domain: str) -> bool:
        try:
            return (await self._client.get_schedule_handle(schedule_id(domain)).describe()).schedule.state.paused
        except RPCError as error:
            if error.status is not RPCStatusCode.NOT_FOUND:
                raise
            return False
