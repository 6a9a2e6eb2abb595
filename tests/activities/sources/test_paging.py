"""How far the pages of a feed are followed."""

import json
from datetime import UTC, date, datetime, timedelta

import pytest

from activities.sources.base import SourceKind
from activities.sources.paging import reach
from briefing.policy import Policy
from tests.support.server import Reply


@pytest.fixture
def serve(site, clock):
    """Story n was published n days ago, or has no date. Gives the feed's address."""

    def serve(*pages, dated=True, **headers):
        site.requests.clear()
        for number, stories in enumerate(pages, 1):
            dates = {n: {"date_published": (clock() - timedelta(n)).isoformat()} if dated else {} for n in stories}
            feed = {"items": [{"url": f"/story/{n}#more", "title": str(n), **dates[n]} for n in stories]}
            feed |= {"next_url": f"{site.url}/{number + 1}"} if number < len(pages) else {}
            site.routes[f"/{number}"] = Reply(json.dumps(feed).encode(), headers=headers)
        return f"{site.url}/1"

    return serve


def stories(made):
    return sorted(float(item.title) for item in made.items_since(made.record.first_seen))


@pytest.mark.parametrize(
    ("keys", "last_published", "day"),
    [({}, None, 18), ({"backlog_days": 14}, None, 6), ({"backlog_days": 14}, date(2026, 3, 1), 1)],
)
def test_an_edition_reaches_back_over_its_window_or_its_backlog(keys, last_published, day):
    policy = Policy(sources=["https://news.example/"], **keys)
    assert reach(policy, date(2026, 3, 20), last_published) == datetime(2026, 3, day, tzinfo=UTC)


async def test_pages_are_read_until_one_has_nothing_in_reach(read, serve):
    feed = serve([0, 400], [1, 3], [4, 5], [6, 7])
    made = await read(feed)
    assert (stories(made), made.record.warnings) == ([0, 1, 3, 4, 5, 400], ())


async def test_an_editor_is_told_when_the_bound_cuts_it_short(read, serve, site):
    made = await read(serve(*([n / 100] for n in range(30))))
    assert (len(site.requests), "first 10 pages" in made.stored.listing.cut_short) == (SourceKind.most_pages, True)


async def test_pages_that_lead_in_a_circle_are_read_once(read, serve, site):
    feed = serve([0, 1], [1, 1.5], [])
    site.routes["/3"] = site.routes["/1"]
    made = await read(feed)
    assert (stories(made), len(site.requests), made.record.warnings) == ([0, 1, 1.5], 3, ())


async def test_a_later_page_that_fails_is_a_gap_and_no_304_hides_it(read, serve, site):
    feed = serve([0], [1], ETag="same")
    second, site.routes["/2"] = site.routes["/2"], Reply(status=404)
    made = await read(feed)
    assert (stories(made), made.record.health, "page 2" in made.stored.listing.gaps[0]) == ([0], "ok", True)
    site.routes["/2"] = second
    assert (stories(await read(feed)), site.requests[2].headers["If-None-Match"]) == ([0, 1], None)


async def test_a_304_stands_for_the_later_pages_only_as_far_as_they_were_read(read, serve, site):
    feed = serve([0], [3], [9], ETag="same")
    whole = site.routes["/1"]
    site.routes["/1"] = lambda request: Reply(status=304) if request.headers["If-None-Match"] else whole
    await read(feed)
    assert (stories(await read(feed)), len(site.requests)) == ([0, 3], 3)
    assert stories(await read(feed, days=14)) == [0, 3, 9]


async def test_undated_pages_are_read_until_they_join_the_last_read(read, serve):
    first = await read(serve([5, 6], [7, 8], dated=False))
    assert (stories(first), "older pages are not read" in first.record.warnings[0]) == ([5, 6], True)
    later = await read(serve([2, 3], [4, 5], [6, 7], dated=False))
    assert (stories(later), later.record.rolled_over, later.record.warnings) == ([2, 3, 4, 5], None, ())


async def test_a_poll_does_not_read_again_the_pages_that_it_has_kept(read, serve, site):
    feed = serve([0.1], [0.2], [0.3])
    await read(feed, poll_minutes=5)
    made = await read(serve([0], [0.1], [0.2], [0.3]), poll_minutes=5)
    assert (stories(made), list(site.hits)) == ([0, 0.1, 0.2, 0.3], ["/1", "/2"])
