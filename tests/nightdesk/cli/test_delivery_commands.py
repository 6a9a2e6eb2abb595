"""The commands for what follows an approval, each with a server and worker of its own where it needs them."""

import socket

import pytest

from tests.activities.targets.weblog import Weblog
from tests.support.server import Reply


@pytest.fixture
def desk(served, policy):
    policy.set(review={"mode": "optional"})
    return served


@pytest.mark.thorough
def test_a_mistyped_target_is_repaired_and_retried_from_the_dead_letters(desk, policy, hook, edition):
    answer = hook.answer
    hook.answer = lambda request: Reply(status=404) if request.path == "/hoook" else answer(request)
    policy.set_hook(url=f"{hook.url}/hoook")
    desk("run", "coast")
    (listed,) = desk.json("effects", "list")
    assert (listed["status"], listed["waiting_for"], list(listed["answers"])) == (
        "FAILED",
        "a person",
        ["retry", "drop"],
    )
    assert f"effects retry {listed['key']}" in desk("effects", "list", "coast").stdout
    assert "no such domain" in desk("effects", "list", "cost", status=2).stderr
    (letter,) = desk.json("dlq", "list")
    assert f"dlq retry {letter['id']}" in desk("dlq", "list").stdout

    policy.set_hook(url=f"{hook.url}/hook")
    desk("dlq", "retry", letter["id"])

    assert (hook.keys, desk.json("effects", "list"), desk.json("dlq", "list")) == ([listed["key"]], [], [])
    assert desk.json("dlq", "list", "--all")[0]["outcome"] == "retried"
    assert "not FAILED" in desk("effects", "retry", listed["key"], status=3).stderr
    desk("withdraw", edition)
    assert "Version 3: restored version 1" in desk("rollback", edition).stdout
    assert "1 of 1 editions" in desk("republish", "coast", "--target", "site").stdout
    assert "only a fenced" in desk("republish", "coast", "--target", "hook", status=2).stderr
    assert [each["version"] for each in hook.received] == [1, 2, 3]


def test_withdraw_fails_until_the_text_is_gone(desk, policy, edition):
    desk("run", "coast")
    (desk.home / "site").rename(desk.home / "public")
    assert "site may still have the text" in desk("withdraw", edition, status=1).stderr
    policy.set(targets=[{"id": "site", "kind": "folder", "path": "public"}])
    assert len(desk.json("withdraw", edition)["versions"]) == 2


@pytest.mark.thorough
def test_an_unknown_effect_is_listed_with_its_risks_and_is_never_simply_retried(desk, hook):
    hook.faults = ["lose the reply"]
    desk("run", "coast")
    assert "delivered twice" in desk.json("effects", "list")[0]["answers"]["resend"]
    (letter,) = desk.json("dlq", "list")
    assert "effects resolve" in desk("dlq", "retry", letter["id"], status=3).stderr
    assert "no such dead letter" in desk("dlq", "dismiss", letter["id"], 99, status=2).stderr
    assert desk.json("dlq", "dismiss", letter["id"])[0]["outcome"] == "dismissed"
    assert (desk.json("dlq", "list"), len(desk.json("effects", "list")), len(hook.received)) == ([], 1, 1)


@pytest.mark.thorough
def test_with_nothing_running_resume_withdraw_and_reconcile_do_their_own_delivery(embedded, policy, hook, edition):
    policy.set(review={"mode": "optional"})
    embedded("pause", "--publish")
    assert embedded.json("run", "coast")["status"] == "PUBLISHING"
    assert (embedded.json("resume", "--publish"), embedded.json("show", edition)["status"]) == ([], "COMPLETED")
    file = embedded.home / "backup.db"
    embedded("backup", file)
    embedded("withdraw", edition)
    assert "--replace" in embedded("restore", file, status=2).stderr
    assert embedded.json("restore", file, "--replace")["replaced"]
    assert "reconcile coast --target hook" in embedded("reconcile").stdout
    assert "a date and a version" in embedded("reconcile", "coast", "--target", "hook", "--has", "x:y", status=2).stderr
    assert "hold is lifted" in embedded("reconcile", "coast", "--target", "hook").stdout
    assert [each["kind"] for each in embedded.json("show", edition)["versions"]] == ["published", "withdrawn"]
    assert "no restore" in embedded("reconcile", status=3).stderr
    assert len(hook.received) == 2


def test_a_pause_needs_no_temporal_and_must_name_something(embedded, monkeypatch):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        monkeypatch.setenv("TEMPORAL_ADDRESS", f"127.0.0.1:{deaf.getsockname()[1]}")
        assert "This workspace has: coast" in embedded("pause", "cost", status=2).stderr
        assert "one of" in embedded("pause", status=2).stderr
        assert "one of" in embedded("pause", "coast", "--all", status=2).stderr
        embedded("pause", "coast", "--reason", "a legal query")
        assert "a legal query" in embedded("run", "coast", status=3).stderr
        resumed = embedded("resume", "--all")
        assert ("no such pause" in resumed.stderr, "a legal query" in resumed.stdout) == (True, True)
        assert embedded.json("resume", "coast") == []


@pytest.mark.thorough
def test_a_post_that_a_person_edited_is_overwritten_on_request(client, policy, edition, monkeypatch):
    with Weblog(monkeypatch) as blog:
        policy.set(review={"mode": "optional"}, targets=[{"id": "blog", **blog.settings}])
        client.spawn("starter.py", "worker")
        key = client.json("run", "coast")["effects"][0]["key"]
        assert "not held up" in client("effects", "resolve", key, "overwrite", status=3).stderr
        blog.edit("Puffin")
        client("withdraw", edition)
        client("rollback", edition)
        (listed,) = client.json("effects", "list")
        assert f"effects resolve {listed['key']} overwrite" in client("effects", "list").stdout
        assert "overwrite|drop" in client("dlq", "list").stdout

        client("effects", "resolve", listed["key"], "overwrite")

        assert (client.json("effects", "list"), "Puffin" in blog.public()[0]) == ([], False)
