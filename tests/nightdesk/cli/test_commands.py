"""The commands against a server and a worker of their own: what they print, and how they exit."""

import json
import signal
import socket
import subprocess

import pytest

from tests.support.server import Reply
from tests.support.terminal import Terminal
from tests.support.waiting import eventually


@pytest.fixture
def desk(served):
    return served


@pytest.mark.thorough
def test_a_day_at_the_desk(desk, hook, edition):
    started = desk("run", "coast")
    assert "discover_candidates" in started.stderr
    draft = desk.json("show", edition)
    assert set(draft) >= {"run_id", "workflow_id", "status", "revision", "sources", "candidates", "effects", "gaps"}
    assert draft["candidates"][0]["published"] == f"{draft['date']}T00:00:00Z"
    token = draft["review"]["token"]
    assert f"approve --token {token}" in started.stdout
    assert [run["review"]["token"] for run in desk.json("list", "--status", "waiting_for_human")] == [token]

    assert desk.json("review", edition, "approve", "--token", "wrong", status=3)["status"] == "WAITING_FOR_HUMAN"
    assert "--token" in desk("review", edition, "approve", status=2).stderr
    published = desk.json("review", draft["run_id"], "approve", "--token", token, "--reviewer", "night editor")

    assert (published["status"], published["reviews"][0]["reviewer"]) == ("COMPLETED", "night editor")
    assert "approved by night editor" in desk("review", edition, "reject", "--token", token, status=3).stderr
    assert "already ended" in desk("cancel", edition, status=3).stderr
    assert (desk.json("run", "coast")["run_id"], len(hook.received)) == (draft["run_id"], 1)


def test_a_failed_run_exits_with_1_and_is_still_printed_and_shown(desk, outlets, edition):
    for outlet in outlets:
        outlet.routes["/feed"] = Reply(status=404)
    failed = desk("run", "coast", "--json", status=1)
    assert (json.loads(failed.stdout)["status"], "no source could be read" in failed.stderr) == ("FAILED", True)
    assert outlets[0].feed in desk("show", edition).stdout


@pytest.mark.thorough
def test_the_temporal_program_cancels_and_approves(desk, temporal_cli, edition, hook):
    def temporal(*words):
        subprocess.run([temporal_cli, "workflow", *words, "-w", edition], check=True, capture_output=True)

    desk("run", "coast")
    temporal("cancel")
    desk.until(edition, "CANCELLED")
    approval = {"token": desk.json("run", "coast")["review"]["token"], "action": "approve", "reviewer": "editor"}
    temporal("signal", "--name", "review", "--input", json.dumps(approval))
    assert (desk.until(edition, "COMPLETED")["run_id"], len(hook.received)) == (f"{edition}.2", 1)


@pytest.mark.thorough
def test_a_person_settles_a_delivery_that_cannot_be_known(desk, policy, hook, edition):
    policy.set(review={"mode": "optional"}, targets=[policy.hook])
    hook.faults = ["lose the reply"]
    (unknown,) = desk.json("run", "coast")["effects"]
    assert f"effects resolve {unknown['key']}" in desk("show", edition).stdout
    resent = desk.json("effects", "resolve", unknown["key"], "resend")
    assert (resent["status"], resent["effects"][0]["status"]) == ("COMPLETED_PARTIAL", "COMMITTED")
    assert "not UNKNOWN" in desk("effects", "resolve", unknown["key"], "resend", status=3).stderr
    assert hook.keys == [unknown["key"]] * 2


@pytest.mark.thorough
def test_at_a_terminal_review_shows_the_evidence_and_asks(desk, edition, hook):
    topic = desk.json("run", "coast")["topics"][0]
    with Terminal() as terminal:
        reviewing = desk.spawn("starter.py", "review", edition, **terminal.streams)
        shown = " ".join(terminal.read_until("[l]ater?").split())
        assert all(each["quote"] in shown and each["url"] in shown for each in topic["sentences"])
        terminal.type("yes please")
        terminal.read_until("Type a, r, m or l.")
        assert hook.received == []
        terminal.type("a")
        terminal.read_until("COMPLETED")
        assert (reviewing.wait(), len(hook.received)) == (0, 1)


@pytest.mark.thorough
def test_sync_warns_until_a_worker_runs_and_a_worker_stops_cleanly(client, policy):
    policy.set(schedule="17 9 29 2 *")
    assert "no worker is running" in client("schedule", "sync").stderr
    worker = client.spawn("starter.py", "worker")
    eventually(lambda: "Ctrl-C stops it" in client.log.read_text())
    synced = client("schedule", "sync", "--json")
    assert (synced.stderr, json.loads(synced.stdout)[0]["schedule_id"]) == ("", "nightdesk-coast")
    worker.send_signal(signal.SIGTERM)
    assert (worker.wait(), "Traceback" in client.log.read_text()) == (0, False)


def test_with_temporal_away_changes_are_kept_and_a_cancel_holds(embedded, monkeypatch, edition):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        monkeypatch.setenv("TEMPORAL_ADDRESS", f"127.0.0.1:{deaf.getsockname()[1]}")
        started = embedded("run", "coast", "--json", status=1)
        assert ("cannot reach Temporal" in started.stderr, json.loads(started.stdout)["status"]) == (True, "CREATED")
        assert embedded.json("cancel", edition)["status"] == "CANCELLED"


def test_a_namespace_that_does_not_exist_is_named(client, monkeypatch):
    monkeypatch.setenv("TEMPORAL_NAMESPACE", "mistyped")
    assert "mistyped" in client("run", "coast", status=1).stderr


@pytest.mark.thorough
def test_an_editor_edits_corrects_and_sees_what_that_cost(desk, outlets, edition, hook):
    token = desk.json("run", "coast")["review"]["token"]
    edit = ("review", edition, "edit", "--token", token)
    for words, cause in [
        (["--title", "No topic"], "in which topic"),
        (["--topic", "1"], "say what to change"),
        (["--topic", "9", "--drop"], "no topic '9'"),
        (["--topic", "1", "--title", "  "], "some text"),
        (["--topic", "1", "--sentence", "99", "--drop"], "no sentence 99"),
        (["--topic", "1", "--text", "Words."], "number of the sentence"),
        (["--topic", "1", "--drop", "--title", "Both"], "in any other way"),
        (["--topic", "1", "--swap", "nothing"], "was left out"),
    ]:
        assert cause in desk(*edit, *words, status=2).stderr
    edited = desk.json(*edit, "--topic", "2", "--title", "Mine", "--position", "1")
    assert (edited["revision"], edited["topics"][0]["title"]) == (2, "Mine")
    assert "edited" in desk("review", edition, "approve", "--token", token, status=3).stderr
    desk("review", edition, "approve", "--token", edited["review"]["token"])

    assert "neither an article nor a feed" in desk("revise", edition, "--drop-url", f"{hook.url}/x", status=2).stderr
    corrected = desk("revise", edition, "--drop-url", f"{outlets[0].url}/tidal-array?utm_source=mail").stdout
    assert f"a correction of {edition}.1" in corrected
    assert "resolve_sources (8 of 8 steps reused)" in corrected
    assert "1. Mine" in corrected

    assert f"dropped {outlets[0].url}/tidal-array  (--undo 3)" in desk("changes", edition).stdout
    desk("cancel", edition)
    assert f"--restore {edition}.2" in desk("changes", edition).stdout
    (event,) = desk.json("events", edition, "regatta")["events"]
    assert event["topic"]["sentences"][0]["text"] in desk("events", edition, "regatta").stdout
    again = desk("review", edition, "edit", "--promote", event["id"]).stdout
    assert (f"{edition}.3" in again, f"4. {event['title']}" in again) == (True, True)
