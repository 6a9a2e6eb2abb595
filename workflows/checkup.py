"""Has a worker try something for `doctor`, since it is the worker's secrets, files and network that count."""

from temporalio import workflow

from briefing.checkup import CHECKUP_WORKFLOW, Checkup, Finding
from workflows import calls


@workflow.defn(name=CHECKUP_WORKFLOW)
class CheckupWorkflow:
    @workflow.run
    async def run(self, checkup: Checkup) -> list[Finding]:
        summary = f"check {checkup.part}: {checkup.subject}"
        return await calls.call("check_up", checkup, list[Finding], summary=summary, seconds=3600)
