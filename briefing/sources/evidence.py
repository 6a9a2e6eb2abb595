"""Which of an item's texts is its evidence: the page's, the feed's, or only a summary."""

from datetime import datetime
from typing import Literal

from briefing.editorial.text import is_full_article
from briefing.news import Article, Item
from briefing.phrases import Phrase
from briefing.plain_text import without_bidi_controls
from briefing.sources.correction_notices import notice_in, notice_in_headline
from briefing.sources.walls import Judged, size

# A page with less than this share of the feed's text, and little of its own, shows only part of the article.
_PART = 0.7
_OPENING = 40


def article_from(item: Item, page: Judged, fetched_at: datetime) -> Article:
    if page.wall:
        return stand_in(item, Phrase("the page is {wall}", page.wall), fetched_at)
    if not is_full_article(page.text):
        return stand_in(item, Phrase("the page has too little text"), fetched_at)
    if not item.secondhand and _is_part_of(page.text, item.text):
        return stand_in(item, Phrase("the page has only part of it"), fetched_at)
    if page.doubtful and item.text and not item.secondhand:
        return stand_in(item, Phrase("the page bears out little of its headline or summary"), fetched_at)
    return _article(item, page.text, "page", None, fetched_at).model_copy(update={"doubtful": page.doubtful})


def article_again(item: Item, earlier: Article) -> Article:
    """For a page that is no longer stored. `earlier` was read from it, perhaps for another source's item."""
    if earlier.obstacle:
        return stand_in(item, earlier.obstacle, earlier.fetched_at)
    return article_from(item, Judged(earlier.text, doubtful=earlier.doubtful), earlier.fetched_at)


def stand_in(item: Item, obstacle: str, at: datetime) -> Article:
    """What the source itself says, in place of a page that could not be read. A secondhand item gives no text."""
    if item.secondhand:
        return _article(item, "", "summary", obstacle, at)
    return _article(item, item.text or item.summary, "feed" if item.text else "summary", obstacle, at)


def article_alone(item: Item, at: datetime) -> Article:
    """For an item that stands alone. Its text is all that there is to read, however short."""
    return _article(item, item.text or item.summary, "feed", None, at)


def is_retracted(article: Article) -> bool:
    """A publisher often leaves the old text standing below its notice."""
    notices = [notice_in(line, article.title) for line in article.text.split("\n", 2)[:2]]
    return "retracted" in (notice_in_headline(article.title), *notices)


def _article(
    item: Item, text: str, basis: Literal["page", "feed", "summary"], obstacle: str | None, at: datetime
) -> Article:
    # An item or a text that an earlier release stored may still have bidi controls.
    return Article(
        url=item.url,
        title=without_bidi_controls(item.title),
        publisher=without_bidi_controls(item.publisher),
        text=without_bidi_controls(text),
        fetched_at=at,
        published=item.published,
        basis=basis,
        source=item.source,
        obstacle=obstacle,
    )


def _is_part_of(text: str, whole: str) -> bool:
    if not whole or size(text) >= _PART * size(whole):
        return False
    letters = _letters(whole)
    shared = [line for line in text.splitlines() if _letters(line)[:_OPENING] in letters]
    return 2 * size("\n".join(shared)) > size(text)


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, text))
