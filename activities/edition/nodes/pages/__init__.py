"""The node that fetches each candidate's page, and learns its true address."""

import asyncio
from collections.abc import Mapping

from activities.edition.node import Node, NodeReport
from activities.edition.nodes.backlog import recall_backlog
from activities.edition.nodes.candidates import still_wanted
from activities.edition.nodes.pages.extraction import EXTRACT, Extracted, Extraction, extract_from, keep
from activities.edition.nodes.pages.health import access_notes, note_health
from activities.edition.nodes.pages.reads import read_pages
from activities.edition.nodes.pages.rereads import after_rereads
from briefing.failure import ErrorClass, Failure
from briefing.phrases import Phrase, count, joined
from briefing.run.state import CANDIDATES, DISCOVERED, HORIZON, POLICY, READING
from briefing.sources.resolution import Resolved, Resolver
from briefing.sources.window import earliest, period
from store import memory

__all__ = ["EXTRACT", "Extracted", "Extraction", "examples", "extract_from", "keep", "note_skipped", "resolve_sources"]

_EXAMPLES_IN_A_GAP = 5


async def resolve_sources(node: Node) -> NodeReport:
    backlog = await recall_backlog(node, await node.read(DISCOVERED))
    policy, horizon, reading = await node.read(POLICY), await node.read(HORIZON), await node.read(READING)
    _, end = period(policy, node.edition.day, horizon.last_published)
    resolver = Resolver(horizon.now, earliest(policy, node.edition.day, horizon.last_published), end)
    linked = [each for each in backlog.to_fetch if not each.item.stands_alone]
    pages, before = await read_pages(node, linked, resolver)
    listed = []
    for each in backlog.to_fetch:
        item = reading.as_now_listed(each.item, each.keys)
        if earlier := before.get(item.url):
            is_void = reading.change_to(each.keys) is not None
            pages[item.url], item = await after_rereads(node, item, earlier, pages[item.url], earlier_is_void=is_void)
        listed.append(each.model_copy(update={"item": item}))
    led_elsewhere = [page for link, page in pages.items() if isinstance(page, Resolved) and page.url != link]
    arrivals = [key for page in led_elsewhere for key in page.arrival_keys]
    considered = await node.query(memory.considered_elsewhere, node.edition, arrivals, horizon.now)
    resolved = await asyncio.to_thread(resolver.resolve_all, listed, pages, considered)
    candidates = await still_wanted(node, reading, horizon, resolved)
    await node.write(CANDIDATES, await backlog.join(node, candidates))
    await note_health(node, resolved, access_notes(linked, pages), horizon.now)
    lost = {each.item.url: each.failure for each in candidates if each.failure and not each.has_stand_in}
    note_skipped(node, Phrase("fetched"), lost)
    passing = next((failure for failure in lost.values() if failure.may_pass), None)
    read = sum(isinstance(page, Resolved) and page.page is not None for page in pages.values())
    has_other_evidence = backlog.carried or any(each.item.text and not each.item.secondhand for each in candidates)
    if passing and not read and not has_other_evidence:
        return NodeReport.failed(passing.model_copy(update={"detail": Phrase("no article could be fetched")}))
    return NodeReport(Phrase("{read} of {pages} read", read, count(len(pages), "page")))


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
