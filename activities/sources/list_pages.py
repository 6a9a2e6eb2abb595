"""Turns a page that lists articles into items, by the policy's CSS selectors. Nothing here fetches."""

from collections import defaultdict
from collections.abc import Iterator
from functools import lru_cache
from zoneinfo import ZoneInfo

from lxml import etree
from lxml.cssselect import CSSSelector

from activities.sources.attribution import Signs, attributed
from activities.sources.dates import DateReader
from activities.sources.feeds import MAX_PUBLISHER_LENGTH, MAX_SUMMARY_LENGTH, MAX_TITLE_LENGTH, entry_link
from activities.web.response import Response, check_entries, refused
from activities.web.text import base_of, one_line, parse_html, shortened, text_of, web_link
from briefing.news import Item
from briefing.phrases import Phrase
from briefing.policy.sources import Selectors, Source
from briefing.sources import Listing
from briefing.sources.entries import told_apart
from briefing.sources.identity import host_of, page_of

_HEADINGS = "h1, h2, h3, h4, h5, h6"


def parse_list_page(response: Response, source: Source, select: Selectors) -> Listing:
    """A page on which nothing matches is an error: a redesign or a wall is no quiet day."""
    page = parse_html(response.text(), whole=True)
    etree.strip_elements(page, "script", "style", "template", with_tail=False)
    base = base_of(page, response.url)
    names = (meta.get("content", "") for meta in _find(page, 'meta[property="og:site_name"]'))
    publisher = shortened(one_line(next(names, "")), MAX_PUBLISHER_LENGTH) or host_of(response.url)
    if not (rows := _find(page, select.item)):
        detail = Phrase("nothing on the page matches the selector {item!r}: its layout may have changed", select.item)
        raise refused(detail)
    check_entries(len(rows))
    written = (date for row in rows for date in _dates(row, select))
    dates = DateReader(written, ZoneInfo(source.timezone), page.get("lang", ""), response.fetched_at)
    found: list[Item] = []
    for row in rows:
        links = [(url, each) for each in _anchors(row, select) if (url := entry_link(base, each.get("href", "")))]
        if not links:
            continue
        url = links[0][0]
        named = [*_find(row, select.title or _HEADINGS), *(each for to, each in links if page_of(to) == page_of(url))]
        item = Item(
            url=url,
            title=shortened(next(filter(None, map(text_of, named)), ""), MAX_TITLE_LENGTH),
            source=source.url,
            publisher=publisher,
            published=dates.first(_dates(row, select)),
            summary=shortened(next(map(text_of, _find(row, select.summary)), ""), MAX_SUMMARY_LENGTH),
        )
        found.append(item)
    if not (items := _without_repeats(found)):
        raise refused(Phrase("nothing that matches the selector {item!r} links to a web page", select.item))
    warnings = [
        Phrase("the {name} selector {selector!r} matches nothing", name, selector)
        for name, selector in (("title", select.title), ("summary", select.summary))
        if selector and not any(_find(row, selector) for row in rows)
    ]
    if select.date and not any(item.published for item in items):
        warnings.append(Phrase("the date selector {date!r} finds no date that can be read", select.date))
    else:
        warnings += dates.warnings()
    items = attributed(
        [(item, Signs()) for item in items],
        homes=[url for url in (web_link("", base), web_link("", source.url)) if url],
    )
    return Listing(kind="list", items=told_apart(items), warnings=tuple(warnings))


def _without_repeats(found: list[Item]) -> list[Item]:
    """A page links to an article several times: from a picture, a teaser, a count of comments.

    So rows with one link are several stories only if each has a date, or an anchor, of its own.
    """
    bare = {item.url for item in found}
    stories: defaultdict[str, list[Item]] = defaultdict(list)
    for item in found:
        stories[page_of(item.url) if page_of(item.url) in bare else item.url].append(item)
    kept = []
    for rows in stories.values():
        dated = list({row.title: row for row in rows if row.title and row.published}.values())
        kept += dated if len(dated) > 1 else [next((row for row in rows if row.title), rows[0])]
    return kept


def _dates(row: etree._Element, select: Selectors) -> list[str]:
    times = _find(row, select.date or "time")
    return [text for each in times for text in (each.get("datetime"), each.get("content"), text_of(each)) if text]


def _anchors(row: etree._Element, select: Selectors) -> Iterator[etree._Element]:
    """The headline's link comes first, since a card often starts with one to its section or author."""
    places = _find(row, select.link) if select.link else [*_find(row, select.title or _HEADINGS), row]
    for place in places:
        for anchor in (*place.iter("a"), *place.iterancestors("a")):
            if not anchor.get("href", "").startswith("#"):
                yield anchor


def _find(within: etree._Element, selector: str | None) -> list[etree._Element]:
    return list(_compiled(selector)(within)) if selector else []


@lru_cache(maxsize=64)
def _compiled(selector: str) -> CSSSelector:
    return CSSSelector(selector, translator="html")
