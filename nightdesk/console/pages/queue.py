"""The front page, with the queue, and the list of runs."""

from contextlib import suppress
from dataclasses import dataclass
from datetime import date

from fastapi import APIRouter, Response

from briefing.failure import BadInput
from briefing.ids import Edition, parse_date
from briefing.policy import Policy
from briefing.run.status import RunStatus
from nightdesk.console import script_view
from nightdesk.console.context import FormText, Skip, Visit
from nightdesk.console.finding_view import open_findings
from nightdesk.console.guards import Reviewer, SignedIn
from nightdesk.console.pages.scripts import QUESTIONS_A_PAGE
from nightdesk.console.renderer import go_on, page
from nightdesk.console.views import last_sends, shown_run
from settle.effects import Status
from store.access import subjects
from store.database import Transaction
from store.reports import overview, scripts
from store.runs import newest_run, public_versions
from store.workspace import Workspace

router = APIRouter()

_RUNS_A_PAGE = 50


@dataclass(frozen=True)
class Today:
    """A domain's edition of today, while there is nothing to keep it from being drafted."""

    day: date | None
    state: str | None


@router.get("/")
async def queue(visit: SignedIn) -> Response:
    names = await visit.domains()

    def read(tx: Transaction) -> dict[str, object]:
        found = overview.latest(tx, visit.user.domains)
        latest = {name: shown_run(tx, found[name], visit.user) if name in found else None for name in names}
        policies = {name: _policy_if_readable(visit.acts.workspace, name) for name in names}
        todays = {name: today_of(tx, name, policies[name]) for name in names if visit.user.may("reviewer", name)}
        waiting, findings = overview.queue(tx, visit.user.domains), open_findings(tx, visit.user.domains)
        titles = {name: (policy and policy.name) or name for name, policy in policies.items()}
        lists = {"waiting": waiting, "timed": overview.waiting_for_their_time(tx, visit.user.domains)}
        return lists | {"findings": findings, "domains": latest, "todays": todays, "titles": titles}

    trouble = {"letters": await visit.letters(), "stops": await visit.stops()}
    return page(visit.request, "queue", **await visit.database.read(read), **trouble, **await _of_scripts(visit))


async def _of_scripts(visit: Visit) -> dict[str, object]:
    if not await visit.database.read(scripts.keys, visit.user.domains):
        return {"has_scripts": False, "questions": [], "more_questions": 0, "doubts": []}
    questions, more = await script_view.questions(visit, QUESTIONS_A_PAGE)
    doubts = [each for each in await visit.effects() if each.script and each.status is Status.UNKNOWN]
    sent = await visit.database.read(last_sends, [each.key for each in doubts])
    return {"has_scripts": True, "questions": questions, "more_questions": more, "doubts": doubts, "sent": sent}


@router.get("/runs")
async def runs(visit: SignedIn, domain: str = "", status: str = "", skip: Skip = 0) -> Response:
    wanted = RunStatus(status) if status in list(RunStatus) else None
    found = await visit.history(domain, wanted, _RUNS_A_PAGE + 1, skip)
    older = skip + _RUNS_A_PAGE if found[_RUNS_A_PAGE:] else None
    choices = {"domains": await visit.domains(), "domain": domain, "statuses": list(RunStatus), "wanted": wanted}
    has_scripts = bool(await visit.database.read(scripts.keys, visit.user.domains))
    return page(visit.request, "runs", runs=found[:_RUNS_A_PAGE], older=older, has_scripts=has_scripts, **choices)


@router.post("/domains/{domain}/runs")
async def start(visit: Reviewer, domain: str, day: FormText = "") -> Response:
    act = await visit.acts.start(await visit.domain(domain), parse_date(day) if day else None)
    public = await visit.database.read(public_versions, act.run.edition)
    done = "already-published" if public and act.run.status.ended else None
    return await go_on(visit, act, f"/runs/{act.run.id}/review", done)


def _policy_if_readable(workspace: Workspace, domain: str) -> Policy | None:
    with suppress(BadInput):
        return workspace.read_policy(domain)
    return None


def today_of(tx: Transaction, domain: str, policy: Policy | None) -> Today | None:
    if policy is None:
        return Today(None, None)  # The button then tells what is wrong with the policy.
    edition = Edition(domain=domain, day=tx.now.astimezone(policy.zone).date())
    run = newest_run(tx, edition)
    if run and (not run.status.ended or public_versions(tx, edition)):
        return None
    return Today(edition.day, subjects.edition_state(tx, edition))
