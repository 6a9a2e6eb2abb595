"""Answering what a recheck has found. The findings themselves are on the queue and on the run's page."""

from typing import Annotated

from fastapi import APIRouter, Form, Response

from nightdesk.console.guards import Reviewer
from nightdesk.console.renderer import go_on

router = APIRouter(prefix="/runs/{run}/findings/{finding}")


@router.post("/correct")
async def correct(visit: Reviewer, run: str, finding: str) -> Response:
    act = await visit.acts.correct_finding(await visit.finding(run, finding))
    return await go_on(visit, act, f"/runs/{act.run.id}/review", "revised")


@router.post("/dismiss")
async def dismiss(
    visit: Reviewer, run: str, finding: str, came_from: Annotated[str, Form(alias="from")] = ""
) -> Response:
    act = await visit.acts.dismiss_finding(await visit.finding(run, finding))
    if came_from == "/":
        return await go_on(visit, act, "/", "finding-dismissed")
    return await go_on(visit, act, f"/runs/{act.run.id}", "finding-dismissed", "findings")
