"""An article's page: its canonical address and its text. Nothing here fetches."""

import re
from urllib.parse import urlsplit

from lxml import etree

from activities.web.response import Response
from activities.web.text import one_line, paragraphs, parse_html, shortened, storable, web_link
from briefing.failure import ErrorClass, StepError
from briefing.identity import host_of
from briefing.news import Page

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
# The block elements of trafilatura's own vocabulary.
_BREAKS = frozenset({"p", "head", "quote", "list", "item", "table", "row", "cell", "lb", "div"})


def read_page(response: Response) -> Page:
    """Cheap enough for the worker's own process: only the page's head is parsed."""
    media_type = one_line(response.content_type.partition(";")[0]).lower()
    html = response.text()
    start = html[:_SNIFFED_LENGTH].lstrip()
    if not (start.startswith("<") and _HTML_START.search(start)):
        if media_type not in _HTML_TYPES:
            raise _refused(f"this is not an HTML page: its type is {shortened(media_type, 100) or 'not given'}")
        if "\0" in start or start.startswith("%PDF"):
            raise _refused("this is not an HTML page, although the server says it is")
    if not (url := web_link("", response.url)):
        raise _refused("the page's address is too long, or not valid")
    html = storable(html)
    head = parse_html(_HEAD_END.split(html[:_LONGEST_HEAD], maxsplit=1)[0])
    return Page(url=_declared_url(head, url) or url, fetched_at=response.fetched_at, html=html, title=_title(head))


def extract_text(page: Page) -> str:
    """The article's own words, a paragraph to a line, or "" if the page has none."""
    import trafilatura  # Slow to load, and needed only in the pool's children.

    document = trafilatura.bare_extraction(page.html, favor_precision=True, include_comments=False)
    if document is None or isinstance(document, dict):
        return ""
    # Its own text output adds list markers and table rules, which would then be quoted as the source's words.
    return "\n".join(paragraphs(document.body, _BREAKS))


def _title(head: etree._Element) -> str:
    """The one for sharing comes first, as it seldom has the site's name tacked on."""
    shared = (meta.get("content", "") for meta in head.iter("meta") if meta.get("property") == "og:title")
    return shortened(one_line(storable(next(shared, "") or head.findtext(".//title") or "")), _LONGEST_TITLE)


def _declared_url(head: etree._Element, url: str) -> str | None:
    base = next((web_link(url, element.get("href", "")) for element in head.iter("base")), None) or url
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
    # Sibling hosts do not count as one site: on a blog platform they are different publishers.
    claimed, actual = f".{host_of(claim)}", f".{host_of(url)}"
    return claimed.endswith(actual) or actual.endswith(claimed)


def _refused(detail: str) -> StepError:
    return StepError(ErrorClass.DETERMINISTIC_VALIDATION, detail)
