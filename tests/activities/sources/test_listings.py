"""Sitemaps, list pages, and what a feed gives beyond its links."""

import gzip
from datetime import UTC, datetime
from html import escape

import pytest

from activities.sources.listings import parse_listing
from activities.sources.sitemaps import MOST_ITEMS
from activities.web.response import Response
from briefing.failure import StepError
from briefing.policy.sources import Source
from briefing.sources.identity import identity_keys

HOME = "https://news.example"
MONDAY = datetime(2026, 3, 2, 1, tzinfo=UTC)
SPACES = 'xmlns="http://www.sitemaps.org/schemas/sitemap/0.9" xmlns:n="http://www.google.com/schemas/sitemap-news/0.9"'
PARAGRAPH = "The board met on Monday and agreed to buy two electric ferries, which will enter service in three years."


def read(body, **settings):
    source = Source(url=f"{HOME}/list/", timezone="Asia/Taipei", **settings)
    return parse_listing(Response(source.url, "", body if isinstance(body, bytes) else body.encode(), MONDAY), source)


def brief(listing):
    return [(item.url.removeprefix(HOME), item.title, item.published) for item in listing.items]


def urlset(*entries):
    listed = "".join(f"<url>{entry}</url>" for entry in entries)
    return f'\ufeff<?xml version="1.0"?><!-- <rss> --><urlset {SPACES}>{listed}</urlset>'


def news(path, title):
    return (
        f"<loc> {HOME}{path} </loc><lastmod>2026-03-09</lastmod><n:news><n:publication><n:name>Courier</n:name>"
        f"</n:publication><n:publication_date>2026-03-02T09:00</n:publication_date><n:title>{title}</n:title></n:news>"
    )


def rss(*entries):
    listed = "".join(f"<item>{entry}</item>" for entry in entries)
    return f'<rss xmlns:c="http://purl.org/rss/1.0/modules/content/"><channel>{listed}</channel></rss>'


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_a_news_sitemap_gives_its_news_and_not_its_other_pages(pack):
    about = f"<loc>{HOME}/about</loc><lastmod>2026-03-02</lastmod>"
    listing = read(pack(urlset(news("/a?id=1&utm_source=x", "R&D <![CDATA[wins]]>"), about).encode()))
    assert (listing.kind, listing.items[0].publisher) == ("sitemap", "Courier")
    assert brief(listing) == [("/a?id=1", "R&D wins", MONDAY)]


def test_a_plain_sitemap_gives_only_its_newest_dated_pages():
    old = [f"<loc>/{n}</loc><lastmod>2020-01-01</lastmod>" for n in range(MOST_ITEMS)]
    listing = read(urlset(*old, "<loc>/undated</loc>", "<loc>/new</loc><lastmod>2026-03-02T01:00Z</lastmod>"))
    assert (len(listing.items), brief(listing)[0], listing.warnings) == (MOST_ITEMS, ("/new", "", MONDAY), ())
    assert "only the newest" in read(urlset(*old, old[0].replace("/0", "/more"))).warnings[0]


def test_a_sitemap_that_is_cut_short_keeps_its_whole_entries_and_says_so():
    listing = read(urlset(news("/a", "One"), news("/b", "Two"))[:-60])
    assert (brief(listing), "cut short" in listing.warnings[0]) == ([("/a", "One", MONDAY)], True)


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        (urlset("<loc>/a</loc>"), "dates none of its pages"),
        (urlset("<loc>/a</loc>")[:-20], "cut short"),
        (f"<sitemapindex {SPACES}/>", "lists no sitemap"),
        (gzip.compress(bytes(40 * 2**20), 1), "larger than the limit"),
    ],
    ids=range(4),
)
def test_a_sitemap_that_cannot_be_used_is_an_error(body, cause):
    with pytest.raises(StepError, match=cause):
        read(body)


def test_of_an_index_the_recent_parts_for_news_are_read():
    def index(**parts):
        listed = "".join(f"<sitemap><loc>/{k}.xml</loc><lastmod>{v}</lastmod></sitemap>" for k, v in parts.items())
        found = read(f"<sitemapindex {SPACES}>{listed}</sitemapindex>")
        return "".join(url[len(HOME) + 1] for url in found.parts), len(found.warnings)

    assert index(a="2026-03-01", b="2019-01-01", c="2026-03-02") == ("ca", 0)
    assert index(a="2026-03-02", news="2026-03-01") == ("n", 0)
    assert index(**dict.fromkeys("abcdef", "")) == ("fedcb", 1)


PAGE = """<html><head><base href="/press/"><meta property="og:site_name" content="Port Office"></head><body>
<div class="card"><a href="/topics/ships">Ships</a><h2><a href="ferry">Ferries <b>go</b> electric</a></h2> tail
  <time datetime="2026-03-02T09:00">an hour ago</time><p>Two boats.</p></div>
<a href="dredging"><div class="card"><h2>疏浚開始</h2><span class="day">2026年3月2日 09:00</span></div></a>
<div class="card"><h2>Advertisement</h2><a href="#top">Top</a></div></body></html>"""


def test_a_list_page_is_read_by_its_selectors():
    listing = read(PAGE, select={"item": ".card", "date": "time, .day", "summary": "p"})
    assert brief(listing) == [("/press/ferry", "Ferries go electric", MONDAY), ("/press/dredging", "疏浚開始", MONDAY)]
    assert (listing.items[0].summary, listing.items[0].publisher, listing.warnings) == ("Two boats.", "Port Office", ())
    assert brief(read(PAGE, select={"item": "h2 > a"})) == [("/press/ferry", "Ferries go electric", None)]


def test_rows_of_a_list_page_with_one_link_are_several_stories_only_if_each_has_a_date_or_an_anchor():
    def titles(*rows):
        page = "".join(f'<li><a href="{link}">{title}</a><time>{day}</time></li>' for link, title, day in rows)
        return [item.title for item in read(f"<html><body>{page}", select={"item": "li"}).items]

    assert titles(("/a", "", ""), ("/a", "Ferry", ""), ("/a", "More", ""), ("/a#c", "3 comments", "")) == ["Ferry"]
    assert titles(("/a", "Ferry", "2026-03-01"), ("/a", "Quay", "2026-03-01")) == ["Ferry", "Quay"]
    assert titles(("/a#1", "Ferry", ""), ("/a#2", "Quay", "")) == ["Ferry", "Quay"]


def test_what_a_list_page_says_of_another_sites_article_is_secondhand():
    page = '<html><body><a href="/own">Ferry</a><a href="https://gazette.example/quay">Quay</a>'
    assert [item.secondhand for item in read(page, select={"item": "a"}).items] == [False, True]


def test_selectors_that_no_longer_match_are_no_quiet_day():
    with pytest.raises(StepError, match="nothing on the page matches the selector 'article'"):
        read(PAGE, select={"item": "article"})
    assert len(read(PAGE, select={"item": ".card", "title": ".headline", "date": "p"}).warnings) == 2


@pytest.mark.parametrize(
    ("field", "paragraphs", "ending", "is_full"),
    [
        ("c:encoded", 3, "", True),
        ("c:encoded", 3, "<p>The post Ferries appeared first on Courier.</p><figcaption>A boat</figcaption>", True),
        ("c:encoded", 1, "", False),
        ("c:encoded", 3, "<p>The chair then […]</p>", False),
        ("c:encoded", 3, "<p>This post is for paid subscribers</p>", False),
        ("description", 3, "", False),
        ("description", 9, "", True),
        ("description", 9, '<a href="/a">Continue reading</a>', False),
        ("description", 9, '<a href="/a">閱讀全文</a>', False),
    ],
)
def test_a_feeds_full_text_is_told_from_a_teaser(field, paragraphs, ending, is_full):
    html = escape(f"<p>{PARAGRAPH}</p>" * paragraphs + ending)
    (item,) = read(rss(f"<title>Ferries</title><link>/a</link><{field}>{html}</{field}>")).items
    assert item.text.splitlines() == ([PARAGRAPH] * paragraphs if is_full else [])


def test_a_comment_on_another_sites_article_is_not_its_text():
    links = (f"{HOME}/own", "https://one.example/a", "https://two.example/a")
    entries = [f"<link>{link}</link><c:encoded>{PARAGRAPH * 3}</c:encoded>" for link in links]
    assert [bool(item.text) for item in read(rss(*entries)).items] == [True, False, False]


def test_stories_with_one_link_take_their_own_from_their_guids_if_they_can():
    def stories(guid):
        return read(rss(*(f"<title>Story {n}</title><link>/</link>{guid.format(n)}" for n in range(3)))).items

    assert [item.url for item in stories(f"<guid>{HOME}/?p={{}}</guid>")] == [f"{HOME}/?p={n}" for n in range(3)]
    assert len({item.url for item in stories("<guid>story-{}</guid>")}) == 3


def test_a_guid_joins_a_rewritten_story_to_itself_and_never_two_stories():
    def keys(*entries):
        template = "<link>/{0}</link><description>{0}</description><guid>post-7</guid><pubDate>{1} Mar 2026</pubDate>"
        return [set(identity_keys(item)) for item in read(rss(*(template.format(*each) for each in entries))).items]

    (first,), (rewritten,), (next_day,) = keys(("fery", 2)), keys(("ferry", 2)), keys(("bridge", 3))
    assert (bool(first & rewritten), bool(first & next_day)) == (True, False)
    assert set.isdisjoint(*keys(("ferry", 2), ("bridge", 2)))


def test_entries_that_a_feed_loses_are_reported():
    assert read(rss("<link>/a</link>", "<title>No link</title>")).warnings[0].startswith("1 of its 2 entries")
    assert "cut short" in read(rss("<link>/a</link>", "<link>/b</link>")[:-30]).warnings[0]
    assert read(rss("<link>/a</link><title>A <b>stray tag</title>")).warnings == ()
