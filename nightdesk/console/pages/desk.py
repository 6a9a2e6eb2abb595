"""The front page, with the queue, and the list of runs."""

from typing import Annotated

from fastapi import APIRouter, Form, Query, Response

from briefing.ids import parse_date
from briefing.status import Status
from nightdesk.console.guards import Reviewer, SignedIn
from nightdesk.console.rendering import go_to, page
from store import overview

router = APIRouter()

_RUNS_A_PAGE = 50


@router.get("/")
async def queue(visit: SignedIn) -> Response:
    waiting = await visit.database.read(overview.queue, visit.user.domains)
    latest = await visit.database.read(overview.latest, visit.user.domains)
    domains = {domain: latest.get(domain) for domain in await visit.domains()}
    trouble = {"letters": await visit.letters(), "stops": await visit.stops()}
    return page(visit.request, "queue", waiting=waiting, domains=domains, **trouble)


@router.get("/runs")
async def runs(
    visit: SignedIn, domain: str = "", status: str = "", skip: Annotated[int, Query(ge=0, le=10**9)] = 0
) -> Response:
    domains = [await visit.domain(domain)] if domain else visit.user.domains
    wanted = Status(status) if status in list(Status) else None
    found = await visit.database.read(overview.history, domains, wanted, _RUNS_A_PAGE + 1, skip)
    older = skip + _RUNS_A_PAGE if found[_RUNS_A_PAGE:] else None
    choices = {"domains": await visit.domains(), "domain": domain, "statuses": list(Status), "wanted": wanted}
    return page(visit.request, "runs", runs=found[:_RUNS_A_PAGE], older=older, **choices)


@router.post("/domains/{domain}/runs")
async def start(visit: Reviewer, domain: str, day: Annotated[str, Form()] = "") -> Response:
    run = await visit.office.start(await visit.domain(domain), parse_date(day) if day else None)
    return go_to(f"/runs/{run.id}/review", heard=await visit.see_through(run))
