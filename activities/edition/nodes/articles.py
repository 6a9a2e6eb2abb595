"""The node that finds each candidate's evidence: the text of its page, or else what its source gave."""

import os
from asyncio import to_thread
from collections import defaultdict
from collections.abc import Mapping

from activities.edition.node import Node, NodeReport
from activities.edition.nodes.backlog import with_carried_evidence
from activities.edition.nodes.pages import EXTRACT, Extracted, Extraction, examples, extract_from, keep, note_skipped
from briefing.failure import ErrorClass, Failure, StepError
from briefing.news import Article, Item, Page
from briefing.phrases import Phrase, count
from briefing.record import Ref
from briefing.run.state import CANDIDATES, EVIDENCE, HORIZON, UNREAD
from briefing.sources.evidence import article_again, article_alone, stand_in
from briefing.sources.identity import MANY_STORIES, host_of
from store.values import Pruned


async def extract_evidence(node: Node) -> NodeReport:
    async def extract(wanted: Extraction) -> Extracted:
        page = await _page_or_its_article(node, wanted.page)
        if page is None:
            raise StepError(ErrorClass.DETERMINISTIC_VALIDATION, Phrase("the policy's retention has pruned its page"))
        if isinstance(page, Article):
            return await keep(node, article_again(wanted.item, page))
        return await extract_from(node, page, wanted)

    candidates, horizon = await node.read(CANDIDATES), await node.read(HORIZON)
    items = {each.item.url: each.item for each in candidates}
    wanted = [
        Extraction(item=each.item, page=each.page) for each in candidates if each.page and not each.item.stands_alone
    ]
    # Twice the cores, so that none waits while a page is loaded or a result committed.
    results = await node.journal.try_each(EXTRACT, wanted, extract, at_once=2 * (os.cpu_count() or 1))
    found: dict[str, Extracted] = {}
    failures: dict[str, Failure] = {}
    for each, result in zip(wanted, results, strict=True):
        if isinstance(result, Extracted):
            found[each.item.url] = result
        elif each.item.text and not each.item.secondhand and (page := await _page_or_its_article(node, each.page)):
            found[each.item.url] = await keep(node, stand_in(each.item, result.detail, page.fetched_at))
        else:
            failures[each.item.url] = result
    for url in await to_thread(_with_one_text, found, items):
        obstacle = Phrase("the site shows the same text for many different stories")
        found[url] = await keep(node, stand_in(items[url], obstacle, found[url].fetched_at))
    for candidate in candidates:
        if candidate.item.stands_alone:
            article = article_alone(candidate.item, horizon.now)
            found[article.url] = await keep(node, article)
        elif candidate.failure and candidate.tried_at and candidate.has_stand_in:
            article = stand_in(candidate.item, candidate.failure.detail, candidate.tried_at)
            found[article.url] = await keep(node, article)

    asked_for = {each.item.url for each in candidates if each.asked_for}
    retracted = [url for url, each in found.items() if each.retracted and url not in asked_for]
    for url in retracted:
        del found[url]
    summaries = {url: each.only_summary for url, each in found.items() if each.only_summary}
    # An address alone says nothing of any event, and neither do secondhand words.
    for url in [url for url in summaries if not items[url].title or items[url].secondhand]:
        failures[url] = Failure(error_class=ErrorClass.DETERMINISTIC_VALIDATION, detail=summaries.pop(url))
        del found[url]
    note_skipped(node, Phrase("read"), failures)
    if summaries:
        articles = count(len(summaries), "article")
        detail = Phrase("Only a summary of {articles} could be read. {examples}", articles, examples(summaries))
        node.gap("summary_only", detail)
    evidence = {url: found[url].article for url in items if url in found}
    await node.write(EVIDENCE, await with_carried_evidence(node, evidence))
    unread = {url: failure.detail for url, failure in failures.items()}
    await node.write(UNREAD, unread | dict.fromkeys(retracted, Phrase("its publisher has retracted it")))
    full = count(len(found) - len(summaries), "full article")
    return NodeReport(Phrase("{full}, and {summaries} only in summary", full, len(summaries)) if summaries else full)


async def _page_or_its_article(node: Node, ref: Ref) -> Page | Article | None:
    try:
        return await node.load_one(ref, Page)
    except Pruned as pruned:
        return await node.load_one(pruned.article, Article) if pruned.article else None


def _with_one_text(found: Mapping[str, Extracted], items: Mapping[str, Item]) -> list[str]:
    """A wall in any language gives itself away by being the same for every article of its site."""
    alike: defaultdict[tuple[str, str], list[str]] = defaultdict(list)
    for url, each in found.items():
        if each.page_text:
            alike[host_of(url), each.page_text].append(url)
    return [url for urls in alike.values() if len({items[u].title for u in urls}) >= MANY_STORIES for url in urls]
