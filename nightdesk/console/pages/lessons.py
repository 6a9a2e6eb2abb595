"""What a domain has learned, and forgetting it."""

from typing import Annotated

from fastapi import APIRouter, Form, Response

from nightdesk.console.context import Skip
from nightdesk.console.guards import Admin, Reviewer, Viewer
from nightdesk.console.renderer import go_back, page
from store.reports.lessons import lessons_of

router = APIRouter()

_ON_A_PAGE = 50


@router.get("/domains/{domain}/lessons")
async def lessons(visit: Viewer, domain: str, skip: Skip = 0) -> Response:
    taught = await visit.database.read(lessons_of, visit.acts.workspace, await visit.domain(domain))
    return page(visit.request, "lessons", taught=taught, skip=skip, until=skip + _ON_A_PAGE)


@router.post("/domains/{domain}/lessons/{lesson}/forget")
async def forget(visit: Reviewer, domain: str, lesson: str, skip: Annotated[int, Form(ge=0, le=10**6)] = 0) -> Response:
    await visit.acts.forget(await visit.domain(domain), lesson)
    return go_back(visit, f"/domains/{domain}/lessons", "forgotten", "lessons", skip=str(skip))


@router.post("/domains/{domain}/lessons/forget")
async def forget_all(visit: Admin, domain: str) -> Response:
    await visit.acts.forget(await visit.domain(domain), None)
    return go_back(visit, f"/domains/{domain}/lessons", "forgotten", "lessons")
