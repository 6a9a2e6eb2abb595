"""Sites that deserve to be sources, on the console's Sources page."""

from datetime import UTC, datetime, time, timedelta

import pytest

from tests.nightdesk.console.visitors import words
from tests.support.server import Reply, Server
from tests.workflows.drafting.test_searches import engine, hit  # noqa: F401 - a fixture
from tests.workflows.newsroom import on_sqlite


@on_sqlite
@pytest.mark.thorough
async def test_a_reviewer_can_look_for_the_feed_of_an_often_quoted_site(room, door, policy, engine, today, clock):  # noqa: F811
    with Server() as site:
        policy.set(sources=[{"url": engine.url, "search": "coast"}])
        for number in range(3):
            day = today - timedelta(2 - number)
            clock.set((morning := datetime.combine(day, time(), UTC)) + timedelta(hours=9))
            engine.pages[1] = [hit(site, number, morning)]
            await room.approve(await room.draft(day))
        feed = f"<rss><channel><item><title>Ferries</title><link>{site.url}/0</link></item></channel></rss>"
        site.routes["/rss.xml"] = Reply(feed.encode())
        editor, viewer = [await door.signed_in(await door.add(role, role)) for role in ("reviewer", "viewer")]
        site.requests.clear()

        seen = words(await viewer.get("/sources?domain=coast"))
        assert ("Editions that quote it: 3" in seen, "Look for their feeds" in seen, site.requests) == (True, False, [])

        found = await editor.submit("/sources?domain=coast", "/domains/coast/suggestions#suggestions")
        assert f"Its feed: {site.url}/rss.xml" in words(found)
