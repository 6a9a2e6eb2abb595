"""The review of a draft, with its stored sources and its preview."""

import asyncio
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import PurePosixPath

from fastapi import APIRouter, HTTPException, Response

from activities.targets.site.pages import render
from activities.targets.site.records import SiteError
from briefing.edition import Briefing, Parcel
from briefing.failure import BadInput
from briefing.phrases import Phrase
from briefing.plain_text import plain_line
from briefing.run.review import ReviewAnswer
from nightdesk.acts.door import Done
from nightdesk.console import review_form
from nightdesk.console.changes import compare
from nightdesk.console.context import Visit
from nightdesk.console.guards import Reviewer, Viewer
from nightdesk.console.renderer import go_to, page, status_of, was_heard
from nightdesk.console.review_form import FormLine, one_line
from nightdesk.console.review_view import ReviewView, draft_named, review_view, stored_article
from nightdesk.temporal.waker import Wake
from store import reviews, values
from store.reviews.approval import ActRefusal
from store.runs import Run

router = APIRouter(prefix="/runs/{run}")

_LONGEST_REASON = 2_000
_RUNNERS_UP_SHOWN = 15
_ANSWERS = {"approve": "approved", "reject": "rejected", "more-evidence": "reread"}
_HOLDS = {"hold": "held", "release": "released"}
_PREVIEW_TYPES = {".html": "text/html", ".css": "text/css"}
# A domain's own templates may hold anything. Nothing in them runs here, or posts, or loads from elsewhere.
_PREVIEW_POLICY = (
    "sandbox allow-same-origin; default-src 'none'; style-src 'self' 'unsafe-inline'; img-src data:; "
    "frame-ancestors 'none'"
)


@dataclass(frozen=True)
class _Posted:
    """The review page as it came back."""

    token: str
    seen: Briefing
    stale: bool
    typed: Mapping[FormLine, str] = field(default_factory=dict)
    url: str = ""
    reason: str = ""


@router.get("/review")
async def show(visit: Viewer, run: str) -> Response:
    view = await visit.database.read(review_view, await visit.run(run))
    done, heard = visit.request.query_params.get("done"), was_heard(visit.request)
    if view.is_decided:
        return go_to(f"/runs/{view.report.run_id}", done, heard=heard)
    return _review_page(visit, view, done, heard)


@router.post("/review")
async def answer(visit: Reviewer, run: str) -> Response:
    found, form = await visit.run(run), await visit.request.form()
    token, button = str(form.get("token", "")), str(form.get("do", "save"))
    if not (named := await visit.database.read(draft_named, found, token)):
        raise HTTPException(409, Phrase("the token of this page is no longer good, so nothing was done"))
    request, seen = named
    url, reason = one_line(form.get("url", "")), one_line(form.get("reason", ""))
    typed = review_form.typed_in(form, seen, request.revision)
    posted = _Posted(token, seen, request.outcome is not None, typed, url, reason)
    try:
        act, done = await _carry_out(visit, found, posted, button, form)
    except BadInput as error:
        act, done = Done(found, ActRefusal("bad_input", str(error)), Wake()), None
    await visit.wait_for(act.wake)
    refusal, heard = act.refusal, act.wake.heard
    # A redirect would lose what was typed and not saved.
    if done == "rejected" and not refusal:
        posted = replace(posted, reason="")
        left_over = bool(posted.typed or posted.url)
    else:
        left_over = bool(posted.reason) and done in (*_HOLDS.values(), "unchanged")
    if not (refusal or left_over):
        return go_to(f"/runs/{found.id}/review", done, heard=heard)
    view = await visit.database.read(review_view, await visit.run(found.id))
    return _review_page(visit, view, None if refusal else done, heard, posted, refusal)


@router.get("/source")
async def source(visit: Viewer, run: str, url: str, quote: str = "") -> Response:
    found = await visit.run(run)
    if not (article := await visit.database.read(stored_article, found, url)):
        raise HTTPException(404, Phrase("{run} has no stored text for that address", found.id))
    before, quoted, after = article.text.partition(quote) if quote else (article.text, "", "")
    return page(visit.request, "source", run=found.id, article=article, before=before, quote=quoted, after=after)


@router.get("/preview/{file}")
async def preview(visit: Viewer, run: str, file: str) -> Response:
    """The site's own pages, as they would be with only this draft on them."""
    found = await visit.run(run)
    if not (requests := await visit.database.read(reviews.requests_of, found.id)):
        raise HTTPException(404, Phrase("{run} has no draft yet", found.id))
    request, day = requests[-1], found.edition.day
    draft = await visit.database.read(values.load, request.digest, Briefing)
    # With its public address, the preview's links would lead to the real site.
    parcel = Parcel(
        key=request.digest,
        kind="published",
        version=1,
        digest=request.digest,
        authorised_at=request.opened_at,
        corrected=found.corrects is not None,
        briefing=draft.model_copy(update={"site_url": None}),
    )
    try:
        files = await asyncio.to_thread(render, {day: parcel}, [day], visit.acts.workspace.templates(draft.domain))
    except SiteError as error:
        raise BadInput(str(error)) from None
    kind = _PREVIEW_TYPES.get(PurePosixPath(file).suffix, "text/plain")
    if not files.get(file):
        raise HTTPException(404, Phrase("the preview has no such page"))
    return Response(files[file], media_type=kind, headers={"Content-Security-Policy": _PREVIEW_POLICY})


async def _carry_out(
    visit: Visit, run: Run, posted: _Posted, button: str, form: Mapping[str, object]
) -> tuple[Done, str | None]:
    """With the name of the message for the next page."""
    act, _, subject = button.partition(":")
    reason = plain_line(posted.reason, Phrase("the reason"), _LONGEST_REASON) or None
    # An approval is of the text that was shown, so whatever was typed has to be saved and read first.
    if act in _ANSWERS and (act == "reject" or not (posted.typed or posted.url)):
        given = ReviewAnswer.model_validate(
            {"token": posted.token, "action": act, "reviewer": visit.user.name, "reason": reason}
        )
        return await visit.acts.answer(run, given), _ANSWERS[act]
    edits = [line.edit(text) for line, text in posted.typed.items()]
    if pressed := review_form.edit_of_button(button, form, posted.seen):
        edits.append(pressed)
    drop = [subject] if act == "drop-source" else []
    add = posted.url.split()
    # Of a stale page nothing is taken, and it is `amend` that says why.
    if act in _HOLDS and not posted.stale:
        await visit.acts.hold(run, subject, release=act == "release")
    if not (edits or drop or add or posted.stale):
        return Done(run, None, Wake()), _HOLDS.get(act, "unchanged")
    amended = await visit.acts.amend(run, posted.token, edits, drop, add, reason)
    return amended, "saved-instead" if act in _ANSWERS else "edited"


def _review_page(
    visit: Visit,
    view: ReviewView,
    done: str | None,
    heard: bool,
    posted: _Posted | None = None,
    refusal: ActRefusal | None = None,
) -> Response:
    closed = {each.token: each for each in view.report.reviews if each.outcome}
    overtaken = closed.get(posted.token) if posted and refusal else None
    kept, homeless = review_form.carried_over(posted.typed if posted else {}, view.draft)
    response = page(
        visit.request,
        "review",
        status_of(refusal) if refusal else 200,
        view=view,
        run=view.report,
        most_runners_up=_RUNNERS_UP_SHOWN,
        lines_of=review_form.lines_of,
        problem=refusal.detail if refusal and (not overtaken or refusal.reason == "conflict") else None,
        posted=posted,
        overtaken=overtaken,
        missed=compare(posted.seen, view.draft) if posted and overtaken and view.draft else None,
        kept=kept,
        homeless=homeless,
        done=done,
        heard=heard,
    )
    if not (posted or view.draft):
        response.headers["Refresh"] = "3"
    return response
