"""Which entries of a source are one story, within one read and from one read to the next.

A run knows an article by its address. So stories that share a page are each given an address of their own, by a
fragment: the entry's anchor, or one that is made up.
"""

from collections import Counter, defaultdict
from collections.abc import Sequence
from datetime import UTC, datetime, timedelta
from hashlib import sha256
from urllib.parse import urldefrag

from briefing.editorial.text import terms
from briefing.news import Item
from briefing.phrases import Phrase, count
from briefing.sources.identity import MANY_STORIES, identity_keys, page_of, telling_summary

EARLIEST_BELIEVABLE = datetime(1990, 1, 1, tzinfo=UTC)
"""Feeds give 1970 or the year 1 for "unknown", and mistype years."""
LATEST_ARRIVAL = timedelta(days=30)
"""How far an item's date may lag behind its listing, for it to be news."""
MOST_BACKDATED = 10
"""More new items than this that are dated among the old ones are an archive that has been reshuffled."""

_MOST_ALIASES = 4
_MOST_COMPARED = 20
_LEAST_IN_COMMON = 0.2


def told_apart(items: Sequence[Item]) -> tuple[Item, ...]:
    """One read's items, with no address and no summary that two stories share. Other fragments are dropped."""
    blurbs = _blurbs(items)
    names = _story_names(items, blurbs)
    # Two remarks on one article are not two articles.
    own = {(item.url, name) for item, name in zip(items, names, strict=True) if not item.secondhand}
    on_page = Counter(page for page, _ in {(page_of(url), name) for url, name in own})
    at_anchor = Counter(url for url, _ in own)
    told: list[Item] = []
    addresses: dict[tuple[str, str], str] = {}
    for item, name in zip(items, names, strict=True):
        page = page_of(item.url)
        if item.summary in blurbs:
            item = item.model_copy(update={"summary": ""})
        if on_page[page] == 1 or item.secondhand:
            item = _at(item, page)
        elif item.url == page or at_anchor[item.url] > 1:
            item = apart_from_its_page(item, name)
        told.append(item if item.secondhand else _at(item, addresses.setdefault((page, name), item.url)))
    return tuple(told)


def apart_from_its_page(item: Item, name: str = "") -> Item:
    """Nothing marks its place among the page's other stories, so the feed's text is the best that there is."""
    fragment = sha256((name or _name(item)).encode()).hexdigest()[:8]
    address = f"{page_of(item.url)}#item-{fragment}"
    return item.model_copy(update={"url": address, "stands_alone": item.stands_alone or bool(item.text)})


def carried_over(
    before: Sequence[Item], items: Sequence[Item], now: datetime, *, before_is_whole: bool = True
) -> tuple[tuple[Item, ...], tuple[str, ...]]:
    """`items` with what the source's last read, `before`, knew of each, and a warning if it has listed old news."""
    earlier = _earlier_selves(before, items)
    # A read that stopped at some page says nothing of what was listed beyond it.
    reach = min((item.published for item in before if item.published), default=now)
    fresh = [item for item in items if item.url not in earlier]
    fresh = [item for item in fresh if before_is_whole or not item.published or item.published >= reach]
    archive = _of_the_archive(before, fresh, now)
    arrived = {item.url for item in fresh} - archive
    taken = {page_of(item.url) for item in before if not item.secondhand}
    known = []
    for item in items:
        if item.url in earlier:
            known.append(_continued(item, earlier[item.url]))
            continue
        if item.url in arrived:
            item = item.model_copy(update={"listed_at": now})
        known.append(apart_from_its_page(item) if item.url in taken and not item.secondhand else item)
    if not archive:
        return tuple(known), ()
    listed = count(len(archive), "item")
    return tuple(known), (Phrase("it has begun to list {items} of its archive, which count by their dates", listed),)


def _blurbs(items: Sequence[Item]) -> set[str]:
    """The summaries that stand under several stories, and so say nothing of any."""
    under: defaultdict[str, dict[tuple[str, str], Item]] = defaultdict(dict)
    for item in items:
        under[item.summary][item.url, item.title] = item
    return {summary for summary, its in under.items() if not _one_story(list(its.values()))}


def _one_story(items: Sequence[Item]) -> bool:
    """A feed may list a story a second time, with its link or its headline corrected."""
    if len(items) == 1 or len(items) >= MANY_STORIES:
        return len(items) == 1
    one, other = items
    is_retitled = one.url == other.url and telling_summary(one)
    return (one.title == other.title or is_retitled) and _agree(one, other)


def _story_names(items: Sequence[Item], blurbs: set[str]) -> list[str]:
    """For each item, a name that it shares only with other entries for the same story."""
    by_summary: dict[str, str] = {}
    return [
        by_summary.setdefault(item.summary, _name(item)) if item.summary and item.summary not in blurbs else _name(item)
        for item in items
    ]


def _name(item: Item) -> str:
    return f"{urldefrag(item.url).fragment} {item.title} {item.published or item.summary}"


def _at(item: Item, url: str) -> Item:
    return item if url == item.url else item.model_copy(update={"url": url})


def _agree(one: Item, other: Item) -> bool:
    """Whether two entries are one story. Any field may be corrected and any may be shared, so they vote."""
    same_page = page_of(one.url) == page_of(other.url)
    if same_page and (one.secondhand or other.secondhand):
        return True
    pairs: list[tuple[object, object]] = [(one.title, other.title), (one.published, other.published)]
    if one.summary != other.summary or telling_summary(one):
        pairs.append((one.summary, other.summary))
    # A GUID that is the link, or that changed along with it, says nothing more than the link does.
    if one.guid == other.guid:
        pairs.append((one.guid not in (one.url, page_of(one.url)) and one.guid, other.guid))
    elif same_page:
        pairs.append((one.guid, other.guid))
    votes = Counter(first == second for first, second in pairs if first and second)
    lead = votes[True] - votes[False]
    if not same_page:
        return lead > 1
    if one.url != other.url:  # The page has several stories, so its link says nothing.
        return lead > 0
    return lead >= -1 and not _about_different_things(one, other, has_a_likeness=votes[True] > 0)


def _about_different_things(one: Item, other: Item, *, has_a_likeness: bool) -> bool:
    """A story may be rewritten, but not with all of its words changed."""
    if one.title != other.title and one.summary and other.summary:
        texts = [f"{each.title} {each.summary}" for each in (one, other)]
    elif one.published != other.published and telling_summary(one) and telling_summary(other):
        texts = [one.summary, other.summary]  # A bulletin has the same title every day.
    elif one.title and other.title and not has_a_likeness:
        texts = [one.title, other.title]
    else:
        return False
    first, second = (set(terms(text)) for text in texts)
    return len(first & second) < _LEAST_IN_COMMON * min(len(first), len(second))


def _earlier_selves(before: Sequence[Item], items: Sequence[Item]) -> dict[str, Item]:
    """For each item that was listed before, by its address, the entry that it then was."""
    earlier: dict[str, Item] = {}
    unclaimed = dict(enumerate({(old.url, old.title, old.published): old for old in before}.values()))
    # The closest likenesses are settled first, so that a new story cannot pass for a neighbour that is still listed.
    for marks in (_unchanged, _retouched, _rewritten):
        bearers: defaultdict[object, list[int]] = defaultdict(list)
        for place, old in unclaimed.items():
            for mark in marks(old):
                bearers[mark].append(place)
        for item in (each for each in items if each.url not in earlier):
            for place in (place for mark in marks(item) for place in bearers[mark][:_MOST_COMPARED]):
                if place in unclaimed and _agree(unclaimed[place], item):
                    earlier[item.url] = unclaimed.pop(place)
                    break
    return earlier


def _unchanged(item: Item) -> Sequence[object]:
    return [(url, item.title, item.published) for url in (item.url, page_of(item.url))]


def _retouched(item: Item) -> Sequence[object]:
    return [*identity_keys(item)[1:], (page_of(item.url), item.title), (item.title, item.published)]


def _rewritten(item: Item) -> Sequence[object]:
    return [item.url, page_of(item.url)]


def _continued(item: Item, old: Item) -> Item:
    """A story that once shared its page keeps its fragment, since the bare address is another story's."""
    if page_of(old.url) == page_of(item.url) != old.url:
        alone = item.stands_alone or (old.stands_alone and bool(item.text))
        item = item.model_copy(update={"url": old.url, "stands_alone": alone})
    aliases = [url for url in dict.fromkeys([*item.aliases, *old.aliases, old.url]) if url != item.url]
    return item.model_copy(update={"aliases": tuple(aliases[:_MOST_ALIASES]), "listed_at": old.listed_at})


def _of_the_archive(before: Sequence[Item], fresh: Sequence[Item], now: datetime) -> set[str]:
    """The addresses of those among the newly listed items that are old news."""
    newest = max((item.published for item in before if item.published and item.published <= now), default=now)
    dates = {item.url: item.published for item in fresh if item.published}
    # A busy feed is often a few hours out of order.
    backdated = {url for url, date in dates.items() if date < newest - timedelta(days=1)}
    if len(backdated) > MOST_BACKDATED:
        return backdated
    return {url for url in backdated if dates[url] < newest - LATEST_ARRIVAL}
