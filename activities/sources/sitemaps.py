"""Turns news sitemaps and their indexes into items. Nothing here fetches."""

import re
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from urllib.parse import urlsplit
from zoneinfo import ZoneInfo

from lxml import etree

from activities.sources.dates import DateReader
from activities.sources.feeds import MAX_PUBLISHER_LENGTH, MAX_TITLE_LENGTH
from activities.sources.lenient_xml import read_sitemap
from activities.web.response import Response, refused
from activities.web.text import plain_text, shortened, web_link
from briefing.news import Item
from briefing.phrases import Phrase
from briefing.policy.sources import Source
from briefing.sources import Listing
from briefing.sources.identity import host_of

MOST_ITEMS = 1_000
MOST_PARTS = 5
_RECENT = timedelta(days=3)
_LONG_AGO = datetime.min.replace(tzinfo=UTC)


@dataclass(frozen=True)
class SitemapIndex:
    parts: tuple[str, ...]
    """The sitemaps that are worth reading."""
    warnings: tuple[str, ...] = ()


def parse_sitemap(response: Response, source: Source) -> Listing | SitemapIndex | None:
    """None unless it is a sitemap."""
    if not (document := read_sitemap(response.text())):
        return None
    if not document.entries and not document.complete:
        raise refused(Phrase("the sitemap's XML is broken or cut short, and no entry could be read"))
    written = (text for entry in document.entries for text in _dates(entry))
    dates = DateReader(written, ZoneInfo(source.timezone))
    if str(document.root.tag).endswith("sitemapindex"):
        return _index(document.entries, response.url, dates)
    entries = [entry for entry in document.entries if entry.find("{*}news") is not None] or document.entries
    # A sitemap may list a site's whole archive, all of which would count as today's if it had no dates.
    items = [item for entry in entries if (item := _item(entry, response.url, source, dates)) and item.published]
    if entries and not items:
        detail = Phrase("this sitemap dates none of its pages, so the new ones cannot be told: use a news sitemap")
        raise refused(detail)
    warnings = () if document.complete else (Phrase("its XML is broken or cut short, so items may be missing"),)
    return newest_of(items, warnings)


def newest_of(items: list[Item], warnings: tuple[str, ...]) -> Listing:
    newest = sorted(items, key=lambda item: item.published or _LONG_AGO, reverse=True)
    if len(items) > MOST_ITEMS:
        if (newest[0].published or _LONG_AGO) - (newest[MOST_ITEMS].published or _LONG_AGO) < _RECENT:
            warnings += (Phrase("only the newest {most:,} of its {items:,} pages are read", MOST_ITEMS, len(items)),)
        items = newest[:MOST_ITEMS]
    return Listing(kind="sitemap", items=tuple(items), warnings=tuple(dict.fromkeys(warnings)))


def _item(entry: etree._Element, base: str, source: Source, dates: DateReader) -> Item | None:
    if not (url := web_link(base, entry.findtext("{*}loc", ""))):
        return None
    publisher = plain_text(entry.findtext("{*}news/{*}publication/{*}name", ""))
    return Item(
        url=url,
        title=shortened(plain_text(entry.findtext("{*}news/{*}title", "")), MAX_TITLE_LENGTH),
        source=source.url,
        publisher=shortened(publisher, MAX_PUBLISHER_LENGTH) or host_of(url),
        published=dates.first(_dates(entry)),
    )


def _dates(entry: etree._Element) -> list[str]:
    return [entry.findtext(path, "") for path in ("{*}news/{*}publication_date", "{*}lastmod")]


def _index(entries: list[etree._Element], base: str, dates: DateReader) -> SitemapIndex:
    """Those for news if it has any, and of them the ones that changed last. With no dates, the last listed."""
    changed = {
        url: dates.first(_dates(entry)) or _LONG_AGO
        for entry in reversed(entries)
        if (url := web_link(base, entry.findtext("{*}loc", "")))
    }
    if not changed:
        raise refused(Phrase("this sitemap index lists no sitemap"))
    parts = [url for url in changed if re.search(r"news(?!letter)", "?".join(urlsplit(url)[2:4]), re.I)] or [*changed]
    parts.sort(key=changed.__getitem__, reverse=True)
    parts = [url for url in parts if changed[url] == _LONG_AGO or changed[parts[0]] - changed[url] < 10 * _RECENT]
    if len(parts) > MOST_PARTS and changed[parts[0]] - changed[parts[MOST_PARTS]] < _RECENT:
        warning = Phrase(
            "only {most} of its {all} sitemaps are read: list the ones that matter as sources", MOST_PARTS, len(parts)
        )
        return SitemapIndex(tuple(parts[:MOST_PARTS]), (warning,))
    return SitemapIndex(tuple(parts[:MOST_PARTS]))
