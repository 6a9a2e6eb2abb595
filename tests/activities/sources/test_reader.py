"""What one read of a source leaves for the next."""

import gzip
import secrets
from datetime import timedelta

import pytest

from briefing.policy.sources import Source
from briefing.sources import KEEP_DEPARTED_FOR, TRUST_NOT_MODIFIED_FOR, poll_is_due
from store.memory import sources as memory
from tests.support.server import Reply


@pytest.fixture
def feed(clock):
    """Story n was published n hours after a day ago."""
    start = clock() - timedelta(days=1)

    def feed(*numbers, **headers):
        items = "".join(
            f"<item><title>{n}</title><link>/{n}</link><pubDate>{start + timedelta(hours=n)}</pubDate></item>"
            for n in numbers
        )
        return Reply(f"<rss><channel>{items}</channel></rss>".encode(), headers=headers)

    return feed


@pytest.fixture
def visit(site, database, read):
    async def visit(reply=None, **settings):
        site.routes["/feed"] = reply or site.routes["/feed"]
        made = await read(f"{site.url}/feed", **settings)
        assert await database.read(memory.source_records, "coast") == {made.record.url: made.record}
        return made

    return visit


def titles(visit):
    return [int(item.title) for item in visit.items_since(visit.record.first_seen)]


def unless_asked_if_changed(reply):
    return lambda request: Reply(status=304) if request.headers["If-None-Match"] else reply


async def test_a_304_reuses_the_stored_feed_until_it_is_no_longer_believed(site, visit, feed, clock):
    validators = {"ETag": 'W/"1"', "Last-Modified": "Mon, 02 Mar 2026 01:00:00 GMT"}
    await visit(feed(1, **validators))
    assert titles(await visit(unless_asked_if_changed(feed(2, 1, **validators)))) == [1]
    assert [site.requests[1].headers[name] for name in ("If-None-Match", "If-Modified-Since")] == [*validators.values()]

    clock.offset += TRUST_NOT_MODIFIED_FOR
    found_out = await visit()
    assert (titles(found_out), "always read in full" in found_out.record.warnings[0]) == ([2, 1], True)
    assert titles(await visit(unless_asked_if_changed(feed(3, 2, 1, **validators)))) == [3, 2, 1]


async def test_a_304_is_not_asked_for_with_other_settings_nor_taken_unasked(visit, feed):
    assert "304" in (await visit(Reply(status=304))).failure.detail
    await visit(feed(1, ETag="1"))
    assert titles(await visit(unless_asked_if_changed(feed(2)), timezone="Asia/Taipei")) == [2]


async def test_retry_after_is_remembered_and_waiting_is_no_further_failure(site, visit, feed, clock):
    await visit(Reply(status=429, headers={"Retry-After": "3600"}))
    waiting = await visit(feed(1))
    assert ("asked not to be read" in waiting.failure.detail, waiting.record.failures_in_a_row) == (True, 1)
    assert site.hits["/feed"] == 1
    clock.advance(hours=1)
    assert (await visit()).record.health == "ok"


async def test_a_permanent_redirect_is_remembered_for_as_long_as_it_leads_to_a_feed(site, visit, feed):
    def to(path, status):
        return Reply(status=status, headers={"Location": path})

    site.routes |= {"/new": to("/mirror", 302), "/mirror": to("/today", 301), "/today": feed(1)}
    assert (await visit(to("/today", 302))).record.moved_to is None
    assert (await visit(to("/new", 301))).record.moved_to == f"{site.url}/new"
    assert ("moved for good" in (await visit()).record.warnings[0], site.hits["/feed"]) == (True, 2)

    del site.routes["/new"]
    back = await visit(feed(2))
    assert (titles(back), back.record.moved_to) == ([2], None)


async def test_noting_a_visit_again_or_late_changes_nothing(visit, feed, database):
    failure = await visit(Reply(status=500))
    latest = await visit()
    await database.write(memory.note_visits, [memory.prepare(latest)])
    await database.write(memory.note_visits, [memory.prepare(failure)])
    (record,) = (await database.read(memory.source_records, "coast")).values()
    assert (record, record.failures_in_a_row) == (latest.record, 2)


async def test_silence_is_judged_by_the_sources_own_rhythm(visit, feed, clock):
    await visit(feed(3, 2, 1))
    clock.advance(days=5)
    assert (await visit()).record.warnings == ()
    clock.advance(days=3)
    assert "nothing new for 8 days" in (await visit()).record.warnings[0]
    assert not any("nothing new" in each for each in (await visit(feed(3, -500, -1000))).record.warnings)
    clock.advance(days=20)
    assert (await visit()).record.warnings == ()


@pytest.mark.parametrize(
    ("then", "rolled_over"),
    [((9, 8, 7, 6), True), ((9, 8, 7, -99), True), ((9, 8, 7, 3), False), ((9, 8), False), ((0, -1, -2, -3), False)],
    ids=["all new", "but for a pinned story", "joined", "shrunk", "a stale cache"],
)
async def test_a_rollover_is_noticed(visit, feed, then, rolled_over):
    await visit(feed(3, 2, 1, -99))
    assert ((await visit(feed(*then))).record.rolled_over is not None) == rolled_over


async def test_a_polled_source_keeps_what_it_no_longer_lists_for_a_while_and_through_a_failure(visit, feed, clock):
    await visit(feed(2, 1), poll_minutes=10)
    assert titles(await visit(feed(3, 2), poll_minutes=10)) == [3, 2, 1]
    assert titles(await visit(Reply(status=503), poll_minutes=10)) == [3, 2, 1]
    clock.offset += KEEP_DEPARTED_FOR
    assert titles(await visit(feed(4, 3), poll_minutes=10)) == [4, 3, 2]
    assert titles(await visit(feed(5, 4))) == [5, 4]


async def test_polls_of_a_failing_source_back_off(visit):
    record = (await visit(Reply(status=500))).record
    source = Source(url=record.url, poll_minutes=10)
    assert [poll_is_due(source, record, record.last_seen + timedelta(minutes=n)) for n in (10, 20)] == [False, True]


async def test_a_copy_that_is_too_large_is_cut_down_and_never_stands_in(site, visit, database, monkeypatch):
    monkeypatch.setattr(memory, "MAX_COPY_BYTES", 2_000)
    items = "".join(f"<item><title>{n}</title><link>/{secrets.token_hex()}</link></item>" for n in range(100))
    assert len(titles(await visit(Reply(f"<rss>{items}</rss>".encode(), headers={"ETag": "1"})))) == 100
    _, stored = await database.read(memory.recall_source, "coast", f"{site.url}/feed")
    assert (0 < len(stored.listing.items) < 100, stored.validators) == (True, None)


async def test_an_index_is_read_through_its_parts_past_one_that_is_gone(site, visit):
    parts = "".join(f"<sitemap><loc>{site.url}/{name}</loc></sitemap>" for name in ("gone.xml", "a.xml.gz"))
    entry = b"<urlset><url><loc>/a</loc><lastmod>2026-03-02</lastmod></url></urlset>"
    site.routes["/a.xml.gz"] = Reply(gzip.compress(entry))
    made = await visit(Reply(f"<sitemapindex>{parts}</sitemapindex>".encode(), headers={"ETag": "1"}))
    assert ([item.url for item in made.stored.listing.items], made.stored.validators) == ([f"{site.url}/a"], None)
    assert "gone.xml: the server answered 404" in made.record.warnings[0]
