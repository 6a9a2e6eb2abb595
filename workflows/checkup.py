"""Has a worker try something for `doctor`, since it is the worker's secrets, files and network that count."""

from temporalio import workflow

from briefing.checkup import CHECK_UP, CHECKUP_WORKFLOW, Checkup, Finding
from workflows import calls


@workflow.defn(name=CHECKUP_WORKFLOW)
class CheckupWorkflow:
    @workflow.run
    async def run(self, checkup: Checkup) -> list[Finding]:
        summary = f"check {checkup.part}: {checkup.subject}"
        return await calls.call(CHECK_UP, checkup, summary=summary, seconds=3600)
