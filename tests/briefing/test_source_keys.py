import pytest

from briefing.failure import BadInput, RetryBudget
from briefing.policy import Policy
from briefing.policy.file import parse_policy
from store.source_kinds import installed_source_kinds
from store.target_kinds import installed_kinds


def with_keys(line):
    text = f"sources:\n  - url: https://news.example/\n    {line}\n"
    return parse_policy(text.encode(), "p", installed_kinds(), installed_source_kinds())


def test_a_source_reads_back_as_it_was_stored():
    policy = with_keys("headers_env: {X-Key: FEED_KEY}\n    select: {item: li.story}")
    assert Policy.model_validate_json(policy.model_dump_json()).sources == policy.sources
    assert policy.sources[0].headers_env == (("X-Key", "FEED_KEY"),)


def test_a_source_without_the_newer_keys_has_the_fingerprint_that_stored_runs_know_it_by():
    (source,) = with_keys("fallback: https://mirror.example/").sources
    assert set(source.as_read.model_dump()) == {"url", "timezone", "weight", "select", "headers_env", "poll_minutes"}


def test_searches_on_one_server_are_different_sources():
    queries = ["C++ & R", "C & R", "潮汐\n發電"]
    policy = Policy(sources=[{"url": "https://search.example/?language=en", "search": each} for each in queries])
    assert [source.name.removeprefix("https://search.example/?language=en&q=") for source in policy.sources] == [
        "C%2B%2B+%26+R",
        "C+%26+R",
        "潮汐+發電",
    ]


@pytest.mark.parametrize("form", ["'{}'", "{{url: '{}'}}"])
def test_a_fallbacks_password_is_not_stored(form):
    policy = with_keys("fallback: " + form.format("https://mirror.example/feed?token=s3cret"))
    assert policy.written == {policy.every_source[1].url: "https://mirror.example/feed?token=s3cret"}
    assert "s3cret" not in policy.model_dump_json()


def test_the_retry_budget_is_the_policys():
    assert with_keys("weight: 1").retry.budget == RetryBudget()
    keys = "max_attempts: 5, initial_interval_sec: 2, backoff_factor: 3, max_interval_sec: 20, jitter: false"
    budget = with_keys(f"weight: 1\nretry: {{{keys}}}").retry.budget
    assert [budget.pause(attempt, jitter=0.9) for attempt in range(1, 6)] == [2, 6, 18, 20, None]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        (
            "headers_env: {Authorization: Bearer s3cret}",
            "Authorization should have the name of an environment variable",
        ),
        ("headers_env: s3cret", "should give each header's name and its variable"),
        ("headers_env: {user-agent: BROWSER}", "user-agent is set by Nightdesk itself"),
        ("select: {item: 'li >'}", "select.item: 'li >' is not a CSS selector"),
        ("select: {item: 'a::attr(href)'}", "is not a CSS selector"),
        ("select: {item: 'svg|a'}", "is not a CSS selector"),
        ("select: {title: h2}", "select.item: is required"),
        ("kind: gopher", "sources[1]: the kind 'gopher' is not installed. These are: arxiv, feed, list, searxng"),
        ("kind: arxiv", "the kind 'arxiv' needs `search`"),
        ("kind: list", "the kind 'list' needs `select`"),
        ("kind: feed\n    search: tides", "the kind 'feed' takes no `search`"),
        ("search: tides\n    select: {item: li}", "takes search or select, not both"),
        ("kind: feed\n    select: {item: li}", "the kind 'feed' takes no `select`"),
        ("search: ' '", "sources[1].search:"),
        (f"search: {'潮' * 700}", "together longer than 2,000 bytes"),
        ("serach: tides", "did you mean search?"),
        ("fallback: https://news.example/", "is its own fallback"),
        ("fallback: {url: 'https://ed:s3cret@a.example/', kind: searxng}", "sources[1].fallback: the kind 'searxng'"),
        ("weight: 1\nretry: {max_attempts: 0}", "retry.max_attempts: should be greater than or equal to 1"),
        ("weight: 1\nretry: {initial_interval_sec: 60}", "above max_interval_sec, which is 30"),
        ("poll_minutes: 1", "greater than or equal to 5"),
        ("weight:\xa02\n    timezone: UTC", "line 3 has a no-break space"),
        ("weight：2", "line 3 has a full-width colon"),
        ("\u3000weight: 2", "it has a full-width space"),
    ],
)
def test_a_bad_key_is_explained_without_repeating_a_secret(line, cause):
    with pytest.raises(BadInput) as caught:
        with_keys(line)
    assert (cause in str(caught.value), "s3cret" in str(caught.value)) == (True, False), caught.value
