"""The operations of Nightdesk's commands and console. Send an API token as `Authorization: Bearer`.

A change is complete when it is answered, and the work that follows from it goes on afterwards. Send the `state` of what
you have read as `seen`: the act is then refused if that has moved, and a repeat of it gets the first one's answer.
"""

import datetime
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Depends, Header, HTTPException, Path, Query, Response
from fastapi.security import HTTPBearer
from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field

from briefing.ids import parse_date
from briefing.messages import Action
from briefing.plain_text import plain_line
from briefing.record import Record
from briefing.run.changes import MAX_ADDED_URLS, Edit
from briefing.run.review import ReviewAnswer, TypedTime
from briefing.run.status import RunStatus
from nightdesk.acts.door import Done
from nightdesk.acts.editions import EventOutcome
from nightdesk.console import finding_view, views
from nightdesk.console.context import Skip, Visit, WideStop
from nightdesk.console.finding_view import ShownFinding
from nightdesk.console.guards import Guard
from nightdesk.console.renderer import status_of
from nightdesk.console.views import DomainSources, ShownEffect, ShownLetter, ShownReport, ShownRun, ShownStop
from store.access.users import Role, User
from store.delivery.dead_letters import DeadLetter
from store.reports import events, overview
from store.reports.audit import Audit, audit
from store.reports.events import DayReport
from store.reports.history import HistoryReport, history_of
from store.reports.lessons import DomainLessons, lessons_of
from store.reports.metrics import Metrics
from store.reports.overview import Waiting
from store.reports.runs import report, summarise
from store.runs import find_run


class Problem(Record):
    detail: str


_LONGEST_REASON = 500
_PROBLEMS = {
    401: "No valid token",
    403: "The user lacks the role",
    404: "There is no such thing",
    409: "It no longer applies, and was not done",
    422: "Bad input",
    428: "It needs `seen`, and was not done",
    429: "Too many requests",
}


def make_router() -> APIRouter:
    return APIRouter(
        prefix="/api/v1",
        dependencies=[Depends(HTTPBearer(auto_error=False))],  # For the description. The guards do the checking.
        responses={status: {"model": Problem, "description": meaning} for status, meaning in _PROBLEMS.items()},
        generate_unique_id_function=lambda route: route.name,
    )


router = make_router()

Anyone = Annotated[Visit, Depends(Guard("api", None))]
Viewer = Annotated[Visit, Depends(Guard("api", Role.VIEWER))]
Reviewer = Annotated[Visit, Depends(Guard("api", Role.REVIEWER))]
Admin = Annotated[Visit, Depends(Guard("api", Role.ADMIN))]


def _seen(seen: Annotated[str | None, Query(description="The `state` that you last read.")] = None) -> None:
    """For the description. The guard hands it to `Acts`."""


NAMES_STATE = [Depends(_seen)]


def _reason(text: str) -> str:
    return plain_line(text, "the reason", _LONGEST_REASON)


def _day(given: object) -> datetime.date:
    return parse_date(str(given))


Reason = Annotated[str, Field(max_length=_LONGEST_REASON), AfterValidator(_reason)]
Urls = Annotated[list[Annotated[str, Field(max_length=4_000)]], Field(max_length=MAX_ADDED_URLS)]
Day = Annotated[datetime.date, BeforeValidator(_day)]
At = Annotated[TypedTime, Field(description="ISO 8601, in the policy's zone if it has no offset; HH:MM; or `now`.")]


class Body(BaseModel):
    model_config = ConfigDict(extra="forbid")


class Start(Body):
    date: Day | None = Field(None, description="Today in the policy's zone by default.")


class EventBody(Start):
    urls: Urls = Field([], description="Articles to consider, whether or not a source lists them.")


class ReviewBody(Body):
    token: str = Field(description="From the run's `review`. It names the draft that was read.")
    action: Action
    reason: Reason | None = None
    edit: Edit | None = None
    at: At | None = None


class EditBody(Edit):
    model_config = ConfigDict(defer_build=False)  # FastAPI warns of a body that is built late.


class Reschedule(Body):
    at: At


class RevisionBody(Body):
    drop: Urls = []
    add: Urls = []
    reread: Urls = []
    reload_policy: bool = False
    reopen: bool = False


class Rollback(Body):
    to: int | None = Field(None, ge=1, description="A version. By default, the last with other text.")


class EffectAnswer(Body):
    answer: Literal["arrived", "resend", "drop", "retry", "overwrite"]


class LetterAnswer(Body):
    answer: Literal["retry", "dismiss"]


class FindingAnswer(Body):
    answer: Literal["correct", "dismiss"]


class Pause(Body):
    reason: Reason | None = None


class TriggerResult(Record):
    outcome: EventOutcome
    run: ShownRun


@router.get("/openapi.json", include_in_schema=False)
async def describe(visit: Anyone) -> Any:
    return visit.request.app.openapi()


@router.get("/me")
async def me(visit: Anyone) -> User:
    return visit.user


@router.get("/queue")
async def queue(visit: Anyone) -> list[Waiting]:
    """The drafts that wait for review, oldest first."""
    return await visit.database.read(overview.queue, visit.user.domains)


@router.get("/runs")
async def list_runs(
    visit: Anyone,
    domain: str | None = None,
    status: RunStatus | None = None,
    limit: Annotated[int, Query(ge=1, le=1_000)] = 30,
    skip: Skip = 0,
) -> list[ShownRun]:
    """Newest date first."""
    return await visit.history(domain, status, limit, skip)


@router.post("/domains/{domain}/runs", dependencies=NAMES_STATE)
async def start(visit: Reviewer, domain: str, body: Start | None = None) -> ShownRun:
    """Starts an edition, joins its live run, or reports the published one."""
    act = await visit.acts.start(await visit.domain(domain), body.date if body else None)
    return await _shown(visit, act)


@router.post("/domains/{domain}/events")
async def trigger(
    visit: Reviewer,
    domain: str,
    idempotency_key: Annotated[str, Header(pattern=r"^[!-~]{1,200}$", description="The sender's name for the event.")],
    response: Response,
    body: EventBody | None = None,
) -> TriggerResult:
    """Starts the day's edition if it has no run, and adds `urls` to it unless it has been approved or has ended."""
    event = body or EventBody()
    act, outcome = await visit.acts.trigger(await visit.domain(domain), idempotency_key, event.date, event.urls)
    response.status_code = 201 if outcome == "started" else 200
    return TriggerResult(outcome=outcome, run=await _shown(visit, act))


@router.get("/runs/{run}")
async def show(visit: Viewer, run: str) -> ShownReport:
    found = await visit.run(run)
    return await visit.database.read(lambda tx: views.shown_report(tx, report(tx, find_run(tx, found.id)), visit.user))


@router.get("/runs/{run}/audit")
async def show_audit(visit: Viewer, run: str) -> Audit:
    return await visit.database.read(audit, await visit.run(run))


@router.post("/runs/{run}/review")
async def review(visit: Reviewer, run: str, body: ReviewBody) -> ShownRun:
    given = ReviewAnswer(**dict(body), reviewer=visit.user.name)
    return await _shown(visit, await visit.acts.answer(await visit.run(run), given))


@router.post("/runs/{run}/edit", dependencies=NAMES_STATE)
async def edit(visit: Reviewer, run: str, body: EditBody) -> ShownRun:
    """Needs `seen`, and no open review. The answer is the run that has the change, which may be a correction."""
    return await _shown(visit, await visit.acts.edit(await visit.run(run), body))


@router.get("/runs/{run}/events")
async def list_events(
    visit: Viewer,
    run: str,
    q: Annotated[str, Query(max_length=200, description="Words that an article must all have.")] = "",
    limit: Annotated[int, Query(ge=1, le=100)] = events.PAGE,
    skip: Skip = 0,
) -> DayReport:
    """All that the day brought, each event as the topic that it would be."""
    return await visit.database.read(events.search, await visit.run(run), q, skip, limit)


@router.get("/runs/{run}/history")
async def show_history(visit: Viewer, run: str) -> HistoryReport:
    """The edition's changes, for `undo`, and its discarded drafts, for `restore`."""
    return await visit.database.read(history_of, (await visit.run(run)).edition)


@router.post("/runs/{run}/reschedule", dependencies=NAMES_STATE)
async def reschedule(visit: Reviewer, run: str, body: Reschedule) -> ShownRun:
    """Moves an approval that is waiting for its time."""
    return await _shown(visit, await visit.acts.reschedule(await visit.run(run), body.at))


@router.post("/runs/{run}/take-back", dependencies=NAMES_STATE)
async def take_back(visit: Reviewer, run: str) -> ShownRun:
    """Takes back an approval that is waiting for its time. The same draft is under review again, with a new token."""
    return await _shown(visit, await visit.acts.take_back(await visit.run(run)))


@router.post("/runs/{run}/revise", dependencies=NAMES_STATE)
async def revise(visit: Reviewer, run: str, body: RevisionBody) -> ShownRun:
    """Changes a run's input, or starts a correction. The answer is the run that has the change."""
    return await _shown(visit, await visit.acts.revise(await visit.run(run), **dict(body)))


@router.post("/runs/{run}/cancel", dependencies=NAMES_STATE)
async def cancel(visit: Reviewer, run: str) -> ShownRun:
    return await _shown(visit, await visit.acts.cancel(await visit.run(run)))


@router.post("/runs/{run}/withdraw", dependencies=NAMES_STATE)
async def withdraw(visit: Reviewer, run: str) -> ShownRun:
    return await _shown(visit, await visit.acts.withdraw(await visit.run(run)))


@router.post("/runs/{run}/rollback", dependencies=NAMES_STATE)
async def roll_back(visit: Reviewer, run: str, body: Rollback | None = None) -> ShownRun:
    """Needs `seen`."""
    return await _shown(visit, await visit.acts.roll_back(await visit.run(run), body.to if body else None))


@router.put("/runs/{run}/held/{runner_up}", status_code=204, dependencies=NAMES_STATE)
async def hold(visit: Reviewer, run: str, runner_up: str) -> None:
    """Holds a runner-up for the next edition."""
    await visit.acts.hold(await visit.run(run), runner_up, release=False)


@router.delete("/runs/{run}/held/{runner_up}", status_code=204, dependencies=NAMES_STATE)
async def release(visit: Reviewer, run: str, runner_up: str) -> None:
    await visit.acts.hold(await visit.run(run), runner_up, release=True)


@router.get("/findings")
async def list_findings(visit: Anyone) -> list[ShownFinding]:
    """The open ones: published editions whose sources have since changed, oldest first."""
    return await visit.database.read(finding_view.open_findings, visit.user.domains)


@router.get("/runs/{run}/findings")
async def list_findings_of_edition(visit: Viewer, run: str) -> list[ShownFinding]:
    """Of the run's whole edition, open and closed."""
    return await visit.database.read(finding_view.findings_of, (await visit.run(run)).edition)


@router.post("/runs/{run}/findings/{finding}", dependencies=NAMES_STATE)
async def answer_for_finding(visit: Reviewer, run: str, finding: str, body: FindingAnswer) -> ShownRun:
    """`correct` opens the correction, which waits for review. The answer is the edition's newest run."""
    act = visit.acts.correct_finding if body.answer == "correct" else visit.acts.dismiss_finding
    return await _shown(visit, await act(await visit.finding(run, finding)))


@router.get("/effects")
async def list_effects(visit: Anyone) -> list[ShownEffect]:
    """The deliveries that are not finished."""
    return await visit.effects()


@router.post("/domains/{domain}/effects/{key}", dependencies=NAMES_STATE)
async def answer_for_effect(visit: Admin, domain: str, key: str, body: EffectAnswer) -> ShownRun:
    """Needs `seen`. What is sent again goes by the policy's present settings for the target."""
    return await _shown(visit, await visit.acts.answer_for_effect(await visit.effect(domain, key), body.answer))


@router.get("/dead-letters")
async def list_letters(visit: Anyone) -> list[ShownLetter]:
    return await visit.letters()


@router.post("/domains/{domain}/dead-letters/{number}", dependencies=NAMES_STATE)
async def answer_for_letter(
    visit: Admin, domain: str, number: Annotated[int, Path(ge=1, lt=2**31)], body: LetterAnswer
) -> DeadLetter:
    letter = await visit.letter(domain, number)
    if body.answer == "retry":
        await _shown(visit, await visit.acts.retry_letter(letter))
    else:
        await visit.acts.dismiss(letter)
    return await visit.letter(domain, number)


@router.get("/domains/{domain}/sources")
async def list_sources(visit: Viewer, domain: str) -> DomainSources:
    return await visit.database.read(views.source_health, visit.acts.workspace, await visit.domain(domain))


@router.get("/domains/{domain}/lessons")
async def list_lessons(visit: Viewer, domain: str) -> DomainLessons:
    """What editors have approved, turned down and reworded, and the policy's examples."""
    return await visit.database.read(lessons_of, visit.acts.workspace, await visit.domain(domain))


@router.delete("/domains/{domain}/lessons/{lesson}", status_code=204, dependencies=NAMES_STATE)
async def forget_lesson(visit: Reviewer, domain: str, lesson: str) -> None:
    await visit.acts.forget(await visit.domain(domain), lesson)


@router.delete("/domains/{domain}/lessons", status_code=204, dependencies=NAMES_STATE)
async def forget_lessons(visit: Admin, domain: str) -> None:
    """Needs `seen`. The policy's examples stay."""
    await visit.acts.forget(await visit.domain(domain), None)


@router.get("/stops")
async def list_stops(visit: Anyone) -> list[ShownStop]:
    return await visit.stops()


@router.put("/stops/{kind}", status_code=204, dependencies=NAMES_STATE)
async def pause_all(visit: Admin, kind: WideStop, body: Pause | None = None) -> None:
    await visit.acts.pause(kind, "", body.reason if body else None)


@router.delete("/stops/{kind}", status_code=204, dependencies=NAMES_STATE)
async def resume_all(visit: Admin, kind: WideStop) -> None:
    await visit.acts.resume(kind, "")


@router.put("/domains/{domain}/stop", status_code=204, dependencies=NAMES_STATE)
async def pause(visit: Admin, domain: str, body: Pause | None = None) -> None:
    await visit.acts.pause("domain", await visit.domain(domain), body.reason if body else None)


@router.delete("/domains/{domain}/stop", status_code=204, dependencies=NAMES_STATE)
async def resume(visit: Admin, domain: str) -> None:
    await visit.acts.resume("domain", domain)


@router.get("/metrics")
async def show_metrics(
    visit: Anyone, domain: str | None = None, days: Annotated[int, Query(ge=1, le=3_660)] = 30
) -> Metrics:
    return await visit.metrics(domain, days)


async def _shown(visit: Visit, act: Done) -> ShownRun:
    if act.refusal:
        raise HTTPException(status_of(act.refusal), act.refusal.detail)
    return await visit.database.read(
        lambda tx: views.shown_run(tx, summarise(tx, find_run(tx, act.run.id)), visit.user)
    )
