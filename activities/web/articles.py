"""A page as evidence: its article, or what is there in its place. Nothing here fetches."""

import re
from collections.abc import Iterator

from lxml import etree

from activities.web.extraction import extract_text
from activities.web.text import lines_of, parse_html
from briefing.news import Article, Item, Page
from briefing.sources.evidence import article_from, under_own_headline
from briefing.sources.walls import Judged, judge, wall_named

_PAID = re.compile(r'"isAccessibleForFree"\s{0,20}:\s{0,20}"?false', re.IGNORECASE)
_NOT_THE_BODY = ("head", "script", "style", "template", "noscript", "nav", "header", "footer", "aside")


def read_article(page: Page, item: Item) -> Article:
    return article_from(under_own_headline(item, page.title), read_text(page, item.title), page.fetched_at)


def read_text(page: Page, headline: str) -> Judged:
    """The article's text, or the wall that is there in its place. `headline` is the one that the source gave."""
    if (wall := wall_named(page.title)) and not wall_named(headline):
        return Judged("", wall)
    return judge(extract_text(page), headline, around=_body_lines(page), marked_as_paid=bool(_PAID.search(page.html)))


def _body_lines(page: Page) -> Iterator[str]:
    """Extraction drops a paywall's prompt along with the other furniture, and leaves what looks like an article."""
    tree = parse_html(page.html)
    for hidden in tree.findall(".//*[@hidden]"):
        hidden.clear(keep_tail=True)
    etree.strip_elements(tree, *_NOT_THE_BODY, with_tail=False)
    yield from lines_of(tree)
