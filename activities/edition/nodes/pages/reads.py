"""Follows each candidate's link once in each round of a reading."""

import asyncio
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Annotated

from pydantic import Field

from activities.edition.journal import Step
from activities.edition.node import Node
from activities.edition.nodes.pages.extraction import EXTRACT, Extraction, extract_from
from activities.edition.nodes.sources import FETCHES_AT_ONCE
from activities.web.links import follow_link
from activities.web.response import Barred, Gone, Response
from activities.web.terms import Terms, sources_with_headers
from briefing.failure import Failure, StepError
from briefing.policy.sources import Source
from briefing.record import Record
from briefing.run.state import POLICY, READING, Candidate
from briefing.sources.identity import host_of
from briefing.sources.resolution import Resolved, Resolver, is_a_section


class _Read(Record):
    reading: str
    round: int
    url: str
    allow_private: bool
    headers_of: Source | None
    entry: Annotated[str, Field(exclude_if=lambda given: not given)] = ""
    """The headline of an item that is one section of its page."""


_READ_PAGE = Step[Resolved]("read_page", 3, Resolved)
_READ_BY_THE_LAST_RELEASE = replace(_READ_PAGE, version=2)
"""Such a page is still its edition's evidence, and may no longer be on the web."""


async def read_pages(
    node: Node, discovered: Sequence[Candidate], resolver: Resolver
) -> tuple[dict[str, Resolved | Failure], dict[str, list[Resolved]]]:
    """Each page, and its earlier reads in order if it has been read again. Both are by the link."""
    policy, reading = await node.read(POLICY), await node.read(READING)
    with_headers = sources_with_headers(policy)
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


def _hosts_in_turn(candidates: Sequence[Candidate]) -> list[Candidate]:
    """Each host takes only a few requests at once, so a run of its pages would leave the other fetchers idle."""
    seen: Counter[str] = Counter()

    def turn(candidate: Candidate) -> int:
        seen[host := host_of(candidate.item.url)] += 1
        return seen[host]

    return sorted(candidates, key=turn)
