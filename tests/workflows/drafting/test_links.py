"""What lies between a feed's links and their pages, in whole runs."""

from datetime import timedelta
from functools import partial

import pytest

from activities.checkup import Checkups
from activities.web.client import Web
from activities.web.pool import Pool
from briefing.checkup import Checkup
from store.memory.sources import source_records
from tests.activities.web import pool_jobs
from tests.support.markup import FERRY, FERRY_TEXT, ORCHARD, ORCHARD_TEXT, html, story
from tests.support.server import Reply
from tests.workflows.newsroom import on_sqlite


@pytest.fixture
def site(outlets, policy):
    policy.set(sources=[outlets[0].feed], topics=2)
    return outlets[0]


def page(markup):
    return Reply(markup.encode(), headers={"Content-Type": "text/html; charset=utf-8"})


def feed(*entries):
    """Each is a title, a link, and perhaps the whole text. None has a date."""
    items = "".join(
        f"<item><title>{title}</title><link>{link}</link><c:encoded>{''.join(text)}</c:encoded></item>"
        for title, link, *text in entries
    )
    return Reply(f'<rss xmlns:c="http://purl.org/rss/1.0/modules/content/"><channel>{items}</channel></rss>'.encode())


def cited(run):
    return {topic.title: topic.urls for topic in run.topics}


def quoted(run):
    return " ".join(sentence.quote for topic in run.topics for sentence in topic.sentences)


@on_sqlite
async def test_one_declared_address_hides_no_later_post_and_an_old_page_is_not_news(room, site):
    canonical, old = '<link rel="canonical" href="/first">', '<meta name="date" content="2019-10-15">'
    site.routes = {
        "/feed": feed((FERRY, "/first")),
        "/first": page(story(head=canonical)),
        "/second": page(story(ORCHARD, ORCHARD_TEXT, head=canonical)),
        "/old": page(story("Lighthouse is sold", "The lighthouse has been sold to a painter. " * 9, head=old)),
    }
    await room.approve(await room.draft(room.today - timedelta(1)))
    site.routes["/feed"] = feed((ORCHARD, "/second"), ("Lighthouse is sold", "/old"), (FERRY, "/first"))
    draft = await room.draft()
    assert cited(draft) == {ORCHARD: (f"{site.url}/second",)}
    assert [each.published.year for each in draft.candidates if each.published] == [2019]


@on_sqlite
async def test_a_reread_takes_the_correction_and_an_outage_keeps_it(room, site):
    url, corrected = f"{site.url}/ferry", "Harbour board restores the evening ferry"
    site.routes = {"/feed": feed((FERRY, "/ferry", FERRY_TEXT)), "/ferry": page(story())}
    assert cited(await room.draft()) == {FERRY: (url,)}

    site.routes["/ferry"] = page(story(corrected, FERRY_TEXT.replace("night ferry", "evening ferry")))
    second = await room.revise(reread=[url])
    assert (cited(second), "evening ferry" in quoted(second)) == ({corrected: (url,)}, True)

    site.routes["/ferry"] = Reply(status=503, headers={"Retry-After": "3600"})
    third = await room.revise(reread=[url])
    assert (third.topics, site.hits["/ferry"]) == (second.topics, 3)
    assert any("could not be read again" in note for note in third.notes)


@on_sqlite
async def test_the_feeds_old_text_does_not_stand_in_for_a_page_that_has_been_removed(room, site):
    site.routes = {"/feed": feed((FERRY, "/ferry", FERRY_TEXT)), "/ferry": page(story())}
    assert (await room.draft()).topics
    site.routes["/ferry"] = Reply(status=410)
    assert not (await room.revise(reread=[f"{site.url}/ferry"])).topics


async def test_a_feed_of_which_no_article_can_be_read_is_not_healthy_until_one_can(room, site):
    site.routes = {"/feed": feed((FERRY, "/ferry"), (ORCHARD, "/orchard")), "/ferry": page(html("Loading"))}
    (source,) = (await room.draft(room.today - timedelta(1))).sources
    record = (await room.database.read(source_records, "coast"))[site.feed]
    async with Web() as web, Pool(size=1) as pool:
        found = await Checkups(room.workspace, None, web, pool).findings(Checkup(part="sources", subject="coast"))
    assert (source.health, record.health, [each.state for each in found]) == ("error", "error", ["fault", "warning"])
    assert all("no article could be read" in why for why in (source.error, record.last_error, found[1].detail))

    site.routes["/ferry"] = page(story())
    (source,) = (await room.draft()).sources
    assert (source.health, (await room.database.read(source_records, "coast"))[site.feed].health) == ("ok", "ok")


@on_sqlite
async def test_one_dead_link_on_a_quiet_day_is_only_a_warning(room, site):
    site.routes = {"/feed": feed((FERRY, "/ferry")), "/ferry": page(story())}
    await room.approve(await room.draft(room.today - timedelta(1)))
    site.routes["/feed"] = feed((ORCHARD, "/orchard"), (FERRY, "/ferry"))
    (source,) = (await room.draft()).sources
    assert (source.health, "404" in source.warnings[-1]) == ("ok", True)


@on_sqlite
@pytest.mark.thorough
async def test_a_page_that_kills_its_parser_costs_that_page_alone(room, site, monkeypatch):
    monkeypatch.setattr("activities.web.links.read_visit", pool_jobs.die_if_told)
    site.routes = {
        "/feed": feed((FERRY, "/ferry"), (ORCHARD, "/orchard")),
        "/ferry": page(story()),
        "/orchard": page(html("poison")),
    }
    assert list(cited(await room.draft())) == [FERRY]


@on_sqlite
@pytest.mark.thorough
async def test_more_evidence_tries_again_a_page_whose_parser_was_killed(room, site, monkeypatch, tmp_path):
    (mark := tmp_path / "killing").touch()
    monkeypatch.setattr(
        "activities.edition.nodes.pages.extraction.read_article", partial(pool_jobs.die_while_marked, mark)
    )
    site.routes = {
        "/feed": feed((FERRY, "/ferry"), (ORCHARD, "/orchard", ORCHARD_TEXT)),
        "/ferry": page(story()),
    }
    draft = await room.draft()
    assert list(cited(draft)) == [ORCHARD]
    mark.unlink()
    await room.answer(draft, "more-evidence")
    assert set(cited(await room.rested())) == {FERRY, ORCHARD}
