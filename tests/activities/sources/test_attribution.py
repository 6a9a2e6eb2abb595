"""Whose words an entry has: those of the article's publisher, or of somebody who points to it."""

import json
from base64 import urlsafe_b64encode
from datetime import UTC, datetime
from html import escape

import pytest

from activities.sources.feeds import parse_feed
from activities.web.response import Response
from briefing.policy.sources import Source

HOME, ARTICLE, TITLE = "https://lister.example", "https://courier.example/ferry", "Ferry goes electric"
TEXT = " ".join(["The island ferry will run on batteries from May, its owner told the harbour board."] * 5)
TITLED = f"<title>{TITLE}</title><c:encoded>{TEXT}</c:encoded>"
ENCODED = urlsafe_b64encode(b'\x08\x13"\x1d' + ARTICLE.encode() + b"\xd2\x01\x00").decode().rstrip("=")


def read(body):
    response = Response(f"{HOME}/feed", "", body.encode(), datetime(2026, 3, 2, tzinfo=UTC))
    return parse_feed(response, Source(url=response.url)).items


def rss(*entries, head=""):
    items = "".join(f"<item>{entry}</item>" for entry in entries)
    spaces = (
        'xmlns:c="http://purl.org/rss/1.0/modules/content/" xmlns:f="http://rssnamespace.org/feedburner/ext/1.0" '
        'xmlns:a="http://www.w3.org/2005/Atom"'
    )
    return f"<rss {spaces}><channel><title>Lister</title>{head}{items}</channel></rss>"


def described(link, html):
    return rss(f"<title>{TITLE}</title><link>{link}</link><description>{escape(html)}</description>")


def thrice(entry):
    """Most of the links go to one host, as a publisher's own do."""
    return [entry.replace("/ferry", f"/ferry{n}") for n in ("", 2, 3)]


POINTERS = {
    "a forum's [link]": described("/t/1", f'by <a href="/u/1">one</a> <a href="{ARTICLE}">[link]</a>'),
    "an announced address": described("/t/1", f'<p>Article URL: <a href="{ARTICLE}">{ARTICLE}</a></p>'),
    "a linked headline": described("/river/1", f'<a href="{ARTICLE}">{TITLE}</a> Batteries.'),
    "comments elsewhere": rss(*thrice(f"{TITLED}<link>{ARTICLE}</link><comments>https://forum.example/1</comments>")),
    "a permalink at home": rss(*thrice(f"{TITLED}<link>{ARTICLE}</link><guid>{HOME}/ferry</guid>")),
    "a related page at home": rss(*thrice(f'{TITLED}<link>{ARTICLE}</link><a:link rel="related" href="/ferry"/>')),
    "related": rss(f'{TITLED}<link>/1</link><a:link rel="related" href="{ARTICLE}"/>'),
    "via": rss(f'{TITLED}<link>/1</link><a:link rel="via" href="{ARTICLE}"/>'),
    "members' remarks": rss(*(f"{TITLED}<link>{url}</link><author>{url}</author>" for url in (ARTICLE, HOME))),
    "a site's feed of one other site": rss(*thrice(f"{TITLED}<link>{ARTICLE}</link>"), head=f"<link>{HOME}</link>"),
    "a quoted favourite": rss(
        *thrice(f"<link>{ARTICLE}</link><c:encoded>{escape(f'<blockquote>Yes.</blockquote>{TEXT}')}</c:encoded>")
    ),
    "a thread's enclosed page": rss(
        f'{TITLED}<link>{HOME}/1</link><comments>{HOME}/1</comments><enclosure url="{ARTICLE}" type="text/html"/>'
    ),
    "no sign but the link": rss(f"{TITLED}<link>{ARTICLE}</link>"),
    "a redirect in base 64": described(f"/articles/{ENCODED}", "Batteries."),
    "external_url": json.dumps(
        {"items": [{"url": "/1", "external_url": ARTICLE, "title": TITLE, "content_text": TEXT}]}
    ),
}

OWN = {
    "its site's feed on another host": rss(
        f"{TITLED}<link>{ARTICLE}</link>", head="<link>https://courier.example</link>"
    ),
    "nearly all links to one host": rss(*thrice(f"{TITLED}<link>{ARTICLE}</link>")),
    "an original link": rss(f"{TITLED}<link>/~r/1</link><f:origLink>{ARTICLE}</f:origLink>"),
    "a podcast": rss(f'{TITLED}<link>{ARTICLE}</link><guid>{HOME}/1</guid><enclosure url="/1.mp3" type="audio/mpeg"/>'),
    "a planet's source": rss(
        f'{TITLED}<link>{ARTICLE}</link><source url="https://courier.example/rss">Courier</source>'
    ),
}


@pytest.mark.parametrize("name", POINTERS)
def test_a_pointer_gives_the_article_and_none_of_its_own_words(name):
    item = read(POINTERS[name])[0]
    assert (item.url, item.secondhand, item.text, item.publisher) == (ARTICLE, True, "", "courier.example")


@pytest.mark.parametrize("name", OWN)
def test_a_publishers_text_is_kept_wherever_its_feed_is_served(name):
    item = read(OWN[name])[0]
    assert (item.url, item.secondhand, item.text) == (ARTICLE, False, TEXT)


@pytest.mark.parametrize(
    "more",
    [
        "<comments>https://talk.example/1</comments>",
        '<source url="https://wire.example/rss">Wire</source>',
        '<a:link rel="related" href="https://doi.example/1"/><a:link rel="related" href="/1.pdf"/>',
        '<a:link rel="related" href="https://doi.org/10.5555/1"/>',
        '<enclosure url="https://pictures.example/1" type="text/html"/>',
        '<a:link rel="related" type="application/pdf" href="https://files.example/1.pdf"/>',
        f'<description><a href="{ARTICLE}">{TITLE}</a></description>',
    ],
)
def test_an_article_that_mentions_another_site_stays_its_publishers(more):
    (item,) = read(rss(f"{TITLED}<link>/1</link>{more}"))
    assert (item.url, item.secondhand, item.text) == (f"{HOME}/1", False, TEXT)


def test_an_aggregator_whose_link_hides_the_article_still_names_the_publisher():
    entry = f'<title>{TITLE} - Courier</title><link>/articles/Xy1</link><source url="{ARTICLE}">Courier</source>'
    (item,) = read(rss(entry))
    assert (item.url, item.title, item.publisher, item.secondhand) == (f"{HOME}/articles/Xy1", TITLE, "Courier", True)


def test_what_a_redirector_says_of_another_sites_page_is_secondhand():
    assert read(described(f"/click?url={ARTICLE}", "Batteries."))[0].secondhand
    assert not read(described(f"/click?url={HOME}/ferry", "Batteries."))[0].secondhand


def test_a_forums_own_post_is_read_without_its_replies():
    html = escape(f'<p>{TEXT}</p><a href="{HOME}/t/1">[link]</a>')
    (item,) = read(rss(f"<title>{TITLE}</title><link>/t/1</link><c:encoded>{html}</c:encoded>"))
    assert (item.url, item.secondhand, item.stands_alone) == (f"{HOME}/t/1", False, True)


def test_a_planet_gives_its_authors_whole_articles():
    long = " ".join([TEXT] * 7)
    links = (ARTICLE, "https://gazette.example/quay")
    item, _ = read(rss(*(f"<link>{url}</link><author>{url}</author><c:encoded>{long}</c:encoded>" for url in links)))
    assert (item.secondhand, item.text, item.publisher) == (False, long, "courier.example")


def test_a_feed_at_a_host_for_feeds_is_its_sibling_sites_own():
    link = "https://news.courier.example/ferry"
    (item,) = read(rss(f"{TITLED}<link>{link}</link>", head="<link>https://feeds.courier.example</link>"))
    assert (item.secondhand, item.text) == (False, TEXT)
