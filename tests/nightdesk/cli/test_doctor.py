"""The `doctor` command: its exit status, its output, and what it can still say when a service is away."""

import json
import resource
import socket
import subprocess

import pytest

from tests.workflows.newsroom import on_sqlite


def test_in_a_folder_that_is_no_workspace_it_says_so_and_leaves_nothing(shell):
    assert "Fix: Run this in the workspace" in shell("doctor", status=1).stdout
    assert "no such domain" in shell("doctor", "coast", status=2).stderr
    assert list(shell.home.iterdir()) == []


@on_sqlite
def test_the_embedded_server_needs_a_running_worker_only_for_a_schedule(embedded, policy):
    assert embedded("doctor").stdout.endswith("0 faults, 0 warnings.\n")
    policy.set(schedule="0 6 * * *")
    faults = [each for each in embedded.json("doctor", "coast", status=1) if each["state"] == "fault"]
    assert [(each["part"], each["fix"]) for each in faults] == [
        ("workers", "Keep `nightdesk up` running."),
        ("schedules", "Run `nightdesk schedule sync`."),
    ]


@on_sqlite
def test_with_temporal_and_the_database_away_the_rest_is_still_checked(embedded, monkeypatch):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{closed.getsockname()[1]}"
        monkeypatch.setenv("TEMPORAL_ADDRESS", address)
        monkeypatch.setenv("NIGHTDESK_DATABASE_URL", f"postgresql://desk:hush-now@{address}/news")
        found = embedded.json("doctor", status=1)
    states = {each["part"]: each["state"] for each in found}
    assert states == {"database": "fault", "temporal": "fault"} | dict.fromkeys(
        ("policy", "sources", "models", "targets"), "ok"
    )
    assert "hush-now" not in str(found)


@on_sqlite
@pytest.mark.thorough
def test_a_disk_that_takes_an_empty_file_and_little_more_is_a_fault(embedded, database):
    def leave_little_room():
        resource.setrlimit(resource.RLIMIT_FSIZE, (200_000, 200_000))

    doctor = embedded.spawn("starter.py", "doctor", "--json", stdout=subprocess.PIPE, preexec_fn=leave_little_room)
    faults = {each["subject"]: each for each in json.loads(doctor.communicate()[0]) if each["state"] == "fault"}
    assert ["could not write" in faults[subject]["detail"] for subject in ("disk", "coast site")] == [True, True]
    assert "the disk has room" in faults["connection"]["fix"]
