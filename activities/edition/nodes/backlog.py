"""Brings the backlog into a run from stored evidence, and reads again only what of it is about to be a topic."""

from collections.abc import Sequence
from dataclasses import dataclass

from activities.edition.journal import Step
from activities.edition.node import Node, NodeReport
from activities.edition.nodes.sources import FETCHES_AT_ONCE
from activities.rechecks.carried import compare, notice_in_listing
from activities.web.links import follow_link
from activities.web.response import Gone
from activities.web.terms import sources_with_headers
from briefing.failure import ErrorClass, Failure
from briefing.news import Article, Item, LeftOut, Page, Selection
from briefing.phrases import Phrase, count, joined
from briefing.policy.sources import Source
from briefing.record import Record, Ref
from briefing.run.loops import Shortfall
from briefing.run.state import BACKLOG, POLICY, RANKED_EVENTS, READING, RECHECKED, Candidate, Carried, Rechecked
from briefing.sources.identity import canonical_url, url_key
from store import memory
from store.memory import backlog
from store.values import Pruned


class _Reread(Record):
    reading: str
    round: int
    item: Item
    keys: tuple[str, ...]
    article: Ref
    page: Ref | None
    allow_private: bool
    headers_of: Source | None


_FIND_BACKLOG = Step[backlog.StoredBacklog]("find_backlog", 1, backlog.StoredBacklog)
_REREAD = Step[Rechecked]("reread_carried", 1, Rechecked)


@dataclass(frozen=True)
class Recalled:
    """The backlog, beside what the sources list today."""

    to_fetch: tuple[Candidate, ...]
    carried: list[tuple[Carried, Candidate]]

    async def join(self, node: Node, fetched: Sequence[Candidate]) -> tuple[Candidate, ...]:
        """All the candidates. Where a link has led to a carried article after all, today's reading stands."""
        keys = {key for each in fetched for key in (*each.keys, url_key(each.item.url))}
        left = {carried.item.url: (carried, its) for carried, its in self.carried if keys.isdisjoint(carried.keys)}
        await node.write(BACKLOG, {url: carried for url, (carried, _) in left.items()})
        return (*fetched, *(candidate for _, candidate in left.values()))


async def recall_backlog(node: Node, discovered: Sequence[Candidate]) -> Recalled:
    """A carried article is not fetched for being listed still, unless its source now has other words for it."""
    by_key = {key: each for each in discovered for key in each.keys}
    spared: set[str] = set()
    recalled = []
    for carried in await _eligible(node):
        again = [by_key[key] for key in carried.keys if key in by_key and _is_offered_anew(by_key[key], carried)]
        if all(_has_no_other_words(each.item, carried.item) for each in again):
            spared.update(carried.keys)
            asked_for = any(each.asked_for for each in again)
            candidate = Candidate(item=carried.item, keys=carried.keys, asked_for=asked_for)
            recalled.append((carried.model_copy(update={"listed": bool(again) and not asked_for}), candidate))
    return Recalled(tuple(each for each in discovered if spared.isdisjoint(each.keys)), recalled)


def _is_offered_anew(listed: Candidate, carried: Carried) -> bool:
    """A correction is offered all that its edition has considered, the backlog included. That is nothing new."""
    then, now = carried.item.published, listed.item.published
    return not carried.considered or listed.asked_for or bool(then and now and now > then)


def _has_no_other_words(listed: Item, stored: Item) -> bool:
    return listed.secondhand or (listed.title in ("", stored.title) and listed.text in ("", stored.text))


async def _eligible(node: Node) -> list[Carried]:
    """What the backlog held is a step, so a correction keeps it and no later day changes a draft under review."""
    policy, reading = await node.read(POLICY), await node.read(READING)
    if not policy.backlog_days:
        return []
    stored = await node.journal.do_one(
        _FIND_BACKLOG,
        (reading.id, policy.backlog_days),
        lambda _: node.query(backlog.for_edition, node.edition, policy),
    )
    read_today = {source.name for source in policy.every_source if canonical_url(source.name) not in reading.dropped}
    removed_sources = set(stored.sources) - read_today
    keys = [key for each in stored.carried for key in each.keys]
    out = await node.query(memory.considered_elsewhere, node.edition, keys, backlog.ONLY_IN_TOPICS)
    out |= set(map(url_key, reading.dropped))
    return [each for each in stored.carried if out.isdisjoint(each.keys) and each.item.source not in removed_sources]


async def with_carried_evidence(node: Node, evidence: dict[str, Ref]) -> dict[str, Ref]:
    """Each carried article as it was stored, or as it was read again. One that has gone gives no evidence."""
    carried, rechecked = await node.read(BACKLOG, {}), await node.read(RECHECKED, {})
    standing = {url: rechecked.get(url, each).article for url, each in carried.items()}
    refs = {url: ref for url, ref in standing.items() if ref}
    for url, article in (await node.load(refs, Article)).items():
        # What the sources still offer is among the day's news, as it would be with no backlog.
        since = None if carried[url].listed else carried[url].since
        if article.carried_since != since:
            refs[url] = await node.journal.keep(article.model_copy(update={"carried_since": since}))
    return {url: ref for url, ref in evidence.items() if url not in carried} | refs


async def recheck_backlog(node: Node) -> NodeReport:
    """If an article has changed or gone, the day is judged again. With no lap left, its event only loses its place."""
    carried, ranked = await node.read(BACKLOG, {}), await node.read(RANKED_EVENTS)
    known = await node.read(RECHECKED, {})
    due = [carried[url] for event in ranked.kept for url in event.urls if url in carried]
    results = await _reread(node, due) if due else {}
    changed = {url: now for url, now in results.items() if now.article != known.get(url, carried[url]).article}
    for url, now in (known | results).items():
        if url in carried and now.remark:
            tell = node.flag if now.article and url in results else node.note
            tell(Phrase("“{title}” of the backlog, at {url}: {remark}", carried[url].item.title, url, now.remark))
    await node.write(RECHECKED, known | changed)
    summary = Phrase("{articles} of the backlog read again", count(len(due), "article"))
    if not changed:
        node.pass_on(RANKED_EVENTS)
        return NodeReport(summary)
    overtaken = [event for event in ranked.kept if not changed.keys().isdisjoint(event.urls)]
    reason = Phrase("An article of it has changed or gone since it was stored.")
    kept = tuple(event for event in ranked.kept if event not in overtaken)
    left_out = (*(LeftOut(event=event, reason=reason) for event in overtaken), *ranked.left_out)
    await node.write(RANKED_EVENTS, Selection(kept=kept, left_out=left_out))
    shortfall = Shortfall(detail=Phrase("{articles} had changed or gone", count(len(changed), "article")))
    return NodeReport(joined("; ", [summary, shortfall.detail]), shortfall=shortfall)


async def _reread(node: Node, due: Sequence[Carried]) -> dict[str, Rechecked]:
    policy, reading = await node.read(POLICY), await node.read(READING)
    with_headers = sources_with_headers(policy)
    rounds = [
        [
            _Reread(
                reading=reading.id,
                round=number,
                item=each.item,
                keys=each.keys,
                article=each.article,
                page=each.page,
                allow_private=policy.allow_private_hosts,
                headers_of=with_headers.get(each.item.source),
            )
            for number in reading.rounds_of(each.keys)
        ]
        for each in due
    ]
    latest = [reads[-1] for reads in rounds]
    tried = await node.journal.try_each(_REREAD, latest, lambda each: _read(node, each), at_once=FETCHES_AT_ONCE)
    earlier = await node.journal.values_so_far(_REREAD, [each for reads in rounds for each in reads[:-1]])
    results = {}
    for carried, reads, now in zip(due, rounds, tried, strict=True):
        if isinstance(now, Failure):
            # An outage undoes nothing that an earlier round has found.
            found = [earlier[each] for each in reads if each in earlier]
            is_known_to_differ = reads[0].round > 0
            now = found[-1] if found else await _unread(node, carried, now, is_known_to_differ)
        results[carried.item.url] = now
    return results


async def _unread(node: Node, carried: Carried, failure: Failure, is_known_to_differ: bool) -> Rechecked:
    if is_known_to_differ or failure.error_class is ErrorClass.POLICY_VIOLATION:
        return Rechecked(article=None, remark=Phrase("It could not be read again: {why}.", failure.detail))
    if (await node.load_one(carried.article, Article)).basis == "summary":  # Its page was never read.
        return Rechecked(article=carried.article)
    remark = Phrase("Its stored text is used, as it could not be read again: {why}.", failure.detail)
    return Rechecked(article=carried.article, remark=remark)


async def _read(node: Node, wanted: _Reread) -> Rechecked:
    stored = await node.load_one(wanted.article, Article)
    if change := (await node.read(READING)).change_to(wanted.keys):
        listed = change.listed
    else:
        listed = await node.query(backlog.as_last_listed, node.edition.domain, wanted.item.source, wanted.keys)
    notice = await node.pool.run(notice_in_listing, wanted.item, stored, listed) if listed else None
    if notice and notice.kind == "retracted":
        return Rechecked(article=None, remark=notice.summary)
    told = notice.summary if notice else ""
    if wanted.item.stands_alone and listed and listed.text not in ("", stored.text):  # Its source has a new version.
        revised = stored.model_copy(update={"title": listed.title, "text": listed.text})
        return Rechecked(article=await node.journal.keep(revised), remark=told)
    try:
        landing = await follow_link(
            node.fetch,
            node.pool,
            wanted.item.url,
            allow_private=wanted.allow_private,
            source=wanted.headers_of,
            headline=wanted.item.title,
        )
    except Gone:
        return Rechecked(article=None, remark=Phrase("The article is no longer there."))
    try:
        first_page = await node.load_one(wanted.page, Page) if wanted.page else None
    except Pruned:
        first_page = None
    article, remark = await node.pool.run(compare, wanted.item, stored, first_page, landing.page)
    remark = remark or told
    if article == stored:
        return Rechecked(article=wanted.article, remark=remark)
    return Rechecked(article=await node.journal.keep(article) if article else None, remark=remark)
