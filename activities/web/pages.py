"""An article's page: its canonical address and its title. Nothing here fetches."""

import re
from urllib.parse import urlsplit

from lxml import etree

from activities.web.articles import read_text
from activities.web.response import Response, check_page, refused
from activities.web.text import base_of, one_line, parse_html, shortened, storable, web_link
from briefing.editorial.text import is_full_article
from briefing.news import Page
from briefing.phrases import Phrase
from briefing.sources.identity import host_of, same_site
from briefing.sources.walls import wall_named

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
