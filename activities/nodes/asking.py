"""The items that a run reads because they were asked for, and not because a source listed them in time."""

from asyncio import to_thread
from collections.abc import Sequence
from datetime import datetime

from activities import searxng
from activities.node import Node
from activities.steps import Step
from activities.web.terms import Terms
from briefing.editorial.filters import Filter
from briefing.editorial.sufficiency import other_reports
from briefing.failure import ErrorClass, Failure
from briefing.news import Item
from briefing.policy import Policy
from briefing.policy.runs import Tool
from briefing.record import Record
from briefing.run.inputs import Reading
from briefing.run.loops import Lead, Wanted
from briefing.run.state import HELD, WANTED
from briefing.sources.identity import canonical_url, host_of
from briefing.sources.window import period
from store.memory import held_over


class _Search(Record):
    reading: str
    rounds: tuple[int, ...]
    address: str


_FIND_HELD = Step[tuple[Item, ...]]("find_held", 1, tuple[Item, ...])
_SEARCH = Step[tuple[Item, ...]]("search", 1, tuple[Item, ...])


async def asked_for(node: Node, policy: Policy, reading: Reading, listed: Sequence[Item]) -> list[Item]:
    """`listed` is all that the sources had, of any date."""
    # Adding a feed's address only undoes its drop.
    feed_urls = {canonical_url(source.url) for source in policy.sources}
    added = [url for url in reading.added if url not in feed_urls]
    items = [Item(url=url, title="", source=url, publisher=host_of(url)) for url in added]
    items += await _held(node, reading)
    leads = (await node.read(WANTED, Wanted())).leads
    found: list[Item] = []
    _, until = period(policy, node.edition.day, None)
    if at_home := [lead for lead in leads if not lead.search_page]:
        found += await to_thread(other_reports, at_home, listed, until)
    if policy.evidence.searxng_url:
        searches = [lead for lead in leads if lead.search_page]
        found += await _searched(node, policy.evidence.searxng_url, reading, searches, until)
    barred = Filter(policy.exclude)
    return items + [item for item in found if not barred.for_address(item.url)]


async def _held(node: Node, reading: Reading) -> tuple[Item, ...]:
    """As a step, so that a hold made later does not slip into a correction."""

    async def find(_: object) -> tuple[Item, ...]:
        return await node.recall(held_over.items_for, node.edition)

    held = await node.journal.insist(_FIND_HELD, (reading.id, reading.rounds), find)
    await node.write(HELD, tuple(item.url for item in held))
    return held


async def _searched(node: Node, server: str, reading: Reading, leads: Sequence[Lead], until: datetime) -> list[Item]:
    async def search(wanted: _Search) -> tuple[Item, ...]:
        written, lead = (await node.written()).get(server), lead_of[wanted]
        terms = Terms(written=written and searxng.address(written, lead.headline, lead.search_page))
        response = await node.search(wanted.address, max_bytes=searxng.MAX_BYTES, terms=terms)
        return await to_thread(searxng.results, response.body)

    if leads and not node.may_use(Tool.WEB_SEARCH):
        detail = "no search was made for more evidence, as web_search is not in the policy's allowed_tools"
        node.gap("search_failed", detail, ErrorClass.POLICY_VIOLATION)
        return []
    searches = [
        _Search(
            reading=reading.id, rounds=reading.rounds, address=searxng.address(server, lead.headline, lead.search_page)
        )
        for lead in leads
    ]
    lead_of = dict(zip(searches, leads, strict=True))
    found, failures = [], {}
    for lead, results in zip(leads, await node.journal.try_each(_SEARCH, searches, search), strict=True):
        if isinstance(results, Failure):
            failures[results.detail] = results
        else:
            like = await to_thread(other_reports, [lead], results, until)
            # An engine's title and snippet are not the publisher's words, so only the page itself can be evidence.
            found += [item.model_copy(update={"title": "", "summary": ""}) for item in like]
    for failure in failures.values():
        hint = ". SearXNG answers so until `json` is among its `search.formats`" if "403" in failure.detail else ""
        node.gap("search_failed", f"the search for more evidence failed: {failure.detail}{hint}", failure.error_class)
    return found
