"""Setting up a domain, and its settings. Each form is answered at its own place in the page."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Annotated, Any
from urllib.parse import urlsplit

from fastapi import APIRouter, Depends, Response
from pydantic import ValidationError
from starlette.datastructures import FormData, UploadFile

from briefing.failure import BadInput
from briefing.ids import Edition
from briefing.languages import accepted
from briefing.phrases import Phrase
from briefing.policy.changes import ARXIV, PolicyChange, lets_all_pass, search_servers, settings_of
from briefing.policy.examples import is_address
from briefing.policy.sources import Source
from briefing.run.status import RunStatus
from briefing.sources import SourceRecord
from nightdesk.acts import policies
from nightdesk.acts.policies import Saved
from nightdesk.console.context import MAX_BODY_BYTES, Skip, Visit
from nightdesk.console.guards import Admin, Guard, Reviewer, Viewer
from nightdesk.console.pages.queue import today_of
from nightdesk.console.renderer import go_to, page, phrasebook_of
from nightdesk.errors import ActDeclined, NotWritten
from nightdesk.setup.opml import MAX_OPML_BYTES, feeds_in_opml
from nightdesk.setup.policy_file import PolicyFile
from nightdesk.setup.preview import Preview, previewed
from nightdesk.setup.sources import can_look_at, look_at
from nightdesk.setup.zones import likely_zone, zone_choices
from settle import fingerprint
from store import policy_files
from store.access import subjects
from store.access.users import Role
from store.database import Transaction
from store.memory.sources import recall_source, source_records
from store.runs import recent_runs

router = APIRouter()
_with_upload = APIRouter(max_body_size=MAX_OPML_BYTES + MAX_BODY_BYTES)

Uploader = Annotated[Visit, Depends(Guard("console", Role.ADMIN, files=1))]

_SOURCES_A_PAGE = 20
_HEADLINES = 3
_MOST_FAULTS = 20
_KEYS = ("name", "about", "timezone", "draft_at", "publish_at", "subscribe_url")
_NAME_IN = "name:"
_TOO_MANY = Phrase("that is too many at once. Put a long list of feeds into an OPML file")


@dataclass(frozen=True)
class FormOutcome:
    """What came of a form, for the part of the page that it is `at`."""

    at: str = ""
    done: str = ""
    problem: str | None = None
    by_hand: NotWritten | None = None
    faults: list[tuple[str, str]] = field(default_factory=list)
    typed: dict[str, Any] = field(default_factory=dict)
    preview: Preview | None = None

    def refused(self, error: BadInput | ActDeclined) -> "FormOutcome":
        return replace(self, problem=str(error), by_hand=error if isinstance(error, NotWritten) else None)


@dataclass(frozen=True)
class _ShownSource:
    source: Source
    record: SourceRecord
    headlines: list[str]
    items: int
    can_look: bool

    @property
    def anchor(self) -> str:
        return _anchor(self.source.name)


def status_for(error: Exception) -> int:
    return 422 if isinstance(error, BadInput) else 409


def change_of(**fields: Any) -> PolicyChange:
    try:
        return PolicyChange.model_validate(fields)
    except ValidationError:
        raise BadInput(_TOO_MANY) from None


@router.get("/new-domain")
async def new(visit: Admin) -> Response:
    zone = likely_zone(accepted(visit.request.headers.get("accept-language", "")))
    return await _new_page(visit, FormOutcome(typed={"timezone": zone}))


@_with_upload.post("/domains")
async def create(visit: Uploader) -> Response:
    form = await visit.request.form()
    keys = {key: _text(form, key) for key in ("name", "about", "timezone")}
    answer = FormOutcome("new", typed=dict(keys))
    try:
        saved = await policies.create(visit.acts, change_of(**keys, **await _new_sources(form, answer)))
    except (BadInput, ActDeclined) as error:
        return await _new_page(visit, answer.refused(error), status_for(error))
    if saved.left_out or answer.faults:
        return await _settings_page(
            visit, saved.domain, _with_left_out(FormOutcome("top", "created", faults=answer.faults), saved)
        )
    return go_to(f"/domains/{saved.domain}/settings", at="top", result="created")


@router.get("/domains/{domain}/settings")
async def show(
    visit: Viewer,
    domain: str,
    at: str = "",
    result: str = "",
    add: str = "",
    skip: Skip = 0,
) -> Response:
    return await _settings_page(
        visit, await visit.domain(domain), FormOutcome(at, result, typed={"sites": add}), skip=skip
    )


@_with_upload.post("/domains/{domain}/settings/sources")
async def add_sources(visit: Uploader, domain: str) -> Response:
    domain, answer = await visit.domain(domain), FormOutcome("add")
    try:
        change = change_of(**await _new_sources(await visit.request.form(), answer))
        saved = await policies.tune(visit.acts, domain, change)
    except (BadInput, ActDeclined) as error:
        return await _settings_page(visit, domain, answer.refused(error), status_for(error))
    if saved.left_out or answer.faults:
        partly = FormOutcome("add", "added" if saved.summary else "", faults=answer.faults)
        return await _settings_page(visit, domain, _with_left_out(partly, saved), 200 if saved.summary else 422)
    return _back(domain, "add", "added" if saved.summary else "unchanged")


@router.post("/domains/{domain}/settings/source")
async def change_source(visit: Admin, domain: str, skip: Skip = 0) -> Response:
    domain, form = await visit.domain(domain), await visit.request.form()
    name, button = _text(form, "source"), _text(form, "do")
    if button in ("read", "read-new"):
        policy = (await asyncio.to_thread(PolicyFile.read, visit.acts.workspace, domain)).policy
        known = await visit.database.read(source_records, domain)
        shown = policy.listed_sources[::-1][skip : skip + _SOURCES_A_PAGE]
        await look_at(
            visit.database, domain, policy, [name] if name else [s.name for s in shown if s.name not in known]
        )
        return _back(domain, _anchor(name) if name else "sources", "", skip)
    asked = (
        {button: [name]}
        if button in ("mute", "unmute", "remove_sources")
        else {"weights": {name: _text(form, "weight")}}
    )
    answer = FormOutcome(_anchor(name), typed={"weight": _text(form, "weight")})
    return await _save(visit, domain, asked, answer, skip, then="sources" if button == "remove_sources" else None)


@router.post("/domains/{domain}/settings/subject")
async def change_subject(visit: Admin, domain: str) -> Response:
    domain, form = await visit.domain(domain), await visit.request.form()
    was, now = ([_normal(str(each)) for each in form.getlist(name)] for name in ("was_example", "example"))
    # A list of addresses is as many examples.
    now = [each for text in now for each in (text.split() if all(map(is_address, text.split())) else [text])]
    lists = {
        "add_examples": [each for each in now if each not in was],
        "remove_examples": [e for e in was if e not in now],
    }
    asked = _changed(form) | lists
    answer = FormOutcome("subject", typed=asked)
    if _text(form, "do") != "preview":
        return await _save(visit, domain, asked, answer)
    try:
        preview = await previewed(visit.acts.workspace, visit.database, domain, change_of(**asked))
    except BadInput as error:
        return await _settings_page(visit, domain, answer.refused(error), 422)
    return await _settings_page(visit, domain, replace(answer, preview=preview))


@router.post("/domains/{domain}/settings/times")
async def change_times(visit: Admin, domain: str) -> Response:
    form = await visit.request.form()
    asked = _changed(form)
    # After an outage the same times are saved again, only to tell Temporal.
    return await _save(
        visit,
        await visit.domain(domain),
        asked or {"draft_at": _text(form, "draft_at")},
        FormOutcome("times", typed=asked),
    )


@router.post("/domains/{domain}/settings/tags")
async def change_tag(visit: Admin, domain: str) -> Response:
    form = await visit.request.form()
    changed = _changed(form, [name for name in form if name.startswith(_NAME_IN)])
    translations = {name.removeprefix(_NAME_IN): text for name, text in changed.items()}
    tag = {"id": _text(form, "id") or None, **_changed(form, ("name", "about")), "translations": translations}
    asked: dict[str, Any] = (
        {"remove_tags": [_text(form, "id")]} if _text(form, "do") == "remove" else {"set_tags": [tag]}
    )
    return await _save(visit, await visit.domain(domain), asked, FormOutcome("tags", typed={"tag": tag}))


@router.post("/domains/{domain}/settings/subscribing")
async def change_subscribing(visit: Admin, domain: str) -> Response:
    asked = _changed(await visit.request.form())
    return await _save(visit, await visit.domain(domain), asked, FormOutcome("subscribing", typed=asked))


@router.post("/domains/{domain}/rules")
async def change_rules(visit: Reviewer, domain: str) -> Response:
    form = await visit.request.form()
    asked = {key: [_text(form, key)] for key in ("remove_include", "remove_exclude") if key in form}
    if (button := _text(form, "do")) in ("add_include", "add_exclude"):
        asked = {button: [_text(form, "words")]}
    return await _save(
        visit, await visit.domain(domain), asked, FormOutcome("rules", typed={"words": _text(form, "words")})
    )


router.include_router(_with_upload)


async def _save(
    visit: Visit, domain: str, asked: dict[str, Any], answer: FormOutcome, skip: int = 0, then: str | None = None
) -> Response:
    try:
        saved = await policies.tune(visit.acts, domain, change_of(**asked))
    except (BadInput, ActDeclined) as error:
        return await _settings_page(visit, domain, answer.refused(error), status_for(error), skip)
    said = "unsynced" if saved.schedule_is_behind else "saved" if saved.summary else "unchanged"
    return _back(domain, then or answer.at, said, skip)


def _back(domain: str, at: str, said: str, skip: int = 0) -> Response:
    return go_to(f"/domains/{domain}/settings", anchor=at, at=at, result=said, skip=str(skip or ""))


def _text(form: FormData, name: str) -> str:
    return _normal(value) if isinstance(value := form.get(name), str) else ""


def _normal(text: str) -> str:
    return text.replace("\r\n", "\n").strip()


def _changed(form: FormData, keys: Sequence[str] = _KEYS) -> dict[str, Any]:
    """Only what its author changed, so that saving again after a refusal undoes nothing of another's."""
    return {key: _text(form, key) for key in keys if key in form and _text(form, key) != _text(form, f"was_{key}")}


async def _new_sources(form: FormData, answer: FormOutcome) -> dict[str, Any]:
    """It notes in `answer` what was typed, and the file's feeds, which a browser would not send again."""
    typed = answer.typed
    typed.update({name: _text(form, name) for name in ("sites", "feeds", "query", "server", "other_server")})
    if isinstance(upload := form.get("opml"), UploadFile) and upload.filename:
        feeds, complaints = await asyncio.to_thread(feeds_in_opml, upload.file, upload.filename)
        typed["feeds"] = "\n".join([*typed["feeds"].split(), *feeds])
        answer.faults.extend(("", each) for each in complaints)
    search = {"query": typed["query"], "server": typed["other_server"] or typed["server"]}
    searches = [search] if typed["query"] or typed["other_server"] else []
    sites = [each.strip(",;，、") for each in typed["sites"].split()]
    return {"add_sites": list(filter(None, sites)), "add_feeds": typed["feeds"].split(), "add_searches": searches}


def _with_left_out(answer: FormOutcome, saved: Saved) -> FormOutcome:
    faults = [(each.given, each.why) for each in saved.left_out[:_MOST_FAULTS]]
    typed = {"sites": "\n".join(each.given for each in saved.left_out)}
    return replace(answer, faults=[*faults, *answer.faults], typed=typed)


def _anchor(source: str) -> str:
    return f"source-{fingerprint(ascii(source))[:10]}"


def _choices(visit: Visit, zone: str, servers: list[str]) -> dict[str, Any]:
    locale = phrasebook_of(visit.request).locale
    hosts = {url: urlsplit(url).netloc for url in servers if url != ARXIV}
    return {"zones": zone_choices(locale, visit.database.clock(), zone), "servers": hosts, "arxiv": ARXIV}


async def _new_page(visit: Visit, answer: FormOutcome, status: int = 200) -> Response:
    state = await visit.database.read(subjects.of_domains().state)
    writable = policy_files.is_writable(visit.acts.workspace.policy_file("-"))
    choices = await asyncio.to_thread(_choices, visit, "UTC", list(search_servers(None)))
    return page(visit.request, "new-domain", status, answer=answer, state=state, writable=writable, **choices)


async def _settings_page(visit: Visit, domain: str, answer: FormOutcome, status: int = 200, skip: int = 0) -> Response:
    workspace = visit.acts.workspace
    file = await asyncio.to_thread(PolicyFile.read, workspace, domain)
    policy, listed = file.policy, list(dict.fromkeys(reversed(file.policy.listed_sources)))
    skip = min(skip, (len(listed) - 1) // _SOURCES_A_PAGE * _SOURCES_A_PAGE)

    def shown(tx: Transaction, source: Source) -> _ShownSource:
        record, copy = recall_source(tx, domain, source.name)
        items = copy.listing.items if copy else ()
        newest = sorted(items, key=lambda item: -item.published.timestamp() if item.published else 0)
        headlines = [item.title or item.url for item in newest[:_HEADLINES]]
        return _ShownSource(source, record, headlines, len(items), can_look_at(source, policy))

    def read(tx: Transaction) -> dict[str, Any]:
        sources = [shown(tx, each) for each in listed[skip : skip + _SOURCES_A_PAGE]]
        waiting = next(iter(recent_runs(tx, domain, RunStatus.WAITING_FOR_HUMAN, 1)), None)
        today = Edition(domain=domain, day=tx.now.astimezone(policy.zone).date())
        return {
            "state": file.state(tx),
            "sources": sources,
            "history": policies.history(tx, domain),
            "today": today_of(tx, domain, policy),
            "edition": today.id,
            "waiting": waiting and (waiting.id, subjects.edition_state(tx, waiting.edition)),
            "has_run": bool(recent_runs(tx, domain, None, 1)),
            **_choices(visit, policy.timezone, list(search_servers(policy))),
        }

    found = await visit.database.read(read)
    if answer.at.startswith("source-") and answer.at not in [each.anchor for each in found["sources"]]:
        answer = replace(answer, at="sources")
    if answer.preview and visit.acts.seen:
        found["state"] = visit.acts.seen  # A preview is no sight of what another has saved meanwhile.
    return page(
        visit.request,
        "settings",
        status,
        domain=domain,
        path=f"/domains/{domain}/settings",
        settings=settings_of(policy),
        answer=answer,
        writable=policy_files.is_writable(workspace.policy_file(domain)),
        other_languages=policy.languages[1:],
        all_pass=lets_all_pass(policy),
        has_model=bool(policy.local_models.embeddings),
        skip=skip,
        step=_SOURCES_A_PAGE,
        total=len(listed),
        **found,
    )
