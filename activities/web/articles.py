"""A page as evidence: its article, or what is there in its place. Nothing here fetches."""

import re
from collections.abc import Iterator

from lxml import etree

from activities.web.extraction import article_in, tree_of
from activities.web.stories import drop_others, heading_of, only_lists
from activities.web.text import lines_of, one_line, parse_html, text_of
from briefing.editorial.text import is_full_article
from briefing.news import Article, Item, Page
from briefing.phrases import Phrase
from briefing.sources.agreement import Claim, borne_out
from briefing.sources.cues import same_headline
from briefing.sources.evidence import article_from
from briefing.sources.walls import Judged, judge, wall_named

STORY_LIST = Phrase("a list of stories")

_PAID = re.compile(r'"isAccessibleForFree"\s{0,20}:\s{0,20}"?false', re.IGNORECASE)
_DESCRIPTIONS = ("description", "og:description")
_NOT_THE_BODY = ("head", "script", "style", "template", "noscript", "nav", "header", "footer", "aside")


def read_article(page: Page, item: Item) -> Article:
    found = read_text(page, item.title, summary=item.summary or item.text, secondhand=item.secondhand)
    return article_from(item, found, page.fetched_at)


def read_text(page: Page, headline: str, *, summary: str = "", secondhand: bool = False) -> Judged:
    """The article's text, or what is there in its place. The words are the source's, or else the page's own are taken.

    `extract_text` gives the page's main text as it stands, with nothing cut or judged.
    """
    if (wall := wall_named(page.title)) and not wall_named(headline):
        return Judged("", wall)
    tree = tree_of(page)
    listed = Claim(headline or page.headline or page.title, summary, secondhand)
    own = _own_claim(tree, page, listed.headline)
    is_a_section = "#" in page.url  # It was found by its anchor, and its heading may be no more than a number.
    if (
        not (is_a_section or same_headline(listed.headline, own.headline))
        and headline
        and only_lists(tree, page.url, headline, own.headline)
    ):
        return Judged("", STORY_LIST)
    # Before extraction, which might take the others for the article. A live blog's entries are its own.
    if not is_a_section and "LiveBlogPosting" not in page.html:
        drop_others(tree, page.url, heading_of(tree, own.headline))
    found = judge(article_in(tree), headline, around=_body_lines(page), marked_as_paid=bool(_PAID.search(page.html)))
    if found.wall or is_a_section or not is_full_article(found.text):
        return found
    return borne_out(found.text, listed, own)


def _own_claim(tree: etree._Element, page: Page, listed: str) -> Claim:
    """A page's title and its top heading may differ, and a source may have listed it under either."""
    names = [name for name in (page.headline, page.title, *map(text_of, tree.findall(".//h1")[:2])) if name]
    headline = next((name for name in names if same_headline(listed, name)), names[0] if names else "")
    title = one_line(tree.findtext(".//title") or "")
    descriptions = (meta for meta in tree.iter("meta") if meta.get("property", meta.get("name")) in _DESCRIPTIONS)
    return Claim(headline, one_line(next((meta.get("content", "") for meta in descriptions), "")), title=title)


def _body_lines(page: Page) -> Iterator[str]:
    """Extraction drops a paywall's prompt along with the other furniture, and leaves what looks like an article."""
    tree = parse_html(page.html)
    etree.strip_elements(tree, *_NOT_THE_BODY, with_tail=False)
    yield from lines_of(tree)
