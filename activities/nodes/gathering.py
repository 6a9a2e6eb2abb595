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
from briefing.failure import ErrorClass, Failure, StepError
from briefing.identity import canonical_url, host_of, identity_keys, url_key
from briefing.inputs import Reading
from briefing.news import Article, Item, Page
from briefing.policy import Policy, Source
from briefing.record import Record, Ref
from briefing.state import (
    CANDIDATES,
    DISCOVERED,
    EVIDENCE,
    HORIZON,
    POLICY,
    READING,
    SOURCES,
    Candidate,
    Horizon,
    SourceHealth,
)
from briefing.window import in_window, merge
from briefing.wording import count
from store import memory

MAX_CANDIDATES = 50_000
_FETCHES_AT_ONCE = 32
_EXAMPLES_IN_A_GAP = 5


class _Read(Record):
    """What the web says can change, so a read belongs to one round of one reading."""

    reading: str
    round: int
    source: Source
    allow_private: bool


class _Resolved(Record):
    url: str
    title: str
    page: Ref


class _Extraction(Record):
    item: Item
    page: Ref


class _Extracted(Record):
    article: Ref
    full: bool


_READ_SOURCE = Step[tuple[Item, ...]]("read_source", 1, tuple[Item, ...])
_FIND_HORIZON = Step[Horizon]("find_horizon", 1, Horizon)
_READ_PAGE = Step[_Resolved]("read_page", 1, _Resolved)
_EXTRACT = Step[_Extracted]("extract_article", 1, _Extracted)


async def discover_candidates(node: Node) -> Report:
    policy, reading = await node.read(POLICY), await node.read(READING)

    async def read(wanted: _Read) -> tuple[Item, ...]:
        response = await node.fetch(wanted.source.url, allow_private=wanted.allow_private, max_bytes=MAX_FEED_BYTES)
        return await node.pool.run(parse_feed, response, wanted.source)

    sources = [source for source in policy.sources if canonical_url(source.url) not in reading.dropped]
    *earlier_rounds, this_round = (
        [_read_of(reading, policy, source, number) for source in sources] for number in reading.rounds_of()
    )
    feeds = await node.journal.try_each(_READ_SOURCE, this_round, read, at_once=_FETCHES_AT_ONCE)
    health = tuple(_health(node, source, feed) for source, feed in zip(sources, feeds, strict=True))
    failures = [feed for feed in feeds if isinstance(feed, Failure)]
    # Feeds roll over, so asking for more evidence keeps what the earlier rounds found. It also comes first, which
    # leaves the articles that are already in the draft exactly as they were.
    readable = [
        *[
            feed
            for reads in earlier_rounds
            for feed in (await node.journal.values_so_far(_READ_SOURCE, reads)).values()
        ],
        *[feed for feed in feeds if not isinstance(feed, Failure)],
    ]
    items = [item for feed in readable for item in feed]
    publishers = {item.source: item.publisher for item in items}
    await node.write(SOURCES, health)
    node.record(lambda desk: memory.note_sources(desk.tx, node.edition.domain, health, publishers))
    if failures and not readable and not reading.added:
        return Report.failed(failures[0].model_copy(update={"detail": "no source could be read"}))

    horizon = await _horizon(node, reading)
    await node.write(HORIZON, horizon)
    items = in_window(items, policy, node.edition.day, horizon.last_published, horizon.now)
    # Adding a feed's address only undoes its drop.
    feed_urls = {canonical_url(source.url) for source in policy.sources}
    items += [
        Item(url=url, title="", source=url, publisher=host_of(url)) for url in reading.added if url not in feed_urls
    ]
    candidates = await _wanted(node, reading, horizon, await asyncio.to_thread(_identify, items))
    if len(candidates) > MAX_CANDIDATES:
        detail = f"{len(candidates):,} candidates are above the limit of {MAX_CANDIDATES:,}: shorten lookback_hours"
        return Report.failed(Failure(error_class=ErrorClass.POLICY_VIOLATION, detail=detail))
    await node.write(DISCOVERED, candidates)
    sources_read = f"{len(feeds) - len(failures)} of {count(len(feeds), 'source')}"
    return Report(f"{count(len(candidates), 'new item')} from {sources_read}")


async def resolve_sources(node: Node) -> Report:
    policy, reading, discovered = await node.read(POLICY), await node.read(READING), await node.read(DISCOVERED)

    async def read(wanted: _Read) -> _Resolved:
        response = await node.fetch(wanted.source.url, allow_private=wanted.allow_private, max_bytes=MAX_PAGE_BYTES)
        page = await node.pool.run(read_page, response)
        return _Resolved(url=page.url, title=page.title, page=await node.journal.keep(page))

    keys = {candidate.item.url: candidate.keys for candidate in discovered}
    reads = [
        [_read_of(reading, policy, Source.model_construct(url=url), number) for number in reading.rounds_of(keys[url])]
        for url in _hosts_in_turn(list(keys))
    ]
    earlier = await node.journal.values_so_far(_READ_PAGE, [each for rounds in reads for each in rounds[:-1]])
    pages: dict[str, _Resolved | Failure] = {each.source.url: page for each, page in earlier.items()}
    unread = [latest for *_, latest in reads if latest.source.url not in pages]
    fetched = await node.journal.try_each(_READ_PAGE, unread, read, at_once=_FETCHES_AT_ONCE)
    pages |= zip((each.source.url for each in unread), fetched, strict=True)
    failures = {url: page for url, page in pages.items() if isinstance(page, Failure)}
    _note_skipped(node, "fetched", failures)
    resolved = merge(_resolve(each, pages[each.item.url]) for each in discovered)
    candidates = await _wanted(node, reading, await node.read(HORIZON), resolved)
    await node.write(CANDIDATES, candidates)
    passing = next((failure for failure in failures.values() if failure.may_pass), None)
    if passing and len(failures) == len(pages):
        return Report.failed(passing.model_copy(update={"detail": "no article could be fetched"}))
    return Report(f"{len(pages) - len(failures)} of {count(len(pages), 'page')} read")


async def extract_evidence(node: Node) -> Report:
    async def extract(wanted: _Extraction) -> _Extracted:
        item = wanted.item
        page = await node.load_one(wanted.page, Page)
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
        node.give_up(source.url, feed)
        return SourceHealth(url=source.url, health="error", error=feed.detail)
    newest = max((item.published for item in feed if item.published), default=None)
    return SourceHealth(url=source.url, health="ok", items=len(feed), newest_item=newest)


def _identify(items: Sequence[Item]) -> list[Candidate]:
    return merge(Candidate(item=item, keys=identity_keys(item)) for item in items)


def _resolve(candidate: Candidate, page: _Resolved | Failure) -> Candidate:
    if isinstance(page, Failure):
        return candidate.model_copy(update={"failure": page})
    item = candidate.item.model_copy(update={"url": page.url, "title": candidate.item.title or page.title})
    return Candidate(item=item, keys=(*candidate.keys, url_key(page.url)), page=page.page)


async def _wanted(
    node: Node, reading: Reading, horizon: Horizon, candidates: Sequence[Candidate]
) -> tuple[Candidate, ...]:
    """Without what was dropped, or what another edition has considered and the editor has not added."""
    keys = [key for candidate in candidates for key in candidate.keys]
    old = await node.recall(memory.considered_elsewhere, node.edition, keys, horizon.now)
    dropped, added = set(map(url_key, reading.dropped)), set(map(url_key, reading.added))
    return tuple(
        each
        for each in candidates
        if dropped.isdisjoint(each.keys) and (old.isdisjoint(each.keys) or not added.isdisjoint(each.keys))
    )


def _read_of(reading: Reading, policy: Policy, source: Source, number: int) -> _Read:
    return _Read(reading=reading.id, round=number, source=source, allow_private=policy.allow_private_hosts)


async def _horizon(node: Node, reading: Reading) -> Horizon:
    async def find(_: object) -> Horizon:
        return await node.recall(
            lambda tx: Horizon(now=tx.now, last_published=memory.last_published_before(tx, node.edition))
        )

    (horizon,) = await node.journal.try_each(_FIND_HORIZON, [reading.id], find)
    if isinstance(horizon, Failure):
        raise StepError(horizon.error_class, horizon.detail)
    return horizon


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
        if struck := [(url, each) for url, each in failures.items() if each.error_class is error_class]:
            examples = "; ".join(f"{url}: {each.detail}" for url, each in struck[:_EXAMPLES_IN_A_GAP])
            examples += "; …" if len(struck) > _EXAMPLES_IN_A_GAP else ""
            detail = f"{count(len(struck), 'article')} could not be {verb}. {examples}"
            node.gap("skipped_candidates", detail, error_class)
            # A page that is gone or has no text is every day's news, and there is nothing to do about it.
            if (first := struck[0][1]).may_pass:
                node.give_up(f"pages ({error_class})", first.model_copy(update={"detail": detail}))
