"""Which entries of a source are one story, and which of them an edition takes for new."""

from datetime import UTC, date, datetime, timedelta

import pytest

from briefing.news import Item
from briefing.policy import Policy
from briefing.run.state import Candidate
from briefing.sources.entries import MOST_BACKDATED, carried_over, told_apart
from briefing.sources.identity import identity_keys
from briefing.sources.window import in_window, merge

SITE = "https://port.example"
NOW = datetime(2026, 3, 10, 6, tzinfo=UTC)
BLURB = "Read the whole of this notice on the website of the Port Office."
FERRY = {"title": "Ferry goes electric", "summary": "The island ferry will run on batteries from May, its owner said."}
QUAY = {
    "title": "North quay shuts",
    "summary": "Divers found cracks in two piles, so lorries are kept off for a month.",
}


def item(path, title, days_ago=0, **fields):
    published = None if days_ago is None else NOW.replace(hour=0) - timedelta(days_ago)
    return Item(url=SITE + path, title=title, source=f"{SITE}/feed", publisher="Port", published=published, **fields)


def candidates(*items):
    return [each.item for each in merge(Candidate(item=each, keys=identity_keys(each)) for each in told_apart(items))]


def after(before, *items, **options):
    return carried_over(told_apart(before), told_apart(items), NOW, **options)[0]


def considered(items, **keys):
    policy = Policy(sources=[{"url": f"{SITE}/feed"}], **keys)
    return [each.title for each in in_window(items, policy, date(2026, 3, 10), date(2026, 3, 9), NOW)]


@pytest.mark.parametrize("stories", [2, 3, 307])
@pytest.mark.parametrize("path", ["/{}", "/notices", "/notices#n{}", "/notices#top"])
@pytest.mark.parametrize("summary", ["", "More here."])
def test_a_shared_link_date_or_blurb_does_not_make_stories_one(stories, path, summary):
    found = candidates(*(item(path.format(n), f"Notice {n}", summary=summary) for n in range(stories)))
    assert len({each.url for each in found}) == stories


def test_a_summary_that_stands_under_different_stories_is_dropped():
    found = candidates(item("/a", "Ferry", summary=BLURB), item("/b", "Quay", summary=BLURB))
    assert [(each.title, each.summary) for each in found] == [("Ferry", ""), ("Quay", "")]


@pytest.mark.parametrize("again", [item("/a", **FERRY), item("/b", **FERRY), item("/a", **FERRY | {"title": "Fery"})])
def test_a_story_that_is_listed_twice_is_one_candidate_at_its_own_address(again):
    assert candidates(item("/a", **FERRY), again) == [item("/a", **FERRY)]


def test_an_anchor_is_kept_only_where_it_tells_stories_apart():
    found = candidates(item("/log#v1", "One"), item("/log#v2", "Two"), item("/a#comments", "Three"))
    assert [each.url for each in found] == [f"{SITE}/log#v1", f"{SITE}/log#v2", f"{SITE}/a"]


def test_stories_that_their_page_does_not_tell_apart_stand_on_their_own_text():
    found = candidates(item("/notices", **FERRY, text="All about the ferry."), item("/notices", **QUAY))
    assert [each.stands_alone for each in found] == [True, False]


def test_remarks_on_an_article_are_one_candidate_with_it_and_the_publisher_speaks():
    remarks = [item("/a", title, secondhand=True) for title in ("Look at this", "Boats again")]
    assert candidates(*remarks, item("/a", **FERRY)) == [item("/a", **FERRY)]


@pytest.mark.parametrize("days_ago", [0, 1, None])
@pytest.mark.parametrize("still_listed", [True, False])
def test_a_new_story_under_a_used_link_gets_an_address_of_its_own_and_keeps_it(days_ago, still_listed):
    old, new = item("/latest", **FERRY, days_ago=days_ago), item("/latest", **QUAY, days_ago=days_ago and 0)
    first, *rest = today = after([old], new, *[old] * still_listed)

    assert (first.url.startswith(f"{SITE}/latest#item-"), first.aliases, first.listed_at) == (True, (), NOW)
    assert [(each.aliases, each.listed_at) for each in rest] == [((old.url,), None)] * still_listed
    assert carried_over(today, [new], NOW + timedelta(1))[0] == (first,)


@pytest.mark.parametrize(
    "changes",
    [
        {"title": "Retracted: a ferry story"},
        {"guid": "post-8"},
        {"title": "Batteries for island ferry", "summary": "From May the ferry runs on batteries."},
        {"published": NOW, "summary": "An update."},
        {"published": NOW, "title": "Batteries at sea"},
        {"url": f"{SITE}/2026/ferry", "guid": "post-8", "summary": ""},
    ],
    ids=str,
)
def test_a_corrected_story_is_not_new(changes):
    old = item("/a", **FERRY, days_ago=5, guid="post-7")
    (known,) = after([old], old.model_copy(update=changes))
    assert (known.listed_at, old.url in (known.url, *known.aliases)) == (None, True)


def test_a_bulletin_with_one_title_and_one_link_is_new_when_its_date_and_its_words_are():
    (new,) = after(
        [item("/today", "Bulletin", 1, summary=FERRY["summary"])], item("/today", "Bulletin", summary=QUAY["summary"])
    )
    assert (new.url.startswith(f"{SITE}/today#item-"), new.aliases) == (True, ())


def test_a_new_anchor_does_not_pass_for_one_that_has_left_the_feed():
    before = [item("/log#v1", "One"), item("/log#v2", "Two")]
    _, new = after(before, before[1], item("/log#v3", "Three"))
    assert (new.url, new.aliases, new.listed_at) == (f"{SITE}/log#v3", (), NOW)


def test_anchors_that_an_earlier_release_read_without_their_fragments_are_known():
    stored = [item("/log", "One", None), item("/log", "Two", None)]
    listed = [item(f"/log#{title}", title, None) for title in ("One", "Two", "Three")]
    assert [each.aliases for each in carried_over(stored, listed, NOW)[0]] == [(f"{SITE}/log",), (f"{SITE}/log",), ()]


def test_an_item_that_is_listed_late_is_considered_unless_it_is_of_the_archive():
    before = [item("/a", "Known", 6), item("/b", "Newest", 1)]
    items, warnings = carried_over(before, [*before, item("/c", "Late", 9), item("/d", "Ancient", 900)], NOW)
    assert considered(items) == ["Newest", "Late"]
    assert warnings == ("it has begun to list 1 item of its archive, which count by their dates",)


def test_a_reshuffled_archive_is_not_news_but_all_that_came_during_an_outage_is():
    def many(days_ago):
        return [item(f"/{n}", f"Notice {n}", days_ago) for n in range(MOST_BACKDATED + 1)]

    assert considered(after([item("/a", "Known", 3)], *many(6))) == []
    assert len(considered(after([item("/a", "Known", 7)], *many(6)))) == MOST_BACKDATED + 1


def test_what_lay_beyond_the_pages_that_were_read_is_not_new():
    before = [item("/a", "Known", 6)]
    assert considered(after(before, item("/b", "Late", 5), item("/c", "Deep", 7), before_is_whole=False)) == ["Late"]


def test_a_backlog_widens_the_window():
    items = [item("/a", "Last week", 8), item("/b", "Last month", 15)]
    assert (considered(items), considered(items, backlog_days=14)) == ([], ["Last week"])


@pytest.mark.parametrize(("title", "is_new"), [(QUAY["title"], True), ("Island ferry goes electric in May", False)])
def test_with_nothing_but_titles_a_used_link_has_a_new_story_if_no_word_is_the_same(title, is_new):
    (found,) = after([item("/today", FERRY["title"], None)], item("/today", title, None))
    assert found.url.startswith(f"{SITE}/today#item-") == is_new
