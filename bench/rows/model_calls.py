"""How often a model is asked for one edition."""

import uuid
from collections.abc import AsyncIterator

from temporalio.api.common.v1 import WorkflowExecution
from temporalio.api.workflowservice.v1 import ResetWorkflowExecutionRequest

from bench.measuring import Line
from bench.remote import Remote
from bench.rig import Rig, require, rigged
from bench.sizes import Sizes
from briefing.run.state import BRIEFING
from nightdesk.acts import editions
from store.runs import Run
from tests.support.models import LanguageModel


async def models(outlets: Remote, sizes: Sizes) -> AsyncIterator[Line]:
    with LanguageModel() as model:
        async with rigged(outlets) as rig:
            await rig.prepare("written", 40, model=model.settings(), languages=["en"])
            run = await rig.draft("written")
            topics = (await rig.value(run, BRIEFING)).topics
            require([bool(topic.written_by) for topic in topics] == [True] * 3, "the model did not write three topics")
            first, more = len(model.requests), {}
            for name, again in (("a rerun", _rerun), ("a reset", _reset), ("a resume", _resume)):
                before = len(model.requests)
                run = await again(rig, run)
                more[name] = len(model.requests) - before
    yield Line("Model calls for three topics in one language", "", str(first), "at most 8", first <= 8)
    figure = ", ".join(f"{calls} on {name}" for name, calls in more.items())
    yield Line("Model calls again", "", figure, "none", not any(more.values()))


async def _rerun(rig: Rig, run: Run) -> Run:
    """A new run, which reads the web afresh."""
    await rig.database.write(editions.cancel, run, "bench")
    await rig.wake(run)
    await rig.client.get_workflow_handle(run.edition.id).result()
    return await rig.draft(run.edition.domain)


async def _reset(rig: Rig, run: Run) -> Run:
    """To before the first node."""
    await rig.parked(run)
    events = (await rig.client.get_workflow_handle(run.edition.id).fetch_history()).events
    first_task = next(each for each in events if each.HasField("workflow_task_completed_event_attributes"))
    request = ResetWorkflowExecutionRequest(
        namespace=rig.client.namespace,
        workflow_execution=WorkflowExecution(workflow_id=run.edition.id),
        workflow_task_finish_event_id=first_task.event_id,
        reason="bench",
        request_id=str(uuid.uuid4()),
    )
    await rig.client.workflow_service.reset_workflow_execution(request)
    await rig.parked(run)
    return await rig.in_review(run)


async def _resume(rig: Rig, run: Run) -> Run:
    rig.kill_worker()
    rig.start_worker()
    await rig.approve(run)
    return await rig.completed(run)
