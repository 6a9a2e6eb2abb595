import subprocess
import sys
from datetime import UTC, datetime

import pytest

from activities.web.extraction import extract_text
from activities.web.pages import declared_url, read_page
from activities.web.response import Response
from activities.web.text import parse_html
from briefing.failure import ErrorClass, StepError

URL = "https://www.news.example/2026/hearing-amp"
NOW = datetime(2026, 3, 2, tzinfo=UTC)


def page(body, content_type="text/html", url=URL):
    return read_page(Response(url, content_type, body if isinstance(body, bytes) else body.encode(), NOW))


def declaring(*hrefs):
    links = "".join(f'<link rel="Canonical" href="{href}">' for href in hrefs)
    return declared_url(parse_html(f"<html><head>{links}</head><body></body></html>"), URL)


def test_a_page_is_known_by_the_address_that_it_was_found_at():
    found = page("<p>Hello</p>", url=f"{URL}?utm_source=rss")
    assert (found.url, found.fetched_at, found.html) == (URL, NOW, "<p>Hello</p>")


@pytest.mark.parametrize(
    ("href", "url"),
    [
        ("hearing?utm_source=amp", "https://www.news.example/2026/hearing"),
        ("https://news.example/hearing", "https://news.example/hearing"),
        ("https://law.news.example/hearing", "https://law.news.example/hearing"),
        ("/?p=12", "https://www.news.example/?p=12"),
    ],
)
def test_a_canonical_link_on_the_same_site_is_its_claim(href, url):
    assert declaring(href) == url


@pytest.mark.parametrize(
    "href",
    ["/", "", "https://fakenews.example/a", "javascript:go()", "http://["],
)
def test_a_canonical_link_to_the_home_page_or_another_site_is_not(href):
    assert declaring(href) is None


def test_two_canonical_links_that_disagree_are_both_ignored():
    assert declaring("/one", "/two") is None


@pytest.mark.parametrize("head", ["", "<head></head>"])
def test_a_canonical_link_planted_in_the_body_is_ignored(head):
    html = f'<html>{head}<body><p>Hi</p><link rel="canonical" href="/planted"></body></html>'
    assert declared_url(parse_html(html), URL) is None


@pytest.mark.parametrize(
    ("content_type", "body"),
    [("image/png", b"\x89PNG"), ("text/html", b"GIF89a\0"), ("application/json", b'{"a": "<html>"}'), ("", b"")],
)
def test_what_is_not_html_is_refused(content_type, body):
    with pytest.raises(StepError, match="not an HTML page") as caught:
        page(body, content_type)
    assert caught.value.failure.error_class == ErrorClass.DETERMINISTIC_VALIDATION


def test_a_mislabelled_page_is_decoded_and_made_safe_to_store():
    found = page('<html><meta charset="big5"><p>公聽\0會\x1b</p>'.encode("big5"), "text/plain")
    assert found.html == '<html><meta charset="big5"><p>公聽會</p>'


def test_nothing_that_a_page_points_to_is_fetched(site):
    for html in (site.url, f'<html><meta http-equiv="refresh" content="0;url={site.url}"><iframe src="{site.url}">'):
        extract_text(page(html))
    assert not site.hits


def test_the_worker_can_read_pages_without_loading_the_extractor():
    check = "import sys, activities.web.pages; sys.exit('trafilatura' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", check]).returncode == 0
