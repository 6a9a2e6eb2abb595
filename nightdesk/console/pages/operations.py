"""Unfinished deliveries, dead letters, the health of sources, the metrics and the emergency stops."""

import asyncio
from collections.abc import Sequence
from datetime import date
from typing import Annotated, Literal

from fastapi import APIRouter, Form, Path, Query, Response

from activities.sources.discovery import with_feeds
from nightdesk.acts.door import policy_of
from nightdesk.acts.repairs import Verdict
from nightdesk.console.context import FormText, Visit, WideStop
from nightdesk.console.guards import Admin, Reviewer, SignedIn
from nightdesk.console.renderer import go_back, go_on, page
from nightdesk.console.views import last_sends, source_health
from store.access import subjects
from store.delivery import dead_letters
from store.memory.hosts import Suggestion, suggestions
from store.reports.metrics import Day
from store.stops import Kind

router = APIRouter()


_ANSWERED = {
    "arrived": "arrived",
    "resend": "sent-again",
    "retry": "sent-again",
    "overwrite": "sent-again",
    "drop": "given-up",
}


@router.get("/deliveries")
async def deliveries(visit: SignedIn) -> Response:
    effects = await visit.effects()
    # A letter about a delivery is that delivery's question, which is on the page already.
    others = [each for each in await visit.letters() if each.node != dead_letters.DELIVERY]
    sent = await visit.database.read(last_sends, [each.key for each in effects])
    return page(visit.request, "deliveries", effects=effects, sent=sent, letters=others)


@router.post("/domains/{domain}/effects/{key}")
async def answer_for_effect(
    visit: Admin, domain: str, key: str, answer: Annotated[Verdict | Literal["retry"], Form()]
) -> Response:
    act = await visit.acts.answer_for_effect(await visit.effect(domain, key), answer)
    return await go_on(visit, act, "/deliveries", _ANSWERED[answer], "effects")


@router.post("/domains/{domain}/dead-letters/{number}")
async def answer_for_letter(
    visit: Admin,
    domain: str,
    number: Annotated[int, Path(ge=1, lt=2**31)],
    answer: Annotated[Literal["retry", "dismiss"], Form()],
) -> Response:
    letter = await visit.letter(domain, number)
    if answer == "retry":
        done = "sent-again" if letter.node == dead_letters.DELIVERY else "drafted-again"
        return await go_on(visit, await visit.acts.retry_letter(letter), "/deliveries", done, "letters")
    act = await visit.acts.dismiss(letter)
    return go_back(visit, "/deliveries", "unchanged" if act.refusal else "dismissed", "letters")


@router.get("/sources")
async def sources(visit: SignedIn, domain: str = "") -> Response:
    names = [await visit.domain(domain)] if domain else await visit.domains()
    health = [await visit.database.read(source_health, visit.acts.workspace, name) for name in names]
    often = await _suggestions(visit, names[0]) if len(names) == 1 and not health[0].policy_error else []
    return page(visit.request, "sources", health=health, in_full=len(names) == 1, often=often, looked=False)


@router.post("/domains/{domain}/suggestions")
async def find_feeds(visit: Reviewer, domain: str) -> Response:
    """It changes nothing, but it fetches, which no link or viewer should be able to cause."""
    often = await _suggestions(visit, await visit.domain(domain), look=True)
    health = [await visit.database.read(source_health, visit.acts.workspace, domain)]
    return page(visit.request, "sources", health=health, in_full=True, often=often, looked=True)


async def _suggestions(visit: Visit, domain: str, *, look: bool = False) -> list[Suggestion]:
    policy = await asyncio.to_thread(policy_of, visit.acts.workspace, domain)
    often = await visit.database.read(suggestions, domain, policy)
    return await with_feeds(often, allow_private=policy.allow_private_hosts) if look else often


@router.get("/stops")
async def stops(visit: SignedIn) -> Response:
    in_force = {(each.kind, each.domain): each for each in await visit.stops()}
    domains, not_paused = await visit.domains(), subjects.stop_state(None)
    return page(visit.request, "stops", in_force=in_force, domains=domains, not_paused=not_paused)


@router.post("/stops/{kind}/pause")
async def pause_all(visit: Admin, kind: WideStop, reason: FormText = "") -> Response:
    await visit.acts.pause(kind, "", reason)
    return go_back(visit, "/stops", "paused", kind)


@router.post("/stops/{kind}/resume")
async def resume_all(visit: Admin, kind: WideStop) -> Response:
    return await _resume(visit, kind, "")


@router.post("/domains/{domain}/pause")
async def pause(visit: Admin, domain: str, reason: FormText = "") -> Response:
    await visit.acts.pause("domain", await visit.domain(domain), reason)
    return go_back(visit, "/stops", "paused", "domain")


@router.post("/domains/{domain}/resume")
async def resume(visit: Admin, domain: str) -> Response:
    return await _resume(visit, "domain", domain)


async def _resume(visit: Visit, kind: Kind, domain: str) -> Response:
    _, wake = await visit.acts.resume(kind, domain)
    return go_back(visit, "/stops", "resumed", kind, heard=wake.heard)


@router.get("/metrics")
async def metrics(visit: SignedIn, domain: str = "", days: Annotated[int, Query(ge=1, le=366)] = 30) -> Response:
    choices = {"domains": await visit.domains(), "domain": domain, "days": days}
    return page(visit.request, "metrics", metrics=await visit.metrics(domain, days), totals=_totals, **choices)


def _totals(days: Sequence[Day], fields: Sequence[str]) -> dict[date, float]:
    return {each.day: sum(getattr(each, field) or 0 for field in fields) for each in days}
