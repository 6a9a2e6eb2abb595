"""Sources as they really are, from one edition to the next."""

from datetime import timedelta
from html import escape

import pytest

from briefing.news import Article
from briefing.run.state import EVIDENCE
from store import stops, values
from store.memory.sources import source_records
from store.reports.explanations import explain
from store.runs import checkpoints, find_run
from tests.support.server import Reply
from tests.workflows.newsroom import kinds

WORDS = "Die Seite benötigt Ihre Zustimmung, bevor der gewünschte Inhalt angezeigt werden kann. " * 6


def html(text):
    return Reply(
        f"<html><head><meta charset=utf-8></head><body><article><p>{text}</p></article></body></html>".encode()
    )


def rss(*entries, day=""):
    items = "".join(
        f"<item><title>{title}</title><link>{link}</link><description>About {title}.</description>"
        f"<pubDate>{day}</pubDate>"
        f"<c:encoded>{escape(''.join(f'<p>{line}</p>' for line in text))}</c:encoded></item>"
        for title, link, text in entries
    )
    return Reply(f'<rss xmlns:c="http://purl.org/rss/1.0/modules/content/"><channel>{items}</channel></rss>'.encode())


def evidence(tx, run_id):
    refs = values.load_slot(tx, checkpoints.newest(tx, run_id).state, EVIDENCE)
    return {url.rpartition("/")[2]: each for url, each in values.load_by_key(tx, refs, Article).items()}


async def test_where_a_page_cannot_be_read_the_feed_stands_in_and_the_run_says_so(room, policy, outlets, monkeypatch):
    site, text = outlets[0], outlets[0].stories[0].paragraphs
    to_consent = Reply(status=302, headers={"Location": "/consent"})
    pages = {
        "full": Reply(status=404),
        "gone": Reply(status=404),
        "forbidden": Reply(status=403),
        "disallowed": html(" ".join(text)),
        "members": lambda request: html(" ".join(text)) if request.headers["Cookie"] == "s3cret" else Reply(status=401),
        **dict.fromkeys(("sent-1", "sent-2"), to_consent),
        **dict.fromkeys(("foreign-1", "foreign-2", "foreign-3"), html(WORDS)),
    }
    titles = {"members": site.stories[0].title}
    site.routes = {f"/{name}": reply for name, reply in pages.items()} | {
        "/feed": rss(*((titles.get(name, name), f"/{name}", text if name == "full" else []) for name in pages)),
        "/consent": html("We use cookies."),
        "/robots.txt": Reply(b"User-agent: *\nDisallow: /disallowed\nDisallow: /feed"),
    }
    monkeypatch.setenv("SESSION", "s3cret")
    policy.set(sources=[{"url": site.feed, "headers_env": {"Cookie": "SESSION"}}], topics=1)
    draft = await room.draft()

    articles = await room.database.read(evidence, draft.run_id)
    summaries = dict.fromkeys(set(pages) - {"full", "gone", "members"}, "summary")
    assert {name: each.basis for name, each in articles.items()} == {"full": "feed", "members": "page", **summaries}
    assert (articles["full"].text.splitlines(), articles["sent-1"].text) == (text, "About sent-1.")
    assert (kinds(draft)[:2], site.hits["/disallowed"]) == (["skipped_candidates", "summary_only"], 0)
    assert "s3cret" not in draft.model_dump_json()
    why = await room.database.read(lambda tx: explain(tx, find_run(tx, draft.run_id), f"{site.url}/sent-2"))
    assert "Only its summary could be read: the page is a consent page" in why.reason
    assert (await room.database.read(source_records, "coast"))[site.feed].access_note == (
        "the site barred 2 of the last 8 articles: "
        "the server answered 403 Forbidden; the site's robots.txt disallows it"
    )


@pytest.mark.thorough
async def test_polls_reach_the_next_edition_which_alone_reports_what_they_may_have_missed(room, policy, outlets, clock):
    site = outlets[0]
    first, second = site.stories[:2], outlets[1].stories[-2:]
    policy.set(sources=[{"url": site.feed, "poll_minutes": 30}], topics=1)

    async def polled():
        notes = await room.sweep()
        if notes:
            assert await room.client.get_workflow_handle("poll/coast").result() == 1
        return bool(notes)

    site.publish(room.today - timedelta(1), first)
    assert [await polled(), await polled()] == [True, False]
    await room.keep_history("poll", "poll/coast")
    site.publish(room.today, second)
    clock.advance(minutes=30)
    await room.database.write(stops.place, "domain", "coast", "editor")
    assert not await polled()
    await room.database.write(stops.lift, "domain", "coast")
    assert await polled()

    site.publish(room.today, [])
    draft = await room.draft()
    assert {each.title for each in draft.candidates} == {story.title for story in first + second}
    assert (kinds(draft), site.hits["/feed"]) == (["source_rolled_over"], 3)
    await room.approve(draft)
    assert kinds(await room.draft(room.today + timedelta(1))) == ["nothing_new"]


async def test_a_revision_reads_no_source_again_and_reports_the_same(room, policy, outlets):
    outlets[2].routes["/feed"] = Reply(status=410)
    first = await room.draft()
    policy.set(sources=[{"url": outlet.feed, "weight": 2} for outlet in outlets])
    second = await room.revise(reload=True)

    assert (second.revision, second.sources, second.gaps) == (2, first.sources, first.gaps)
    assert (kinds(first), first.sources[1].health) == (["source_failed"], "ok")
    assert [outlet.hits["/feed"] for outlet in outlets] == [1, 1, 1]
    assert (await room.database.read(source_records, "coast"))[outlets[2].feed].failures_in_a_row == 1


@pytest.mark.thorough
async def test_a_link_that_is_used_again_hides_no_story_and_a_late_item_is_new(room, policy, outlets):
    site = outlets[0]
    first, second, late = *site.stories[:2], outlets[1].stories[-1]
    policy.set(sources=[{"url": site.feed}], topics=1)

    async def edition(days_ago, story, link, dated_days_ago):
        site.routes["/feed"] = rss((story.title, link, story.paragraphs), day=room.today - timedelta(dated_days_ago))
        draft = await room.draft(room.today - timedelta(days_ago))
        assert [topic.title for topic in draft.topics] == [story.title]
        return draft

    await room.approve(await edition(2, first, "/latest", 2))
    await room.approve(await edition(1, late, "/late", 9))
    draft = await edition(0, second, "/latest", 0)

    assert draft.topics[0].urls[0].startswith(f"{site.url}/latest#item-")
    why = await room.database.read(lambda tx: explain(tx, find_run(tx, draft.run_id), f"{site.url}/latest"))
    assert why.included


async def test_explain_gives_the_date_of_an_item_outside_the_window(room, policy, outlets):
    site = outlets[0]
    site.routes["/feed"] = rss(("Old", "/old", []), day="15 Okt 2019")
    policy.set(sources=[{"url": site.feed}])
    draft = await room.draft()

    async def why(path):
        return (await room.database.read(lambda tx: explain(tx, find_run(tx, draft.run_id), site.url + path))).reason

    assert (await why("/old")).startswith("Its date, 2019-10-15 00:00, is outside the edition's window")
    assert (await why("/other")).startswith("No source lists it")


async def test_explain_names_the_article_that_an_item_was_taken_for(room, policy, outlets):
    site, story = outlets[0], outlets[0].stories[0]
    site.routes["/feed"] = rss(*((story.title, link, story.paragraphs) for link in ("/a", "/b")), day=room.today)
    policy.set(sources=[{"url": site.feed}], topics=1)
    draft = await room.draft()

    why = await room.database.read(lambda tx: explain(tx, find_run(tx, draft.run_id), f"{site.url}/b"))
    assert why.reason.endswith(f"It is taken to be the article at {site.url}/a")


async def test_a_long_feeds_older_items_are_counted_explained_and_found_by_a_longer_window(room, policy, outlets):
    site, story = outlets[0], outlets[0].stories[0]
    entries = {days: (f"Notice {days}", f"/{days}", []) for days in range(-20, 120)}
    entries[40] = story.title, "/40", story.paragraphs
    bodies = [rss(entry, day=room.today - timedelta(days + 25)).body for days, entry in entries.items()]
    items = b"".join(body.partition(b"<channel>")[2].partition(b"</channel>")[0] for body in bodies)
    site.routes["/feed"] = Reply(rss().body.replace(b"<channel>", b"<channel>" + items))
    policy.set(sources=[{"url": site.feed}, {"url": outlets[1].feed}], topics=1)
    draft = await room.draft()
    assert draft.sources[0].items == len(entries)
    why = await room.database.read(lambda tx: explain(tx, find_run(tx, draft.run_id), f"{site.url}/40"))
    assert "is outside the edition's window" in why.reason

    policy.set(lookback_hours=24 * 66)
    assert story.title in {each.title for each in (await room.revise(reload=True)).candidates}
    assert site.hits["/feed"] == 1
