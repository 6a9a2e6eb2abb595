"""Which read of a page stands, once the page has been read again."""

from collections.abc import Sequence

from activities.edition.node import Node
from activities.web.articles import read_text
from briefing.failure import Failure, StepError
from briefing.news import Item, Page
from briefing.phrases import Phrase
from briefing.sources.resolution import Resolved, as_reread
from store.values import Pruned


async def after_rereads(
    node: Node, item: Item, earlier: Sequence[Resolved], latest: Resolved | Failure, *, earlier_is_void: bool
) -> tuple[Resolved | Failure, Item]:
    """The read that stands, and the item as it then is.

    An outage or a new wall leaves the read before it standing, unless a recheck has made that void.
    """
    first = standing = earlier[0]
    if earlier_is_void:
        headline = latest.headline_since(first) if isinstance(latest, Resolved) else ""
        return latest, item.model_copy(update={"title": headline or item.title})
    obstacle = None
    for read in (*earlier[1:], latest):
        if isinstance(read, Failure):
            obstacle = read.detail
        elif read.barred:
            obstacle = read.barred.detail
        else:
            (old_text, old_wall), (text, wall) = await _text_of(node, standing), await _text_of(node, read)
            obstacle = Phrase("the page is {wall}", wall) if wall and not old_wall else None
            if not obstacle and (text is None or text != old_text or read.headline_since(standing)):
                standing = read
    if obstacle:
        node.note(Phrase("{url} could not be read again, so its earlier text stands: {why}", item.url, obstacle))
    return standing, item if standing is first else as_reread(item, standing.headline_since(first))


async def _text_of(node: Node, read: Resolved) -> tuple[str | None, str | None]:
    """A page's text and its wall. The text is None if there is no page, or if retention has pruned it."""
    if read.page is None:
        return None, None
    try:
        found = await node.pool.run(read_text, await node.load_one(read.page, Page), "")
    except (Pruned, StepError):
        return None, None
    return found.text, found.wall
