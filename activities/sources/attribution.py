"""Whether a feed's entry is an article, or somebody's pointer to one, as in a forum, a link blog or an aggregator."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from activities.web.text import parse_html, text_of, web_link
from briefing.news import Item
from briefing.sources.identity import MANY_STORIES, host_of, page_of, same_site
from briefing.sources.redirectors import google_news_address, held_address
from briefing.sources.walls import size

_LONGEST_POINTER = 3_000
"""In characters of markup."""
_LONGEST_REMARK = 400
"""In words. A longer text is an article, whatever it is related to."""
_TITLE_OPENING = 6
_DOI = "https://doi.org/"
"""It gives another name to the same paper."""
_FEED_HOST = re.compile(r"://(?:rss|feeds?|xml|syndication|api|cms)\.(?=[^/.]+\.)")
_LINK_LABEL = "[link]"
_ADDRESS_LABEL = re.compile(r"\b(?:article|story|source|original) (?:url|link): ?(?=<|$)", re.IGNORECASE)


@dataclass(frozen=True)
class Signs:
    """What an entry shows of whose it is, besides its link."""

    markup: str = ""
    """Its description or content, as it was written."""
    external: str | None = None
    """The page that it says it is about."""
    related: Sequence[str] = ()
    """Its `related` links, or with none its `via` links."""
    comments: str | None = None
    permalink: str | None = None
    origin: str | None = None
    origin_name: str = ""
    """The publication that it says it was taken from."""
    author: str = ""
    is_own: bool = False
    """A service that hosts the feed has named its original link, or it carries a recording."""


def attributed(entries: Sequence[tuple[Item, Signs]], homes: Sequence[str], *, self_hosted: bool = False) -> list[Item]:
    """Each item, or in place of a pointer a secondhand item for the article. `homes` are the feed's own addresses.

    A feed that is `self_hosted` is on the site that it names as its own, so it is no other site's feed.
    """
    hosts = Counter(host_of(item.url) for item, _ in entries if not self_hosted)
    usual_hosts = {host for host, links in hosts.items() if links >= MANY_STORIES and 2 * links > len(entries)}
    many_authors = len({signs.author for _, signs in entries if signs.author}) > 1
    at_home = _at_home(homes)

    def attribute(item: Item, signs: Signs) -> Item:
        is_home = at_home(item.url)
        for url in _pointed_to(item, signs, is_home):
            if not same_site(url, item.url) and not at_home(url):
                return _secondhand(item, url, signs)
        # Where a redirector leads is learnt by following it.
        held = None if item.text else web_link("", held_address(item.url) or "")
        if _names_its_publisher(item, signs) or (held and not at_home(held)):
            return _secondhand(item, item.url, signs)
        if is_home or signs.is_own:
            # A forum's own post. Its page has the replies too, which are other people's words.
            is_a_post = bool(item.text) and f">{_LINK_LABEL}<" in signs.markup
            return item.model_copy(update={"stands_alone": True}) if is_a_post else item
        if _is_discussed_elsewhere(item, signs) or any(map(at_home, filter(None, [signs.permalink, *signs.related]))):
            return _secondhand(item, item.url, signs)
        is_short = size(item.text) <= _LONGEST_REMARK
        # A publisher's feed that another host serves, unless a link blog is quoting its favourite paper.
        if host_of(item.url) in usual_hosts and not (is_short and "<blockquote" in signs.markup):
            return item
        # A planet. A forum has many authors too, whose remarks are short.
        if item.text and ((many_authors and not is_short) or (signs.origin and same_site(signs.origin, item.url))):
            return item.model_copy(update={"publisher": signs.origin_name or host_of(item.url)})
        return _secondhand(item, item.url, signs)

    return [attribute(item, signs) for item, signs in entries]


def are_all_own(entries: Sequence[tuple[Item, Signs]], homes: Sequence[str]) -> bool:
    """If so, `attributed` judges each by itself, whatever else the feed has."""
    at_home = _at_home(homes)
    return all(signs.is_own or at_home(item.url) for item, signs in entries)


def _at_home(homes: Sequence[str]) -> Callable[[str], bool]:
    sites = [_FEED_HOST.sub("://", home, count=1) for home in homes]
    return lambda url: any(same_site(url, site) for site in sites)


def _pointed_to(item: Item, signs: Signs, is_home: bool) -> Iterator[str]:
    """The addresses that the entry may be only a pointer to, best first."""
    if signs.external:
        yield signs.external
    if url := web_link("", google_news_address(item.url) or ""):
        yield url
    if "href" in signs.markup and (len(signs.markup) < _LONGEST_POINTER or _LINK_LABEL in signs.markup):
        yield from _labelled_links(item, signs.markup)
    if is_home and len(signs.related) == 1 and size(item.text) <= _LONGEST_REMARK:
        yield from (url for url in signs.related if not same_site(url, _DOI))


def _labelled_links(item: Item, markup: str) -> Iterator[str]:
    """Those that are marked as the link, or that a mere blurb puts on the headline."""
    if not (_LINK_LABEL in markup or _ADDRESS_LABEL.search(markup) or item.title[:_TITLE_OPENING] in markup):
        return  # Few entries are worth parsing again.
    for anchor in parse_html(f"<body>{markup}").iter("a"):
        label, parent = text_of(anchor), anchor.getparent()
        is_headline = not item.text and item.title.startswith(label) and 2 * len(label) > len(item.title)
        is_announced = parent is not None and parent[0] is anchor and _ADDRESS_LABEL.search(parent.text or "")
        if (label == _LINK_LABEL or is_headline or is_announced) and (url := web_link("", anchor.get("href", ""))):
            yield url


def _names_its_publisher(item: Item, signs: Signs) -> bool:
    """As an aggregator does, whose link hides where it leads."""
    elsewhere = signs.origin is not None and not same_site(signs.origin, item.url)
    return elsewhere and not item.text and item.title.endswith(f" - {signs.origin_name}")


def _is_discussed_elsewhere(item: Item, signs: Signs) -> bool:
    return signs.comments is not None and not same_site(signs.comments, item.url)


def _secondhand(item: Item, url: str, signs: Signs) -> Item:
    named = _names_its_publisher(item, signs)
    return item.model_copy(
        update={
            "url": page_of(url),
            "aliases": () if url == item.url else (page_of(item.url),),
            "title": item.title.removesuffix(f" - {signs.origin_name}") if named else item.title,
            "publisher": signs.origin_name if named else host_of(url),
            "text": "",
            "secondhand": True,
        }
    )
