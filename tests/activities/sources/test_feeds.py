import json
from contextlib import suppress
from datetime import UTC, datetime

import pytest
import rfc8785
from hypothesis import given, settings
from hypothesis import strategies as st

from activities.sources.feeds import MAX_SUMMARY_LENGTH, MAX_TITLE_LENGTH, parse_feed
from activities.web.response import Response
from briefing.failure import ErrorClass, StepError
from briefing.news import Item
from briefing.policy.sources import Source

SOURCE = Source(url="https://news.example/feed", timezone="Asia/Taipei")
MONDAY = datetime(2026, 3, 2, 1, tzinfo=UTC)
ATOM = 'xmlns="http://www.w3.org/2005/Atom"'


def listing(body, encoding="utf-8"):
    return parse_feed(Response("https://news.example/moved/feed", "", body.encode(encoding), MONDAY), SOURCE)


def read(body, encoding="utf-8"):
    return listing(body, encoding).items


def rss(*entries):
    items = "".join(f"<item>{entry}</item>" for entry in entries)
    return f'<rss version="2.0"><channel><title>News</title>{items}</channel></rss>'


def titled(title):
    return rss(f"<title>{title}</title><link>/a</link>")


def paths(items):
    return [item.url.removeprefix("https://news.example") for item in items]


FORMATS = {
    "RSS 2.0": rss(
        "<title>Hearing</title><link> https://news.example/a?utm_source=rss </link>"
        "<pubDate>Mon, 02 Mar 2026 09:00:00 CST</pubDate><description>&lt;p&gt;It met.&lt;/p&gt;</description>"
    ),
    "RSS 1.0": """
        <rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#" xmlns="http://purl.org/rss/1.0/"
                 xmlns:d="http://purl.org/dc/elements/1.1/"><channel><title>News</title></channel>
        <item><title>Hearing</title><link>/a</link><d:date>2026-03-02T09:00</d:date><description>It met.</description>
        </item></rdf:RDF>""",
    "Atom": f"""
        <feed {ATOM}><entry><source><title>Elsewhere</title></source>
        <title type="xhtml"><div xmlns="http://www.w3.org/1999/xhtml">He<b>ar</b>ing</div></title>
        <link rel="replies" href="/comments"/><link href="/a"/><content>It met.</content>
        <updated>2026-03-09T01:00:00Z</updated><published>2026-03-02T01:00:00Z</published></entry>
        <title>News</title></feed>""",
    "JSON Feed": """
        {"title": "News", "items": [{"id": 1, "url": "/a", "title": "Hearing", "content_html": "<p>It met.</p>",
                                     "date_published": "2026-03-02T09:00:00+08:00"}]}""",
}


@pytest.mark.parametrize("name", FORMATS)
def test_every_format_gives_the_same_item(name):
    fields = {"title": "Hearing", "publisher": "News", "published": MONDAY, "summary": "It met."}
    assert read(FORMATS[name]) == (Item(url="https://news.example/a", source=SOURCE.url, **fields),)


def test_links_resolve_against_xml_base_and_the_address_after_redirects():
    items = read(
        f'<feed {ATOM}><entry><link href="z"/></entry>'
        '<entry xml:base="/law/"><link xml:base="2026/" href="a"/></entry></feed>'
    )
    assert paths(items) == ["/moved/z", "/law/2026/a"]
    assert items[0].publisher == "news.example"


@pytest.mark.parametrize(
    "feed",
    [
        f'<feed {ATOM}><link rel="self" href="?page=1"/><link rel="next" href="?page=2"/></feed>',
        '<rss xmlns:a="http://www.w3.org/2005/Atom"><channel><a:link rel="next" href="?page=2"/></channel></rss>',
        '<feed xmlns="http://www.w3.org/2005/Atom"><link rel="prev-archive" href="?page=2"/></feed>',
        '{"items": [], "next_url": "?page=2"}',
    ],
)
def test_a_paged_feed_names_its_next_page(feed):
    assert listing(feed).next_page == "https://news.example/moved/feed?page=2"
    assert listing(feed.replace("next", "last").replace("prev", "next")).next_page is None


@pytest.mark.parametrize(
    "links",
    [
        '<link type="application/atom+xml" href="/a.atom"/><link href="/a.x"/><link type="text/html" href="/a"/>',
        '<link type="application/pdf" href="/a.pdf"/><link rel="alternate" href="/a"/>',
        '<link type="application/pdf" href="/a"/>',
        '<link rel="alternate" href=""/><id>https://news.example/a</id>',
        '<content type="text/html" src="/a"/>',
        '<link rel="enclosure" type="audio/mpeg" href="/a"/>',
    ],
)
def test_the_link_is_to_html_if_there_is_one_and_else_to_what_there_is(links):
    assert paths(read(f"<feed {ATOM}><entry>{links}</entry></feed>")) == ["/a"]


@pytest.mark.parametrize(
    "fields",
    [
        "<m:description>It met.</m:description>",
        "<m:group><m:description>It met.</m:description></m:group>",
        '<m:content medium="video"><m:description>It met.</m:description></m:content>',
        '<m:content medium="image"><m:description>A hall.</m:description></m:content><i:subtitle>It met.</i:subtitle>',
        "<summary/><i:summary>It met.</i:summary>",
    ],
)
def test_a_recordings_description_is_its_summary(fields):
    spaces = 'xmlns:m="http://search.yahoo.com/mrss/" xmlns:i="http://www.itunes.com/dtds/podcast-1.0.dtd"'
    assert read(f'<feed {ATOM} {spaces}><entry><link href="/a"/>{fields}</entry></feed>')[0].summary == "It met."


def test_a_feeds_language_settles_its_dates():
    feed = rss("<link>/a</link><pubDate>03/02/2026 09:00</pubDate>")
    assert "day or the month first" in listing(feed.replace("2026", "2025")).warnings[0]
    assert read(feed.replace("<title>", "<language>pt-br</language><title>"))[0].published.month == 2


def test_entries_that_are_anchors_of_one_page_keep_their_anchors():
    feed = rss(
        "<link>/log#v1</link>", "<link>/log</link><guid>https://news.example/log#v2</guid>", "<link>/a#top</link>"
    )
    assert paths(read(feed)) == ["/log#v1", "/log#v2", "/a"]


def test_an_id_stands_in_for_a_link_only_when_it_is_one():
    feed = rss(
        "<guid>https://news.example/a</guid>",
        '<guid isPermaLink="false">https://news.example/b</guid>',
        "<guid>1234</guid>",
    )
    assert paths(read(feed)) == ["/a"]


@pytest.mark.parametrize(
    ("written", "plain"),
    [
        ("<![CDATA[A <em>limited</em>\n say<script>alert(1)</script>]]>", "A limited say"),
        ("<![CDATA[<p>One</p><p>Two<br>three</p>]]>", "One Two three"),
        ("One<br>two", "One two"),
        ("The city&amp;#8217;s R&amp;amp;D", "The city’s R&D"),
        ("Errors &lt; 2% and uptime &gt; 99%", "Errors < 2% and uptime > 99%"),
        ("Why Vec&lt;T&gt; beats &lt;dialog&gt;", "Why Vec<T> beats <dialog>"),
        ("AT&T &mdash; caf&eacute;&nbsp;& 1 < 2", "AT&T — café & 1 < 2"),
        ("Be\x00ll\x07&#8; rings", "Bell rings"),
    ],
)
def test_titles_become_plain_text(written, plain):
    assert read(titled(written))[0].title == plain


def test_an_untitled_undated_note_is_kept():
    (item,) = read(rss("<link>/a</link><description>Just a note.</description><pubDate>soon</pubDate>"))
    assert (item.title, item.published) == ("Just a note.", None)


def test_long_text_is_shortened():
    (item,) = read(rss(f"<link>/a</link><title>{'長' * 900}</title><description>{'words ' * 900}</description>"))
    assert item.title == "長" * (MAX_TITLE_LENGTH - 1) + "…"
    assert item.summary.endswith(" words…")
    assert len(item.summary) <= MAX_SUMMARY_LENGTH


def test_json_escapes_cannot_smuggle_in_what_cannot_be_stored():
    (item,) = read(json.dumps({"title": "N\0ews", "items": [{"url": "/a\ud800", "title": "A\0\ud800\x1b\uffffB"}]}))
    assert (item.publisher, item.url, item.title) == ("News", "https://news.example/a", "AB")


@pytest.mark.parametrize(
    ("label", "codec", "title"),
    [("big5", "cp950", "恒春公聽會"), ("gb2312", "gbk", "朱镕基"), ("iso-8859-1", "cp1252", "“Café”"), ("utf-16",) * 3],
)
def test_the_declared_encoding_is_read_as_browsers_read_it(label, codec, title):
    assert read(f'<?xml version="1.0" encoding="{label}"?>{titled(title)}', codec)[0].title == title


@pytest.mark.parametrize(
    "bad",
    [
        "<title>No link</title>",
        "<link>javascript:alert(1)</link>",
        "<link>http://[broken</link>",
        "<description></p></p></p></p></description>",
        "<description><p><b>Never closed</description>",
        "<undeclared:tag a=b>",
    ],
)
def test_a_bad_entry_costs_that_entry_alone(bad):
    assert paths(read(rss("<link>/a</link>", bad, "<link>/b?id=7&amp;p=2</link>"))) == ["/a", "/b?id=7&p=2"]


def test_a_bad_json_entry_costs_that_entry_alone():
    entries = [None, 7, {"url": ["/x"]}, {"url": "/a", "title": {}, "date_published": 3}]
    assert paths(read(json.dumps({"items": entries}))) == ["/a"]


def test_noise_around_a_feed_and_bare_ampersands_are_forgiven():
    feed = f"<b>Warning</b>: line 3\n<?xml version='1.0'?>{rss('<link>/a?id=7&copy=2&p=1</link>')}<script>x</script>"
    assert paths(read(feed)) == ["/a?copy=2&id=7&p=1"]


def test_a_feed_that_is_cut_short_gives_the_fields_that_arrived_whole():
    feed = rss("<link>/a</link>", "<link>/hearing</link><description>It met.</description>")
    assert paths(read(feed[: feed.index("ring")])) == ["/a"]
    assert paths(read(feed[: feed.index("met")])) == ["/a", "/hearing"]


@pytest.mark.parametrize("feed", [rss(), f"<feed {ATOM}/>", '{"items": []}', rss() + "\nServed in 3 ms"])
def test_a_feed_with_no_entries_is_a_quiet_day(feed):
    assert read(feed) == ()


@pytest.mark.parametrize(
    ("body", "detail"),
    [
        ("<!doctype html><title>Consent</title>", "an HTML page, not a feed"),
        (f"<html><body><pre>{titled('An example')}</pre></body></html>", "an HTML page, not a feed"),
        ("", "empty"),
        ("\x00\x01 garbage", "not an RSS, Atom or JSON feed"),
        ("<error>Denied</error>", "not an RSS, Atom or JSON feed"),
        ('{"error": "denied"}', "not a JSON Feed"),
        ('{"items": ' + "[" * 5_000, "nested too deep"),
        ("<rss><channel><title>Ne", "broken or cut short"),
        (rss("<title>No link</title>"), "none of the feed's entries"),
    ],
    ids=lambda text: text[:20],
)
def test_anything_else_is_an_error_that_says_what_came(body, detail):
    with pytest.raises(StepError, match=detail) as caught:
        read(body)
    assert caught.value.failure.error_class == ErrorClass.DETERMINISTIC_VALIDATION


def test_a_body_that_is_an_address_is_not_fetched(site):
    with pytest.raises(StepError):
        read(f"{site.url}/feed")
    assert not site.hits


def test_a_feed_with_a_doctype_is_read_and_its_dtd_is_not(site):
    doctype = f'<!DOCTYPE rss PUBLIC "-//Netscape Communications//DTD RSS 0.91//EN" "{site.url}/rss.dtd">'
    assert read(doctype + titled("Caf&eacute;"))[0].title == "Café"
    assert not site.hits


def test_an_entity_bomb_is_not_expanded():
    entities = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(9))
    assert read(f'<!DOCTYPE rss [<!ENTITY e0 "ha">{entities}]>{titled("&e9; &e0;")}')[0].title == "&e9; &e0;"


def test_external_entities_are_not_read(site, tmp_path):
    (secret := tmp_path / "secret").write_text("hidden")
    entities = f'<!ENTITY file SYSTEM "{secret.as_uri()}"><!ENTITY % remote SYSTEM "{site.url}/dtd">%remote;'
    assert read(f"<!DOCTYPE rss [{entities}]>{titled('&file;')}")[0].title == "&file;"
    assert not site.hits


DAMAGE = [
    *"<>&\"'/:{}\0",
    "<item>",
    "</item>",
    "<![CDATA[",
    "]]>",
    "<!--",
    "<?",
    "&#0;",
    "&#xD800;",
    "\\ud800",
    "<x:y>",
]


@settings(derandomize=True, database=None, deadline=None, max_examples=400)
@given(st.sampled_from(list(FORMATS.values())), st.lists(st.tuples(st.integers(0, 450), st.sampled_from(DAMAGE))))
def test_a_damaged_feed_gives_storable_items_or_an_explanation(feed, damage):
    for place, piece in damage:
        feed = feed[:place] + piece + feed[place:]
    with suppress(StepError):
        for item in read(feed):
            assert item.url.startswith(("http://", "https://"))
            assert b"\\u00" not in rfc8785.dumps(item.model_dump(mode="json"))
