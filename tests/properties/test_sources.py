"""What a publisher writes is what is read, and damage gives an explanation and never a crash."""

import json
from contextlib import suppress
from datetime import UTC, datetime, timedelta, timezone
from email.utils import format_datetime
from io import BytesIO
from xml.sax.saxutils import escape, quoteattr
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given
from hypothesis import strategies as st

from activities.sources.dates import parse_date
from activities.sources.listings import parse_listing
from activities.sources.sitemaps import SitemapIndex
from activities.web.response import Response
from briefing.failure import BadInput, StepError
from briefing.policy.sources import Source
from briefing.sources.identity import canonical_url, identity_keys
from nightdesk.setup.opml import feeds_in_opml
from nightdesk.setup.policy_file import policy_in
from nightdesk.setup.scaffold import policy_of_feeds
from store.values import pack
from store.workspace import Workspace
from tests.support.seeded import damaged, made_of, seeded, seeded_and_costly

SITE = "https://news.example"
OFFSETS = st.integers(-48, 56).map(lambda quarters: timezone(timedelta(minutes=15 * quarters)))
TIMES = st.builds(datetime.fromtimestamp, st.integers(10**9, 4 * 10**9), OFFSETS)
WORDS = st.sampled_from(["Quay", "碼頭", "R&D", "1 < 2", "a > b", '"so"', "it's", "]]>", "é", "🚢", "Vec<T>", "100%"])
TITLES = st.lists(WORDS, min_size=1, max_size=5).map(" ".join)
QUERIES = st.sampled_from(["", "?a=1&copy=2", "?q=%E7%A2%BC", "?a=it%27s", "?a=1;b=2"])
STORIES = st.lists(st.tuples(QUERIES, TITLES, TIMES), min_size=1, max_size=4).map(
    lambda rows: [(f"{SITE}/{n}{query}", title, time) for n, (query, title, time) in enumerate(rows)]
)


def xml(head, entry, tail):
    def write(stories):
        entries = (
            entry.format(url=escape(url), title=escape(title), iso=time.isoformat(), mail=format_datetime(time))
            for url, title, time in stories
        )
        return head + "".join(entries) + tail

    return write


FORMATS = {
    "rss": xml(
        "<rss><channel>",
        "<item><title>{title}</title><link>{url}</link><pubDate>{mail}</pubDate></item>",
        "</channel></rss>",
    ),
    "atom": xml(
        '<feed xmlns="http://www.w3.org/2005/Atom">',
        '<entry><title>{title}</title><link href="{url}"/><published>{iso}</published></entry>',
        "</feed>",
    ),
    "json": lambda stories: json.dumps(
        {"items": [{"url": url, "title": title, "date_published": time.isoformat()} for url, title, time in stories]}
    ),
    "sitemap": xml(
        '<urlset xmlns:n="http://www.google.com/schemas/sitemap-news/0.9">',
        "<url><loc>{url}</loc><n:news><n:title>{title}</n:title>"
        "<n:publication_date>{iso}</n:publication_date></n:news></url>",
        "</urlset>",
    ),
    "list": xml("<ul>", '<li><a href="{url}">{title}</a><time datetime="{iso}"></time></li>', "</ul>"),
}
INDEX = xml("<sitemapindex>", "<sitemap><loc>{url}</loc><lastmod>{iso}</lastmod></sitemap>", "</sitemapindex>")
TWO = [(f"{SITE}/{n}", "Quay & dock", datetime(2026, 3, 2, tzinfo=UTC)) for n in (1, 2)]
DAMAGE = (*"<>&\"'/:[]{}\0\\ ", "", "<![CDATA[", "<!--", "<?", "&#xD800;", "\\ud800", "<x:y>", "//[", ":99999", "<p>")


def read(text, form):
    source = Source(url=f"{SITE}/feed", select={"item": "li"} if form == "list" else None)
    return parse_listing(Response(source.url, "text/xml; charset=utf-8", text.encode(), TWO[0][2]), source)


def stories_in(text, form):
    return [(item.url, item.title, item.published) for item in read(text, form).items]


@seeded
@given(STORIES)
def test_every_format_gives_the_stories_that_were_written(stories):
    for form, write in FORMATS.items():
        assert stories_in(write(stories), form) == stories, form


@seeded
@given(STORIES, st.sampled_from(["rss", "atom", "sitemap"]), st.floats(0, 1))
def test_a_source_that_is_cut_short_never_gives_half_a_link_or_half_a_date(stories, form, share):
    text, times = FORMATS[form](stories), {url: time for url, _, time in stories}
    with suppress(StepError):
        for url, _, time in stories_in(text[: int(share * len(text))], form):
            assert time in (times[url], None)


@pytest.mark.parametrize("form", [*FORMATS, "index"])
@seeded
@given(st.data())
def test_a_damaged_source_can_be_stored_or_is_explained(form, data):
    text = data.draw(damaged(FORMATS.get(form, INDEX)(TWO), *DAMAGE))
    with suppress(StepError):
        if isinstance(listing := read(text, form), SitemapIndex):
            assert all(canonical_url(url) == url for url in listing.parts)
        else:
            assert pack(listing).ref
            assert all(canonical_url(item.url) == item.url and identity_keys(item) for item in listing.items)


@seeded
@given(TIMES, st.sampled_from(["UTC", "Asia/Taipei", "America/New_York"]))
def test_a_time_with_its_offset_is_the_same_in_every_spelling_and_zone(time, zone):
    spellings = (
        time.isoformat(),
        format_datetime(time),
        format_datetime(time.astimezone(UTC), usegmt=True),
        f"{time:%d %B %Y %H:%M:%S %z}",
        f"{time:%Y/%m/%d %H:%M:%S GMT%z}",
        f"{time:%b %d, %Y %I:%M:%S %p %z}",
        f"{time.year}年{time.month}月{time.day}日 {time:%H:%M:%S %z}",
        f"{time.timestamp():.0f}",
    )
    assert {text: parse_date(text, ZoneInfo(zone)) for text in spellings} == dict.fromkeys(spellings, time)


def imported(text):
    """The sources of the policy that `init` writes."""
    data = policy_of_feeds(Workspace(), "coast", feeds_in_opml(BytesIO(text.encode()), "feeds.opml")[0])
    return [source.url for source in policy_in(data).sources]


def opml(feeds):
    outlines = "".join(f"<outline text={quoteattr(name)} xmlUrl={quoteattr(url)}/>" for url, name in feeds)
    return f'<opml><body><!-- <outline xmlUrl="{SITE}/old"/> --><outline text="All">{outlines}</outline></body></opml>'


@seeded_and_costly
@given(st.lists(st.tuples(made_of(*"a/?&='\"#:<>\\碼🚢", "&amp;", "&copy", "-->"), TITLES), min_size=1, max_size=3))
def test_every_feed_of_an_opml_file_reaches_the_policy_as_it_was_written(rows):
    feeds = [(f"{SITE}/{n}{tail}", name) for n, (tail, name) in enumerate(rows)]
    assert imported(opml(feeds)) == [url for url, _ in feeds]


@seeded_and_costly
@given(damaged(opml([(f"{SITE}/a", "A"), (f"{SITE}/b", "B")]), *DAMAGE))
def test_a_damaged_opml_file_gives_web_addresses_or_is_explained(text):
    with suppress(BadInput):
        assert all(map(canonical_url, imported(text)))
