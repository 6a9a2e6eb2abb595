"""Plain text and links from other people's markup, safe to store."""

import re
from collections.abc import Container
from html import unescape
from html.entities import html5
from urllib.parse import urljoin

from lxml import etree
from lxml.html.defs import block_tags

from briefing.identity import canonical_url

MAX_URL_LENGTH = 4_000

# Between them PostgreSQL, RFC 8785 and XML refuse most of these, and no reader wants the rest.
_UNSTORABLE = re.compile("[\x00-\x08\x0e-\x1f\x7f-\x84\x86-\x9f\ud800-\udfff\ufeff\ufffe\uffff]")
_CONTROL_SPACE = re.compile("[\x0b\x0c\x85]")
# A title may well mention `Vec<T>` or `<dialog>`. Real markup closes its tags, or uses one that needs no closing.
_MARKUP = re.compile(r"</[a-z][\w:]*\s*>|<(?:br|p|hr)\s*/?>|<(?:img|a|p|div)\s+[\w-]+=|<!--", re.IGNORECASE)
_REFERENCE = re.compile(r"&(#[0-9]{1,8}|#[xX][0-9a-fA-F]{1,8}|\w{1,32});")
_HTML_BREAKS = block_tags | {"br", "article", "section", "figure", "figcaption", "header", "footer"}


def storable(text: str) -> str:
    return _CONTROL_SPACE.sub(" ", _UNSTORABLE.sub("", text))


def one_line(text: str) -> str:
    return " ".join(storable(text).split())


def shortened(text: str, limit: int) -> str:
    if len(text) <= limit:
        return text
    # Drop a word that was cut in two, but not a whole clause of a language that has no spaces.
    return re.sub(r" \S{0,30}$", "", text[: limit - 1]) + "…"


def decode_references(text: str) -> str:
    """Unlike `html.unescape`, leaves the `&copy` of `?id=7&copy=2` alone."""
    return _REFERENCE.sub(lambda m: unescape(m[0]) if m[1][0] == "#" else html5.get(f"{m[1]};", m[0]), text)


def plain_text(text: str) -> str:
    """One line from a field that may or may not be HTML, since feeds rarely say which truthfully."""
    if not _MARKUP.search(text):
        return one_line(decode_references(text))
    tree = parse_html(f"<body>{text}")
    etree.strip_elements(tree, "script", "style", with_tail=False)
    return " ".join(paragraphs(tree, _HTML_BREAKS))


def parse_html(html: str) -> etree._Element:
    parser = etree.HTMLParser(encoding="utf-8", remove_comments=True, remove_pis=True)
    tree = etree.fromstring(storable(html).encode(), parser)
    return etree.Element("html") if tree is None else tree


def paragraphs(tree: etree._Element, breaks: Container[str]) -> list[str]:
    """The text of a tree, split where an element named in `breaks` starts or ends."""
    runs: list[list[str]] = [[]]
    for event, element in etree.iterwalk(tree, events=("start", "end")):
        if element.tag in breaks:
            runs.append([])
        runs[-1].append((element.text if event == "start" else element.tail) or "")
    return [line for run in runs if (line := one_line("".join(run)))]


def web_link(base: str, href: str) -> str | None:
    """The canonical address that a link leads to, or None if it does not lead to a web page."""
    if not (href := storable(href).strip()):
        return None
    try:
        url = canonical_url(urljoin(base, href))
    except ValueError:
        return None
    return url if len(url) <= MAX_URL_LENGTH else None
