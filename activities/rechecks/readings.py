"""A page as a recheck compares it: its article, and the rest of what it shows. Nothing here fetches."""

import json
import re
from collections.abc import Iterator
from copy import deepcopy
from itertools import pairwise
from urllib.parse import urlsplit

from lxml import etree

from activities.web.articles import read_text
from activities.web.text import lines_of, one_line, parse_html, text_of
from briefing.editorial.text import terms
from briefing.news import Page
from briefing.sources.correction_notices import notice_in, notice_in_headline, speaks_of_itself
from briefing.sources.identity import host_of
from briefing.sources.rechecks import ArticleReading
from briefing.sources.walls import size, wall_named

_NOT_FOUND = re.compile(
    r"\b404\b|not found|no longer available|不存在|找不到|nicht gefunden|introuvable|no encontrad", re.I
)
_HEADINGS = ("h2", "h3", "h4")
_HEADLINE_WORDS = 5
_FEWEST_TEASERS = 3
_TITLES = ("title", "description")
_LONGEST_HEADING = 4
_FEWEST_SHARED_TERMS = 2
_IS_NAMED = " or ".join(f"contains(concat(@id, @class), '{name}')" for name in ("sidebar", "related"))
_COMMENTS = "//body//*[contains(concat(@id, @class), 'comment')][not(.//h1)]"
_FURNITURE = (
    "//nav | //*[self::aside or self::footer or self::header][not(ancestor::article or ancestor::main or .//h1)]"
    f" | //body//*[{_IS_NAMED}][not(.//h1)]"
)


def reading_of(page: Page, url: str, headline: str) -> ArticleReading:
    """`url` and `headline` are those that the article was quoted under. It parses, so it runs in the pool."""
    found = read_text(page, headline)
    if found.wall:  # Or the story has moved on so far that it no longer bears out its old headline.
        found = read_text(page, "")
    tree = parse_html(page.html)
    metadata = [line for line in (*_meta_tags(tree), *_linked_data(tree)) if notice_in_headline(line)]
    without_comments = _without(tree, _COMMENTS)
    main = _without(without_comments, _FURNITURE)
    notices = _own_notices(tree, without_comments, main, found.text)
    is_substitute = _is_above(page.url, url) or bool(_NOT_FOUND.search(page.title)) or _lists_stories(main)
    return ArticleReading(
        headline=page.title,
        text=found.text,
        visible="\n".join(lines_of(tree)),
        remarks=(*notices, *metadata),
        obstructed=found.wall is not None,
        may_be_substitute=is_substitute and not wall_named(page.title),
    )


def _own_notices(
    tree: etree._Element, without_comments: etree._Element, main: etree._Element, article: str
) -> list[str]:
    """Not those of readers, nor those that a sidebar has of other articles."""
    if not (anywhere := _notices(tree)):
        return []
    of_the_site, nearby = _notices(without_comments), _notices(main)
    return [
        line
        for line in anywhere
        if line in nearby
        or line in article
        or (line in of_the_site and (speaks_of_itself(line) or _is_about(line, article)))
    ]


def _without(tree: etree._Element, path: str) -> etree._Element:
    rest = deepcopy(tree)
    for element in rest.xpath(path):
        element.clear(keep_tail=True)
    return rest


def _notices(tree: etree._Element) -> list[str]:
    """One that is a link is about another page. One that is only a heading comes with the line under it."""
    lines = lines_of(tree)
    found = [(line, after) for line, after in pairwise([*lines, ""]) if notice_in(line)]
    found += [(line, "") for heading in tree.findall(".//h1")[:1] if notice_in_headline(line := text_of(heading))]
    if not found:
        return []
    links = tuple(line for link in tree.iter("a", "button") for line in lines_of(link) if notice_in(line))
    own = [_with_its_text(line, after) for line, after in found if not line.startswith(links)]
    return [line for line in own if notice_in_headline(line)]


def _with_its_text(line: str, after: str) -> str:
    is_heading = size(line) <= _LONGEST_HEADING and not line.endswith((".", "。"))
    return f"{line.rstrip(':：')}: {after}" if is_heading and after else line


def _is_about(notice: str, article: str) -> bool:
    own = set(terms(notice))
    return len(own.intersection(terms(article))) >= max(_FEWEST_SHARED_TERMS, len(own) / 2)


def _meta_tags(tree: etree._Element) -> Iterator[str]:
    yield one_line(tree.findtext(".//title") or "")
    for meta in tree.iter("meta"):
        name, content = (meta.get("name") or meta.get("property") or "").lower(), one_line(meta.get("content", ""))
        if name.endswith(_TITLES):
            yield content


def _linked_data(tree: etree._Element) -> Iterator[str]:
    """schema.org's `correction`, which is a text, an address or a comment, and its `creativeWorkStatus`."""
    for script in tree.iterfind(".//script[@type='application/ld+json']"):
        try:
            described = _objects(json.loads(script.text or ""))
        except (ValueError, RecursionError):
            continue
        for work in [*described, *(part for each in described for part in _objects(each.get("@graph")))]:
            if status := work.get("creativeWorkStatus"):
                yield one_line(f"{status}: {work.get('headline', '')}")
            for correction in _listed(work.get("correction")):
                if text := correction.get("text") if isinstance(correction, dict) else correction:
                    yield one_line(f"Correction: {text}")


def _listed(value: object) -> list[object]:
    return value if isinstance(value, list) else [value]


def _objects(value: object) -> list[dict[str, object]]:
    return [each for each in _listed(value) if isinstance(each, dict)]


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
