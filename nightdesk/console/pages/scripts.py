"""Scripts' runs, and the answers to their questions and their sends in doubt."""

import asyncio
from collections import Counter
from contextlib import suppress
from datetime import timedelta
from typing import Annotated

from fastapi import APIRouter, Form, Response

from briefing.failure import BadInput
from kernel.messages import workflow_id
from nightdesk.acts import scripts as acts
from nightdesk.console import answer_form, script_view
from nightdesk.console.context import SECONDS_TO_REST, Skip, Visit
from nightdesk.console.guards import Admin, Reviewer, SignedIn, Viewer
from nightdesk.console.renderer import go_to, page
from nightdesk.console.views import last_sends
from store.kernel import publications, report
from store.reports import scripts

router = APIRouter(prefix="/scripts")

QUESTIONS_A_PAGE = 20
_RUNS_A_PAGE = 50


@router.get("")
async def runs(visit: SignedIn, skip: Skip = 0) -> Response:
    found = await visit.database.read(scripts.listed, visit.user.domains, _RUNS_A_PAGE + 1, skip)
    older = skip + _RUNS_A_PAGE if found[_RUNS_A_PAGE:] else None
    return page(visit.request, "scripts", runs=found[:_RUNS_A_PAGE], older=older)


@router.get("/{script}/runs/{run_id}")
async def show(visit: Viewer, script: str, run_id: str) -> Response:
    run = await visit.database.read(script_view.shown_run, script, run_id, visit.user)
    questions, more = await script_view.questions(visit, QUESTIONS_A_PAGE, run_id=run_id)
    keys = {each.key for each in run.effects}
    unfinished = [each for each in await visit.effects() if each.key in keys]
    steps = Counter((each.kind, each.name, each.result, each.by, each.error) for each in run.present_steps)
    return page(
        visit.request,
        "script-run",
        run=run,
        steps=steps,
        questions=questions,
        more_questions=more,
        unfinished=unfinished,
        sent=await visit.database.read(last_sends, [each.key for each in unfinished]),
        parent=run.parent and await visit.database.read(scripts.summary, run.parent),
        temporal=visit.console.waker.workflow_page(workflow_id(run_id)),
    )


@router.post("/{script}/runs/{run_id}/questions/{question_id}")
async def answer(visit: Reviewer, script: str, run_id: str, question_id: str) -> Response:
    question = await visit.database.read(script_view.question_in, script, run_id, question_id)
    form = visit.request.state.form
    try:
        heard = await acts.answer(visit.acts, question, answer_form.answer_in(form, question.json_schema))
        await _rest(visit, run_id, heard)
        # Its type's own validators run only in the script.
        question, problem = await visit.database.read(script_view.asked_again, question) or (question, None)
    except BadInput as error:
        problem = str(error)
    if problem:
        return page(visit.request, "script-question", 422, question=question, typed=form, problem=problem)
    return go_to(f"/scripts/{script}/runs/{run_id}", "answered", heard=heard)


@router.post("/{script}/effects/{key}")
async def answer_for_effect(
    visit: Admin, script: str, key: str, answer: Annotated[publications.Verdict, Form()]
) -> Response:
    run, effect = await visit.database.read(script_view.effect_in, script, key)
    heard = await acts.resolve_effect(visit.acts, run, effect, answer)
    await _rest(visit, run.id, heard)
    return go_to(f"/scripts/{script}/runs/{run.id}", "answered", heard=heard)


async def _rest(visit: Visit, run_id: str, heard: bool) -> None:
    """Gives the run a few seconds, so that the next page can show what followed."""
    with suppress(TimeoutError):
        async with asyncio.timeout(SECONDS_TO_REST if heard else 0):
            await report.rested(visit.database, run_id, timedelta(0))
