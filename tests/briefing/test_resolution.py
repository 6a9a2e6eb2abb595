from datetime import UTC, datetime, timedelta

import pytest

from briefing.failure import ErrorClass, Failure
from briefing.news import Item
from briefing.run.state import Candidate
from briefing.sources.identity import url_key
from briefing.sources.resolution import Resolved, Resolver
from tests.support.markup import FERRY, ORCHARD

NOW = datetime(2026, 3, 2, 9, tzinfo=UTC)
RESOLVER = Resolver(NOW, NOW - timedelta(2), NOW + timedelta(1))
LINK, LANDED = "https://town.example/1", "https://town.example/news"


def candidate(url=LINK, title=FERRY, **fields):
    item = Item(url=url, title=title, source="https://town.example/feed", publisher="The Town", **fields)
    return Candidate(item=item, keys=(url_key(url),))


def landed(headline, url=LANDED, **fields):
    return Resolved(url=url, title=headline, headline=headline, page="ref", moved=url != LINK, **fields)


def test_a_link_takes_the_address_of_its_own_page():
    found = RESOLVER.resolve(candidate(), landed(f"{FERRY} for nurses"))
    assert (found.item.url, found.keys[:2]) == (LANDED, (url_key(LINK), url_key(LANDED)))


@pytest.mark.parametrize(("today", "hidden"), [(FERRY, True), (ORCHARD, False)])
def test_an_address_that_a_link_led_to_before_hides_only_the_same_story(today, hidden):
    considered = set(RESOLVER.resolve(candidate(), landed(FERRY)).keys)
    (found,) = RESOLVER.resolve_all([candidate(f"{LINK}0", today)], {f"{LINK}0": landed(today)}, considered)
    assert considered.isdisjoint(found.keys) != hidden


def test_links_that_all_lead_to_one_page_stay_apart_and_leave_no_key_to_hide_a_later_one():
    listed = [candidate(), candidate(f"{LINK}0", ORCHARD)]
    found = RESOLVER.resolve_all(listed, {each.item.url: landed("Harbour news") for each in listed})
    assert [(each.item.url, each.keys) for each in found] == [(each.item.url, each.keys) for each in listed]


def test_a_secondhand_item_takes_its_pages_headline_and_site():
    listed = candidate(title="Finally!", summary="Good.", text="My remarks", secondhand=True)
    item = RESOLVER.resolve(listed, landed(FERRY, "https://www.paper.example/ferry")).item
    assert (item.title, item.publisher, item.text) == (FERRY, "paper.example", "")


def test_an_item_becomes_secondhand_when_its_page_is_a_discussion():
    page = landed(FERRY, "https://paper.example/ferry", secondhand=True)
    item = RESOLVER.resolve(candidate(title="Finally!", text="My remarks"), page).item
    assert (item.secondhand, item.url, item.title, item.text) == (True, page.url, FERRY, "")


@pytest.mark.parametrize(
    "page",
    [Failure(error_class=ErrorClass.TRANSIENT_IO, detail="down"), landed("Latest"), landed("Agree?", doubtful=True)],
)
def test_nothing_stands_in_for_a_secondhand_items_page(page):
    found = RESOLVER.resolve(candidate(text="My remarks", secondhand=True), page)
    assert (found.page, found.has_stand_in, found.failure is not None) == (None, False, True)


@pytest.mark.parametrize(
    ("of_feed", "of_page", "published", "too_old"),
    [(None, -900, -900, True), (None, -2.5, -2.5, False), (None, 5, None, False), (0, -900, 0, False)],
)
def test_the_pages_date_counts_where_the_feed_has_none(of_feed, of_page, published, too_old):
    def day(number):
        return None if number is None else NOW + timedelta(number)

    found = RESOLVER.resolve(candidate(published=day(of_feed)), landed(FERRY, LINK, published=day(of_page)))
    assert (found.item.published, found.too_old, found.page is None) == (day(published), too_old, too_old)


def test_an_item_that_had_only_its_address_for_a_title_takes_the_pages_headline():
    assert RESOLVER.resolve(candidate(title=LINK), landed(FERRY, LINK)).item.title == FERRY
