"""A page as a recheck compares it: its article, and the rest of what it shows. Nothing here fetches."""

import re
from collections.abc import Iterator
from urllib.parse import urlsplit

from lxml import etree

from activities.web.articles import read_text
from activities.web.text import lines_of, one_line, parse_html, text_of
from briefing.news import Page
from briefing.sources.correction_notices import notice_in
from briefing.sources.identity import host_of
from briefing.sources.rechecks import ArticleReading
from briefing.sources.walls import size, wall_named

_NOT_FOUND = re.compile(
    r"\b404\b|not found|no longer available|不存在|找不到|nicht gefunden|introuvable|no encontrad", re.I
)
_HEADINGS = ("h2", "h3", "h4")
_HEADLINE_WORDS = 5
_FEWEST_TEASERS = 3
_UNSEEN = "//head | //script | //style | //template | //del | //s | //strike | //*[@hidden]"
_FURNITURE = (
    "//nav | //select | //*[self::aside or self::footer or self::header][not(ancestor::article or ancestor::main)]"
)


def reading_of(page: Page, url: str, headline: str) -> ArticleReading:
    """`url` and `headline` are those that the article was quoted under. It parses, so it runs in the pool."""
    found = read_text(page, headline)
    tree = parse_html(page.html)
    metadata = list(_metadata(tree))
    _empty(tree, _UNSEEN)
    visible = lines_of(tree)
    _empty(tree, _FURNITURE)
    is_substitute = _is_above(page.url, url) or bool(_NOT_FOUND.search(page.title)) or _lists_stories(tree)
    return ArticleReading(
        headline=page.title,
        text=found.text,
        visible="\n".join(visible),
        remarks=tuple(line for line in [*_own_lines(tree), *metadata] if notice_in(line)),
        obstructed=found.wall is not None,
        may_be_substitute=is_substitute and not wall_named(page.title),
    )


def _empty(tree: etree._Element, path: str) -> None:
    for element in tree.xpath(path):
        element.clear(keep_tail=True)


def _own_lines(tree: etree._Element) -> list[str]:
    links = {text_of(link) for link in tree.iter("a", "button")}
    return [line for line in lines_of(tree) if line not in links]


def _metadata(tree: etree._Element) -> Iterator[str]:
    yield one_line(tree.findtext(".//title") or "")
    for meta in tree.iter("meta"):
        if (meta.get("name") or meta.get("property") or "").lower().endswith("title"):
            yield one_line(meta.get("content", ""))


def _is_above(address: str, url: str) -> bool:
    """Whether the address is that of the article's home page, or of a section that it was in."""
    here, there = urlsplit(address), urlsplit(url)
    is_shorter = there.path.rstrip("/").startswith(f"{here.path.rstrip('/')}/")
    return host_of(address) == host_of(url) and is_shorter and not here.query


def _lists_stories(tree: etree._Element) -> bool:
    """A page that asks for consent has headings too, but it also has something to press."""
    if tree.xpath("//button | //input"):
        teasers = [each for each in tree.iter(*_HEADINGS) if each.xpath(".//a | ancestor::a")]
    else:
        teasers = list(tree.iter(*_HEADINGS))
    return sum(size(text_of(each)) >= _HEADLINE_WORDS for each in teasers) >= _FEWEST_TEASERS
