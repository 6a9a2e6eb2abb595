"""Reads an edition's sources, for the node that finds its candidates."""

from asyncio import to_thread
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime

from activities.edition.journal import Step, as_step_error
from activities.edition.node import Node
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


@dataclass(frozen=True)
class SourcesRead:
    visits: list[SourceRead]
    """Of every round."""
    asked: int
    failures: list[Failure]
    """Of the sources that this round asked."""


async def read_sources(node: Node, policy: Policy, reading: Reading) -> SourcesRead:
    dropped = {*reading.dropped, *map(without_passwords, reading.dropped)}
    listed = [source for source in policy.sources if canonical_url(source.name) not in dropped]
    usable = {source.name: source for source in with_fallbacks(listed) if canonical_url(source.name) not in dropped}
    since = reach(policy, node.edition.day, await node.query(memory.last_published_before, node.edition))
    latest: dict[str, SourceRead | Failure] = {}
    due = listed
    while due:
        visits = await _visits(node, policy, reading, due, since)
        latest |= {source.name: visit for source, visit in zip(due, visits, strict=True)}
        fallbacks = {each.fallback.name: None for each in due if each.fallback and _failure_of(latest[each.name])}
        due = [usable[name] for name in fallbacks if name in usable and name not in latest]
    made = [visit for visit in latest.values() if isinstance(visit, SourceRead)]
    await _remember(node, made)
    await node.write(state.SOURCES, tuple(_health(node, usable[name], latest) for name in latest))
    # Feeds roll over, so asking for more evidence keeps what the earlier rounds found. It also comes first, which
    # leaves the articles that are already in the draft exactly as they were.
    earlier: list[SourceRead] = []
    for number in reading.rounds_of()[:-1]:
        reads = _round(policy, reading, number, list(usable.values()))
        found = await node.journal.values_so_far(_READ_SOURCE, reads)
        earlier += [found[read] for read in reads if read in found]
    failures = [failure for visit in latest.values() if (failure := _failure_of(visit))]
    return SourcesRead([*earlier, *made], len(latest), failures)


def _round(policy: Policy, reading: Reading, number: int, sources: Sequence[Source]) -> list[_SourceRound]:
    private = policy.allow_private_hosts
    return [
        _SourceRound(reading=reading.id, round=number, source=each.as_read, allow_private=private) for each in sources
    ]


async def _visits(
    node: Node, policy: Policy, reading: Reading, sources: Sequence[Source], since: datetime
) -> list[SourceRead | Failure]:
    """This round's, for each source."""
    written = await node.written()

    def will_retry(error: StepError) -> bool:
        return node.journal.pause_after(error) is not None

    async def visit(wanted: _SourceRound) -> SourceRead:
        source = wanted.source
        if source.search and not node.may_use(Tool.WEB_SEARCH):
            detail = Phrase("no search was made, as web_search is not in the policy's allowed_tools")
            raise StepError(ErrorClass.POLICY_VIOLATION, detail)
        get = getter(node.search if source.search else node.fetch, allow_private=wanted.allow_private, written=written)
        reader = await node.query(SourceReader.recalled, node.edition.domain, source)
        try:
            made = await reader.read(get, node.pool, since, will_retry)
        except Breach:
            raise
        except Exception as raised:
            if will_retry(error := as_step_error(raised)):
                raise
            # A value and not a failure of the step, because it too is something to remember of the source.
            made = reader.given_up(node.journal.given_up(error), error.retry_after)
        return made.for_edition(node.edition.id)

    this_round = _round(policy, reading, reading.rounds_of()[-1], sources)
    return await node.journal.try_each(_READ_SOURCE, this_round, visit, at_once=FETCHES_AT_ONCE)


async def _remember(node: Node, visits: Sequence[SourceRead]) -> None:
    notes = await to_thread(lambda: [source_memory.prepare(visit) for visit in visits])

    def write(locked: LockedEdition) -> None:
        source_memory.note_visits(locked.tx, notes)
        source_memory.drop_unused_copies(locked.tx, node.edition.domain)

    node.record(write)


def _failure_of(visit: SourceRead | Failure) -> Failure | None:
    return visit if isinstance(visit, Failure) else visit.failure


def _health(node: Node, source: Source, visits: Mapping[str, SourceRead | Failure]) -> SourceHealth:
    name, visit = source.name, visits[source.name]
    warnings: tuple[str, ...] = ()
    if isinstance(visit, SourceRead) and (missed := visit.record.rolled_over) and missed.reported_in == node.edition.id:
        warnings = (rollover_warning(missed),)
        node.gap("source_rolled_over", joined(": ", [name, warnings[0]]))
    if failure := _failure_of(visit):
        detail = failure.detail
        if source.fallback and (other := visits.get(source.fallback.name)) and not _failure_of(other):
            detail = Phrase("{error}. Its fallback {url} was read", detail, source.fallback.name)
        node.gap("source_failed", joined(": ", [name, detail]), failure.error_class)
        node.give_up(name, failure)
        return SourceHealth(url=name, health="error", error=failure.detail, warnings=warnings)
    assert isinstance(visit, SourceRead)
    listing = visit.stored.listing if visit.stored else Listing(items=())
    for gap in listing.gaps:
        node.gap("source_incomplete", joined(": ", [name, gap]), ErrorClass.TRANSIENT_IO)
    if listing.cut_short and not (visit.stored and visit.stored.by_relevance):  # Such a search has no last page.
        node.gap("source_cut_short", joined(": ", [name, listing.cut_short]))
    return SourceHealth(
        url=name,
        health="ok",
        items=len(listing.items),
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
