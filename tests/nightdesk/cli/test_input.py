"""What people type and save: the right result, or a message that names the cause."""

import re
import socket

import pytest

from store.workspace import Workspace

FEED = "https://example.org/feed.xml"


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["run", "My Domain"], "'My Domain' is not a domain id"),
        (["run", "../coast"], "is not a domain id"),
        (["run", "cost"], "This workspace has: coast"),
        (["run", "coast", "--date", "02/03/2026"], "'02/03/2026' is not a date"),
        (["run", "coast", "--date", "2026-02-30"], "'2026-02-30' is not a date"),
        (["run", "coast", "--date", "9999-12-31"], "is not a date from 1970 to 2999"),
        (["run", "coast", "--date", ""], "'' is not a date"),
        (["show", "coast"], "no such run: 'coast'"),
        (["show", "coast-2026-03-02"], "no such run: coast-2026-03-02"),
        (["cancel", "coast-2026-03-02.7"], "no such run: coast-2026-03-02.7"),
        (["review", "coast-2026-03-02", "aprove"], "'aprove' is not one of"),
        (["list", "--status", "DONE"], "'DONE' is not one of CREATED"),
        (["effects", "resolve", "abc", "drop"], "no such effect: 'abc'"),
        (["init", "coast", "--source", FEED, "--as-given"], "already exists"),
        (["init", "new"], "at least one feed"),
        (["init", "new", "--source", "example.org/feed"], "must start with http://"),
        (["init", "new", "--opml", "missing.opml"], "missing.opml: No such file"),
    ],
    ids=lambda value: " ".join(value) if isinstance(value, list) else "",
)
def test_a_mistake_exits_with_2_and_leaves_nothing_behind(shell, words, cause):
    (path := shell.home / "domains/coast/policy.yaml").parent.mkdir(parents=True)
    path.write_text(f"sources: [{FEED}]")
    result = shell(*words, "--json", status=2)
    assert (cause in result.stderr, result.stdout) == (True, ""), result.stderr
    assert [path.name for path in shell.home.glob("*/*")] == ["coast"]


@pytest.mark.parametrize("url", ["mysql://user:hunter2@host/db", "postgresql://user:hunter2@host:port/db", "hunter2"])
def test_a_bad_database_url_is_explained_without_repeating_it(shell, monkeypatch, url):
    monkeypatch.setenv("NIGHTDESK_DATABASE_URL", url)
    said = shell("list", status=2).stderr
    assert ("NIGHTDESK_DATABASE_URL" in said, "hunter2" in said) == (True, False)


def test_a_database_that_is_away_exits_with_1_and_keeps_its_password(shell, monkeypatch):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        monkeypatch.setenv("NIGHTDESK_DATABASE_URL", f"postgres://user:hunter2@127.0.0.1:{deaf.getsockname()[1]}/db")
        said = shell("list", status=1).stderr
    assert ("cannot use the database" in said, "hunter2" in said) == (True, False)


def test_init_writes_a_policy_that_reads_back_with_every_source(shell):
    awkward = 'https://example.org/a?b="c"&d=%20#e:{f}'
    opml = shell.home / "feeds.opml"
    opml.write_text(
        '<?xml version="1.0" encoding="UTF-16"?><opml><head><title>R&D</title></head><body><outline text="News">'
        f'<outline xmlUrl="{FEED}"/><outline xmlUrl="https://example.org/?a=1&amp;b=2&copy=3"/>'
        '<outline xmlUrl="feed:example"/></outline></body></opml>',
        encoding="utf-16",
    )
    result = shell("init", "2026", "--source", awkward, FEED, "--opml", opml, "--as-given")
    policy = Workspace().read_policy("2026")
    assert [source.url for source in policy.sources] == [awkward, FEED, "https://example.org/?a=1&b=2&copy=3"]
    assert (policy.name, "'feed:example' is not a web address" in result.stderr) == ("2026", True)


def test_every_commented_key_of_a_new_policy_is_valid_once_uncommented(shell):
    shell("init", "coast", "--source", FEED, "--as-given")
    path = Workspace().policy_file("coast")
    path.write_text(re.sub(r"(?m)^( *)# ( *-? ?[a-z_]+:\s)", r"\1\2", path.read_text()))
    policy = Workspace().read_policy("coast")
    assert (policy.schedule, policy.site_url, len(policy.targets)) == ("17 9 * * *", "https://example.org/", 2)
    assert (policy.model.name, len(policy.notify.to), len(policy.notify.escalate_to)) == ("qwen3", 1, 1)
