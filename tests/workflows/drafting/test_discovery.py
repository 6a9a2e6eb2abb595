"""What searches bring besides pages: PDFs, and sites that deserve to be sources."""

import asyncio
from datetime import UTC, datetime, time, timedelta
from textwrap import wrap

import pytest

from store.memory.hosts import suggestions
from tests.nightdesk.cli.conftest import Shell
from tests.support.pdfs import lines, pdf
from tests.support.server import Reply, Server
from tests.workflows.drafting.test_searches import REPORTS, engine, hit  # noqa: F401 - a fixture
from tests.workflows.newsroom import on_sqlite

pytestmark = on_sqlite


async def test_a_pdf_is_quoted_in_whole_sentences(room, policy, engine, clock):  # noqa: F811
    title, text = REPORTS[4].split("|")
    with Server() as court:
        ruling = pdf(lines(title, y=700, size=16) + lines("Court of Testvale", y=670) + lines(*wrap(text, 70)))
        court.routes["/ruling"] = Reply(ruling, headers={"Content-Type": "application/octet-stream"})
        engine.pages[1] = [{"url": f"{court.url}/ruling", "title": "[PDF] Ruling", "publishedDate": str(clock())}]
        policy.set(sources=[{"url": engine.url, "search": "trawler"}])
        (topic,) = (await room.draft()).topics
    assert topic.title == title
    assert topic.sentences[0].quote == text.split(". ")[0] + "."


@pytest.mark.thorough
async def test_a_site_that_three_editions_quote_is_suggested_with_its_feed(
    room, policy, engine, today, clock, workspace, monkeypatch  # noqa: F811
):  # fmt: skip
    async def suggested():
        return await room.database.read(suggestions, "coast", workspace.read_policy("coast"))

    monkeypatch.setenv("NIGHTDESK_HOME", str(workspace.home))
    shell, search = Shell(workspace.home), {"url": engine.url, "search": "coast"}
    with Server() as site:
        policy.set(sources=[search])
        for number in range(3):
            assert await suggested() == []
            day = today - timedelta(2 - number)
            clock.set((morning := datetime.combine(day, time(), UTC)) + timedelta(hours=9))
            engine.pages[1] = [hit(site, number, morning)]
            await room.approve(await room.draft(day))
        feed = f"<rss><channel><item><title>Ferries</title><link>{site.url}/0</link></item></channel></rss>"
        site.routes["/rss.xml"] = Reply(feed.encode())
        del site.routes["/2"]
        site.routes["/"] = Reply(b"<html><body>Home</body></html>", headers={"Content-Type": "text/html"})

        (found,) = await asyncio.to_thread(shell.json, "sources", "suggest", "coast")
        assert (found["editions"], found["feed"]) == (3, f"{site.url}/rss.xml")
        assert "sources suggest coast" in (await asyncio.to_thread(shell, "sources", "list")).stderr

        policy.set(allow_private_hosts=False)
        site.requests.clear()
        (found,) = await asyncio.to_thread(shell.json, "sources", "suggest", "coast")
        assert (found["feed"], site.requests) == (None, [])

        policy.set(sources=[search, f"{site.url}/rss.xml"])
        assert await suggested() == []
