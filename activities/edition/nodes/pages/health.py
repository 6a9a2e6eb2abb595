"""What the day's pages say of their sources."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from datetime import datetime

from activities.edition.node import Node
from activities.edition.nodes.pages.extraction import EXTRACT, Extraction
from briefing.failure import Failure
from briefing.run.state import SOURCES, Candidate
from briefing.sources import access_note
from briefing.sources.resolution import Resolved, none_readable
from store.memory.sources import note_access

_ENOUGH_TO_TELL = 3
"""Fewer failures may be only dead links on a quiet day, unless they are all that the source lists."""


async def note_health(
    node: Node, candidates: Sequence[Candidate], notes: Mapping[str, str | None], now: datetime
) -> None:
    """A source that answers is still of no use if none of its articles can be read."""
    wanted = {each.item.url: Extraction(item=each.item, page=each.page) for each in candidates if each.page}
    # A page that was not extracted ahead gets the benefit of the doubt.
    extracted = await node.journal.values_so_far(EXTRACT, list(wanted.values()))
    obstacles: defaultdict[str, list[str | None]] = defaultdict(list)
    for each in candidates:
        if each.failure:
            obstacles[each.item.source].append(None if each.item.text and each.has_stand_in else each.failure.detail)
        elif not each.too_old:
            found = extracted.get(wanted[each.item.url]) if each.page else None
            obstacles[each.item.source].append(found.only_summary if found else None)
    sources, errors, every_note = [], {}, dict.fromkeys(obstacles) | dict(notes)
    for source in await node.read(SOURCES):
        tried = obstacles.get(source.url, [])
        if source.health != "ok" or not (why := none_readable(tried)):
            sources.append(source)
        elif len(tried) >= min(_ENOUGH_TO_TELL, source.items):
            errors[source.url] = why
            sources.append(source.model_copy(update={"health": "error", "error": why}))
        else:
            every_note[source.url] = why
            sources.append(source.model_copy(update={"warnings": (*source.warnings, why)}))
    await node.write(SOURCES, tuple(sources))
    node.record(lambda locked: note_access(locked.tx, node.edition.domain, every_note, now, errors))


def access_notes(discovered: Sequence[Candidate], pages: Mapping[str, Resolved | Failure]) -> dict[str, str | None]:
    """For each source of which a site has answered for any article."""
    bars: defaultdict[str, list[Failure | None]] = defaultdict(list)
    for each in discovered:
        if isinstance(page := pages[each.item.url], Resolved) and not page.gone:
            bars[each.item.source].append(page.barred)
    return {source: access_note(found) for source, found in bars.items()}
