"""The metrics, as figures and charts."""

from collections.abc import Sequence
from datetime import date
from typing import Annotated

from fastapi import APIRouter, Query, Response

from nightdesk.console.guards import SignedIn
from nightdesk.console.renderer import page
from store.reports.metrics import Day

router = APIRouter()


@router.get("/metrics")
async def show(visit: SignedIn, domain: str = "", days: Annotated[int, Query(ge=1, le=366)] = 30) -> Response:
    choices = {"domains": await visit.domains(), "domain": domain, "days": days}
    return page(visit.request, "metrics", metrics=await visit.metrics(domain, days), totals=_totals, **choices)


def _totals(days: Sequence[Day], fields: Sequence[str]) -> dict[date, float]:
    return {each.day: sum(getattr(each, field) or 0 for field in fields) for each in days}
