"""An article's page: its address and its title. Nothing here fetches."""

import re
from urllib.parse import urlsplit

from lxml import etree

from activities.web.response import Response, check_page, refused
from activities.web.text import base_of, one_line, parse_html, plain_text, shortened, storable, web_link
from briefing.news import Page
from briefing.phrases import Phrase
from briefing.sources.identity import host_of, same_site

LONGEST_TITLE = 500

_HTML_TYPES = ("text/html", "application/xhtml+xml")
_HTML_START = re.compile(r"<(?:!doctype html|html|head|body)[\s>]", re.IGNORECASE)
_SNIFFED_LENGTH = 1_024


def read_page(response: Response) -> Page:
    return parse_page(response)[0]


def parse_page(response: Response) -> tuple[Page, etree._Element]:
    """A PDF becomes a page of its text."""
    if not (url := web_link("", response.url)):
        raise refused(Phrase("the page's address is too long, or not valid"))
    html = storable(_html_of(response))
    tree = parse_html(html)
    page = Page(
        url=url,
        fetched_at=response.fetched_at,
        html=html,
        title=_title(tree),
        served_from=response.url,
        etag=response.etag,
        last_modified=response.last_modified,
    )
    return page, tree


def place_of(url: str) -> tuple[str, str, str]:
    """What two spellings of one page's address have in common."""
    return host_of(url), urlsplit(url).path.rstrip("/"), urlsplit(url).query


def is_home(url: str) -> bool:
    return place_of(url)[1:] == ("", "")


def declared_url(tree: etree._Element, url: str) -> str | None:
    """Its `rel=canonical`, unless that is plainly wrong. A hostile page claims another publisher's address."""
    base = base_of(tree, url)
    links = (link for link in tree.iterfind("head//link") if "canonical" in link.get("rel", "").lower().split())
    declared = {web_link(base, link.get("href", "")) for link in links}
    # A page that declares two addresses is wrong about at least one.
    claim = declared.pop() if len(declared) == 1 else None
    return claim if claim and same_site(claim, url) and not is_home(claim) else None


def _html_of(response: Response) -> str:
    first_bytes = response.body[:_SNIFFED_LENGTH]
    if b"%PDF-" in first_bytes and not _HTML_START.search(first_bytes.partition(b"%PDF-")[0].decode("latin-1")):
        from activities.web.pdfs import as_html  # Slow to load.

        return as_html(response.body)
    media_type = one_line(response.content_type.partition(";")[0]).lower()
    html = response.text()
    start = html[:_SNIFFED_LENGTH].lstrip()
    if not (start.startswith("<") and _HTML_START.search(start)):
        if media_type not in _HTML_TYPES:
            given = shortened(media_type, 100) or Phrase("not given")
            raise refused(Phrase("this is not an HTML page: its type is {media_type}", given))
        if "\0" in start:
            raise refused(Phrase("this is not an HTML page, although the server says it is"))
    check_page(response.body)
    return html


def _title(tree: etree._Element) -> str:
    """The one for sharing comes first, as it seldom has the site's name tacked on."""
    shared = (meta.get("content", "") for meta in tree.iter("meta") if meta.get("property") == "og:title")
    titles = (title.text or "" for title in tree.iter("title") if next(title.iterancestors("svg"), None) is None)
    return shortened(plain_text(next(shared, "")) or plain_text(next(titles, "")), LONGEST_TITLE)
