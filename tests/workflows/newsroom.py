"""A workspace with a real worker in the test's own process, driven through the same operations as the commands."""

import asyncio
import json
import uuid
from pathlib import Path

import pytest
from temporalio.api.common.v1 import WorkflowExecution
from temporalio.api.workflowservice.v1 import ResetWorkflowExecutionRequest
from temporalio.client import WorkflowExecutionStatus
from temporalio.contrib.pydantic import pydantic_data_converter
from temporalio.worker import Replayer

from activities.wake import is_idle, wake_publishers, wake_run
from briefing.ids import Edition
from briefing.messages import SWEEPER_WORKFLOW, TASK_QUEUE
from briefing.run.changes import Edit
from briefing.run.review import ReviewAnswer
from briefing.run.status import ENDED, RunStatus
from nightdesk.acts import editions
from store.access.act_log import Actor
from store.delivery import dead_letters, outbox
from store.reports.runs import report
from store.runs import find_run, lock_edition, recent_runs
from tests.support.waiting import soon
from worker import DRAFTING_WORKFLOWS, PUBLISHING_WORKFLOWS, running_worker, workflow_runner

HISTORIES = Path(__file__).parent.parent / "histories"
WORKFLOWS = list(dict.fromkeys([*DRAFTING_WORKFLOWS, *PUBLISHING_WORKFLOWS]))

on_sqlite = pytest.mark.parametrize("database_url", ["sqlite"], indirect=True)
"""For variations on a test that has already run its SQL on both databases."""


def replayer(workflows=WORKFLOWS):
    return Replayer(workflows=workflows, workflow_runner=workflow_runner(), data_converter=pydantic_data_converter)


def keep(history, path):
    events = ",\n".join(json.dumps(event) for event in history.to_json_dict()["events"])
    path.write_text(f'{{"events": [\n{events}\n]}}\n')


def kinds(run):
    return [gap.kind for gap in run.gaps]


def told(run, event):
    return [topic for topic in run.topics if any(event in source.title for source in topic.sources)]


def effect(run, target="hook"):
    (found,) = [each for each in run.effects if each.target == target]
    return found


class Newsroom:
    def __init__(self, client, workspace, database, today, recording):
        self.client, self.workspace, self.database, self.today = client, workspace, database, today
        self.edition = Edition(domain="coast", day=today)
        self.workflow = client.get_workflow_handle(self.edition.id)
        self._recording, self._worker, self._started = recording, None, set()

    async def start_worker(self):
        ready, self._stop = asyncio.Event(), asyncio.Event()

        async def work():
            async with running_worker(self.client, self.workspace, self.database):
                ready.set()
                await self._stop.wait()

        self._worker = asyncio.create_task(work())
        await ready.wait()

    async def stop_worker(self):
        self._stop.set()
        await self._worker

    async def start(self, day=None):
        run = await self.database.write(editions.start, "coast", day or self.today)
        await self.wake(run.id)
        return run.id

    async def draft(self, day=None):
        """Starts an edition, and returns it when it waits for review or has ended."""
        return await self.rested(await self.start(day))

    async def answer(self, draft, action="approve", *, wake=True, **fields):
        given = ReviewAnswer(**{"token": draft.review.token, "action": action, "reviewer": "editor", **fields})
        refusal = await self.database.write(lambda tx: editions.answer(tx, find_run(tx, draft.run_id), given))
        if wake:
            await self.wake(draft.run_id)
        return refusal

    async def approve(self, draft):
        assert await self.answer(draft) is None
        return await self.until(*ENDED, run=draft.run_id)

    async def edit(self, draft, topic=None, **edit):
        assert await self.answer(draft, "edit", edit=({"topic": topic.id} if topic else {}) | edit) is None
        return await self.rested()

    async def edit_unreviewed(self, **edit):
        change, actor = Edit(**edit), Actor(by="editor", via="command")
        run, refusal = await self.database.write(
            lambda tx: editions.edit(tx, find_run(tx, self.edition.id), change, actor)
        )
        assert refusal is None
        await self.wake(run.id)
        return await self.rested()

    async def change(self, *, drop=(), add=(), reload=False, wake=True, **more):
        policy = self.workspace.read_policy("coast") if reload else None
        run, refusal = await self.database.write(
            lambda tx: editions.revise(tx, find_run(tx, self.edition.id), drop, add, policy, "editor", **more)
        )
        if wake:
            await self.wake(run.id)
        return refusal

    async def revise(self, **change):
        assert await self.change(**change) is None
        return await self.rested()

    async def act(self, operation, *args, **kwargs):
        """Carries out `operation(desk, ...)`, and sees the first round of delivery through."""
        outcome = await self.database.write(lambda tx: operation(lock_edition(tx, self.edition), *args, **kwargs))
        await self.delivered()
        return outcome

    async def delivered(self):
        await self.wake()
        await wake_publishers(self.client, self.database, self.edition)

        async def round_is_over():
            return not await self.database.write(
                lambda tx: outbox.delivering(lock_edition(tx, self.edition), with_held=False)
            )

        await soon(round_is_over)
        return await self.show()

    async def letters(self):
        return await self.database.read(dead_letters.listed, None)

    def site_text(self):
        return "".join(path.read_text() for path in self.workspace.home.glob("site/**/*") if path.is_file())

    async def rested(self, run=None):
        return await self.until(RunStatus.WAITING_FOR_HUMAN, *ENDED, run=run)

    async def reset_points(self):
        events = (await self.workflow.fetch_history()).events
        return [each.event_id for each in events if each.HasField("workflow_task_completed_event_attributes")]

    async def reset(self, to=None, execution=""):
        """To the first workflow task unless told otherwise. Temporal applies the later signals again."""
        await self.client.workflow_service.reset_workflow_execution(
            ResetWorkflowExecutionRequest(
                namespace=self.client.namespace,
                workflow_execution=WorkflowExecution(workflow_id=self.edition.id, run_id=execution),
                workflow_task_finish_event_id=to or (await self.reset_points())[0],
                reason="a test",
                request_id=str(uuid.uuid4()),
            )
        )

    async def cancel(self):
        return await self.database.write(lambda tx: editions.cancel(tx, find_run(tx, self.edition.id), "editor"))

    async def wake(self, name=None):
        run = await self.database.read(find_run, name or self.edition.id)
        self._started.add(run.edition.id)
        await wake_run(self.client, self.database, run)

    async def show(self, name=None):
        return await self.database.read(lambda tx: report(tx, find_run(tx, name or self.edition.id)))

    async def runs(self):
        return await self.database.read(recent_runs, None, None, 100)

    async def until(self, *statuses, run=None):
        async def there():
            return (await self.database.read(find_run, run or self.edition.id)).status in statuses

        await soon(there)
        return await self.show(run)

    async def idle(self):
        async def nothing_pending():
            return is_idle(await self.workflow.describe())

        await soon(nothing_pending)

    async def closed(self):
        async def ending():
            status = (await self.workflow.describe()).status
            return status is not WorkflowExecutionStatus.RUNNING and status

        return await soon(ending)

    async def sweep(self):
        return await self.client.execute_workflow(SWEEPER_WORKFLOW, id="sweep", task_queue=TASK_QUEUE)

    def site_pages(self):
        return sorted(page.name for page in self.workspace.home.glob("site/coast/*.html"))

    async def keep_history(self, name, workflow_id=None):
        """With --record-histories, saves a history that every later release has to replay."""
        path = HISTORIES / f"{name}.json"
        if self._recording and not path.exists():
            keep(await self.client.get_workflow_handle(workflow_id or self.edition.id).fetch_history(), path)

    async def replay_what_ran(self):
        """So every test is also a test of determinism."""
        for workflow_id in self._started:
            await replayer().replay_workflow(await self.client.get_workflow_handle(workflow_id).fetch_history())
