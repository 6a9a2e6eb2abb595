"""Workflows that earlier code recorded still replay, so a run that waits across an upgrade can finish."""

import pytest
from temporalio import workflow
from temporalio.client import WorkflowHistory

from tests.workflows.newsroom import HISTORIES, WORKFLOWS, replayer

RECORDED = {path.stem: WorkflowHistory.from_json(path.stem, path.read_text()) for path in HISTORIES.glob("*.json")}


@pytest.mark.parametrize("name", sorted(RECORDED))
async def test_a_recorded_history_replays(name):
    result = await replayer().replay_workflow(RECORDED[name], raise_on_replay_failure=False)
    assert result.replay_failure is None


def test_every_workflow_has_a_recorded_history():
    started = [each.events[0].workflow_execution_started_event_attributes for each in RECORDED.values()]
    assert len({each.workflow_type.name for each in started}) == len(WORKFLOWS)


@workflow.defn(name="edition", sandboxed=False)
class ChangedEdition:
    @workflow.run
    async def run(self, edition):
        await workflow.sleep(1)


async def test_replay_notices_a_changed_workflow():
    with pytest.raises(workflow.NondeterminismError):
        await replayer([ChangedEdition]).replay_workflow(RECORDED["edition-waiting"])
