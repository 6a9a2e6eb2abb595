"""An article's page: its canonical address and its text. Nothing here fetches."""

import re
from collections.abc import Iterator
from urllib.parse import urlsplit

from lxml import etree

from activities.web.response import Response, check_page, refused
from activities.web.text import base_of, lines_of, one_line, paragraphs, parse_html, shortened, storable, web_link
from briefing.editorial.text import is_full_article
from briefing.news import Article, Item, Page
from briefing.phrases import Phrase
from briefing.sources.evidence import article_from
from briefing.sources.identity import host_of, same_site
from briefing.sources.walls import Judged, judge, wall_named

_HTML_TYPES = ("text/html", "application/xhtml+xml")
_HTML_START = re.compile(r"<(?:!doctype html|html|head|body)[\s>]", re.IGNORECASE)
_HEAD_END = re.compile(r"</head\s*>|<body[\s>]", re.IGNORECASE)
_LONGEST_HEAD = 1_000_000
_LONGEST_TITLE = 500
_SNIFFED_LENGTH = 1_024
# The home page, or a script without the parameters that would name an article.
_NAMES_NO_ARTICLE = re.compile(
    r"(/[a-z]{2}([-_][a-z]{2})?)?/?((index|default|home)(\.\w+)?/?)?|.*/[a-z]+\.(php|aspx?|jsp)", re.I
)
_PAID = re.compile(r'"isAccessibleForFree"\s{0,20}:\s{0,20}"?false', re.IGNORECASE)
_NOT_THE_BODY = ("head", "script", "style", "template", "noscript", "nav", "header", "footer", "aside")
# The block elements of trafilatura's own vocabulary.
_BREAKS = frozenset({"p", "head", "quote", "list", "item", "table", "row", "cell", "lb", "div"})


def read_page(response: Response) -> Page:
    """Only the page's head is parsed."""
    media_type = one_line(response.content_type.partition(";")[0]).lower()
    html = response.text()
    start = html[:_SNIFFED_LENGTH].lstrip()
    if not (start.startswith("<") and _HTML_START.search(start)):
        if media_type not in _HTML_TYPES:
            given = shortened(media_type, 100) or Phrase("not given")
            raise refused(Phrase("this is not an HTML page: its type is {media_type}", given))
        if "\0" in start or start.startswith("%PDF"):
            raise refused(Phrase("this is not an HTML page, although the server says it is"))
    if not (url := web_link("", response.url)):
        raise refused(Phrase("the page's address is too long, or not valid"))
    check_page(response.body)
    html = storable(html)
    head = parse_html(_HEAD_END.split(html[:_LONGEST_HEAD], maxsplit=1)[0])
    return Page(url=_declared_url(head, url) or url, fetched_at=response.fetched_at, html=html, title=_title(head))


def read_linked_page(response: Response, link: str) -> tuple[Page, bool]:
    """The page that `link` led to, and whether it is at another address and has no article."""
    page = read_page(response)
    if _place(page.url) == _place(link):
        return page, wall_named(page.title) is not None
    found = read_text(page, "")
    doubtful = found.wall is not None or not is_full_article(found.text)
    if not doubtful and _is_home(page.url) and not _is_home(link):
        raise refused(Phrase("it redirects to the home page, so the article is gone"))
    return page, doubtful


def read_article(page: Page, item: Item) -> Article:
    return article_from(item, read_text(page, item.title), page.fetched_at)


def read_text(page: Page, headline: str) -> Judged:
    """The article's text, or the wall that is there in its place. `headline` is the one that the source gave."""
    if (wall := wall_named(page.title)) and not wall_named(headline):
        return Judged("", wall)
    return judge(extract_text(page), headline, around=_body_lines(page), marked_as_paid=bool(_PAID.search(page.html)))


def extract_text(page: Page) -> str:
    """The article's own words, a paragraph to a line, or "" if the page has none."""
    import trafilatura  # Slow to load, and needed only in the pool's children.

    document = trafilatura.bare_extraction(page.html, favor_precision=True, include_comments=False)
    if document is None or isinstance(document, dict):
        return ""
    # Its own text output adds list markers and table rules, which would then be quoted as the source's words.
    return "\n".join(paragraphs(document.body, _BREAKS))


def _body_lines(page: Page) -> Iterator[str]:
    """Extraction drops a paywall's prompt along with the other furniture, and leaves what looks like an article."""
    tree = parse_html(page.html)
    for hidden in tree.findall(".//*[@hidden]"):
        hidden.clear(keep_tail=True)
    etree.strip_elements(tree, *_NOT_THE_BODY, with_tail=False)
    yield from lines_of(tree)


def _place(url: str) -> tuple[str, str, str]:
    return host_of(url), urlsplit(url).path.rstrip("/"), urlsplit(url).query


def _is_home(url: str) -> bool:
    return _place(url)[1:] == ("", "")


def _title(head: etree._Element) -> str:
    """The one for sharing comes first, as it seldom has the site's name tacked on."""
    shared = (meta.get("content", "") for meta in head.iter("meta") if meta.get("property") == "og:title")
    return shortened(one_line(storable(next(shared, "") or head.findtext(".//title") or "")), _LONGEST_TITLE)


def _declared_url(head: etree._Element, url: str) -> str | None:
    base = base_of(head, url)
    links = (link for link in head.iter("link") if "canonical" in link.get("rel", "").lower().split())
    declared = {web_link(base, link.get("href", "")) for link in links}
    # A page that declares two addresses is wrong about at least one.
    claim = declared.pop() if len(declared) == 1 else None
    return claim if claim and _believable(claim, url) else None


def _believable(claim: str, url: str) -> bool:
    """A careless template gives every article one address, and a hostile page claims another publisher's."""
    parts = urlsplit(claim)
    if not parts.query and _NAMES_NO_ARTICLE.fullmatch(parts.path):
        return False
    return same_site(claim, url)
