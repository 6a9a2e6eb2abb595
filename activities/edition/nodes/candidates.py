"""The node that finds an edition's candidates: what its sources list, and what an editor or a search asks for."""

from asyncio import to_thread
from collections.abc import Sequence
from datetime import date

from activities.edition.journal import Step
from activities.edition.node import Node, NodeReport
from activities.edition.nodes.lessons import read_examples, recall_lessons
from activities.edition.nodes.sources import SourcesRead, read_sources, search_for_evidence
from briefing.editorial.events.sufficiency import LOOK_BACK, other_reports
from briefing.editorial.subject.filters import Filter
from briefing.failure import ErrorClass, Failure
from briefing.news import Item
from briefing.phrases import Phrase, count
from briefing.policy import Policy
from briefing.run import state
from briefing.run.inputs import Reading
from briefing.run.loops import Wanted
from briefing.run.state import Candidate, Horizon
from briefing.sources.entries import apart_from_its_page
from briefing.sources.identity import canonical_url, headline_key, host_of, identity_keys, url_key
from briefing.sources.window import earliest_if_late, in_window, merge, period
from store import memory
from store.database import Transaction
from store.memory import held_over

MAX_CANDIDATES = 50_000

_FIND_HORIZON = Step[Horizon]("find_horizon", 1, Horizon)
_FIND_HELD = Step[tuple[Item, ...]]("find_held", 1, tuple[Item, ...])


async def discover_candidates(node: Node) -> NodeReport:
    """All that it reports and remembers comes from the journal, so running it again changes neither."""
    policy, reading = await node.read(state.POLICY), await node.read(state.READING)
    read = await read_sources(node, policy, reading)
    if read.failures and all(visit.failure for visit in read.visits) and not reading.added:
        return NodeReport.failed(read.failures[0].model_copy(update={"detail": Phrase("no source could be read")}))

    horizon = await _horizon(node, reading)
    await node.write(state.HORIZON, horizon)
    await node.write(state.OWN, tuple(sorted(await node.query(memory.own_events, node.edition))))
    await read_examples(node, policy, reading, await recall_lessons(node, reading, horizon))
    timely, recent = await to_thread(_sift, read, policy, node.edition.day, horizon)
    timely = await _off_used_links(node, horizon, timely)
    identified = await to_thread(_identify, timely, await _asked_for(node, policy, reading, recent))
    candidates = await still_wanted(node, reading, horizon, identified)
    if len(candidates) > MAX_CANDIDATES:
        detail = Phrase(
            "{candidates:,} candidates are above the limit of {most:,}: shorten lookback_hours",
            len(candidates),
            MAX_CANDIDATES,
        )
        return NodeReport.failed(Failure(error_class=ErrorClass.POLICY_VIOLATION, detail=detail))
    await node.write(state.DISCOVERED, candidates)
    sources_read = Phrase("{read} of {sources}", read.asked - len(read.failures), count(read.asked, "source"))
    return NodeReport(Phrase("{items} from {sources}", count(len(candidates), "new item"), sources_read))


async def still_wanted(
    node: Node, reading: Reading, horizon: Horizon, candidates: Sequence[Candidate]
) -> tuple[Candidate, ...]:
    """Without what was dropped, or what another edition has considered and nobody has asked for."""
    known_as = [{*each.keys, *map(url_key, each.item.aliases)} for each in candidates]
    keys = sorted({key for its_keys in known_as for key in its_keys})
    old = await node.query(memory.considered_elsewhere, node.edition, keys, horizon.now)
    dropped = set(map(url_key, reading.dropped))
    return tuple(
        each
        for each, its_keys in zip(candidates, known_as, strict=True)
        if dropped.isdisjoint(each.keys) and (each.asked_for or old.isdisjoint(its_keys))
    )


def _sift(read: SourcesRead, policy: Policy, day: date, horizon: Horizon) -> tuple[list[Item], list[Item]]:
    """The items that are in the window, and those that are recent enough to be evidence."""
    start, end = period(policy, day, horizon.last_published)
    oldest = min(earliest_if_late(policy, day, horizon.last_published), end - LOOK_BACK)
    timely, recent = [], []
    for items in read.items_since(start, oldest):
        timely += in_window(items, policy, day, horizon.last_published, horizon.now)
        recent += [item for item in items if not item.published or item.published >= end - LOOK_BACK]
    return timely, recent


async def _off_used_links(node: Node, horizon: Horizon, items: Sequence[Item]) -> list[Item]:
    """A source may use a link again long after it last listed it. The new story gets an address of its own."""
    keys = await to_thread(
        lambda: {item: identity_keys(item) for item in items if item.listed_at and headline_key(item)}
    )
    wanted = [key for its_keys in keys.values() for key in its_keys]
    last = await node.query(memory.last_considered, node.edition, wanted, horizon.now)

    def is_another_story(item: Item) -> bool:
        address, *others = keys[item]
        if address not in last or any(key in last for key in others):
            return False
        day, moment = last[address]
        return bool(item.published and item.listed_at and item.published.date() > day and item.listed_at >= moment)

    return [apart_from_its_page(item) if item in keys and is_another_story(item) else item for item in items]


def _identify(timely: Sequence[Item], asked: Sequence[Item]) -> list[Candidate]:
    listed = [Candidate(item=item, keys=identity_keys(item)) for item in timely]
    return merge([*listed, *(Candidate(item=item, keys=identity_keys(item), asked_for=True) for item in asked)])


async def _horizon(node: Node, reading: Reading) -> Horizon:
    def horizon_in(tx: Transaction) -> Horizon:
        return Horizon(now=tx.now, last_published=memory.last_published_before(tx, node.edition))

    return await node.journal.do_one(_FIND_HORIZON, reading.id, lambda _: node.query(horizon_in))


async def _asked_for(node: Node, policy: Policy, reading: Reading, listed: Sequence[Item]) -> list[Item]:
    """`listed` is what the sources had lately, in the window or not."""
    # Adding a feed's address only undoes its drop.
    feed_urls = {canonical_url(source.name) for source in policy.every_source}
    added = [url for url in reading.added if url not in feed_urls]
    items = [Item(url=url, title="", source=url, publisher=host_of(url)) for url in added]
    items += await _held(node, reading)
    leads = (await node.read(state.WANTED, Wanted())).leads
    found: list[Item] = []
    _, until = period(policy, node.edition.day, None)
    if at_home := [lead for lead in leads if not lead.search_page]:
        found += await to_thread(other_reports, at_home, listed, until)
    if policy.evidence.searxng_url:
        searches = [lead for lead in leads if lead.search_page]
        found += await search_for_evidence(node, policy.evidence.searxng_url, reading, searches, until)
    barred = Filter(policy.exclude)
    return items + [item for item in found if not barred.for_address(item.url)]


async def _held(node: Node, reading: Reading) -> tuple[Item, ...]:
    """As a step, so that a hold made later does not slip into a correction."""
    occasion = reading.id, reading.rounds
    held = await node.journal.do_one(_FIND_HELD, occasion, lambda _: node.query(held_over.items_for, node.edition))
    await node.write(state.HELD, tuple(item.url for item in held))
    return held
