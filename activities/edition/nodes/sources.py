"""Reads an edition's sources, for the node that finds its candidates."""

from asyncio import to_thread
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

from activities.edition.journal import Step, as_step_error
from activities.edition.node import Node
from activities.sources import searxng
from activities.sources.listings import getter
from activities.sources.reader import SourceReader
from activities.web.terms import Terms
from briefing.editorial.events.sufficiency import other_reports
from briefing.failure import ErrorClass, Failure
from briefing.news import Item
from briefing.phrases import Phrase, joined
from briefing.policy import Policy
from briefing.policy.passwords import without_passwords
from briefing.policy.runs import Tool
from briefing.policy.sources import Source
from briefing.record import Record
from briefing.run import state
from briefing.run.contract import Breach
from briefing.run.inputs import Reading
from briefing.run.loops import Lead
from briefing.run.state import SourceHealth
from briefing.sources import SourceRead, rollover_warning
from briefing.sources.identity import canonical_url
from store.memory import sources as source_memory
from store.runs import LockedEdition

FETCHES_AT_ONCE = 32
"""A quarter of a worker's, so that an edition with slow sources leaves room for the others."""
_SEARXNG_NEEDS_JSON = Phrase(". SearXNG answers so until `json` is among its `search.formats`")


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
    sources = [source for source in policy.sources if canonical_url(source.url) not in dropped]
    earlier, latest = await _visits(node, policy, reading, sources)
    await _remember(node, [visit for visit in latest if isinstance(visit, SourceRead)])
    health = tuple(_health(node, source, visit) for source, visit in zip(sources, latest, strict=True))
    await node.write(state.SOURCES, health)
    # Feeds roll over, so asking for more evidence keeps what the earlier rounds found. It also comes first, which
    # leaves the articles that are already in the draft exactly as they were.
    visits = [*earlier, *(visit for visit in latest if isinstance(visit, SourceRead))]
    failures = [failure for visit in latest if (failure := _failure_of(visit))]
    return SourcesRead(visits, len(latest), failures)


async def _visits(
    node: Node, policy: Policy, reading: Reading, sources: Sequence[Source]
) -> tuple[list[SourceRead], list[SourceRead | Failure]]:
    """Those of the earlier rounds, and this round's for each source."""
    private = policy.allow_private_hosts
    get = getter(node.fetch, allow_private=private, written=await node.written())

    async def visit(wanted: _SourceRound) -> SourceRead:
        reader = await node.query(SourceReader.recalled, node.edition.domain, wanted.source)
        try:
            made = await reader.read(get, node.pool)
        except Breach:
            raise
        except Exception as raised:
            error = as_step_error(raised)
            if node.journal.pause_after(error) is not None:
                raise
            # A value and not a failure of the step, because it too is something to remember of the source.
            made = reader.given_up(node.journal.given_up(error), error.retry_after)
        return made.for_edition(node.edition.id)

    *earlier_rounds, this_round = (
        [_SourceRound(reading=reading.id, round=number, source=each.as_read, allow_private=private) for each in sources]
        for number in reading.rounds_of()
    )
    latest = await node.journal.try_each(_READ_SOURCE, this_round, visit, at_once=FETCHES_AT_ONCE)
    earlier: list[SourceRead] = []
    for reads in earlier_rounds:
        found = await node.journal.values_so_far(_READ_SOURCE, reads)
        earlier += [found[read] for read in reads if read in found]
    return earlier, latest


async def _remember(node: Node, visits: Sequence[SourceRead]) -> None:
    notes = await to_thread(lambda: [source_memory.prepare(visit) for visit in visits])

    def write(locked: LockedEdition) -> None:
        source_memory.note_visits(locked.tx, notes)
        source_memory.drop_unused_copies(locked.tx, node.edition.domain)

    node.record(write)


def _failure_of(visit: SourceRead | Failure) -> Failure | None:
    return visit if isinstance(visit, Failure) else visit.failure


def _health(node: Node, source: Source, visit: SourceRead | Failure) -> SourceHealth:
    warnings: tuple[str, ...] = ()
    if isinstance(visit, SourceRead) and (missed := visit.record.rolled_over) and missed.reported_in == node.edition.id:
        warnings = (rollover_warning(missed),)
        node.gap("source_rolled_over", joined(": ", [source.url, warnings[0]]))
    if failure := _failure_of(visit):
        node.gap("source_failed", joined(": ", [source.url, failure.detail]), failure.error_class)
        node.give_up(source.url, failure)
        return SourceHealth(url=source.url, health="error", error=failure.detail, warnings=warnings)
    assert isinstance(visit, SourceRead)
    return SourceHealth(
        url=source.url,
        health="ok",
        items=len(visit.stored.listing.items) if visit.stored else 0,
        newest_item=visit.record.newest_item,
        warnings=visit.record.warnings + warnings,
    )


async def search_for_evidence(
    node: Node, server: str, reading: Reading, leads: Sequence[Lead], until: datetime
) -> list[Item]:
    async def search(wanted: _Search) -> tuple[Item, ...]:
        written, lead = (await node.written()).get(server), lead_of[wanted]
        terms = Terms(written=written and searxng.address(written, lead.headline, lead.search_page))
        response = await node.search(wanted.address, max_bytes=searxng.MAX_BYTES, terms=terms)
        return await to_thread(searxng.results, response.body)

    if leads and not node.may_use(Tool.WEB_SEARCH):
        detail = Phrase("no search was made for more evidence, as web_search is not in the policy's allowed_tools")
        node.gap("search_failed", detail, ErrorClass.POLICY_VIOLATION)
        return []
    addresses = [searxng.address(server, lead.headline, lead.search_page) for lead in leads]
    searches = [_Search(reading=reading.id, rounds=reading.rounds, address=address) for address in addresses]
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
        hint = _SEARXNG_NEEDS_JSON if "403" in failure.detail else ""
        detail = Phrase("the search for more evidence failed: {detail}{hint}", failure.detail, hint)
        node.gap("search_failed", detail, failure.error_class)
    return found
