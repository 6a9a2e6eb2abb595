from datetime import UTC, datetime, timedelta

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from briefing.news import Item
from briefing.sources.identity import canonical_url, host_of, identity_keys, page_of, url_key

MONDAY = datetime(2026, 3, 2, tzinfo=UTC)


def item(url, **changes):
    usual = {
        "source": "https://news.example/feed",
        "published": MONDAY,
        "summary": "The council met, and heard four witnesses.",
    }
    return Item(url=url, title="Hearing", publisher="News", **usual | changes)


def one_candidate(first, second):
    return bool(set(identity_keys(first)) & set(identity_keys(second)))


@pytest.mark.parametrize(
    ("spelling", "canonical"),
    [
        ("HTTPS://News.Example:443/Hearing#comments", "https://news.example/Hearing"),
        ("http://news.example", "http://news.example/"),
        ("http://news.example/a?utm_source=rss&p=2&fbclid=x&id=7", "http://news.example/a?id=7&p=2"),
        ("http://news.example/a?ref=rss&at_medium=RSS&", "http://news.example/a"),
        ("http://news.example/新聞 稿/%e6%96%b0", "http://news.example/%E6%96%B0%E8%81%9E%20%E7%A8%BF/%E6%96%B0"),
        ("http://bücher.example/a", "http://xn--bcher-kva.example/a"),
        ("http://editor:secret@news.example/a", "http://news.example/a"),
    ],
)
def test_spellings_of_one_page_have_one_canonical_url(spelling, canonical):
    assert canonical_url(spelling) == canonical
    assert url_key(page_of(spelling)) == url_key(canonical)


@pytest.mark.parametrize(
    "url",
    [
        "http://127.0.0.2:8123/hearing",
        "http://[::1]:8123/hearing/",
        "https://www.news.example/read.php?cid=7&galleryId=2&ref=1234&source=court&uid=3",
        "https://news.example/@editor/a+b;c/(d)%2Fe",
        "https://archive.example/2026/https://news.example/a",
        "https://news.example/?z/story/7&page=2",
        "https://news.example/a?empty=&q=%B7s+x&tag=b&tag=a",
    ],
)
def test_whatever_may_select_the_page_is_kept(url):
    assert canonical_url(url) == url


@pytest.mark.parametrize(
    "url", ["", "/a", "javascript:alert(1)", "ftp://news.example/", "http://", "http://a b/", "http://a:x/", "http://["]
)
def test_what_is_not_a_web_address_is_refused(url):
    with pytest.raises(ValueError):  # noqa: PT011 (the wording is urllib's)
        canonical_url(url)


@settings(derandomize=True, database=None, deadline=None, max_examples=300)
@given(st.lists(st.sampled_from([*"/?&=#%+;.@[]|\\ \t~é新a7", "%7e", "%2f", "%25", "..", "utm_source", "ref=rss"])))
def test_a_canonical_url_is_its_own_canonical_url(pieces):
    url = canonical_url("https://news.example/" + "".join(pieces))
    assert canonical_url(url) == url


def test_a_host_keeps_an_unusual_port_and_loses_www():
    assert host_of("https://WWW.News.Example:443/a") == "news.example"
    assert host_of("http://127.0.0.1:8123/a") == "127.0.0.1:8123"


def test_a_corrected_slug_is_the_same_candidate():
    assert one_candidate(item("https://news.example/frist"), item("https://news.example/first"))


def test_a_rewritten_item_at_the_same_address_is_the_same_candidate():
    assert one_candidate(item("https://news.example/a"), item("https://news.example/a?utm_id=1", summary="Updated."))


@pytest.mark.parametrize(
    "change", [{"source": "https://other.example/"}, {"published": MONDAY + timedelta(hours=1)}, {"summary": "Other."}]
)
def test_another_source_date_or_summary_is_another_candidate(change):
    assert not one_candidate(item("https://news.example/a"), item("https://news.example/b", **change))


@pytest.mark.parametrize("lack", [{"published": None}, {"summary": ""}])
def test_an_item_without_a_date_or_summary_is_known_by_its_address_alone(lack):
    assert not one_candidate(item("https://news.example/a", **lack), item("https://news.example/b", **lack))


def test_a_few_words_under_one_date_do_not_make_two_stories_one():
    assert not one_candidate(*(item(f"https://news.example/{n}", summary="Read more here.") for n in range(2)))
