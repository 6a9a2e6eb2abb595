"""Reads an edition's sources, for the node that finds its candidates."""

from asyncio import Semaphore, to_thread
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import partial

from activities.edition.journal import Step, as_step_error, in_turns
from activities.edition.node import Node
from activities.edition.room import LARGE_AT_ONCE, Room, Spool
from activities.sources import searxng
from activities.sources.listings import getter, read_listing
from activities.sources.paging import reach
from activities.sources.reader import SourceReader
from briefing.editorial.events.sufficiency import other_reports
from briefing.failure import ErrorClass, Failure, StepError
from briefing.news import Item
from briefing.phrases import Phrase, joined
from briefing.policy import Policy
from briefing.policy.passwords import without_passwords
from briefing.policy.runs import Tool
from briefing.policy.sources import Source, with_fallbacks
from briefing.record import Record
from briefing.run import state
from briefing.run.contract import Breach
from briefing.run.inputs import Reading
from briefing.run.loops import Lead
from briefing.run.state import SourceHealth
from briefing.sources import Listing, SourceRead, rollover_warning
from briefing.sources.identity import canonical_url
from store import memory
from store.memory import sources as source_memory
from store.runs import LockedEdition

FETCHES_AT_ONCE = 32
"""A quarter of a worker's, so that an edition with slow sources leaves room for the others."""


class _SourceRound(Record):
    """What the web says can change, so a read belongs to one round of one reading."""

    reading: str
    round: int
    source: Source
    allow_private: bool


class _Search(Record):
    reading: str
    rounds: tuple[int, ...]
    address: str


_READ_SOURCE = Step[SourceRead]("read_source", 2, SourceRead)
_SEARCH = Step[tuple[Item, ...]]("search", 1, tuple[Item, ...])


class _Visit:
    """A read, as it is held while the others are made."""

    def __init__(self, read: SourceRead, spool: Spool) -> None:
        self.record, self.failure, self.whole = read.record, read.failure, spool.keep(read)
        listing, shelf = (read.stored.front, read.stored.shelf) if read.stored else (Listing(items=()), None)
        self.items, self.gaps = len(listing.items) + len(shelf or ()), listing.gaps
        # A search by relevance has no last page.
        self.cut_short = None if read.stored and read.stored.by_relevance else listing.cut_short


@dataclass(frozen=True)
class SourcesRead:
    visits: list[_Visit]
    """Of every round."""
    asked: int
    failures: list[Failure]
    """Of the sources that this round asked."""

    def items_since(self, start: datetime, oldest: datetime) -> Iterator[list[Item]]:
        """For one visit at a time."""
        return (visit.whole().items_since(start, oldest) for visit in self.visits)


async def read_sources(node: Node, policy: Policy, reading: Reading) -> SourcesRead:
    dropped = {*reading.dropped, *map(without_passwords, reading.dropped)}
    listed = [source for source in policy.sources if canonical_url(source.name) not in dropped]
    usable = {source.name: source for source in with_fallbacks(listed) if canonical_url(source.name) not in dropped}
    since = reach(policy, node.edition.day, await node.query(memory.last_published_before, node.edition))
    latest: dict[str, _Visit | Failure] = {}
    due, spool = listed, Spool()
    while due:
        visits = await _visits(node, policy, reading, due, since, spool)
        latest |= {source.name: visit for source, visit in zip(due, visits, strict=True)}
        fallbacks = {each.fallback.name: None for each in due if each.fallback and _failure_of(latest[each.name])}
        due = [usable[name] for name in fallbacks if name in usable and name not in latest]
    made = [visit for visit in latest.values() if isinstance(visit, _Visit)]
    await _remember(node, made, spool)
    await node.write(state.SOURCES, tuple(_health(node, usable[name], latest) for name in latest))
    # Feeds roll over, so asking for more evidence keeps what the earlier rounds found. It also comes first, which
    # leaves the articles that are already in the draft exactly as they were.
    earlier: list[_Visit] = []
    for number in reading.rounds_of()[:-1]:
        for wanted in _round(policy, reading, number, list(usable.values())):
            found = await node.journal.values_so_far(_READ_SOURCE, [wanted])
            earlier += [await to_thread(_Visit, read, spool) for read in found.values()]
    failures = [failure for visit in latest.values() if (failure := _failure_of(visit))]
    return SourcesRead([*earlier, *made], len(latest), failures)


def _round(policy: Policy, reading: Reading, number: int, sources: Sequence[Source]) -> list[_SourceRound]:
    private = policy.allow_private_hosts
    return [
        _SourceRound(reading=reading.id, round=number, source=each.as_read, allow_private=private) for each in sources
    ]


async def _visits(
    node: Node, policy: Policy, reading: Reading, sources: Sequence[Source], since: datetime, spool: Spool
) -> list[_Visit | Failure]:
    """This round's, for each source."""
    written = await node.written()
    sizes = await node.query(source_memory.copy_sizes, node.edition.domain)

    def will_retry(error: StepError) -> bool:
        return node.journal.pause_after(error) is not None

    async def visit(room: Room, wanted: _SourceRound) -> SourceRead:
        source = wanted.source
        if source.search and not node.may_use(Tool.WEB_SEARCH):
            detail = Phrase("no search was made, as web_search is not in the policy's allowed_tools")
            raise StepError(ErrorClass.POLICY_VIOLATION, detail)
        get = getter(node.search if source.search else node.fetch, allow_private=wanted.allow_private, written=written)
        reader = await node.query(SourceReader.recalled, node.edition.domain, source)
        try:
            made = await reader.read(partial(room.get, get), node.pool, since, will_retry)
        except Breach:
            raise
        except Exception as raised:
            if will_retry(error := as_step_error(raised)):
                raise
            # A value and not a failure of the step, because it too is something to remember of the source.
            made = reader.given_up(node.journal.given_up(error), error.retry_after)
        return made.for_edition(node.edition.id)

    async def read_and_spool(wanted: _SourceRound) -> None:
        """By itself, since `try_each` holds all of its results at once."""
        async with Room(places, sizes.get(without_passwords(wanted.source.name))) as room:
            (result,) = await node.journal.try_each(_READ_SOURCE, [wanted], partial(visit, room))
            visits[wanted] = result if isinstance(result, Failure) else await to_thread(_Visit, result, spool)

    this_round, places = _round(policy, reading, reading.rounds_of()[-1], sources), Semaphore(LARGE_AT_ONCE)
    visits: dict[_SourceRound, _Visit | Failure] = {}
    if later := await in_turns(dict.fromkeys(this_round), read_and_spool, FETCHES_AT_ONCE):
        raise later
    return [visits[wanted] for wanted in this_round]


async def _remember(node: Node, visits: Sequence[_Visit], spool: Spool) -> None:
    in_order = sorted(visits, key=lambda visit: visit.record.url)
    notes = await to_thread(lambda: [spool.keep(source_memory.prepare(visit.whole())) for visit in in_order])

    def write(locked: LockedEdition) -> None:
        source_memory.note_visits(locked.tx, (note() for note in notes))
        source_memory.drop_unused_copies(locked.tx, node.edition.domain)

    node.record(write)


def _failure_of(visit: _Visit | Failure) -> Failure | None:
    return visit if isinstance(visit, Failure) else visit.failure


def _health(node: Node, source: Source, visits: Mapping[str, _Visit | Failure]) -> SourceHealth:
    name, visit = source.name, visits[source.name]
    warnings: tuple[str, ...] = ()
    if isinstance(visit, _Visit) and (missed := visit.record.rolled_over) and missed.reported_in == node.edition.id:
        warnings = (rollover_warning(missed),)
        node.gap("source_rolled_over", joined(": ", [name, warnings[0]]))
    if failure := _failure_of(visit):
        detail = failure.detail
        if source.fallback and (other := visits.get(source.fallback.name)) and not _failure_of(other):
            detail = Phrase("{error}. Its fallback {url} was read", detail, source.fallback.name)
        node.gap("source_failed", joined(": ", [name, detail]), failure.error_class)
        node.give_up(name, failure)
        return SourceHealth(url=name, health="error", error=failure.detail, warnings=warnings)
    assert isinstance(visit, _Visit)
    for gap in visit.gaps:
        node.gap("source_incomplete", joined(": ", [name, gap]), ErrorClass.TRANSIENT_IO)
    if visit.cut_short:
        node.gap("source_cut_short", joined(": ", [name, visit.cut_short]))
    return SourceHealth(
        url=name,
        health="ok",
        items=visit.items,
        newest_item=visit.record.newest_item,
        warnings=visit.record.warnings + warnings,
    )


async def search_for_evidence(
    node: Node, server: str, reading: Reading, leads: Sequence[Lead], until: datetime
) -> list[Item]:
    async def search(wanted: _Search) -> tuple[Item, ...]:
        get = getter(node.search, allow_private=private, written=await node.written())
        return (await read_listing(get, node.pool, source_of[wanted], wanted.address)).items

    if leads and not node.may_use(Tool.WEB_SEARCH):
        detail = Phrase("no search was made for more evidence, as web_search is not in the policy's allowed_tools")
        node.gap("search_failed", detail, ErrorClass.POLICY_VIOLATION)
        return []
    sources = [searxng.for_headline(server, lead.headline) for lead in leads]
    searches = [
        _Search(reading=reading.id, rounds=reading.rounds, address=searxng.Searxng(source).address(lead.search_page))
        for source, lead in zip(sources, leads, strict=True)
    ]
    private = (await node.read(state.POLICY)).allow_private_hosts
    source_of = dict(zip(searches, sources, strict=True))
    found, failures = [], {}
    for lead, results in zip(leads, await node.journal.try_each(_SEARCH, searches, search), strict=True):
        if isinstance(results, Failure):
            failures[results.detail] = results
        else:
            like = await to_thread(other_reports, [lead], results, until)
            # No source of the policy lists them. Those that an earlier release stored are not marked as secondhand.
            found += [item.model_copy(update={"source": item.url, "secondhand": True}) for item in like]
    for failure in failures.values():
        detail = Phrase("the search for more evidence failed: {detail}", failure.detail)
        node.gap("search_failed", detail, failure.error_class)
    return found
