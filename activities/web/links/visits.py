"""What one reply is to a reader who has followed a link: the end of the way, or a pointer. Nothing here fetches."""

from dataclasses import dataclass
from functools import cache

from lxml import etree

from activities.web.articles import read_text
from activities.web.extraction import extract_text
from activities.web.links.discussions import drop_comments, linked_article
from activities.web.links.metadata import headline_of, published_of
from activities.web.links.sections import Entry, section_of
from activities.web.links.wrappers import wrapped_link
from activities.web.pages import declared_url, parse_page, place_of
from activities.web.response import Response
from activities.web.text import base_of
from briefing.editorial.text import is_full_article
from briefing.news import Page
from briefing.sources.redirectors import held_address, is_sealed
from briefing.sources.walls import size, wall_named

_SAME_TEXT = 0.6


@dataclass(frozen=True)
class Visit:
    page: Page
    doubtful: bool = False
    claim: str | None = None
    """The address that the page declares for itself."""


@dataclass(frozen=True)
class Onward:
    url: str
    from_discussion: bool = False


def read_visit(response: Response, link: str, entry: Entry | None = None) -> Visit | Onward:
    page, tree = parse_page(response)
    base = base_of(tree, page.url)

    @cache  # It is slow, and most pages are never asked.
    def has_article() -> bool:
        found = read_text(page, "")
        return found.wall is None and is_full_article(found.text)

    if target := wrapped_link(response.refresh, page, tree, base, has_article):
        return Onward(target)
    if entry:
        return Visit(section_of(page, tree, entry))
    if target := linked_article(page, tree, base):
        return Onward(target, from_discussion=True)
    if drop_comments(tree, page.url):
        page = page.model_copy(update={"html": etree.tostring(tree, method="html", encoding="unicode")})
    page = page.model_copy(update={"headline": headline_of(tree, page.title)})
    page = page.model_copy(update={"published": published_of(tree, page)})
    as_linked = place_of(page.url) == place_of(link) and not (held_address(link) or is_sealed(link))
    doubtful = wall_named(page.title) is not None if as_linked else not has_article()
    return Visit(page, doubtful, declared_url(tree, page.url))


def is_same_article(one: Page, other: Page) -> bool:
    if one.headline.casefold() != other.headline.casefold():
        return False
    ours, theirs = (set(extract_text(page).splitlines()) for page in (one, other))
    return size("\n".join(ours & theirs)) > _SAME_TEXT * size("\n".join(ours | theirs))
