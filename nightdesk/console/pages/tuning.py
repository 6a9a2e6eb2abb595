"""From an article of a draft: muting its site or its subject, or following its story."""

import asyncio
from dataclasses import dataclass, replace

from fastapi import APIRouter, HTTPException, Response

from briefing.editorial.subject.filters import Filter
from briefing.editorial.subject.labels import labels_of
from briefing.editorial.text.profiles import sample_of
from briefing.failure import BadInput
from briefing.news import Article
from briefing.phrases import Phrase
from briefing.policy.changes import ARXIV, lets_all_pass, search_servers
from briefing.policy.runs import Tool
from briefing.run.state import CANDIDATES, EVENTS, EVIDENCE
from briefing.run.status import RunStatus
from briefing.sources.identity import host_of
from nightdesk.acts import policies
from nightdesk.console.context import FormText, Visit
from nightdesk.console.guards import Reviewer, Viewer
from nightdesk.console.pages.settings import FormOutcome, change_of, status_for
from nightdesk.console.renderer import go_on, go_to, page
from nightdesk.errors import ActDeclined
from nightdesk.setup.policy_file import PolicyFile
from store import policy_files, values
from store.access import subjects
from store.database import Transaction
from store.runs import Run, checkpoints

router = APIRouter(prefix="/runs/{run}/tune")


@dataclass(frozen=True)
class _Story:
    article: Article
    rules: dict[str, str]
    """For each of its sites, the rule that mutes it."""
    labels: list[str]


@router.get("")
async def show(visit: Viewer, run: str, url: str) -> Response:
    return await _page(visit, await visit.run(run), url, FormOutcome())


@router.post("")
async def tune(
    visit: Reviewer,
    run: str,
    url: str,
    do: FormText = "",
    words: FormText = "",
    search: FormText = "",
    draft: FormText = "",
) -> Response:
    """`draft` is the state of the edition, if the change is to be applied to its draft too."""
    found = await visit.run(run)
    button, _, site = do.partition(":")
    asked: dict[str, object] = {"add_include" if button == "follow" else "add_exclude": [site or words]}
    if button == "follow" and search and visit.user.may("admin", found.edition.domain):
        asked["add_searches"] = [{"query": words}]
    try:
        await policies.tune(visit.acts, found.edition.domain, change_of(**asked))
    except (BadInput, ActDeclined) as error:
        answer = FormOutcome("top", typed={"words": words, "search": search, "draft": draft}).refused(error)
        return await _page(visit, found, url, answer, status_for(error))
    review = f"/runs/{found.id}/review"
    if not draft:
        return go_to(review, "tuned")
    try:
        act = await replace(visit.acts, seen=draft).revise(found, reload_policy=True)
    except ActDeclined:
        return go_to(review, "tuned-later")
    return await go_on(visit, act, f"/runs/{act.run.id}/review", "tuned-draft")


def _story(tx: Transaction, run: Run, url: str) -> _Story:
    state = checkpoints.newest_state(tx, run.id)
    evidence = values.load_slot_if_written(tx, state, EVIDENCE) or {}
    if url not in evidence:
        raise HTTPException(404, Phrase("{run} has no stored text for that address", run.id))
    events = values.load_slot_if_written(tx, state, EVENTS) or ()
    urls = [url, *(each for event in events if url in event.urls for each in event.urls if each in evidence)]
    articles = values.load_by_key(tx, {each: evidence[each] for each in urls}, Article)
    others = [each.item.title for each in values.load_slot(tx, state, CANDIDATES) if each.item.url not in articles]
    story = [articles[url], *(each for each in sample_of(articles, articles) if each.url != url)]
    # A name with no dot would be taken for a word.
    rules = {host: host if "." in host else f"http://{host}" for host in map(host_of, urls)}
    return _Story(articles[url], rules, labels_of(story, others))


async def _page(visit: Visit, run: Run, url: str, answer: FormOutcome, status: int = 200) -> Response:
    workspace, domain = visit.acts.workspace, run.edition.domain
    file = await asyncio.to_thread(PolicyFile.read, workspace, domain)
    story, policy = await visit.database.read(_story, run, url), file.policy
    excluded, included = Filter(policy.exclude), Filter(policy.include)
    is_open = run.status is RunStatus.WAITING_FOR_HUMAN
    return page(
        visit.request,
        "tune",
        status,
        run=run,
        url=url,
        story=story,
        answer=answer,
        state=await visit.database.read(file.state),
        draft=await visit.database.read(subjects.edition_state, run.edition) if is_open else None,
        muted_by=excluded.for_origin(story.article) or excluded.for_words(story.article),
        followed_by=included.for_origin(story.article) or included.for_words(story.article),
        all_pass=lets_all_pass(policy),
        can_search=next(iter(search_servers(policy))) != ARXIV and Tool.WEB_SEARCH in policy.allowed_tools,
        writable=policy_files.is_writable(workspace.policy_file(domain)),
    )
