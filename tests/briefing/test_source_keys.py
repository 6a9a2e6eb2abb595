import pytest

from briefing.failure import BadInput
from briefing.policy import Policy
from briefing.policy.file import parse_policy
from store.target_kinds import installed_kinds


def with_keys(line):
    return parse_policy(f"sources:\n  - url: https://news.example/\n    {line}\n".encode(), "p", installed_kinds())


def test_a_source_reads_back_as_it_was_stored():
    policy = with_keys("headers_env: {X-Key: FEED_KEY}\n    select: {item: li.story}")
    assert Policy.model_validate_json(policy.model_dump_json()).sources == policy.sources
    assert policy.sources[0].headers_env == (("X-Key", "FEED_KEY"),)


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
