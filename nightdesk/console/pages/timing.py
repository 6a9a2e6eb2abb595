"""Moving an approval that waits for its time, and taking it back. The forms are in `timing-parts.html`."""

from fastapi import APIRouter, Response

from briefing.run.timing import NOW
from nightdesk.console.context import FormText
from nightdesk.console.guards import Reviewer
from nightdesk.console.renderer import go_on

router = APIRouter(prefix="/runs/{run}")


@router.post("/reschedule")
async def reschedule(visit: Reviewer, run: str, at: FormText = "") -> Response:
    act = await visit.acts.reschedule(await visit.run(run), at)
    return await go_on(visit, act, f"/runs/{act.run.id}", "sending-now" if at == NOW else "rescheduled")


@router.post("/take-back")
async def take_back(visit: Reviewer, run: str) -> Response:
    act = await visit.acts.take_back(await visit.run(run))
    return await go_on(visit, act, f"/runs/{act.run.id}/review", "taken-back")
