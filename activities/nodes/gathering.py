"""The nodes that read the web: feeds, then pages, then the text in them."""

import asyncio
import os
from collections import Counter
from collections.abc import Sequence

from activities.node import Node, Report
from activities.steps import Step
from activities.web.client import MAX_FEED_BYTES, MAX_PAGE_BYTES
from activities.web.feeds import parse_feed
from activities.web.pages import extract_text, read_page
from briefing.editorial.text import is_full_article
from briefing.failure import ErrorClass, Failure
from briefing.identity import host_of, identity_keys, url_key
from briefing.news import Article, Item, Page
from briefing.policy import Source
from briefing.record import Record, Ref
from briefing.state import CANDIDATES, DISCOVERED, EVIDENCE, POLICY, SOURCES, Candidate, SourceHealth
from briefing.window import in_window, merge
from briefing.wording import count
from store import memory
from store.database import Transaction

MAX_CANDIDATES = 50_000
_FETCHES_AT_ONCE = 32
_EXAMPLES_IN_A_GAP = 5


class _SourceRead(Record):
    run_id: str
    """What the web says can change, so a read belongs to one run."""
    source: Source
    allow_private: bool


class _PageRead(Record):
    run_id: str
    url: str
    allow_private: bool


class _Resolved(Record):
    url: str
    page: Ref


class _Extraction(Record):
    item: Item
    page: Ref


class _Extracted(Record):
    article: Ref
    full: bool


_READ_SOURCE = Step[tuple[Item, ...]]("read_source", 1, tuple[Item, ...])
_READ_PAGE = Step[_Resolved]("read_page", 1, _Resolved)
_EXTRACT = Step[_Extracted]("extract_article", 1, _Extracted)


async def discover_candidates(node: Node) -> Report:
    policy = await node.read(POLICY)

    async def read(wanted: _SourceRead) -> tuple[Item, ...]:
        response = await node.fetch(wanted.source.url, allow_private=wanted.allow_private, max_bytes=MAX_FEED_BYTES)
        return await node.pool.run(parse_feed, response, wanted.source)

    reads = [
        _SourceRead(run_id=node.run_id, source=source, allow_private=policy.allow_private_hosts)
        for source in policy.sources
    ]
    feeds = await node.journal.try_each(_READ_SOURCE, reads, read, at_once=_FETCHES_AT_ONCE)
    health = tuple(_health(node, source, feed) for source, feed in zip(policy.sources, feeds, strict=True))
    items = [item for feed in feeds if not isinstance(feed, Failure) for item in feed]
    publishers = {item.source: item.publisher for item in items}
    await node.write(SOURCES, health)
    node.record(lambda desk: memory.note_sources(desk.tx, node.edition.domain, health, publishers))
    failures = [feed for feed in feeds if isinstance(feed, Failure)]
    if len(failures) == len(feeds):
        return Report.failed(Failure(error_class=failures[0].error_class, detail="no source could be read"))

    def current(tx: Transaction) -> list[Item]:
        return in_window(items, policy, node.edition.day, memory.last_published_before(tx, node.edition), tx.now)

    candidates = await _new_only(node, await asyncio.to_thread(_identify, await node.recall(current)))
    if len(candidates) > MAX_CANDIDATES:
        detail = f"{len(candidates):,} candidates are above the limit of {MAX_CANDIDATES:,}: shorten lookback_hours"
        return Report.failed(Failure(error_class=ErrorClass.POLICY_VIOLATION, detail=detail))
    await node.write(DISCOVERED, candidates)
    sources_read = f"{len(feeds) - len(failures)} of {count(len(feeds), 'source')}"
    return Report(f"{count(len(candidates), 'new item')} from {sources_read}")


async def resolve_sources(node: Node) -> Report:
    policy, discovered = await node.read(POLICY), await node.read(DISCOVERED)

    async def read(wanted: _PageRead) -> _Resolved:
        response = await node.fetch(wanted.url, allow_private=wanted.allow_private, max_bytes=MAX_PAGE_BYTES)
        page = await node.pool.run(read_page, response)
        return _Resolved(url=page.url, page=await node.journal.keep(page))

    urls = _hosts_in_turn([candidate.item.url for candidate in discovered])
    reads = [_PageRead(run_id=node.run_id, url=url, allow_private=policy.allow_private_hosts) for url in urls]
    pages = dict(zip(urls, await node.journal.try_each(_READ_PAGE, reads, read, at_once=_FETCHES_AT_ONCE), strict=True))
    failures = {url: page for url, page in pages.items() if isinstance(page, Failure)}
    _note_skipped(node, "fetched", failures)
    candidates = await _new_only(node, merge(_resolve(each, pages[each.item.url]) for each in discovered))
    await node.write(CANDIDATES, candidates)
    passing = next((failure for failure in failures.values() if failure.may_pass), None)
    if passing and len(failures) == len(pages):
        return Report.failed(Failure(error_class=passing.error_class, detail="no article could be fetched"))
    return Report(f"{len(pages) - len(failures)} of {count(len(pages), 'page')} fetched")


async def extract_evidence(node: Node) -> Report:
    async def extract(wanted: _Extraction) -> _Extracted:
        item = wanted.item
        page = (await node.load({item.url: wanted.page}, Page))[item.url]
        text = await node.pool.run(extract_text, page)
        article = Article(
            url=item.url,
            title=item.title,
            publisher=item.publisher,
            text=text,
            fetched_at=page.fetched_at,
            published=item.published,
        )
        return _Extracted(article=await node.journal.keep(article), full=is_full_article(text))

    wanted = [_Extraction(item=each.item, page=each.page) for each in await node.read(CANDIDATES) if each.page]
    # Twice the cores, so that none waits while a page is loaded or a result committed.
    results = await node.journal.try_each(_EXTRACT, wanted, extract, at_once=2 * (os.cpu_count() or 1))
    evidence, failures = {}, {}
    for each, result in zip(wanted, results, strict=True):
        if isinstance(result, Failure):
            failures[each.item.url] = result
        elif result.full:
            evidence[each.item.url] = result.article
        else:
            too_short = "the page has too little text to be evidence"
            failures[each.item.url] = Failure(error_class=ErrorClass.DETERMINISTIC_VALIDATION, detail=too_short)
    _note_skipped(node, "read", failures)
    await node.write(EVIDENCE, evidence)
    return Report(count(len(evidence), "full article"))


def _health(node: Node, source: Source, feed: tuple[Item, ...] | Failure) -> SourceHealth:
    if isinstance(feed, Failure):
        node.gap("source_failed", f"{source.url}: {feed.detail}", feed.error_class)
        return SourceHealth(url=source.url, health="error", error=feed.detail)
    return SourceHealth(url=source.url, health="ok", items=len(feed))


def _identify(items: Sequence[Item]) -> list[Candidate]:
    return merge(Candidate(item=item, keys=identity_keys(item)) for item in items)


def _resolve(candidate: Candidate, page: _Resolved | Failure) -> Candidate:
    if isinstance(page, Failure):
        return candidate
    item = candidate.item.model_copy(update={"url": page.url})
    return Candidate(item=item, keys=(*candidate.keys, url_key(page.url)), page=page.page)


async def _new_only(node: Node, candidates: Sequence[Candidate]) -> tuple[Candidate, ...]:
    keys = [key for candidate in candidates for key in candidate.keys]
    old = await node.recall(memory.considered_elsewhere, node.edition, keys)
    return tuple(candidate for candidate in candidates if old.isdisjoint(candidate.keys))


def _hosts_in_turn(urls: Sequence[str]) -> list[str]:
    """Each host takes only a few requests at once, so a run of its pages would leave the other fetchers idle."""
    seen: Counter[str] = Counter()

    def turn(url: str) -> int:
        seen[host := host_of(url)] += 1
        return seen[host]

    return sorted(urls, key=turn)


def _note_skipped(node: Node, verb: str, failures: dict[str, Failure]) -> None:
    """One gap for each class of error, however many pages it struck."""
    for error_class in ErrorClass:
        if struck := [f"{url}: {each.detail}" for url, each in failures.items() if each.error_class is error_class]:
            examples = "; ".join(struck[:_EXAMPLES_IN_A_GAP]) + ("; …" if len(struck) > _EXAMPLES_IN_A_GAP else "")
            detail = f"{count(len(struck), 'article')} could not be {verb}. {examples}"
            node.gap("skipped_candidates", detail, error_class)
