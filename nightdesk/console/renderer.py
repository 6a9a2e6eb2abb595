"""Fills the console's templates. Everything that goes into one is escaped."""

import asyncio
import re
import secrets
from datetime import datetime, timedelta
from functools import cache
from hashlib import sha256
from pathlib import Path, PurePosixPath
from urllib.parse import urlencode, urlunsplit

from babel.dates import format_timedelta
from fastapi import HTTPException, Request, Response
from fastapi.responses import HTMLResponse, RedirectResponse
from jinja2 import Environment, FileSystemLoader, StrictUndefined

from activities.phrasebook import CATALOGUES, ConsolePhrasebook, Phrasebook, phrasebook_for
from activities.targets.site.pages import pages
from activities.targets.site.records import Records, SiteError
from activities.targets.site.text import host, link_to_quote, printable, web_link
from briefing.edition import Parcel
from briefing.failure import BadInput
from briefing.languages import accepted
from briefing.phrases import Phrase
from kernel.messages import domain_of_script
from nightdesk.acts.door import Done
from nightdesk.console.answer_form import fields_of
from nightdesk.console.changes import changed_words
from nightdesk.console.context import Visit, console_of
from nightdesk.console.guards import SESSION_COOKIE, form_token
from store.reviews.approval import ActRefusal

TEMPLATES = Path(__file__).parent / "templates"
STYLE = Path(__file__).parent / "static" / "console.css"
OWN_PAGE = re.compile(r"/(\w[\w./?=&%-]*)?", re.ASCII)
LANGUAGE_COOKIE = "nightdesk_language"

_PLACE = re.compile(r"([a-z]{1,20})(?:-([0-9]{1,6}))?")
"""A place's name, and a row of it."""
_SITE_TYPES = {".html": "text/html", ".css": "text/css"}
# A domain's own templates may hold anything. Nothing in them runs here, or posts, or loads from elsewhere.
_SITE_POLICY = (
    "sandbox allow-same-origin; default-src 'none'; style-src 'self' 'unsafe-inline'; img-src data:; "
    "frame-ancestors 'none'"
)


def phrasebook_of(request: Request) -> Phrasebook:
    """The reader's choice comes before the browser's."""
    chosen = request.cookies.get(LANGUAGE_COOKIE, "")
    return phrasebook_for([chosen, *accepted(request.headers.get("accept-language", ""))], ConsolePhrasebook)


def page(request: Request, template: str, status: int = 200, /, **variables: object) -> HTMLResponse:
    at = request.query_params.get("at", "")
    shared = {
        "user": getattr(request.state, "user", None),
        "csrf": form_token(request.cookies.get(SESSION_COOKIE, "")),
        "nonce": secrets.token_hex(16),
        "path": request.url.path,
        "done": request.query_params.get("done"),
        "result": request.query_params.get("result"),
        "at": at,
        "place": (found[1], int(found[2] or 0)) if (found := _PLACE.fullmatch(at)) else ("", 0),
        "heard": was_heard(request),
        "problem": None,
        "now": console_of(request).database.clock(),
    }
    filled = _environment(phrasebook_of(request)).get_template(f"{template}.html").render(shared | variables)
    return HTMLResponse(printable(filled), status)


async def site_page(visit: Visit, parcel: Parcel, file: str) -> Response:
    """A file of the site, as it would be with only this edition on it."""
    # With its public address, the links would lead to the real site.
    briefing = parcel.briefing.model_copy(update={"site_url": None})
    records = Records.only(parcel.model_copy(update={"briefing": briefing}))
    try:
        files = await asyncio.to_thread(pages, records, list(records), visit.acts.workspace.templates(briefing.domain))
    except SiteError as error:
        raise BadInput(str(error)) from None
    if not files.get(file):
        raise HTTPException(404, Phrase("there is no such page in this copy of the site"))
    kind = _SITE_TYPES.get(PurePosixPath(file).suffix, "text/plain")
    return Response(files[file], media_type=kind, headers={"Content-Security-Policy": _SITE_POLICY})


def go_to(
    path: str, done: str | None = None, *, heard: bool = True, anchor: str = "", **about: str
) -> RedirectResponse:
    """`done` names a fixed message for the next page. A second one says if Temporal did not hear of the act."""
    asked = {"done": done, "unheard": "" if heard else "1", **about}
    query = urlencode({name: text for name, text in asked.items() if text})
    return RedirectResponse(urlunsplit(("", "", path, query, anchor)), 303)


def go_back(visit: Visit, path: str, result: str, place: str, *, heard: bool = True, **about: str) -> RedirectResponse:
    """To a place on the page, where the macro `outcome` shows `result`. In a list, the form names its row."""
    row = str(visit.request.state.form.get("row", ""))
    at = f"{place}-{row}" if _PLACE.fullmatch(f"{place}-{row}") else place
    # That Temporal did not hear is said at the top, and matters more.
    return go_to(path, heard=heard, anchor="outcome" if heard else "", result=result, at=at, **about)


async def go_on(visit: Visit, act: Done, path: str, done: str | None, place: str | None = None) -> RedirectResponse:
    """After an act on an edition: its refusal, or else the next page once the run has had a moment to come to rest."""
    if act.refusal:
        raise HTTPException(status_of(act.refusal), act.refusal.detail)
    await visit.wait_for(act.wake)
    if done and place:
        return go_back(visit, path, done, place, heard=act.wake.heard)
    return go_to(path, done, heard=act.wake.heard)


def status_of(refusal: ActRefusal) -> int:
    return 422 if refusal.reason == "bad_input" else 409


def was_heard(request: Request) -> bool:
    return "unheard" not in request.query_params


@cache
def _environment(phrasebook: Phrasebook) -> Environment:
    def duration(seconds: float, *, add_direction: bool = False) -> str:
        length = timedelta(seconds=seconds)
        return format_timedelta(length, threshold=1.5, add_direction=add_direction, locale=phrasebook.locale)

    def span(start: datetime, end: datetime) -> str:
        """As in “3 hours ago”, seen from `start`."""
        seconds = (end - start).total_seconds()
        return duration(seconds if abs(seconds) >= 1 else -1, add_direction=True)

    environment = Environment(
        loader=FileSystemLoader(TEMPLATES),
        autoescape=True,
        undefined=StrictUndefined,
        lstrip_blocks=True,
        extensions=["jinja2.ext.i18n"],
        finalize=phrasebook.say,  # So only a phrase inside a larger expression needs the filter `say`.
    )
    environment.install_gettext_translations(phrasebook.translations, newstyle=True)  # type: ignore[attr-defined]
    environment.filters |= {"say": phrasebook.say, "term": lambda name: phrasebook.format_field(name, "term")}
    environment.filters |= {
        "duration": duration,
        "moment": _moment,
        "dollars": _dollars,
        "host": host,
        "web_link": web_link,
    }
    environment.globals |= {
        "language": phrasebook.language,
        "languages": {tag: phrasebook_for([tag]).own_name for tag in CATALOGUES},
        "span": span,
        "fields_of": fields_of,
        "domain_of_script": domain_of_script,
        "changed_words": changed_words,
        "link_to_quote": link_to_quote,
        "style_version": sha256(STYLE.read_bytes()).hexdigest()[:8],
    }
    return environment


def _moment(time: datetime) -> str:
    return f"{time:%Y-%m-%d %H:%M:%S} UTC"


def _dollars(usd: float) -> str:
    return f"US${usd:,.{4 if 0 < usd < 1 else 2}f}"
