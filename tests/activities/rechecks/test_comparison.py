"""Each witness is compared with its own earlier self."""

from datetime import UTC, datetime

from activities.rechecks.comparison import compare
from briefing.news import Article, Item, Page
from briefing.run.rechecks import Baseline, Quotation
from tests.support.gazette import DEARER_FERRY, FERRY, FERRY_TITLE, LIBRARY

URL, NOW = "https://papers.example/ferry", datetime(2026, 3, 2, tzinfo=UTC)
TEXT = "\n".join(FERRY)
ITEM = Item(url=URL, title=FERRY_TITLE, source="https://papers.example/feed", publisher="Papers", text=TEXT)


def from_a_feed(answered=()):
    """Its page has never been read."""
    names = {"url": URL, "title": FERRY_TITLE, "publisher": "Papers"}
    where = {"article": "ref", "run_id": "coast-2026-03-02.1", "checkpoint": 12}
    quotation = Quotation(**names, **where, quotes=FERRY[:2], topics=[FERRY_TITLE], answered=answered)
    article = Article(**names, text=TEXT, fetched_at=NOW, basis="feed")
    return Baseline(quotation, article, keys=("key",), item=ITEM, had_a_page=False, page=None)


def page_with(*paragraphs):
    text = "".join(f"<p>{each}</p>" for each in paragraphs)
    html = f"<html><body><article><h1>{FERRY_TITLE}</h1>{text}</article></body></html>"
    return Page(url=URL, title=FERRY_TITLE, html=html, fetched_at=NOW)


def kinds(comparison):
    return [(each.witness, each.finding.kind) for each in comparison.found]


def test_a_page_that_never_had_the_words_cannot_lose_them():
    assert kinds(compare(from_a_feed(), ITEM, page_with(*LIBRARY))) == []
    assert kinds(compare(from_a_feed(), ITEM, "gone")) == []


def test_of_the_notices_on_a_page_that_was_never_read_only_a_retraction_counts():
    assert kinds(compare(from_a_feed(), ITEM, page_with("Correction: a name was misspelled.", *FERRY))) == []
    withdrawn = page_with("This paper has been withdrawn by its authors.", *FERRY)
    assert kinds(compare(from_a_feed(), ITEM, withdrawn)) == [("page", "retracted")]


def test_a_change_in_the_feeds_words_is_found_until_a_text_has_answered_it():
    changed = ITEM.model_copy(update={"text": "\n".join(DEARER_FERRY)})
    comparison = compare(from_a_feed(), changed, None)
    assert (kinds(comparison), comparison.witnesses) == ([("listing", "quote_changed")], {"listing"})
    assert kinds(compare(from_a_feed(answered=[comparison.found[0].finding.fingerprint]), changed, None)) == []


def test_a_feed_that_no_longer_carries_whole_articles_has_changed_no_quote():
    assert kinds(compare(from_a_feed(), ITEM.model_copy(update={"text": ""}), None)) == []
