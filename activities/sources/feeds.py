"""Turns RSS, Atom and JSON Feed into items. Nothing here fetches."""

import json
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from html import escape
from math import inf
from urllib.parse import urljoin
from zoneinfo import ZoneInfo

from lxml import etree

from activities.sources.dates import parse_date
from activities.sources.lenient_xml import read_xml
from activities.web.response import Response, check_entries, refused
from activities.web.text import one_line, plain_paragraphs, plain_text, shortened, web_link
from briefing.editorial.text import is_full_article
from briefing.news import Item
from briefing.phrases import Phrase
from briefing.policy.sources import Source
from briefing.sources import Listing
from briefing.sources.identity import host_of, same_site, shared_links
from briefing.sources.walls import judge, size

MAX_TITLE_LENGTH = 500
MAX_SUMMARY_LENGTH = 1_000
MAX_PUBLISHER_LENGTH = 200
MAX_TEXT_LENGTH = 100_000
MAX_FULL_TEXT_CHARACTERS = 2_000_000
_STAND_IN_TITLE_LENGTH = 100
# A very short one may be only the entry's place in the feed.
_GUID_LENGTHS = range(4, 2_000)
# A field that is meant for a summary has to be too long for one.
_LONGEST_SUMMARY_WORDS = 150

_PREFIXES = {
    "http://www.w3.org/2005/Atom": "atom",
    "http://purl.org/dc/elements/1.1/": "dc",
    "http://purl.org/dc/terms/": "dc",
    "http://purl.org/rss/1.0/modules/content/": "content",
    "http://search.yahoo.com/mrss/": "media",
    "http://rssnamespace.org/feedburner/ext/1.0": "feedburner",
}
_LINKS = ("feedburner:origlink", "link", "atom:link", "guid", "id", "enclosure")
_TITLES = ("title", "dc:title", "atom:title", "media:title")
_SUMMARIES = ("description", "summary", "atom:summary", "dc:description", "content:encoded", "content")
_DATES = ("pubdate", "published", "atom:published", "issued", "dc:date", "dc:issued", "dc:created")
_REVISION_DATES = ("updated", "atom:updated", "modified", "dc:modified")
_XML_BASE = "{http://www.w3.org/XML/1998/namespace}base"
_FOOTER = re.compile(r"The post .{1,500} (?:appeared first|first appeared) on .{1,200}")
_BREAKS_OFF = re.compile(
    r"(?:\.\.\.|…)[\s\])）】]*$"
    r"|(?:^|[.!?…。！？”\]] ?)\W{0,3}(?:read (?:more|on|the (?:full|rest|whole))|continue reading|keep reading)\b"
    r"|[閱阅][讀读](?:全文|更多|原文)|[繼继][續续][閱阅][讀读]|[詳详]全文|查看全文",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class _Entry:
    """What an entry offers for each field of an item, best first."""

    urls: Iterable[str | None]
    titles: Iterable[str]
    summaries: Iterable[str]
    dates: Iterable[str]
    contents: Iterable[str]
    """The fields that are meant for the whole article."""
    descriptions: Iterable[str]
    """Those that are meant for a summary, and may have the whole article all the same."""
    guid: str
    permalink: str | None


@dataclass(frozen=True)
class _Feed:
    title: str
    entries: list[_Entry]
    next_page: str | None
    cut_short: bool = False


def parse_feed(response: Response, source: Source) -> Listing:
    """The feed's items in its own order. Only a sound feed with no entries gives none: an outage is no quiet day."""
    text = response.text().lstrip()
    feed = _json_feed(text, response.url) if text.startswith("{") else _xml_feed(text, response.url)
    entries = feed.entries
    publisher = shortened(plain_text(feed.title), MAX_PUBLISHER_LENGTH) or host_of(response.url)
    read = [(entry, item) for entry in entries if (item := _item(entry, source, publisher))]
    if entries and not read:
        raise refused(Phrase("none of the feed's entries links to a web page"))
    warnings = [Phrase("its XML is cut short, so items may be missing")] if feed.cut_short else []
    if linkless := len(entries) - len(read):
        warnings.append(
            Phrase(
                "{linkless} of its {entries} entries could not be used, for want of a link to a web page",
                linkless,
                len(entries),
            )
        )
    return Listing(
        kind="feed", items=_completed(read, response.url), warnings=tuple(warnings), next_page=feed.next_page
    )


def _completed(read: list[tuple[_Entry, Item]], feed_url: str) -> tuple[Item, ...]:
    """What can be told about an entry only by looking at the others."""
    guids = Counter(entry.guid for entry, _ in read)
    shared = shared_links(item for _, item in read)
    hosts = Counter(host_of(item.url) for _, item in read)
    items, room = [item for _, item in read], MAX_FULL_TEXT_CHARACTERS
    # Newest first, since some feeds carry their whole archive.
    for n in sorted(range(len(read)), key=lambda n: -(date.timestamp() if (date := items[n].published) else inf)):
        entry, item = read[n]
        guid = entry.guid if guids[entry.guid] == 1 and len(entry.guid) in _GUID_LENGTHS else None
        url = entry.permalink if item.url in shared and guid and entry.permalink else item.url
        # What an aggregator or a link blog says about another site's article is not that article's text.
        own = 2 * hosts[host_of(item.url)] > len(read) or same_site(item.url, feed_url)
        text = _full_text(entry.contents, entry.descriptions, item.title) if own and room > 0 else ""
        items[n], room = item.model_copy(update={"url": url, "guid": guid, "text": text}), room - len(text)
    return tuple(items)


def _item(entry: _Entry, source: Source, publisher: str) -> Item | None:
    if not (url := next(filter(None, entry.urls), None)):
        return None
    title = next(filter(None, map(plain_text, entry.titles)), "")
    summary = next(filter(None, map(plain_text, entry.summaries)), "")
    zone = ZoneInfo(source.timezone)
    return Item(
        url=url,
        title=shortened(title, MAX_TITLE_LENGTH) or shortened(summary or url, _STAND_IN_TITLE_LENGTH),
        source=source.url,
        publisher=publisher,
        published=next(filter(None, (parse_date(date, zone) for date in entry.dates)), None),
        summary=shortened(summary, MAX_SUMMARY_LENGTH),
    )


def _json_feed(text: str, url: str) -> _Feed:
    try:
        feed = json.loads(text, strict=False)
    except RecursionError:
        raise refused(Phrase("this JSON is nested too deep to be a feed")) from None
    except ValueError:
        raise refused(Phrase("this is not a feed: it starts like JSON, but is not valid JSON")) from None
    if not isinstance(feed.get("items"), list):
        raise refused(Phrase("this is JSON, but not a JSON Feed: it has no list of items"))
    check_entries(len(feed["items"]))
    entries = [
        _Entry(
            urls=[web_link(url, href) for href in _strings(entry, "url", "external_url")]
            + [web_link("", name) for name in _strings(entry, "id")],
            titles=_strings(entry, "title"),
            summaries=_strings(entry, "summary", "content_text", "content_html"),
            dates=_strings(entry, "date_published", "date_modified"),
            contents=_strings(entry, "content_html", "content_text"),
            descriptions=_strings(entry, "summary"),
            guid=one_line("".join(_strings(entry, "id"))),
            permalink=web_link("", "".join(_strings(entry, "id"))),
        )
        for entry in feed["items"]
    ]
    return _Feed("".join(_strings(feed, "title")), entries, web_link(url, "".join(_strings(feed, "next_url"))))


def _strings(record: object, *keys: str) -> list[str]:
    return [record[key] for key in keys if isinstance(record, dict) and isinstance(record.get(key), str)]


def _xml_feed(text: str, url: str) -> _Feed:
    if not (document := read_xml(text)):
        if re.search(r"<(?:!doctype html|html|head|body)[\s>]", text, re.IGNORECASE):
            raise refused(Phrase("this is an HTML page, not a feed"))
        if not text:
            raise refused(Phrase("the reply is empty, not a feed"))
        raise refused(Phrase("this is not an RSS, Atom or JSON feed"))
    if not document.entries and not document.complete:
        raise refused(Phrase("the feed's XML is broken or cut short, and no entry could be read"))
    channel = document.root.find("{*}channel")
    fields = _Fields(document.root if channel is None else channel)
    older = (_address(link, url) for _, link in fields.named("link", "atom:link") if link.get("rel") == "next")
    entries = [_xml_entry(entry, url) for entry in document.entries]
    return _Feed(next(fields.texts(*_TITLES), ""), entries, next(older, None), document.cut_short)


class _Fields:
    """An element's children by lower-case name, with the customary prefix if they are from another vocabulary."""

    def __init__(self, parent: etree._Element) -> None:
        self._children: defaultdict[str, list[etree._Element]] = defaultdict(list)
        own_namespace = str(parent.tag).rpartition("}")[0]
        for child in parent:
            namespace, _, name = str(child.tag).rpartition("}")
            if namespace not in (own_namespace, ""):
                name = f"{_PREFIXES.get(namespace[1:])}:{name}"
            self._children[name.lower()].append(child)

    def named(self, *names: str) -> Iterator[tuple[str, etree._Element]]:
        return ((name, child) for name in names for child in self._children[name])

    def texts(self, *names: str) -> Iterator[str]:
        return (_content(child) for _, child in self.named(*names))


def _xml_entry(entry: etree._Element, url: str) -> _Entry:
    fields = _Fields(entry)
    return _Entry(
        urls=(_link(name, element, url) for name, element in fields.named(*_LINKS)),
        titles=fields.texts(*_TITLES),
        summaries=fields.texts(*_SUMMARIES, "media:description"),
        dates=fields.texts(*_DATES, *_REVISION_DATES),
        contents=fields.texts("content:encoded", "content", "atom:content"),
        descriptions=fields.texts("description", "summary", "atom:summary"),
        guid=one_line(next(fields.texts("guid", "id"), "")),
        permalink=next((_link(name, element, url) for name, element in fields.named("guid", "id")), None),
    )


def _content(element: etree._Element) -> str:
    if not len(element):
        return element.text or ""
    children = "".join(etree.tostring(child, encoding="unicode") for child in element)
    return f"<span>{escape(element.text or '')}{children}</span>"


def _link(name: str, element: etree._Element, base: str) -> str | None:
    if name in ("guid", "id"):
        # An id is a link only when it is a whole address, and does not deny being one.
        return None if element.get("isPermaLink", "").lower() == "false" else web_link("", element.text or "")
    if element.get("rel", "alternate") != "alternate":
        return None
    return _address(element, base)


def _address(element: etree._Element, base: str) -> str | None:
    for scope in reversed([element, *element.iterancestors()]):
        with suppress(ValueError):
            base = urljoin(base, scope.get(_XML_BASE, ""))
    href = element.get("href") or element.get("url") or element.text or ""
    return web_link(base, href.replace("&amp;", "&"))  # Many generators escape links twice.


def _full_text(contents: Iterable[str], summaries: Iterable[str], title: str) -> str:
    """A paragraph to a line, or "" if the entry has no more than a teaser."""
    briefs = [_text(summary) for summary in summaries]
    offered = [text for content in contents if (text := _text(content)) not in briefs]
    offered += [text for text in briefs if size(text) > _LONGEST_SUMMARY_WORDS]
    for text in offered:
        if is_full_article(text) and not _BREAKS_OFF.search(text.rpartition("\n")[2][-200:]):
            judged = judge(text, title)
            if not judged.wall and is_full_article(judged.text):
                return judged.text
    return ""


def _text(field: str) -> str:
    lines = plain_paragraphs(field)
    text = "\n".join(line for line in lines if not _FOOTER.fullmatch(line))
    return text if len(text) <= MAX_TEXT_LENGTH else text[:MAX_TEXT_LENGTH].rpartition("\n")[0]
