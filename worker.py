"""Builds and runs the Temporal worker. `python worker.py` is `nightdesk worker`."""

import os
import sys
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from datetime import timedelta
from pathlib import Path

from temporalio.client import Client
from temporalio.worker import Worker
from temporalio.worker.workflow_sandbox import SandboxedWorkflowRunner, SandboxRestrictions

from activities.delivery import DeliveryActivities
from activities.edition import EditionActivities
from activities.lifeline import HEARTBEAT_SECONDS, Lifeline
from activities.scheduled import ScheduledActivities
from activities.services import Services
from activities.visibility import register_search_attributes
from activities.web.client import Web
from activities.web.pool import Pool
from briefing.messages import TASK_QUEUE
from store.database import Database
from store.workspace import Workspace
from workflows.edition import EditionWorkflow
from workflows.publisher import PublisherWorkflow
from workflows.scheduled import SweeperWorkflow, TriggerWorkflow

WORKFLOWS = [EditionWorkflow, PublisherWorkflow, TriggerWorkflow, SweeperWorkflow]


def workflow_runner() -> SandboxedWorkflowRunner:
    """Pure modules are passed through, as importing them afresh for each workflow would be most of its cost."""
    pure = ("briefing", "workflows.graph", "pydantic", "pydantic_core")
    return SandboxedWorkflowRunner(restrictions=SandboxRestrictions.default.with_passthrough_modules(*pure))


@asynccontextmanager
async def running_worker(client: Client, workspace: Workspace, database: Database) -> AsyncIterator[Worker]:
    async with Web() as web, Pool() as pool:
        services = Services(workspace, database, client, web, pool, await register_search_attributes(client))
        scheduled = ScheduledActivities(services)
        async with Worker(
            client,
            task_queue=TASK_QUEUE,
            workflows=WORKFLOWS,
            activities=[
                *EditionActivities(services).all(),
                DeliveryActivities(services).deliver,
                scheduled.start_edition,
                scheduled.sweep,
            ],
            workflow_runner=workflow_runner(),
            interceptors=[Lifeline()],
            # How long a dead worker's workflows wait for it before another takes them.
            sticky_queue_schedule_to_start_timeout=timedelta(seconds=1),
            # A frozen worker's open polls each take a task, and each of those costs its run a timeout.
            max_concurrent_activity_task_polls=1,
            max_concurrent_workflow_task_polls=2,
            max_heartbeat_throttle_interval=timedelta(seconds=HEARTBEAT_SECONDS),
            graceful_shutdown_timeout=timedelta(seconds=5),
        ) as worker:
            yield worker


if __name__ == "__main__":
    # Settings, the embedded server and messages belong to the command, which is a layer above this module.
    os.execv(sys.executable, [sys.executable, str(Path(__file__).with_name("starter.py")), "worker", *sys.argv[1:]])
