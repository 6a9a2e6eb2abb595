"""The arguments of `audit`, `metrics` and `prune`, and what they say when there is nothing to tell."""

import pytest

from nightdesk.acts import editions
from store.runs import find_run
from tests.workflows.newsroom import on_sqlite


def test_a_workspace_where_nothing_has_run_has_no_data_and_is_left_empty(shell):
    assert shell("metrics").stdout.count("no data") == 8
    found = shell.json("metrics", "--since", "2026-02-27", "--until", "2026-03-01")
    assert (found["completion"], found["review_seconds_median"]) == ({"count": 0, "of": 0, "rate": None}, None)
    assert [each["day"] for each in found["days"]] == ["2026-02-27", "2026-02-28", "2026-03-01"]
    assert list(shell.home.iterdir()) == []


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["metrics", "--since", "yesterday"], "not a date"),
        (["metrics", "--since", "2026-03-02", "--until", "2026-03-01"], "is after"),
        (["metrics", "--since", "1970-01-01"], "limit of 3,660 days"),
        (["metrics", "caost"], "no such domain"),
        (["audit", "coast-2026-03-01"], "no such run"),
        (["prune", "caost"], "no such domain"),
        (["prune", "--days", "0"], "--days"),
    ],
)
def test_bad_arguments_are_named(shell, words, cause):
    assert cause in shell(*words, status=2).stderr


@on_sqlite
def test_prune_follows_the_policy_unless_told_otherwise(embedded, policy, database, clock, today, edition):
    clock.advance(days=-10)
    with database.writing() as tx:
        editions.cancel(tx, find_run(tx, editions.start(tx, "coast", today).id), "editor")
    assert "nothing older than 90 days" in embedded("prune").stdout
    assert "Nothing of it is published" in embedded("audit", edition).stdout
    policy.set(retention={"page_days": " Forever"})
    assert "kept forever" in embedded("prune").stdout
    assert "would prune 0 pages" in embedded("prune", "--days", "9", "--dry-run").stdout
    policy.set(retention={"page_days": "9 weeks"})
    assert "a number of days from 1 to 36500, or forever" in embedded("prune", status=2).stderr
    policy.set(retention={"page_days": "9"})
    assert [each["edition"] for each in embedded.json("prune", "coast")["editions"]] == [edition]
    assert embedded.json("prune")["editions"] == []
