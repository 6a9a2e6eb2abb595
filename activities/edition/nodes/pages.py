"""The node that fetches each candidate's page, and learns its true address."""

import asyncio
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import datetime
from functools import partial
from hashlib import sha256
from typing import Annotated

from pydantic import Field

from activities.edition.journal import Step
from activities.edition.node import Node, NodeReport
from activities.edition.nodes.backlog import recall_backlog
from activities.edition.nodes.candidates import still_wanted
from activities.edition.nodes.sources import FETCHES_AT_ONCE
from activities.web.articles import read_article, read_text
from activities.web.links import follow_link
from activities.web.response import Barred, Gone, Response
from activities.web.terms import Terms
from briefing.failure import ErrorClass, Failure, StepError
from briefing.news import Article, Item, Page
from briefing.phrases import Phrase, Wording, count, joined
from briefing.policy.sources import Source
from briefing.record import Record, Ref, Time
from briefing.run.state import CANDIDATES, DISCOVERED, HORIZON, POLICY, READING, SOURCES, Candidate
from briefing.sources import access_note
from briefing.sources.identity import host_of
from briefing.sources.resolution import Resolved, Resolver, as_reread, is_a_section, none_readable
from briefing.sources.window import period
from store import memory
from store.memory.sources import note_access
from store.values import Pruned

_EXAMPLES_IN_A_GAP = 5


class Extraction(Record):
    item: Item
    page: Ref


class Extracted(Record):
    article: Ref
    fetched_at: Time
    page_text: str | None
    """A hash of the text, if it is the page's."""
    only_summary: Wording | None
    """Why, if there is no more than that."""


class _Read(Record):
    reading: str
    round: int
    url: str
    allow_private: bool
    headers_of: Source | None
    entry: Annotated[str, Field(exclude_if=lambda given: not given)] = ""
    """The headline of an item that is one section of its page."""


EXTRACT = Step[Extracted]("extract_article", 5, Extracted, forgets_outages=True)
_READ_PAGE = Step[Resolved]("read_page", 3, Resolved)
_READ_BY_THE_LAST_RELEASE = replace(_READ_PAGE, version=2)
"""Such a page is still its edition's evidence, and may no longer be on the web."""


async def resolve_sources(node: Node) -> NodeReport:
    backlog = await recall_backlog(node, await node.read(DISCOVERED))
    discovered, horizon, reading = backlog.to_fetch, await node.read(HORIZON), await node.read(READING)
    resolver = Resolver(horizon.now, *period(await node.read(POLICY), node.edition.day, horizon.last_published))
    linked = [each for each in discovered if not each.item.stands_alone]
    pages, before = await _pages(node, linked, resolver)
    listed = []
    for each in discovered:
        item, earlier = each.item, before.get(url := each.item.url)
        if reading.change_to(each.keys):  # A recheck has found that the earlier read no longer stands.
            item = reading.as_now_listed(item, each.keys)
            if earlier and isinstance(latest := pages[url], Resolved):
                item = item.model_copy(update={"title": latest.headline_since(earlier[0]) or item.title})
        elif earlier:
            pages[url], item = await _after_rereads(node, item, [*earlier, pages[url]])
        listed.append(each.model_copy(update={"item": item}))
    led_elsewhere = [page for link, page in pages.items() if isinstance(page, Resolved) and page.url != link]
    arrivals = [key for page in led_elsewhere for key in page.arrival_keys]
    considered = await node.query(memory.considered_elsewhere, node.edition, arrivals, horizon.now)
    resolved = await asyncio.to_thread(resolver.resolve_all, listed, pages, considered)
    candidates = await still_wanted(node, reading, horizon, resolved)
    await node.write(CANDIDATES, await backlog.join(node, candidates))
    await _note_health(node, resolved, _access_notes(linked, pages), horizon.now)
    lost = {each.item.url: each.failure for each in candidates if each.failure and not each.has_stand_in}
    note_skipped(node, Phrase("fetched"), lost)
    passing = next((failure for failure in lost.values() if failure.may_pass), None)
    read = sum(isinstance(page, Resolved) and page.page is not None for page in pages.values())
    has_other_evidence = backlog.carried or any(each.item.text and not each.item.secondhand for each in candidates)
    if passing and not read and not has_other_evidence:
        return NodeReport.failed(passing.model_copy(update={"detail": Phrase("no article could be fetched")}))
    return NodeReport(Phrase("{read} of {pages} read", read, count(len(pages), "page")))


async def extract_from(node: Node, page: Page, wanted: Extraction) -> Extracted:
    try:
        return await keep(node, await node.pool.run(read_article, page, wanted.item))
    except StepError as error:
        if error.failure.may_pass:  # Its parser was killed, so the next revision is to try again.
            node.produced.reusable = False
        raise


async def keep(node: Node, article: Article) -> Extracted:
    return Extracted(
        article=await node.journal.keep(article),
        fetched_at=article.fetched_at,
        page_text=sha256(article.text.encode()).hexdigest() if article.basis == "page" else None,
        only_summary=article.obstacle if article.basis == "summary" else None,
    )


def note_skipped(node: Node, verb: str, failures: Mapping[str, Failure]) -> None:
    """One gap for each class of error, however many pages it struck."""
    for error_class in ErrorClass:
        if struck := {url: each for url, each in failures.items() if each.error_class is error_class}:
            listed = examples({url: each.detail for url, each in struck.items()})
            detail = Phrase("{articles} could not be {verb}. {listed}", count(len(struck), "article"), verb, listed)
            node.gap("skipped_candidates", detail, error_class)
            # A page that is gone or has no text is every day's news, and there is nothing to do about it.
            if (first := next(iter(struck.values()))).may_pass:
                node.give_up(f"pages ({error_class})", first.model_copy(update={"detail": detail}))


def examples(reasons: Mapping[str, str]) -> str:
    listed = [joined(": ", url_and_reason) for url_and_reason in list(reasons.items())[:_EXAMPLES_IN_A_GAP]]
    return joined("; ", [*listed, "…" if len(reasons) > _EXAMPLES_IN_A_GAP else ""])


async def _pages(
    node: Node, discovered: Sequence[Candidate], resolver: Resolver
) -> tuple[dict[str, Resolved | Failure], dict[str, list[Resolved]]]:
    """Each page, and its earlier reads in order if it has been read again. Both are by the link."""
    policy, reading = await node.read(POLICY), await node.read(READING)
    with_headers = {
        each.name: Source(url=each.url, headers_env=each.headers_env)
        for each in policy.every_source
        if each.headers_env
    }
    listed = {each.item.url: each for each in discovered}
    fetch_once = _SharedFetch(node)

    async def read(wanted: _Read) -> Resolved:
        try:
            landing = await follow_link(
                fetch_once if is_a_section(wanted.url) else node.fetch,
                node.pool,
                wanted.url,
                allow_private=wanted.allow_private,
                headline=wanted.entry,
                source=wanted.headers_of,
            )
        except Barred as error:
            return Resolved(url=wanted.url, barred=error.failure)
        except Gone as error:
            return Resolved(url=wanted.url, gone=error.failure)
        page = landing.page
        ref = await node.journal.keep(page)
        resolved = Resolved(
            url=page.url,
            title=page.title,
            headline=page.headline,
            published=page.published,
            page=ref,
            moved=landing.moved,
            doubtful=landing.doubtful,
            secondhand=landing.secondhand,
        )
        # While other pages are awaited. The item is final unless it is merged with another, or shares its address.
        if (likely := resolver.resolve(listed[wanted.url], resolved)).page:
            node.journal.do_ahead(EXTRACT, Extraction(item=likely.item, page=ref), partial(extract_from, node, page))
        return resolved

    def reads_of(candidate: Candidate) -> list[_Read]:
        return [
            _Read(
                reading=reading.id,
                round=number,
                url=candidate.item.url,
                allow_private=policy.allow_private_hosts,
                headers_of=with_headers.get(candidate.item.source),
                entry=candidate.item.title if is_a_section(candidate.item.url) else "",
            )
            for number in reading.rounds_of(candidate.keys)
        ]

    # Thousands of candidates take seconds, in which the event loop would send no heartbeat.
    reads = await asyncio.to_thread(lambda: [reads_of(each) for each in _hosts_in_turn(discovered)])
    earlier = await node.journal.values_so_far(_READ_BY_THE_LAST_RELEASE, [each for some in reads for each in some])
    earlier |= await node.journal.values_so_far(_READ_PAGE, [each for some in reads for each in some[:-1]])
    pages: dict[str, Resolved | Failure] = {each.url: page for each, page in earlier.items() if page.page}
    unread = [latest for *_, latest in reads if latest.url not in pages]
    fetched = await node.journal.try_each(_READ_PAGE, unread, read, at_once=FETCHES_AT_ONCE)
    pages |= zip((each.url for each in unread), fetched, strict=True)
    return pages, await _reads_before(node, [first for first, *_ in reads])


async def _reads_before(node: Node, reads: Sequence[_Read]) -> dict[str, list[Resolved]]:
    wanted = [each.model_copy(update={"round": number}) for each in reads for number in range(each.round)]
    found = await node.journal.values_so_far(_READ_BY_THE_LAST_RELEASE, wanted)
    found |= await node.journal.values_so_far(_READ_PAGE, wanted)
    before: dict[str, list[Resolved]] = {}
    for each in wanted:
        if each in found and (found[each].page or each.url in before):
            before.setdefault(each.url, []).append(found[each])
    return before


class _SharedFetch:
    """Asks once for a page of which many entries are sections."""

    def __init__(self, node: Node) -> None:
        self._node = node
        self._turns: defaultdict[tuple[str, Terms], asyncio.Lock] = defaultdict(asyncio.Lock)
        self._answers: dict[tuple[str, Terms], Response | StepError] = {}

    async def __call__(self, url: str, *, allow_private: bool, max_bytes: int, terms: Terms) -> Response:
        async with self._turns[key := (url, terms)]:
            if key not in self._answers:
                try:
                    fetching = self._node.fetch(url, allow_private=allow_private, max_bytes=max_bytes, terms=terms)
                    self._answers[key] = await fetching
                except StepError as error:
                    self._answers[key] = error
        if isinstance(answer := self._answers[key], StepError):
            raise answer
        return answer


async def _after_rereads(node: Node, item: Item, reads: Sequence[Resolved | Failure]) -> tuple[Resolved, Item]:
    """The read that stands, and the item as it then is. An outage or a new wall leaves the one before it standing."""
    first, *later = reads
    assert isinstance(first, Resolved)
    standing, obstacle = first, None
    for read in later:
        if isinstance(read, Failure):
            obstacle = read.detail
        elif read.barred:
            obstacle = read.barred.detail
        else:
            (old_text, old_wall), (text, wall) = await _text_of(node, standing), await _text_of(node, read)
            obstacle = Phrase("the page is {wall}", wall) if wall and not old_wall else None
            if not obstacle and (text is None or text != old_text or read.headline_since(standing)):
                standing = read
    if obstacle:
        node.note(Phrase("{url} could not be read again, so its earlier text stands: {why}", item.url, obstacle))
    return standing, item if standing is first else as_reread(item, standing.headline_since(first))


async def _text_of(node: Node, read: Resolved) -> tuple[str | None, str | None]:
    """A page's text and its wall. The text is None if there is no page, or if retention has pruned it."""
    if read.page is None:
        return None, None
    try:
        found = await node.pool.run(read_text, await node.load_one(read.page, Page), "")
    except (Pruned, StepError):
        return None, None
    return found.text, found.wall


async def _note_health(
    node: Node, candidates: Sequence[Candidate], notes: Mapping[str, str | None], now: datetime
) -> None:
    """A source that answers is still of no use if none of its articles can be read."""
    wanted = {each.item.url: Extraction(item=each.item, page=each.page) for each in candidates if each.page}
    # A page that was not extracted ahead gets the benefit of the doubt.
    extracted = await node.journal.values_so_far(EXTRACT, list(wanted.values()))
    obstacles: defaultdict[str, list[str | None]] = defaultdict(list)
    for each in candidates:
        if each.failure:
            obstacles[each.item.source].append(None if each.item.text and each.has_stand_in else each.failure.detail)
        elif not each.too_old:
            found = extracted.get(wanted[each.item.url]) if each.page else None
            obstacles[each.item.source].append(found.only_summary if found else None)
    errors = {source: why for source, found in obstacles.items() if (why := none_readable(found))}
    sources = [
        each.model_copy(update={"health": "error", "error": errors[each.url]})
        if each.health == "ok" and each.url in errors
        else each
        for each in await node.read(SOURCES)
    ]
    await node.write(SOURCES, tuple(sources))
    every_note = dict.fromkeys(obstacles) | dict(notes)
    node.record(lambda locked: note_access(locked.tx, node.edition.domain, every_note, now, errors))


def _access_notes(discovered: Sequence[Candidate], pages: Mapping[str, Resolved | Failure]) -> dict[str, str | None]:
    """For each source of which a site has answered for any article."""
    bars: defaultdict[str, list[Failure | None]] = defaultdict(list)
    for each in discovered:
        if isinstance(page := pages[each.item.url], Resolved) and not page.gone:
            bars[each.item.source].append(page.barred)
    return {source: access_note(found) for source, found in bars.items()}


def _hosts_in_turn(candidates: Sequence[Candidate]) -> list[Candidate]:
    """Each host takes only a few requests at once, so a run of its pages would leave the other fetchers idle."""
    seen: Counter[str] = Counter()

    def turn(candidate: Candidate) -> int:
        seen[host := host_of(candidate.item.url)] += 1
        return seen[host]

    return sorted(candidates, key=turn)
