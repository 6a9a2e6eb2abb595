"""Turns RSS, Atom and JSON Feed into items. Nothing here fetches."""

import json
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property, partial
from hashlib import sha256
from html import escape
from math import inf
from typing import Any
from urllib.parse import urljoin
from zlib import crc32
from zoneinfo import ZoneInfo

from lxml import etree

from activities.sources.attribution import Signs, are_all_own, attributed
from activities.sources.dates import DateReader
from activities.sources.lenient_xml import read_xml
from activities.web.response import Response, check_entries, refused
from activities.web.text import one_line, plain_paragraphs, plain_text, shortened, web_link
from briefing.editorial.text import is_full_article
from briefing.news import Item
from briefing.phrases import Phrase
from briefing.policy.sources import Source
from briefing.sources import Listing, Skimmed
from briefing.sources.entries import told_apart
from briefing.sources.identity import anchored_url, host_of, page_of, same_site, shared_links
from briefing.sources.shelf import LONG
from briefing.sources.walls import judge, size

MAX_TITLE_LENGTH = 500
MAX_SUMMARY_LENGTH = 1_000
MAX_PUBLISHER_LENGTH = 200
MAX_TEXT_LENGTH = 100_000
MAX_FULL_TEXT_CHARACTERS = 2_000_000
_STAND_IN_TITLE_LENGTH = 100
_LONGEST_FRAGMENT = 300
_DIGEST_LENGTH = 20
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
    "http://search.yahoo.com/mrss": "media",
    "http://www.itunes.com/dtds/podcast-1.0.dtd": "itunes",
    "http://rssnamespace.org/feedburner/ext/1.0": "feedburner",
    **{f"{scheme}://wordpress.org/export/1.{minor}/": "wp" for scheme in ("http", "https") for minor in range(3)},
}
_EXPORTED = ("wp:post_type", "wp:status", "wp:post_password", "wp:post_date")
_TITLES = ("title", "dc:title", "atom:title", "media:title", "itunes:title")
_DESCRIPTIONS = ("description", "summary", "atom:summary", "dc:description", "dc:abstract", "itunes:summary")
_CONTENTS = ("content:encoded", "content", "atom:content")
_CAPTIONS = ("media:description", "itunes:subtitle")
_MEDIA = ("media:group", "media:content")
_DATES = ("pubdate", "published", "atom:published", "issued", "dc:date", "dc:issued", "dc:created")
_REVISION_DATES = ("updated", "atom:updated", "modified", "dc:modified")
_RELATIONS = "http://www.iana.org/assignments/relation/"
_XML_BASE = "{http://www.w3.org/XML/1998/namespace}base"
_XML_LANG = "{http://www.w3.org/XML/1998/namespace}lang"
_RDF_ABOUT = "{http://www.w3.org/1999/02/22-rdf-syntax-ns#}about"
_FOOTER = re.compile(r"The post .{1,500} (?:appeared first|first appeared) on .{1,200}")
_BREAKS_OFF = re.compile(
    r"(?:\.\.\.|…)[\s\])）】]*$"
    r"|(?:^|[.!?…。！？”\]] ?)\W{0,3}(?:read (?:more|on|the (?:full|rest|whole))|continue reading|keep reading)\b"
    r"|[閱阅][讀读](?:全文|更多|原文)|[繼继][續续][閱阅][讀读]|[詳详]全文|查看全文",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Entry:
    """What an entry offers for each field of an item, best first."""

    url: str | None
    titles: Sequence[str]
    summaries: Sequence[str]
    dates: Sequence[str]
    contents: Sequence[str]
    """The fields that are meant for the whole article."""
    descriptions: Sequence[str]
    """Those that are meant for a summary, and may have the whole article all the same."""
    guid: str
    signs: Signs
    exported: Mapping[str, str] = field(default_factory=dict)
    """What a WordPress export says of it besides."""


@dataclass(frozen=True)
class ParsedFeed:
    title: str
    written: Sequence[Any]
    """Its entries, not yet looked into."""
    entry: Callable[[Any], Entry]
    spelling: Callable[[Any], bytes]
    """All that `entry` goes by."""
    home: str | None
    language: str
    next_page: str | None
    cut_short: bool = False

    @cached_property
    def entries(self) -> list[Entry]:
        return list(map(self.entry, self.written))


def read_feed(text: str, url: str) -> ParsedFeed:
    """Its entries as they are written. Relative links start from `url`."""
    text = text.lstrip()
    return _json_feed(text, url) if text.startswith("{") else _xml_feed(text, url)


def parse_feed(response: Response, source: Source, shelved: Sequence[str] | None = None) -> Listing:
    """The feed's items in its own order. Only a sound feed with no entries gives none: an outage is no quiet day.

    With `shelved`, the stamps that earlier reads gave, a long feed is `Skimmed`.
    """
    feed = read_feed(response.text(), response.url)
    if shelved is None or len(feed.written) <= LONG or feed.next_page:
        return _read(feed, feed.entries, response, source).listing
    return _skim(feed, response, source, shelved)


@dataclass
class _Draft:
    """An entry on its way to being an item."""

    entry: Entry
    item: Item
    has_plain_dates: bool
    lacked_room: bool = False
    """Newer entries have taken all the room for full texts."""

    @property
    def time(self) -> float:
        return self.item.published.timestamp() if self.item.published else inf


@dataclass(frozen=True)
class _Read:
    listing: Listing
    drafts: list[_Draft]
    """One for each of its items."""
    homes: list[str]
    room_until: float
    """The time of the oldest entry that there was room for."""


def _read(feed: ParsedFeed, entries: Sequence[Entry], response: Response, source: Source) -> _Read:
    """Of `entries`, which may be only some of the feed's.

    `_skim` has to know of every way in which one entry bears on another's item, here and in `carried_over`.
    """
    publisher = shortened(plain_text(feed.title), MAX_PUBLISHER_LENGTH) or host_of(response.url)
    written = (date for entry in entries for date in entry.dates)
    dates = DateReader(written, ZoneInfo(source.timezone), feed.language, response.fetched_at)
    drafts = [_draft(entry, entry.url, source, publisher, dates) for entry in entries if entry.url]
    warnings = [Phrase("its XML is cut short, so items may be missing")] if feed.cut_short else []
    if linkless := len(entries) - len(drafts):
        if linkless == len(feed.written):
            raise refused(Phrase("none of the feed's entries links to a web page"))
        warnings.append(
            Phrase(
                "{linkless} of its {entries} entries could not be used, for want of a link to a web page",
                linkless,
                len(feed.written),
            )
        )
    homes = [url for url in (web_link("", response.url), web_link("", source.url), feed.home) if url]
    room_until = _complete(drafts)
    self_hosted = feed.home is not None and feed.home not in homes[:-1] and same_site(feed.home, homes[0])
    items = told_apart(attributed([(each.item, each.entry.signs) for each in drafts], homes, self_hosted=self_hosted))
    listing = Listing(kind="feed", items=items, warnings=(*warnings, *dates.warnings()), next_page=feed.next_page)
    return _Read(listing, drafts, homes, room_until)


def _skim(feed: ParsedFeed, response: Response, source: Source, shelved: Sequence[str]) -> Skimmed:
    """Passes over the entries that would give the items that are on the shelf.

    A stamp has the digest of an entry as it is written, its time if it lacked room, and its marks. An entry gets one
    only if no other bears on its item. It is read again once another has one of its marks, or there is room for it.
    """
    setting = repr((response.url, source.url, feed.title, feed.home)).encode()
    digests = [sha256(setting + feed.spelling(each)).hexdigest()[:_DIGEST_LENGTH] for each in feed.written]
    times = Counter(digests)
    passed = {stamp[:_DIGEST_LENGTH]: stamp for stamp in shelved if times[stamp[:_DIGEST_LENGTH]] == 1}
    while True:
        entries = {n: feed.entry(feed.written[n]) for n, digest in enumerate(digests) if digest not in passed}
        read = _read(feed, list(entries.values()), response, source)
        marks = list(map(_marks, read.drafts, read.listing.items))
        uses = Counter(mark for its in marks for mark in its)
        all_own = are_all_own([(each.item, each.entry.signs) for each in read.drafts], read.homes)
        apart = {digest: stamp for digest, stamp in passed.items() if all_own and _stands(stamp, uses, read)}
        if len(apart) == len(passed):
            break
        passed = apart
    stamps = {n: passed[digest] for n, digest in enumerate(digests) if digest in passed}
    for n, draft, its in zip((n for n, entry in entries.items() if entry.url), read.drafts, marks, strict=True):
        is_apart = all_own and draft.has_plain_dates and not draft.item.text and all(uses[mark] == 1 for mark in its)
        stamps[n] = " ".join([digests[n], f"{draft.time:.0f}" if draft.lacked_room else "-", *its]) if is_apart else ""
    in_order = tuple(stamps[n] for n in sorted(stamps))
    return Skimmed(**dict(read.listing), stamps=in_order, passed_over=frozenset(passed.values()))


def _stands(stamp: str, uses: Counter[str], read: _Read) -> bool:
    _, time, *marks = stamp.split()
    return uses.keys().isdisjoint(marks) and (time == "-" or float(time) < read.room_until)


def _marks(draft: _Draft, item: Item) -> list[str]:
    """What two entries may be taken for one story by. Marks that are alike by chance only have both read again."""
    pages = (page_of(url or "") for url in (draft.entry.url, draft.item.url, item.url))
    return sorted({f"{crc32(text.encode()):x}" for text in (*pages, draft.item.summary, draft.entry.guid) if text})


def _complete(drafts: Sequence[_Draft]) -> float:
    """Adds what can be told about an entry only by looking at the others. Returns `_Read.room_until`."""
    guids = Counter(each.entry.guid for each in drafts)
    shared, room = shared_links(each.item for each in drafts), MAX_FULL_TEXT_CHARACTERS
    # Newest first, since some feeds carry their whole archive.
    for draft in sorted(drafts, key=lambda each: -each.time):
        entry, item, draft.lacked_room = draft.entry, draft.item, room <= 0
        guid = entry.guid if guids[entry.guid] == 1 and len(entry.guid) in _GUID_LENGTHS else None
        permalink = entry.signs.permalink if guid else None
        is_better = permalink and (item.url in shared or item.url == page_of(permalink))
        text = _full_text(entry.contents, entry.descriptions, item.title) if room > 0 else ""
        draft.item = item.model_copy(update={"url": permalink if is_better else item.url, "guid": guid, "text": text})
        room -= len(text)
    return -inf if room > 0 else min(each.time for each in drafts if not each.lacked_room)


def _draft(entry: Entry, url: str, source: Source, publisher: str, dates: DateReader) -> _Draft:
    title = next(filter(None, map(plain_text, entry.titles)), "")
    summary = next(filter(None, map(plain_text, entry.summaries)), "")
    published, is_plain = dates.first_and_if_plain(entry.dates)
    item = Item(
        url=url,
        title=shortened(title, MAX_TITLE_LENGTH) or shortened(summary or url, _STAND_IN_TITLE_LENGTH),
        source=source.url,
        publisher=publisher,
        published=published,
        summary=shortened(summary, MAX_SUMMARY_LENGTH),
    )
    return _Draft(entry, item, is_plain)


def _json_feed(text: str, url: str) -> ParsedFeed:
    try:
        feed = json.loads(text, strict=False)
    except RecursionError:
        raise refused(Phrase("this JSON is nested too deep to be a feed")) from None
    except ValueError:
        raise refused(Phrase("this is not a feed: it starts like JSON, but is not valid JSON")) from None
    if not isinstance(feed.get("items"), list):
        raise refused(Phrase("this is JSON, but not a JSON Feed: it has no list of items"))
    check_entries(len(feed["items"]))
    home, older = (web_link(url, _string(feed, key)) for key in ("home_page_url", "next_url"))
    title, language = _string(feed, "title"), _string(feed, "language")
    return ParsedFeed(title, feed["items"], partial(_json_entry, url=url), _json_spelling, home, language, older)


def _json_spelling(entry: object) -> bytes:
    fields = entry.items() if isinstance(entry, dict) else ()
    return json.dumps([field for field in fields if isinstance(field[1], str)]).encode()


def _json_entry(entry: object, url: str) -> Entry:
    link, external = entry_link(url, _string(entry, "url")), web_link(url, _string(entry, "external_url"))
    permalink, contents = entry_link("", _string(entry, "id")), _strings(entry, "content_html", "content_text")
    return Entry(
        url=link or external or permalink,
        titles=_strings(entry, "title"),
        summaries=_strings(entry, "summary", "content_text", "content_html"),
        dates=_strings(entry, "date_published", "date_modified"),
        contents=contents,
        descriptions=_strings(entry, "summary"),
        guid=one_line(_string(entry, "id")),
        signs=Signs(markup=_string(entry, "content_html"), external=external, permalink=permalink),
    )


def _string(record: object, key: str) -> str:
    return "".join(_strings(record, key))


def _strings(record: object, *keys: str) -> list[str]:
    return [record[key] for key in keys if isinstance(record, dict) and isinstance(record.get(key), str)]


def _xml_feed(text: str, url: str) -> ParsedFeed:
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
    older = [*fields.links("next", url), *fields.links("prev-archive", url)]  # RFC 5005 has both.
    language = next(fields.texts("language", "dc:language"), document.root.get(_XML_LANG, ""))
    return ParsedFeed(
        title=next(fields.texts(*_TITLES), ""),
        written=document.entries,
        entry=partial(_xml_entry, url=url),
        spelling=_xml_spelling,
        home=next(fields.pages("alternate", url), None),
        language=one_line(language),
        next_page=next((web_link("", link) for link, _ in older), None),
        cut_short=document.cut_short,
    )


def _xml_spelling(entry: etree._Element) -> bytes:
    bases = [scope.get(_XML_BASE) for scope in entry.iterancestors()]
    return repr(bases).encode() + etree.tostring(entry, with_tail=False)


class _Fields:
    """An element's children by lower-case name, with the customary prefix if they are from another vocabulary."""

    def __init__(self, parent: etree._Element, own_namespace: str | None = None) -> None:
        self._children: defaultdict[str, list[etree._Element]] = defaultdict(list)
        if own_namespace is None:
            own_namespace = str(parent.tag).rpartition("}")[0]
        for child in parent:
            namespace, _, name = str(child.tag).rpartition("}")
            if namespace not in (own_namespace, ""):
                name = f"{_PREFIXES.get(namespace[1:])}:{name}"
            self._children[name.lower()].append(child)

    def named(self, *names: str) -> Iterator[tuple[str, etree._Element]]:
        return ((name, child) for name in names for child in self._children.get(name, ()))

    def texts(self, *names: str) -> Iterator[str]:
        return (_content(child) for _, child in self.named(*names))

    def links(self, relation: str, base: str) -> Iterator[tuple[str, str]]:
        """The address and the media type of each link of that relation."""
        for _, link in self.named("link", "atom:link"):
            if (link.get("rel") or "alternate").lower().removeprefix(_RELATIONS) == relation and (
                url := _address(link, base)
            ):
                yield url, link.get("type", "").lower()

    def pages(self, relation: str, base: str) -> Iterator[str]:
        """The links of that relation that are to HTML, and then those that may be."""
        links = list(self.links(relation, base))
        yield from (url for url, media_type in links if "html" in media_type)
        yield from (url for url, media_type in links if not media_type)

    def addresses(self, base: str, *names: str) -> Iterator[str]:
        return (url for _, child in self.named(*names) if (url := _address(child, base)))


def _xml_entry(entry: etree._Element, url: str) -> Entry:
    fields = _Fields(entry)
    # What describes a picture is only its caption.
    recordings = [_Fields(each, own_namespace="") for name, each in fields.named(*_MEDIA) if _is_recording(name, each)]
    of_recordings = [text for each in recordings for text in each.texts("media:description")]
    untyped = (each for _, each in fields.named("media:content") if not (each.get("medium") or each.get("type")))
    of_unknown_media = [text for each in untyped for text in _Fields(each, own_namespace="").texts("media:description")]
    contents, descriptions = list(fields.texts(*_CONTENTS)), list(fields.texts(*_DESCRIPTIONS))
    signs = _signs(fields, next(filter(None, (*contents, *descriptions)), ""), url)
    return Entry(
        url=next(filter(None, _links(entry, fields, signs, url)), None),
        titles=[*fields.texts(*_TITLES), *(text for each in recordings for text in each.texts("media:title"))],
        summaries=[*descriptions, *contents, *of_recordings, *fields.texts(*_CAPTIONS), *of_unknown_media],
        dates=list(fields.texts(*_DATES, *_REVISION_DATES)),
        contents=[*contents, *of_recordings],
        descriptions=[*descriptions, *fields.texts("media:description")],
        guid=one_line(next(fields.texts("guid", "id"), "")),
        signs=signs,
        exported={name: (each.text or "").strip() for name, each in fields.named(*_EXPORTED)},
    )


def _links(entry: etree._Element, fields: _Fields, signs: Signs, url: str) -> Iterator[str | None]:
    """All that may serve as the entry's link, best first."""
    yield from fields.addresses(url, "feedburner:origlink")
    yield from fields.pages("alternate", url)
    yield from (link for link, _ in fields.links("alternate", url))
    yield signs.permalink
    yield entry_link("", entry.get(_RDF_ABOUT, ""))
    yield from (entry_link(url, each.get("src", "")) for _, each in fields.named("content"))
    yield from fields.pages("related", url)
    yield from fields.addresses(url, "enclosure")
    yield from (link for link, _ in fields.links("enclosure", url))


def _is_recording(name: str, element: etree._Element) -> bool:
    return name == "media:group" or (element.get("medium") or element.get("type", "")).startswith(("audio", "video"))


def _signs(fields: _Fields, markup: str, url: str) -> Signs:
    # An id is a link only when it is a whole address, and does not deny being one.
    ids = (each.text or "" for _, each in fields.named("guid", "id") if each.get("isPermaLink", "").lower() != "false")
    related = [link for link, _ in fields.links("related", url)]
    origin, origin_name = next((_origin(each, url) for _, each in fields.named("source")), (None, ""))
    has_recording = any(_is_recording(*each) for each in fields.named("enclosure"))
    enclosed_pages = (each for _, each in fields.named("enclosure") if each.get("type", "").startswith("text/html"))
    return Signs(
        markup=markup,
        # Lemmy's. Some systems give that type to any picture, but have no comments that are the entry's own page.
        external=next((_address(each, url) for each in enclosed_pages if _is_a_thread(fields)), None),
        # Several, or a file, are what goes with an article, as a paper's PDF and DOI do.
        related=list(fields.pages("related" if related else "via", url)) if len(related) < 2 else [],
        comments=next((web_link("", text) for text in fields.texts("comments")), None),
        permalink=entry_link("", next(ids, "")),
        origin=origin,
        origin_name=shortened(plain_text(origin_name), MAX_PUBLISHER_LENGTH),
        author=next(fields.texts("author", "dc:creator"), ""),
        is_own=has_recording or any(fields.addresses(url, "feedburner:origlink")),
    )


def _is_a_thread(fields: _Fields) -> bool:
    return not set(fields.texts("comments")).isdisjoint(fields.texts("link"))


def _origin(source: etree._Element, url: str) -> tuple[str | None, str]:
    """The address and name of the publication that an entry was taken from, in RSS's form or in Atom's."""
    if not len(source):
        return web_link("", source.get("url", "")), source.text or ""
    fields = _Fields(source)
    home = next(fields.pages("alternate", url), None) or web_link("", next(fields.texts("id"), ""))
    return home, next(fields.texts("title"), "")


def _content(element: etree._Element) -> str:
    if not len(element):
        return element.text or ""
    children = "".join(etree.tostring(child, encoding="unicode") for child in element)
    return f"<span>{escape(element.text or '')}{children}</span>"


def entry_link(base: str, href: str) -> str | None:
    """As `web_link`, but with its fragment, until `told_apart` has seen whether other entries share the page."""
    page, (_, mark, fragment) = web_link(base, href), one_line(href).partition("#")
    return anchored_url(f"{page}#{fragment}") if page and mark and len(fragment) <= _LONGEST_FRAGMENT else page


def _address(element: etree._Element, base: str) -> str | None:
    for scope in reversed([element, *element.iterancestors()]):
        with suppress(ValueError):
            base = urljoin(base, scope.get(_XML_BASE, ""))
    href = element.get("href") or element.get("url") or element.text or ""
    return entry_link(base, href.replace("&amp;", "&"))  # Many generators escape links twice.


def _full_text(contents: Iterable[str], summaries: Iterable[str], title: str) -> str:
    """A paragraph to a line, or "" if the entry has no more than a teaser."""
    briefs = [text_in(summary) for summary in summaries]
    offered = [text for content in contents if (text := text_in(content)) not in briefs]
    offered += [text for text in briefs if size(text) > _LONGEST_SUMMARY_WORDS]
    for text in offered:
        if is_full_article(text) and not _BREAKS_OFF.search(text.rpartition("\n")[2][-200:]):
            judged = judge(text, title)
            if not judged.wall and is_full_article(judged.text):
                return judged.text
    return ""


def text_in(markup: str) -> str:
    """A paragraph to a line."""
    lines = plain_paragraphs(markup)
    text = "\n".join(line for line in lines if not _FOOTER.fullmatch(line))
    return text if len(text) <= MAX_TEXT_LENGTH else text[:MAX_TEXT_LENGTH].rpartition("\n")[0]
