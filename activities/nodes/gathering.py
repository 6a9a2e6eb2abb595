"""The node that reads the sources, and finds the edition's candidates in them."""

import asyncio
from collections.abc import Sequence

from activities.node import Node, Report
from activities.nodes.asking import asked_for
from activities.steps import Step, as_step_error
from activities.web.listings import getter
from activities.web.visiting import Visitor
from briefing.failure import ErrorClass, Failure
from briefing.news import Item
from briefing.policy import Policy
from briefing.policy.passwords import without_passwords
from briefing.policy.sources import Source
from briefing.record import Record
from briefing.run.contract import Breach
from briefing.run.inputs import Reading
from briefing.run.state import DISCOVERED, HORIZON, POLICY, READING, SOURCES, Candidate, Horizon, SourceHealth
from briefing.sources import Visit, one_link_warning, rollover_warning
from briefing.sources.identity import canonical_url, identity_keys, url_key
from briefing.sources.window import in_window, merge, period
from briefing.wording import count
from store import memory
from store.memory import sources as source_memory
from store.runs import Desk

MAX_CANDIDATES = 50_000
FETCHES_AT_ONCE = 32
"""A quarter of a worker's, so that an edition with slow sources leaves room for the others."""


class _Read(Record):
    """What the web says can change, so a read belongs to one round of one reading."""

    reading: str
    round: int
    source: Source
    allow_private: bool


_READ_SOURCE = Step[Visit]("read_source", 2, Visit)
_FIND_HORIZON = Step[Horizon]("find_horizon", 1, Horizon)


async def discover_candidates(node: Node) -> Report:
    """All that it reports and remembers comes from the journal, so running it again changes neither."""
    policy, reading = await node.read(POLICY), await node.read(READING)
    dropped = {*reading.dropped, *map(without_passwords, reading.dropped)}
    sources = [source for source in policy.sources if canonical_url(source.url) not in dropped]
    earlier, latest = await _visits(node, policy, reading, sources)
    await _remember(node, [visit for visit in latest if isinstance(visit, Visit)])
    health = tuple(_health(node, source, visit) for source, visit in zip(sources, latest, strict=True))
    await node.write(SOURCES, health)
    # Feeds roll over, so asking for more evidence keeps what the earlier rounds found. It also comes first, which
    # leaves the articles that are already in the draft exactly as they were.
    visits = [*earlier, *(visit for visit in latest if isinstance(visit, Visit))]
    failures = [failure for visit in latest if (failure := _failure_of(visit))]
    if failures and all(visit.failure for visit in visits) and not reading.added:
        return Report.failed(failures[0].model_copy(update={"detail": "no source could be read"}))

    horizon = await _horizon(node, reading)
    await node.write(HORIZON, horizon)
    start, _ = period(policy, node.edition.day, horizon.last_published)
    items = [item for visit in visits for item in visit.items_since(start)]
    timely = in_window(items, policy, node.edition.day, horizon.last_published, horizon.now)
    _note_lost_to_one_link(node, timely)
    identified = await asyncio.to_thread(_identify, timely, await asked_for(node, policy, reading, items))
    candidates = await still_wanted(node, reading, horizon, identified)
    if len(candidates) > MAX_CANDIDATES:
        detail = f"{len(candidates):,} candidates are above the limit of {MAX_CANDIDATES:,}: shorten lookback_hours"
        return Report.failed(Failure(error_class=ErrorClass.POLICY_VIOLATION, detail=detail))
    await node.write(DISCOVERED, candidates)
    sources_read = f"{len(latest) - len(failures)} of {count(len(latest), 'source')}"
    return Report(f"{count(len(candidates), 'new item')} from {sources_read}")


async def still_wanted(
    node: Node, reading: Reading, horizon: Horizon, candidates: Sequence[Candidate]
) -> tuple[Candidate, ...]:
    """Without what was dropped, or what another edition has considered and nobody has asked for."""
    keys = [key for candidate in candidates for key in candidate.keys]
    old = await node.recall(memory.considered_elsewhere, node.edition, keys, horizon.now)
    dropped = set(map(url_key, reading.dropped))
    return tuple(
        each for each in candidates if dropped.isdisjoint(each.keys) and (each.asked_for or old.isdisjoint(each.keys))
    )


async def _visits(
    node: Node, policy: Policy, reading: Reading, sources: Sequence[Source]
) -> tuple[list[Visit], list[Visit | Failure]]:
    """Those of the earlier rounds, and this round's for each source."""
    private = policy.allow_private_hosts
    get = getter(node.fetch, allow_private=private, written=await node.written())

    async def visit(wanted: _Read) -> Visit:
        visitor = await node.recall(Visitor.recalled, node.edition.domain, wanted.source)
        try:
            made = await visitor.read(get, node.pool)
        except Breach:
            raise
        except Exception as raised:
            error = as_step_error(raised)
            if node.journal.pause_after(error) is not None:
                raise
            # A value and not a failure of the step, because it too is something to remember of the source.
            made = visitor.given_up(node.journal.given_up(error), error.retry_after)
        return made.for_edition(node.edition.id)

    *earlier_rounds, this_round = (
        [_Read(reading=reading.id, round=number, source=each.as_read, allow_private=private) for each in sources]
        for number in reading.rounds_of()
    )
    latest = await node.journal.try_each(_READ_SOURCE, this_round, visit, at_once=FETCHES_AT_ONCE)
    earlier: list[Visit] = []
    for reads in earlier_rounds:
        found = await node.journal.values_so_far(_READ_SOURCE, reads)
        earlier += [found[read] for read in reads if read in found]
    return earlier, latest


async def _remember(node: Node, visits: Sequence[Visit]) -> None:
    notes = await asyncio.to_thread(lambda: [source_memory.prepare(visit) for visit in visits])

    def write(desk: Desk) -> None:
        source_memory.note_visits(desk.tx, notes)
        source_memory.drop_unused_copies(desk.tx, node.edition.domain)

    node.record(write)


def _failure_of(visit: Visit | Failure) -> Failure | None:
    return visit if isinstance(visit, Failure) else visit.failure


def _health(node: Node, source: Source, visit: Visit | Failure) -> SourceHealth:
    warnings: tuple[str, ...] = ()
    if isinstance(visit, Visit) and (missed := visit.record.rolled_over) and missed.reported_in == node.edition.id:
        warnings = (rollover_warning(missed),)
        node.gap("source_rolled_over", f"{source.url}: {warnings[0]}")
    if failure := _failure_of(visit):
        node.gap("source_failed", f"{source.url}: {failure.detail}", failure.error_class)
        node.give_up(source.url, failure)
        return SourceHealth(url=source.url, health="error", error=failure.detail, warnings=warnings)
    assert isinstance(visit, Visit)
    return SourceHealth(
        url=source.url,
        health="ok",
        items=len(visit.stored.listing.items) if visit.stored else 0,
        newest_item=visit.record.newest_item,
        warnings=visit.record.warnings + warnings,
    )


def _note_lost_to_one_link(node: Node, timely: Sequence[Item]) -> None:
    """A gap only where it costs this edition stories. Otherwise the source's warning is enough."""
    by_source: dict[str, list[Item]] = {}
    for item in timely:
        by_source.setdefault(item.source, []).append(item)
    for url, items in by_source.items():
        if warning := one_link_warning(items):
            node.gap("source_one_link", f"{url}: {warning}")


def _identify(timely: Sequence[Item], asked: Sequence[Item]) -> list[Candidate]:
    return merge(
        Candidate(item=item, keys=identity_keys(item), asked_for=items is asked)
        for items in (timely, asked)
        for item in items
    )


async def _horizon(node: Node, reading: Reading) -> Horizon:
    async def find(_: object) -> Horizon:
        return await node.recall(
            lambda tx: Horizon(now=tx.now, last_published=memory.last_published_before(tx, node.edition))
        )

    return await node.journal.insist(_FIND_HORIZON, reading.id, find)
