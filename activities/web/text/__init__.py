"""Plain text and links from other people's markup, safe to store."""

import re
from copy import deepcopy
from html import unescape
from html.entities import html5
from urllib.parse import urljoin

from lxml import etree

from activities.web.response import refused
from activities.web.text.garbled import legible, mended
from activities.web.text.visible import lines_in, reduce_to_visible
from briefing.phrases import Phrase
from briefing.plain_text import BIDI_CONTROLS
from briefing.sources.identity import canonical_url

MAX_URL_LENGTH = 4_000
MAX_FIELD_LENGTH = 1_000_000
MAX_DEPTH = 2_048
"""libxml2's own, at which it stops reading."""

# Between them PostgreSQL, RFC 8785 and XML refuse most of these, and no reader wants the rest.
_UNSTORABLE = re.compile(f"[\x00-\x08\x0e-\x1f\x7f\ud800-\udfff\ufeff\ufffe\uffff{BIDI_CONTROLS.pattern[1:-1]}]")
# A soft hyphen is a hint to a typesetter, and would split the word for every rule that reads it. The controls are
# kept until now because they may be the bytes of a character that can be mended.
_UNSEEN = re.compile("[\x80-\x9f\xad]")
# A title may well mention `Vec<T>` or `<dialog>`. Real markup closes its tags, or uses one that needs no closing.
_MARKUP = re.compile(r"</[a-z][\w:-]*\s*>|<(?:br|p|hr)\s*/?>|<(?:img|a|p|div)\s+[\w-]+=|<!--", re.IGNORECASE)
# XHTML and MathML in a feed may have one. Word's <o:p> is no paragraph.
_PREFIX = re.compile(r"(</?)(?!o:)[a-z]\w{0,30}:(?=[a-z])")
_REFERENCE = re.compile(r"&(#[0-9]{1,8}|#[xX][0-9a-fA-F]{1,8}|\w{1,32});")
_LINE_END = re.compile("[\r\n\u2028\u2029]")
_BLANK_LINE = re.compile(r"\n[ \t\r]{0,200}\n")


def storable(text: str) -> str:
    return _UNSTORABLE.sub("", text).replace("\x0b", " ").replace("\x0c", " ")


def one_line(text: str) -> str:
    return " ".join(storable(_UNSEEN.sub("", mended(text))).split())


def legible_line(text: str) -> str:
    """As `one_line`, but without its garbled sentences."""
    return " ".join(legible([one_line(text)]))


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
        return legible_line(decode_references(text))
    return " ".join(_visible_lines(_fragment(text)))


def plain_paragraphs(text: str) -> list[str]:
    """As `plain_text`, for a whole article: its paragraphs, without captions and embedded things."""
    if _MARKUP.search(text := text[:MAX_FIELD_LENGTH]):
        tree = _fragment(text)
        etree.strip_elements(tree, "figcaption", "aside", "form", with_tail=False)
        return _visible_lines(tree)
    # Where blank lines part the paragraphs, other line breaks only wrap them.
    parts = _BLANK_LINE.split(text) if _BLANK_LINE.search(text.strip()) else _LINE_END.split(text)
    return legible(line for part in parts if (line := one_line(decode_references(part))))


def _fragment(html: str) -> etree._Element:
    return parse_html("<body>" + _PREFIX.sub(r"\1", html))


def lines_of(element: etree._Element) -> list[str]:
    """The lines that a reader sees."""
    return _visible_lines(deepcopy(element))


def _visible_lines(tree: etree._Element) -> list[str]:
    reduce_to_visible(tree)
    lines = (one_line("".join(piece.text for piece in pieces)) for pieces in lines_in(tree))
    return legible(filter(None, lines))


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


def web_link(base: str, href: str) -> str | None:
    """The canonical address that a link leads to, or None if it does not lead to a web page."""
    if not (href := storable(_UNSEEN.sub("", href)).strip()):
        return None
    try:
        url = canonical_url(urljoin(base, href))
    except ValueError:
        return None
    return url if len(url) <= MAX_URL_LENGTH else None
