"""The recheck workflow: reads again the pages that a domain's drafts and recent editions quote."""

from temporalio import workflow

from briefing import messages
from briefing.messages import Recheck, RecheckReport
from workflows import calls


@workflow.defn(name=messages.RECHECK_WORKFLOW)
class RecheckWorkflow:
    """Apart from the sweep that starts it, so that a slow site never delays a stalled run's rescue."""

    @workflow.run
    async def run(self, request: Recheck) -> RecheckReport:
        return await recheck(request)


async def recheck(request: Recheck) -> RecheckReport:
    """A site that is being deployed can answer 404 for a moment, so a page is gone only if it is missing twice."""
    first = await _read(request, "read the quoted pages again")
    if not first.missing:
        return first
    await workflow.sleep(request.pause_seconds, summary="until the missing pages are asked for again")
    second = await _read(request.model_copy(update={"missing": first.missing}), "ask again for the missing pages")
    return second.model_copy(update={"pages": first.pages, "unread": first.unread | second.unread})


async def _read(request: Recheck, summary: str) -> RecheckReport:
    return await calls.call(messages.RECHECK_PAGES, request, summary=summary, seconds=3600)
