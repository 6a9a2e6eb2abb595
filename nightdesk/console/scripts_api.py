"""The API's operations on scripts. A role in `script/<key>` covers one script."""

from typing import Annotated, Any

from fastapi import Query
from pydantic import Field

from nightdesk.acts import scripts as acts
from nightdesk.console import script_view
from nightdesk.console.api import NAMES_STATE, Admin, Anyone, Body, Reviewer, Viewer, make_router
from nightdesk.console.context import Skip
from store.kernel import publications
from store.kernel.report import ScriptReport, ScriptSummary
from store.reports import scripts
from store.reports.scripts import ScriptQuestion

router = make_router()


class QuestionAnswer(Body):
    answer: Any = Field(description="It has to fit the question's `json_schema`.")


class ScriptEffectAnswer(Body):
    answer: publications.Verdict


@router.get("/questions")
async def list_questions(
    visit: Anyone, limit: Annotated[int, Query(ge=1, le=100)] = 30, skip: Skip = 0
) -> list[ScriptQuestion]:
    """Those that scripts wait for, oldest first."""
    return (await script_view.questions(visit, limit, skip))[0]


@router.get("/scripts")
async def list_script_runs(
    visit: Anyone, limit: Annotated[int, Query(ge=1, le=1_000)] = 30, skip: Skip = 0
) -> list[ScriptSummary]:
    """Newest first."""
    return await visit.database.read(scripts.listed, visit.user.domains, limit, skip)


@router.get("/scripts/{script}/runs/{run_id}")
async def show_script_run(visit: Viewer, script: str, run_id: str) -> ScriptReport:
    """A question's `key` is its `id`, and never its token."""
    return await visit.database.read(script_view.shown_run, script, run_id, visit.user)


@router.post("/scripts/{script}/runs/{run_id}/questions/{question_id}")
async def answer_question(
    visit: Reviewer, script: str, run_id: str, question_id: str, body: QuestionAnswer
) -> ScriptReport:
    """Repeating an answer does nothing, and a different one is refused."""
    question = await visit.database.read(script_view.question_in, script, run_id, question_id)
    await acts.answer(visit.acts, question, body.answer)
    return await show_script_run(visit, script, run_id)


@router.post("/scripts/{script}/effects/{key}", dependencies=NAMES_STATE)
async def answer_for_script_effect(visit: Admin, script: str, key: str, body: ScriptEffectAnswer) -> ScriptReport:
    """Needs `seen`."""
    run, effect = await visit.database.read(script_view.effect_in, script, key)
    await acts.resolve_effect(visit.acts, run, effect, body.answer)
    return await show_script_run(visit, script, run.id)
