"""The node that fetches each candidate's page, and learns its true address."""

from asyncio import to_thread
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from datetime import datetime
from functools import partial
from hashlib import sha256

from activities.edition.journal import Step
from activities.edition.node import Node, NodeReport
from activities.edition.nodes.candidates import still_wanted
from activities.edition.nodes.sources import FETCHES_AT_ONCE
from activities.web.articles import read_article
from activities.web.pages import read_linked_page
from activities.web.response import MAX_PAGE_BYTES, Barred
from activities.web.terms import Terms
from briefing.failure import ErrorClass, Failure
from briefing.news import Article, Item, Page
from briefing.phrases import Phrase, Wording, count, joined
from briefing.policy.sources import Source
from briefing.record import Record, Ref, Time
from briefing.run.state import CANDIDATES, DISCOVERED, HORIZON, POLICY, READING, Candidate
from briefing.sources import access_note
from briefing.sources.identity import host_of, shared_links, url_key
from briefing.sources.window import merge
from store.memory.sources import note_access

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


class _Resolved(Record):
    url: str
    title: str = ""
    page: Ref | None = None
    doubtful: bool = False
    """The link led to another address, where there is no article."""
    barred: Failure | None = None


EXTRACT = Step[Extracted]("extract_article", 3, Extracted)
_READ_PAGE = Step[_Resolved]("read_page", 2, _Resolved)


async def resolve_sources(node: Node) -> NodeReport:
    discovered, horizon = await node.read(DISCOVERED), await node.read(HORIZON)
    pages, first_reads = await _pages(node, discovered)
    discovered = tuple(_retitled(each, first_reads.get(each.item.url), pages[each.item.url]) for each in discovered)
    resolved = await to_thread(_resolve_all, discovered, pages, horizon.now)
    candidates = await still_wanted(node, await node.read(READING), horizon, resolved)
    await node.write(CANDIDATES, candidates)
    notes = _access_notes(discovered, pages)
    node.record(lambda locked: note_access(locked.tx, node.edition.domain, notes, horizon.now))
    lost = {each.item.url: each.failure for each in candidates if each.failure and not each.has_stand_in}
    note_skipped(node, Phrase("fetched"), lost)
    passing = next((failure for failure in lost.values() if failure.may_pass), None)
    read = sum(isinstance(page, _Resolved) and page.page is not None for page in pages.values())
    if passing and not read and not any(each.item.text for each in candidates):
        return NodeReport.failed(passing.model_copy(update={"detail": Phrase("no article could be fetched")}))
    return NodeReport(Phrase("{read} of {pages} read", read, count(len(pages), "page")))


async def extract_from(node: Node, page: Page, wanted: Extraction) -> Extracted:
    return await keep(node, await node.pool.run(read_article, page, wanted.item))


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
    node: Node, discovered: Sequence[Candidate]
) -> tuple[dict[str, _Resolved | Failure], dict[str, _Resolved]]:
    """Each page, and as it first was if an editor has had it read again. Both are by the link."""
    policy, reading = await node.read(POLICY), await node.read(READING)
    with_headers = {s.url: Source(url=s.url, headers_env=s.headers_env) for s in policy.sources if s.headers_env}
    listed = {each.item.url: each for each in discovered}

    async def read(wanted: _Read) -> _Resolved:
        terms, private = Terms(crawling=True, source=wanted.headers_of), wanted.allow_private
        try:
            reply = await node.fetch(wanted.url, allow_private=private, max_bytes=MAX_PAGE_BYTES, terms=terms)
        except Barred as error:
            return _Resolved(url=wanted.url, barred=error.failure)
        page, doubtful = await node.pool.run(read_linked_page, reply, wanted.url)
        ref = await node.journal.keep(page)
        resolved = _Resolved(url=page.url, title=page.title, page=ref, doubtful=doubtful)
        # While other pages are awaited. The item is final unless it is merged with another, or shares its address.
        likely = _resolve(listed[wanted.url], resolved, {}, page.fetched_at).item
        node.journal.do_ahead(EXTRACT, Extraction(item=likely, page=ref), partial(extract_from, node, page))
        return resolved

    def reads_of(candidate: Candidate) -> list[_Read]:
        return [
            _Read(
                reading=reading.id,
                round=number,
                url=candidate.item.url,
                allow_private=policy.allow_private_hosts,
                headers_of=with_headers.get(candidate.item.source),
            )
            for number in reading.rounds_of(candidate.keys)
        ]

    # Thousands of candidates take seconds, in which the event loop would send no heartbeat.
    reads = await to_thread(lambda: [reads_of(each) for each in _hosts_in_turn(discovered)])
    earlier = await node.journal.values_so_far(_READ_PAGE, [each for rounds in reads for each in rounds[:-1]])
    pages: dict[str, _Resolved | Failure] = {each.url: page for each, page in earlier.items() if page.page}
    unread = [latest for *_, latest in reads if latest.url not in pages]
    fetched = await node.journal.try_each(_READ_PAGE, unread, read, at_once=FETCHES_AT_ONCE)
    before = [
        first.model_copy(update={"round": number})
        for first, *_ in reads
        for number in (0, *reading.rounds)
        if number < first.round
    ]
    read_before = await node.journal.values_so_far(_READ_PAGE, before)
    first_reads = {each.url: page for each, page in read_before.items() if page.page}
    return pages | dict(zip((each.url for each in unread), fetched, strict=True)), first_reads


def _retitled(candidate: Candidate, before: _Resolved | None, now: _Resolved | Failure) -> Candidate:
    """The feed is not read again, so its headline may be the very thing that the publisher has corrected."""
    if before is None or isinstance(now, Failure) or now.doubtful or now.title in ("", before.title):
        return candidate
    return candidate.model_copy(update={"item": candidate.item.model_copy(update={"title": now.title})})


def _access_notes(discovered: Sequence[Candidate], pages: Mapping[str, _Resolved | Failure]) -> dict[str, str | None]:
    """For each source of which a site has answered for any article."""
    bars: defaultdict[str, list[Failure | None]] = defaultdict(list)
    for each in discovered:
        if isinstance(page := pages[each.item.url], _Resolved):
            bars[each.item.source].append(page.barred)
    return {source: access_note(found) for source, found in bars.items()}


def _resolve_all(
    discovered: Sequence[Candidate], pages: Mapping[str, _Resolved | Failure], now: datetime
) -> list[Candidate]:
    landed = [
        each.item.model_copy(update={"url": page.url})
        for each in discovered
        if isinstance(page := pages[each.item.url], _Resolved)
    ]
    shared = shared_links(landed)
    return merge(_resolve(each, pages[each.item.url], shared, now) for each in discovered)


def _resolve(candidate: Candidate, page: _Resolved | Failure, shared: Mapping[str, int], now: datetime) -> Candidate:
    if isinstance(page, Failure):
        return candidate.model_copy(update={"failure": page, "tried_at": now})
    if page.barred:
        return candidate.model_copy(update={"failure": page.barred, "barred": True, "tried_at": now})
    item = candidate.item
    # Taking the address of a consent or sign-in page would make one candidate of all that a site sends there.
    is_its_own = not page.doubtful or (item.title and item.title.casefold() in page.title.casefold())
    if not is_its_own or page.url in shared:
        title = item.title or ("" if page.doubtful else page.title)
        return candidate.model_copy(update={"item": item.model_copy(update={"title": title}), "page": page.page})
    item = item.model_copy(update={"url": page.url, "title": item.title or page.title})
    return candidate.model_copy(update={"item": item, "keys": (*candidate.keys, url_key(page.url)), "page": page.page})


def _hosts_in_turn(candidates: Sequence[Candidate]) -> list[Candidate]:
    """Each host takes only a few requests at once, so a run of its pages would leave the other fetchers idle."""
    seen: Counter[str] = Counter()

    def turn(candidate: Candidate) -> int:
        seen[host := host_of(candidate.item.url)] += 1
        return seen[host]

    return sorted(candidates, key=turn)
