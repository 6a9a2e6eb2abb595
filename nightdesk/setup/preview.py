"""What a change of the subject would let pass, by the gate that runs use, among the articles that are stored."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

from pydantic import Field

from activities.models.local import Embedder, is_at_hand
from activities.sources.discovery import SECONDS_FOR_A_FETCH
from activities.web.client import Web
from activities.web.examples import example_on, typed_example
from activities.web.links import follow_link
from activities.web.pool import Pool
from briefing.archive import examples_among
from briefing.editorial.subject.gate import gate
from briefing.editorial.subject.lessons import MOST_EXAMPLES, exemplary
from briefing.editorial.subject.line import read_line
from briefing.editorial.text.meaning import Embed
from briefing.failure import StepError
from briefing.news import Article, Event, Example
from briefing.phrases import Phrase, Wording
from briefing.policy import Policy
from briefing.policy.changes import PolicyChange, edited
from briefing.policy.examples import is_address
from briefing.record import Record
from briefing.run.state import EVENTS, EVIDENCE
from nightdesk.setup.policy_file import PolicyFile, policy_in
from store import values
from store.database import Database, Transaction
from store.memory import archive, examples, lessons
from store.memory.sources import recall_source
from store.runs import checkpoints, recent_runs
from store.vectors import VectorStore
from store.workspace import Workspace

_ENOUGH_EVENTS = 300
_MOST_DAYS = 7
_RUNS_LOOKED_AT = 30
_ITEMS_OF_A_SOURCE = 30


class PreviewedEvent(Record):
    title: str
    url: str
    is_new: bool = Field(description="The policy as it stands has the other verdict.")


class Preview(Record):
    events: int
    passing: tuple[PreviewedEvent, ...] = Field(description="Those that would newly pass come first.")
    newly_out: tuple[PreviewedEvent, ...]
    remarks: tuple[Wording, ...]


@dataclass(frozen=True)
class _Day:
    """The gate's bar depends on the rest of a day, so each is judged by itself."""

    events: Sequence[Event]
    articles: dict[str, Article]


async def previewed(workspace: Workspace, database: Database, domain: str, change: PolicyChange) -> Preview:
    """A change of sources makes no difference to it."""
    file = await asyncio.to_thread(PolicyFile.read, workspace, domain)
    now, then = file.policy, await asyncio.to_thread(lambda: policy_in(edited(file.data, file.policy, change).data))
    remarks: list[str] = []
    if not (days := await database.read(_recent_days, domain)):
        days = await database.read(_listed, domain, now)
        remarks.append(Phrase("No draft has read the articles yet, so only what the sources list was judged."))
    pages = await _example_pages(database, domain, now, then, remarks)
    learned = [each.example for each in exemplary(await database.read(lessons.of_domain, domain)) if each.example]
    imported = await database.read(archive.for_examples, domain)

    def passing(policy: Policy, embed: Embed | None) -> dict[str, bool]:
        given = [pages.get(each) if is_address(each) else typed_example(each) for each in policy.examples]
        if (shown := [each for each in given if each]) or read_line(policy.about or "").wanted:
            places = MOST_EXAMPLES - len(learned)
            shown += [*examples_among(imported, places, policy.about, shown, policy.exclude), *learned]
        rules = partial(gate, include=policy.include, exclude=policy.exclude, examples=shown, embed=embed)
        verdicts: dict[str, bool] = {}
        for day in days:
            kept = {event.id for event in rules(day.events, day.articles, policy.about).kept}
            verdicts |= {event.urls[0]: event.id in kept for event in day.events}
        return verdicts

    def judge() -> tuple[dict[str, bool], dict[str, bool]]:
        # Nobody waits at a page while a model is fetched.
        if (model := now.local_models.embeddings) and days:
            try:
                if is_at_hand(model, workspace.home, "embeddings"):
                    embed = Embedder(model, workspace.home, VectorStore(database))
                    return passing(now, embed), passing(then, embed)
            except StepError:
                pass
            remarks.append(Phrase("Only words were compared here. A draft also compares meaning, so it may differ."))
        return passing(now, None), passing(then, None)

    before, after = await asyncio.to_thread(judge)
    titles = {url: article.title for day in days for url, article in day.articles.items()}
    judged = [PreviewedEvent(title=titles[url] or url, url=url, is_new=before[url] != after[url]) for url in after]
    return Preview(
        events=len(judged),
        passing=tuple(sorted((each for each in judged if after[each.url]), key=lambda each: not each.is_new)),
        newly_out=tuple(each for each in judged if each.is_new and not after[each.url]),
        remarks=tuple(remarks),
    )


def _recent_days(tx: Transaction, domain: str) -> list[_Day]:
    days = {}
    seen: set[str] = set()
    for run in recent_runs(tx, domain, None, _RUNS_LOOKED_AT):
        state = checkpoints.newest_state(tx, run.id) if checkpoints.newest(tx, run.id) else None
        if run.edition.day in days or not state or not (events := values.load_slot_if_written(tx, state, EVENTS)):
            continue
        evidence = values.load_slot(tx, state, EVIDENCE)
        # A run that is being revised may have read again, and not yet grouped again.
        fresh = [each for each in events if seen.isdisjoint(each.urls) and evidence.keys() >= set(each.urls)]
        refs = {url: evidence[url] for event in fresh for url in event.urls}
        days[run.edition.day] = _Day(fresh, values.load_by_key(tx, refs, Article))
        seen |= refs.keys()
        if len(days) == _MOST_DAYS or sum(len(day.events) for day in days.values()) >= _ENOUGH_EVENTS:
            break
    return [day for day in days.values() if day.events]


def _listed(tx: Transaction, domain: str, policy: Policy) -> list[_Day]:
    articles: dict[str, Article] = {}
    for source in reversed(policy.sources):
        _, copy = recall_source(tx, domain, source.name)
        for item in copy.listing.items[:_ITEMS_OF_A_SOURCE] if copy else ():
            fields = item.model_dump(include={"url", "title", "publisher", "source"})
            articles[item.url] = Article(**fields, text=item.text or item.summary, fetched_at=tx.now, basis="summary")
        if len(articles) >= _ENOUGH_EVENTS:
            break
    return [_Day([Event(id=url, urls=(url,)) for url in articles], articles)] if articles else []


async def _example_pages(
    database: Database, domain: str, now: Policy, then: Policy, remarks: list[str]
) -> dict[str, Example]:
    urls = list(filter(is_address, dict.fromkeys([*now.examples, *then.examples])))
    pages = await database.read(examples.already_read, domain, urls)
    if not (unread := [url for url in urls if url not in pages]):
        return pages
    async with Web(seconds=SECONDS_FOR_A_FETCH) as web, Pool() as pool:

        async def read(url: str) -> None:
            try:
                found = await follow_link(web.get, pool, url, allow_private=now.allow_private_hosts)
                pages[url] = await example_on(found.page, pool)
            except StepError as error:
                remarks.append(Phrase("the example {url} could not be read: {detail}", url, error.failure.detail))

        await asyncio.gather(*map(read, unread))
    return pages
