"""The review of a draft, and its preview."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from fastapi import APIRouter, HTTPException, Response

from briefing.edition import Briefing, Parcel
from briefing.failure import BadInput
from briefing.phrases import Phrase
from briefing.plain_text import plain_line
from briefing.run.editor import topic_named
from briefing.run.review import ReviewAnswer
from nightdesk.acts.door import Done
from nightdesk.console import review_form
from nightdesk.console.changes import compare
from nightdesk.console.context import Visit
from nightdesk.console.guards import Reviewer, Viewer
from nightdesk.console.renderer import go_to, page, site_page, status_of, was_heard
from nightdesk.console.review_form import FormLine, ReviewForm, make_edit, one_line
from nightdesk.console.review_view import ReviewView, form_named, next_version, open_draft, review_view
from nightdesk.temporal.waker import Wake
from store import reviews, values
from store.reviews.approval import ActRefusal
from store.runs import Run

router = APIRouter(prefix="/runs/{run}")

_LONGEST_REASON = 2_000
_ANSWERS = {"approve": "approved", "reject": "rejected", "more-evidence": "reread"}
_HOLDS = {"hold": "held", "release": "released"}


@dataclass(frozen=True)
class _Posted:
    """The review page as it came back."""

    token: str
    seen: ReviewForm
    stale: bool
    typed: Mapping[FormLine, str] = field(default_factory=dict)
    url: str = ""
    reason: str = ""
    at: str = ""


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
    if button == "save" and form.get("q"):  # Enter, in the field for a search.
        button = "search"
    if not (named := await visit.database.read(form_named, found, token)):
        raise HTTPException(409, Phrase("the token of this page is no longer good, so nothing was done"))
    request, seen = named
    url, reason = one_line(form.get("url", "")), one_line(form.get("reason", ""))
    posted = _Posted(
        token, seen, request.outcome is not None, seen.typed_in(form), url, reason, str(form.get("at", ""))
    )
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
    if not refusal and (elsewhere := _page_asked_for(button, form, seen.draft)):
        return go_to(f"/runs/{found.id}/{elsewhere[0]}", None, heard=heard, **elsewhere[1])
    if not (refusal or left_over):
        now = await visit.database.read(open_draft, found)
        place = _place_after(button, seen.draft, now[1]) if now and done in ("edited", *_HOLDS.values()) else None
        there = {"at": place, "anchor": f"place-{place}"} if place else {}
        return go_to(f"/runs/{found.id}/review", done, heard=heard, **there)
    view = await visit.database.read(review_view, await visit.run(found.id))
    return _review_page(visit, view, None if refusal else done, heard, posted, refusal)


@router.get("/preview/{file}")
async def preview(visit: Viewer, run: str, file: str) -> Response:
    """The site's own pages, as they would be with only this draft on them."""
    found = await visit.run(run)
    if not (requests := await visit.database.read(reviews.requests_of, found.id)):
        raise HTTPException(404, Phrase("{run} has no draft yet", found.id))
    request = requests[-1]
    draft = await visit.database.read(values.load, request.digest, Briefing)
    version, corrected = await visit.database.read(next_version, found, request)
    parcel = Parcel(
        key=request.digest,
        kind="published",
        version=version,
        digest=request.digest,
        authorised_at=request.opened_at,
        corrected=corrected,
        briefing=draft,
    )
    return await site_page(visit, parcel, file)


async def _carry_out(
    visit: Visit, run: Run, posted: _Posted, button: str, form: Mapping[str, object]
) -> tuple[Done, str | None]:
    """With the name of the message for the next page."""
    act, _, subject = button.partition(":")
    reason = plain_line(posted.reason, Phrase("the reason"), _LONGEST_REASON) or None
    # An approval is of the text that was shown, so whatever was typed has to be saved and read first.
    if act in _ANSWERS and (act == "reject" or not (posted.typed or posted.url)):
        at = subject or posted.at or None if act == "approve" else None
        if button == "approve:" and not at:
            raise BadInput(Phrase("choose the time at which it is to go out"))
        answer = {"token": posted.token, "action": act, "reviewer": visit.user.name, "reason": reason, "at": at}
        return await visit.acts.answer(run, ReviewAnswer.model_validate(answer)), _ANSWERS[act]
    edits = posted.seen.edits(posted.typed, button, form)
    edits += [make_edit(promote=url) for url in posted.url.split()]
    drop = [subject] if act == "drop-source" else []
    # Of a stale page nothing is taken, and it is `amend` that says why.
    if act in _HOLDS and not posted.stale:
        await visit.acts.hold(run, subject, release=act == "release")
    if not (edits or drop or posted.stale):
        return Done(run, None, Wake()), _HOLDS.get(act, "unchanged")
    amended = await visit.acts.amend(run, posted.token, edits, drop, reason)
    return amended, "saved-instead" if act in _ANSWERS else "edited"


def _page_asked_for(button: str, form: Mapping[str, object], seen: Briefing) -> tuple[str, dict[str, str]] | None:
    """These are buttons and not links, so that what was typed is saved before the page is left."""
    match button.split(":", 3):
        case ["search"]:
            return "events", {"q": one_line(form.get("q", ""))}
        case ["tune", *url]:
            return "tune", {"url": ":".join(url)}
        case ["choose", topic, number, url]:
            quotes = {str(n): each.quote for n, each in enumerate(topic_named(seen.topics, topic).sentences, 1)}
            return "source", {"url": url, "topic": topic, "quote": quotes.get(number, "")}
    return None


def _place_after(button: str, seen: Briefing, now: Briefing) -> str | None:
    """Where the editor was working: at the button, or else at the first thing that it changed."""
    act, _, subject = button.partition(":")
    ids = [each.id for each in now.topics]
    if act in _HOLDS:
        return "others"
    if (topic := subject.partition(":")[0]) in ids:
        return topic
    changes = [each for each in compare(seen, now) if each.place]
    if place := next((each.place for each in changes if each.kind != "removed"), None):
        return place
    gone = next((n for n, each in enumerate(seen.topics) if each.id not in ids), None)
    return None if gone is None else ids[min(gone, len(ids) - 1)]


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
    kept, homeless = review_form.carried_over(posted.typed if posted else {}, view.form)
    response = page(
        visit.request,
        "review",
        status_of(refusal) if refusal else 200,
        view=view,
        run=view.report,
        problem=refusal.detail if refusal and (not overtaken or refusal.reason == "conflict") else None,
        posted=posted,
        overtaken=overtaken,
        missed=compare(posted.seen.draft, view.draft) if posted and overtaken and view.draft else None,
        kept=kept,
        homeless=homeless,
        done=done,
        heard=heard,
    )
    if not (posted or view.draft):
        response.headers["Refresh"] = "3"
    return response
