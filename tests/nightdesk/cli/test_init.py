"""From a site's address to its feed."""

import pytest

from nightdesk.acts.policies import history
from store.schema import open_database
from store.workspace import Workspace
from tests.support.server import Reply, Server

FEED = Reply(b"<rss><channel><item><title>One</title><link>/one</link></item></channel></rss>")
SITEMAP = Reply(b"<urlset><url><loc>/one</loc><lastmod>2026-03-02</lastmod></url></urlset>")


def page(markup=""):
    return Reply(f"<!doctype html><html><head>{markup}</head><body></body></html>".encode())


def naming(*paths):
    return page("".join(f'<link rel="Alternate" type="application/rss+xml" href="{path}">' for path in paths))


@pytest.mark.parametrize(
    ("routes", "found"),
    [
        ({"/port": FEED}, "/port"),
        (
            {"/port": naming("/comments/feed/", "dead", "all.xml"), "/comments/feed/": FEED, "/all.xml": FEED},
            "/all.xml",
        ),
        ({"/port": page('<a href="/x/rss">RSS</a>'), "/x/rss": FEED}, "/x/rss"),
        ({"/port": page(), "/port/feed": page(), "/port/index.xml": FEED, "/feed": FEED}, "/port/index.xml"),
        ({"/port": page(), "/robots.txt": Reply(b"Sitemap: /news-map.xml"), "/news-map.xml": SITEMAP}, "/news-map.xml"),
        ({"/port": Reply(status=503)}, "/port"),
    ],
    ids=["a feed", "named", "linked", "in a usual place", "a news sitemap", "out of reach"],
)
def test_init_lists_the_feed_that_an_address_leads_to(shell, routes, found):
    with Server(routes) as site:
        assert shell.json("init", "coast", "--source", f"{site.url}/port")["sources"] == [site.url + found]


def test_a_page_with_no_feed_is_refused_unless_it_is_wanted_as_given(shell):
    with Server({"/": page()}) as site:
        assert "no feed was found" in shell("init", "coast", "--source", site.url, status=2).stderr
        asked = len(site.requests)
        assert "allow_private_hosts" in shell("init", "coast", "--source", site.url, "--as-given").stderr
        assert len(site.requests) == asked


def test_no_feed_of_a_broken_opml_file_is_lost(shell):
    entries = [
        '<!-- <outline xmlUrl="https://news.example/dropped"/> -->',
        '<outline text="The 12" <b>single</b>?>" xmlUrl="https://news.example/a"/>',
        "<outline XMLURL = 'feed://news.example/b c'/>",
        '<outline xmlUrl="feed:https://news.example/d"/>',
        *(f'<outline xmlUrl="https://news.example/{n}">' for n in range(300)),
    ]
    (shell.home / "feeds.opml").write_text(f"<opml><body>{''.join(entries)}")
    found = shell.json("init", "coast", "--opml", shell.home / "feeds.opml")["sources"]
    assert found[:3] == ["https://news.example/a", "http://news.example/b%20c", "https://news.example/d"]
    assert len(found) == 303


def test_a_new_domain_is_on_record_without_its_password_and_only_if_it_was_made(shell):
    (shell.home / "domains").mkdir()
    (shell.home / "domains/blocked").write_text("A file is in the way.")
    shell("init", "blocked", "--source", "https://news.example/feed", "--as-given", status=2)
    shell("init", "coast", "--source", "https://news.example/feed?token=tulip", "--as-given")

    with open_database(Workspace()).reading() as tx:
        acts = [(each.act, each.via, each.detail) for name in ("blocked", "coast") for each in history(tx, name)]
    assert acts == [("create-domain", "command", "added https://news.example/feed?token=***")]
