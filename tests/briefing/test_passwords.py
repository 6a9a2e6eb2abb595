"""The public form of a policy's addresses."""

import json

import pytest

from briefing.editorial.subject.filters import Filter
from briefing.failure import BadInput
from briefing.news import Article
from briefing.policy.file import parse_policy
from briefing.policy.passwords import without_passwords, without_passwords_of
from briefing.run.state import NodeResult, SourceHealth
from store.target_kinds import installed_kinds


def parsed(**keys):
    return parse_policy(json.dumps(keys).encode(), "policy.yaml", installed_kinds())


@pytest.mark.parametrize(
    ("written", "public"),
    [
        ("https://kim:hush@news.example/feed", "https://news.example/feed"),
        ("HTTPS://hush@news.example/feed", "HTTPS://news.example/feed"),
        ("https://kim@mail.example:hu@sh@news.example", "https://news.example"),
        ("https://news.example/feed?user=kim&password=hush#top", "https://news.example/feed?user=kim&password=***#top"),
        (
            "https://news.example/feed?user_api_key=hu:sh&auth=hush",
            "https://news.example/feed?user_api_key=***&auth=***",
        ),
        ("https://news.example/feed?token=hush: it failed", "https://news.example/feed?token=***: it failed"),
        ("https://news.example/@kim.rss?author=kim@mail.example&keyword=tides&monkey=1", None),
        ("https://news.example/feed?key=science&sort_key=date&list-key=12: it failed", None),
        ("https://news.example/feed?key=Hush&a_key=hush2", "https://news.example/feed?key=***&a_key=***"),
        (
            "https://news.example/feed?api_key=hush&accessKey=hush",
            "https://news.example/feed?api_key=***&accessKey=***",
        ),
    ],
)
def test_an_address_loses_its_password_and_nothing_else(written, public):
    assert without_passwords(written) == (public or written)
    assert without_passwords(public or written) == (public or written)


def test_no_address_of_a_policy_keeps_its_password():
    names = ("bare", "keyed", "search", "first", "second", "site")
    bare, keyed, search, first, second, site = written = [f"https://kim:hush@{name}.example/" for name in names]
    model = {"name": "a", "base_url": first, "fallback": {"name": "b", "base_url": second}}

    policy = parsed(sources=[bare, {"url": keyed}], evidence={"searxng_url": search}, model=model, site_url=site)

    assert "hush" not in policy.model_dump_json() + repr(policy)
    assert policy.written == {f"https://{name}.example/": url for name, url in zip(names, written, strict=True)}


@pytest.mark.parametrize(
    ("link", "public"),
    [
        ("https://news.example/a?id=7&token=long%2Dsecret", "https://news.example/a?id=7"),
        ("https://news.example/a?t=long-secret&auth=1", "https://news.example/a"),
        ("https://news.example/a?id=1&key=science&token=its-own", None),
        ("urn:story:7", None),
    ],
)
def test_a_link_loses_the_passwords_of_its_feed_and_nothing_else(link, public):
    feed = "https://news.example/feed?token=long-secret&auth=1&key=science"
    assert without_passwords_of(feed, link) == (public or link)


def test_one_feed_under_two_accounts_is_two_sources_in_whichever_order():
    kim, lee = (f"https://{user}:hush@mail.example/feed" for user in ("kim", "lee"))

    policy = parsed(sources=[kim, lee, kim])

    assert policy.written == {"https://mail.example/feed": kim, "https://mail.example/feed#2": lee}
    assert [source.url for source in policy.sources] == list(policy.written)
    assert parsed(sources=[lee, kim]).written == policy.written


@pytest.mark.parametrize("start", ["https://kim:hush@", "https://", ""])
@pytest.mark.parametrize("query", ["token=hush&desk=courts", "desk=courts&token=hush"])
def test_a_rule_still_names_a_source_that_has_a_password(start, query):
    rule = f"{start}news.example/feed?{query}"
    source = rule if start else f"https://{rule}"

    policy = parsed(sources=[source], exclude=[rule], review={"low_risk": {"sensitive": [rule]}})

    listed = Article.model_construct(url="https://other.example/story", source=policy.sources[0].url)
    assert Filter(policy.exclude).for_origin(listed)
    assert Filter(policy.review.low_risk.sensitive).for_origin(listed)
    assert "hush" not in policy.model_dump_json()


@pytest.mark.parametrize(
    "url",
    [
        "htps://kim:hush@news.example/feed",
        "https://kim:hush/hush@news.example/feed",
        "https://kim:hush#hush@news.example/feed",
        "https://kim:hush hush@news.example/feed",
        "kim:hush@news.example/feed",
        "news.example/feed?token=hush",
    ],
)
def test_a_mistyped_address_is_named_without_its_password(url):
    with pytest.raises(BadInput, match=r"news\.example/feed") as raised:
        parsed(sources=[url])
    assert "hush" not in str(raised.value)


def test_what_an_earlier_release_stored_is_loaded_without_passwords():
    url, failure = "https://kim:hush@news.example/feed", {"error_class": "transient_io", "detail": "it broke"}
    gap = {"kind": "source_failed", "detail": f"{url}: it broke"}
    stored = {"outcome": "done", "summary": "", "findings": {"gaps": [gap]}, "exhausted": {url: failure}}

    result = NodeResult.model_validate_json(json.dumps(stored))

    assert result.findings.gaps[0].detail == "https://news.example/feed: it broke"
    assert list(result.exhausted) == [SourceHealth(url=url, health="ok").url] == ["https://news.example/feed"]
