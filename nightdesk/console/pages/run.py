"""One run: what happened to it, and what can be done about it afterwards."""

import asyncio
from typing import Annotated

from fastapi import APIRouter, Form, Response
from pydantic_core import to_json

from nightdesk.acts.door import Done
from nightdesk.console.context import Visit
from nightdesk.console.guards import Reviewer, Viewer
from nightdesk.console.renderer import go_on, page
from nightdesk.console.run_view import run_view
from store.access import subjects
from store.reports.audit import audit

router = APIRouter(prefix="/runs/{run}")

Field = Annotated[str, Form(max_length=10_000)]
Tick = Annotated[bool, Form()]


@router.get("")
async def show(visit: Viewer, run: str) -> Response:
    found = await visit.run(run)
    view = await visit.database.read(run_view, found.id, visit.user)
    temporal = visit.console.waker.workflow_page(found.edition)
    return page(visit.request, "run", view=view, run=view.report, temporal=temporal)


@router.get("/audit.json")
async def export_audit(visit: Viewer, run: str) -> Response:
    found = await visit.run(run)
    body = await asyncio.to_thread(to_json, await visit.database.read(audit, found), indent=2)
    saved_as = {"Content-Disposition": f'attachment; filename="audit-{found.id}.json"'}
    return Response(body, media_type="application/json", headers=saved_as)


@router.post("/revise")
async def revise(
    visit: Reviewer,
    run: str,
    drop: Field = "",
    add: Field = "",
    reread: Field = "",
    reload_policy: Tick = False,
    reopen: Tick = False,
) -> Response:
    found = await visit.run(run)
    act = await visit.acts.revise(
        found, drop=drop.split(), add=add.split(), reread=reread.split(), reload_policy=reload_policy, reopen=reopen
    )
    unchanged = await visit.database.read(subjects.edition_state, found.edition) == visit.acts.seen
    return await go_on(visit, act, f"/runs/{act.run.id}/review", "unchanged" if unchanged else "revised")


@router.post("/cancel")
async def cancel(visit: Reviewer, run: str) -> Response:
    return await _back_to_run(visit, await visit.acts.cancel(await visit.run(run)), "cancelled")


@router.post("/withdraw")
async def withdraw(visit: Reviewer, run: str) -> Response:
    return await _back_to_run(visit, await visit.acts.withdraw(await visit.run(run)), "withdrawn")


@router.post("/rollback")
async def roll_back(visit: Reviewer, run: str, version: Annotated[int, Form(ge=1)]) -> Response:
    return await _back_to_run(visit, await visit.acts.roll_back(await visit.run(run), version), "rolled-back")


async def _back_to_run(visit: Visit, act: Done, done: str) -> Response:
    return await go_on(visit, act, f"/runs/{act.run.id}", done)
