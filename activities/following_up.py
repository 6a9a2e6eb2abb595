"""Starts what follows a run that has come to rest: its notices, and after a scheduled run the pruning of old pages.

Safe to repeat, and safe to lose. The next sweep sends the notices, and the next scheduled run prunes.
"""

import asyncio
import logging

from temporalio.client import Client
from temporalio.common import WorkflowIDConflictPolicy

from activities.services import Services
from briefing.messages import (
    NOTICES_WORKFLOW,
    PRUNING_WORKFLOW,
    TASK_QUEUE,
    TASK_TIMEOUT,
    WAKE_SIGNAL,
    Pruning,
    Telling,
)
from store.notices.due import last_policy
from store.runs import find_run

log = logging.getLogger(__name__)

_MOST_SECONDS = 3


async def follow_up(services: Services, run_id: str) -> None:
    client, database = services.client, services.database
    try:
        async with asyncio.timeout(_MOST_SECONDS):
            run = await database.read(find_run, run_id)
            domain, scheduled = run.edition.domain, run.trigger.type == "cron"
            if scheduled or ((policy := await database.read(last_policy, domain)) and policy.notify.variables):
                await wake_teller(client, domain)
            if scheduled:
                await _start_pruning(client, Pruning(domain=domain))
    except Exception as error:  # Whatever it is, it must not fail a node that has committed.
        log.warning("what follows %s is left for later: %r", run_id, error)


async def wake_teller(client: Client, domain: str) -> None:
    telling = Telling(domain=domain)
    await client.start_workflow(
        NOTICES_WORKFLOW,
        telling,
        id=telling.workflow_id,
        task_queue=TASK_QUEUE,
        start_signal=WAKE_SIGNAL,
        task_timeout=TASK_TIMEOUT,
    )


async def _start_pruning(client: Client, pruning: Pruning) -> None:
    await client.start_workflow(
        PRUNING_WORKFLOW,
        pruning,
        id=pruning.workflow_id,
        task_queue=TASK_QUEUE,
        id_conflict_policy=WorkflowIDConflictPolicy.USE_EXISTING,
        task_timeout=TASK_TIMEOUT,
    )
