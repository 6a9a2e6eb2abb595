"""Tells Temporal that SQL has work for it. Always safe to repeat, and safe to lose: the sweeper does it too."""

from datetime import timedelta

from temporalio.client import Client, WorkflowExecutionDescription
from temporalio.service import RPCError, RPCStatusCode

from briefing.ids import Edition
from briefing.messages import EDITION_WORKFLOW, PUBLISHER_WORKFLOW, TASK_QUEUE, WAKE_SIGNAL, Route
from briefing.status import Cause, Status
from settle.effects import Move
from store import lifecycle
from store.database import Database
from store.runs import Run, lock_edition, newest_run

# What a workflow loses when a frozen worker's last poll takes its task.
_TASK_TIMEOUT = timedelta(seconds=6)


async def wake_run(client: Client, database: Database, run: Run) -> None:
    edition = run.edition
    # Signal-with-start, because SQL can show a run as ended while its workflow is still closing.
    await client.start_workflow(
        EDITION_WORKFLOW,
        edition,
        id=edition.id,
        task_queue=TASK_QUEUE,
        start_signal=WAKE_SIGNAL,
        task_timeout=_TASK_TIMEOUT,
        static_summary=f"The {edition.day} edition of {edition.domain}",
    )
    if run.status is Status.CREATED:
        await database.write(lambda tx: lock_edition(tx, edition).move_if_possible(Cause.ENQUEUED))


async def wake_publishers(client: Client, database: Database, edition: Edition, *, only_due: bool = False) -> list[str]:
    orders = await database.write(lambda tx: lock_edition(tx, edition).ledger.orders())
    idle = (Move.HOLD, Move.WAIT) if only_due else (Move.HOLD,)
    targets = [order.effect.target for order in orders if order.move not in idle]
    for target in targets:
        route = Route(edition=edition, target=target)
        await client.start_workflow(
            PUBLISHER_WORKFLOW,
            route,
            id=route.workflow_id,
            task_queue=TASK_QUEUE,
            start_signal=WAKE_SIGNAL,
            task_timeout=_TASK_TIMEOUT,
        )
    return targets


async def honour_cancel(client: Client, database: Database, edition: Edition) -> None:
    """Before a claim. After an outage the publisher may be resumed before the run has heard of Temporal's cancel."""
    run = await database.read(newest_run, edition)
    if run and run.status is Status.PUBLISHING:
        workflow = await describe(client, edition)
        if workflow and workflow.raw_description.workflow_extended_info.cancel_requested:
            await database.write(lifecycle.cancel_if_live, run, "cancelled through Temporal")


async def describe(client: Client, edition: Edition) -> WorkflowExecutionDescription | None:
    try:
        return await client.get_workflow_handle(edition.id).describe()
    except RPCError as error:
        if error.status is not RPCStatusCode.NOT_FOUND:
            raise
        return None


def is_idle(workflow: WorkflowExecutionDescription) -> bool:
    described = workflow.raw_description
    return not described.pending_activities and not described.HasField("pending_workflow_task")
