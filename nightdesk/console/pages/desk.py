"""The pages beside the review: a stored article, all that the day brought, and the edition's changes."""

from typing import Annotated

from fastapi import APIRouter, Form, HTTPException, Query, Response
from starlette.datastructures import FormData

from briefing.editorial.text import paragraphs, sentences
from briefing.failure import BadInput
from briefing.phrases import Phrase
from briefing.run.changes import Edit
from nightdesk.console.changes import compare
from nightdesk.console.context import Skip, Visit
from nightdesk.console.guards import Reviewer, Viewer
from nightdesk.console.renderer import go_on, page
from nightdesk.console.review_form import edit_of_button, make_edit, one_line
from nightdesk.console.review_view import open_draft, stored_article
from store.access import subjects
from store.reports import events
from store.reports.history import history_of
from store.runs import Run

router = APIRouter(prefix="/runs/{run}")

_LONGEST_SEARCH = 200


@router.get("/source")
async def source(visit: Viewer, run: str, url: str, quote: str = "", topic: str = "") -> Response:
    """With `topic`, each sentence is a button that puts it there: in place of `quote`, if that is given."""
    found = await visit.run(run)
    if not (article := await visit.database.read(stored_article, found, url)):
        raise HTTPException(404, Phrase("{run} has no stored text for that address", found.id))
    before, quoted, after = article.text.partition(quote) if quote else (article.text, "", "")
    shown = {"run": found.id, "article": article, "before": before, "quote": quoted, "after": after}
    under_review = await visit.database.read(open_draft, found) if topic else None
    if under_review and visit.user.may("reviewer", found.edition.domain):
        request, draft = under_review
        if its := next((each for each in draft.topics if each.id == topic and url in each.urls), None):
            replaced = next((n for n, each in enumerate(its.sentences, 1) if quote and each.quote == quote), None)
            lines = [sentences(each) for each in paragraphs(article.text)]
            choice = {"token": request.token, "topic": its, "replaced": replaced, "paragraphs": lines}
            return page(visit.request, "source", **shown, choice=choice)
    return page(visit.request, "source", **shown, choice=None)


@router.get("/events")
async def list_events(
    visit: Viewer,
    run: str,
    q: Annotated[str, Query(max_length=_LONGEST_SEARCH)] = "",
    skip: Skip = 0,
) -> Response:
    return await _events_page(visit, await visit.run(run), q, skip)


@router.get("/history")
async def show_history(visit: Viewer, run: str) -> Response:
    found = await visit.run(run)
    state = await visit.database.read(subjects.edition_state, found.edition)
    history = await visit.database.read(history_of, found.edition)
    return page(visit.request, "history", run=found, state=state, history=history, compare=compare)


@router.post("/edit")
async def edit(
    visit: Reviewer,
    run: str,
    q: Annotated[str, Form(max_length=_LONGEST_SEARCH)] = "",
    skip: Annotated[int | None, Form(ge=0, le=10**9)] = None,
) -> Response:
    """The list of events sends its `q` and `skip`, so that a slip there is answered on the same page."""
    found = await visit.run(run)
    try:
        act = await visit.acts.edit(found, _edit_in(await visit.request.form()))
        if act.refusal and act.refusal.reason == "bad_input":
            raise BadInput(act.refusal.detail)
    except BadInput as error:
        if skip is None:
            raise
        return await _events_page(visit, found, q, skip, str(error))
    return await go_on(visit, act, f"/runs/{act.run.id}/review", "edited")


def _edit_in(form: FormData) -> Edit:
    button = str(form.get("do"))
    if button == "add-article":
        return make_edit(promote=one_line(form.get("url", "")))
    if button == "add-topic":
        return make_edit(add_topic=form.get("line:title", ""), text=form.get("line:text", ""))
    if not (pressed := edit_of_button(button, form)):
        raise BadInput(Phrase("that button is not on this page"))
    return pressed


async def _events_page(visit: Visit, run: Run, q: str, skip: int, problem: str | None = None) -> Response:
    state = await visit.database.read(subjects.edition_state, run.edition)
    under_review = await visit.database.read(open_draft, run)
    return page(
        visit.request,
        "events",
        422 if problem else 200,
        run=run,
        path=f"/runs/{run.id}/events",
        problem=problem,
        state=state,
        topics=under_review[1].topics if under_review else (),
        day=await visit.database.read(events.search, run, q, skip),
        q=q,
        skip=skip,
        per_page=events.PAGE,
    )
