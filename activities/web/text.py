"""Plain text and links from other people's markup, safe to store."""

import re
from collections.abc import Container
from html import unescape
from html.entities import html5
from urllib.parse import urljoin

from lxml import etree
from lxml.html.defs import block_tags

from activities.web.response import refused
from briefing.phrases import Phrase
from briefing.plain_text import without_bidi_controls
from briefing.sources.identity import canonical_url

MAX_URL_LENGTH = 4_000
MAX_FIELD_LENGTH = 1_000_000
MAX_DEPTH = 2_048
"""libxml2's own, at which it stops reading."""

# Between them PostgreSQL, RFC 8785 and XML refuse most of these, and no reader wants the rest.
_UNSTORABLE = re.compile("[\x00-\x08\x0e-\x1f\x7f-\x84\x86-\x9f\ud800-\udfff\ufeff\ufffe\uffff]")
_CONTROL_SPACE = re.compile("[\x0b\x0c\x85]")
# A title may well mention `Vec<T>` or `<dialog>`. Real markup closes its tags, or uses one that needs no closing.
_MARKUP = re.compile(r"</[a-z][\w:]*\s*>|<(?:br|p|hr)\s*/?>|<(?:img|a|p|div)\s+[\w-]+=|<!--", re.IGNORECASE)
_REFERENCE = re.compile(r"&(#[0-9]{1,8}|#[xX][0-9a-fA-F]{1,8}|\w{1,32});")
_BLANK_LINE = re.compile(r"\n[ \t\r]{0,200}\n")
_HTML_BREAKS = block_tags | {"br", "article", "section", "figure", "figcaption", "header", "footer"}


def storable(text: str) -> str:
    return _CONTROL_SPACE.sub(" ", _UNSTORABLE.sub("", without_bidi_controls(text)))


def one_line(text: str) -> str:
    # A soft hyphen is a hint to a typesetter, and would split the word for every rule that reads it.
    return " ".join(storable(text).replace("\xad", "").split())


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
    if not _MARKUP.search(text := text[:MAX_FIELD_LENGTH]):
        return one_line(decode_references(text))
    tree = parse_html(f"<body>{text}")
    etree.strip_elements(tree, "script", "style", with_tail=False)
    return " ".join(paragraphs(tree, _HTML_BREAKS))


def plain_paragraphs(text: str) -> list[str]:
    """As `plain_text`, for a whole article: its paragraphs, without captions and embedded things."""
    if _MARKUP.search(text := text[:MAX_FIELD_LENGTH]):
        tree = parse_html(f"<body>{text}")
        etree.strip_elements(tree, "script", "style", "figcaption", "aside", "form", "iframe", with_tail=False)
        return paragraphs(tree, _HTML_BREAKS)
    # Where blank lines part the paragraphs, other line breaks only wrap them.
    parts = _BLANK_LINE.split(text) if _BLANK_LINE.search(text.strip()) else text.splitlines()
    return [line for part in parts if (line := one_line(decode_references(part)))]


def lines_of(element: etree._Element) -> list[str]:
    return paragraphs(element, _HTML_BREAKS)


def text_of(element: etree._Element) -> str:
    return " ".join(lines_of(element))


def base_of(page: etree._Element, url: str) -> str:
    return next((web_link(url, element.get("href", "")) for element in page.iter("base")), None) or url


def parse_html(html: str, *, whole: bool = False) -> etree._Element:
    """With `whole`, a page that cannot be read to its end is refused."""
    # Without huge_tree, the rest of a page is lost after 256 tags that were never closed.
    parser = etree.HTMLParser(encoding="utf-8", remove_comments=True, remove_pis=True, huge_tree=True)
    tree = etree.fromstring(storable(html).encode(), parser)
    if whole and any("depth" in error.message for error in parser.error_log.filter_from_fatals()):
        raise refused(Phrase("its HTML is nested more than {most:,} deep", MAX_DEPTH))
    return etree.Element("html") if tree is None else tree


def paragraphs(tree: etree._Element, breaks: Container[str]) -> list[str]:
    """The text of a tree, split where an element named in `breaks` starts or ends."""
    runs: list[list[str]] = [[]]
    for event, element in etree.iterwalk(tree, events=("start", "end")):
        if element.tag in breaks:
            runs.append([])
        if event == "start" or element is not tree:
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
