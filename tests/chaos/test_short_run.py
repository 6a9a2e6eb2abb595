"""The harness as `make chaos` runs it, on a few cases."""

import json
import os
import signal
import subprocess
import sys
from contextlib import contextmanager

import pytest

from tests.chaos.nursery import CHECKOUT
from tests.support.waiting import eventually

# Not those whose waits alone would take most of a minute.
FAULTS = [
    "kill-after-commit",
    "lost-reply",
    "late-reply",
    "freeze-before-request",
    "temporal-restart",
    "reset-edition",
    "repeated-approval",
    "racing-correction",
]


@contextmanager
def chaos(logs, *words):
    command = [sys.executable, "-m", "tests.chaos", "--workers", "2", "--logs", logs, *words]
    with subprocess.Popen(command, cwd=CHECKOUT, stdout=subprocess.PIPE, start_new_session=True) as process:
        try:
            yield process
        finally:
            process.terminate()


def is_alive(pid):
    try:
        os.kill(pid, 0)
    except ProcessLookupError:
        return False
    return True


@pytest.mark.timeout(600)
@pytest.mark.thorough
def test_nightdesk_publishes_once_under_faults_that_make_the_baseline_duplicate(tmp_path):
    with chaos(tmp_path, "--cases", "8", "--seed", "1", "--min-firings", "1", "--json", "--faults", *FAULTS) as run:
        result = json.load(run.stdout)
        status = run.wait()
    assert (result["failures"], status) == ([], 0), result["logs"]
    trials = result["trials"]
    assert trials["baseline"]["offences"]["duplicate"] > 0
    for database in ("sqlite", "postgresql"):
        assert sum(each["arrived"] for each in trials[database]["targets"].values()) >= trials[database]["cases"] > 0


@pytest.mark.thorough
@pytest.mark.timeout(600)
def test_nightdesk_keeps_its_promise_through_what_people_and_clocks_do(tmp_path):
    faults = "pause", "pause-all", "restore", "timed-approval", "racing-recheck", "changed-address", "clock-step"
    options = "--cases", "12", "--databases", "sqlite", "--min-firings", "1", "--baseline-editions", "0", "--json"
    with chaos(tmp_path, *options, "--faults", "withdrawal", *faults) as run:
        result = json.load(run.stdout)
    assert result["failures"] == [], result["logs"]


@pytest.mark.thorough
def test_ctrl_c_ends_every_worker_even_a_frozen_one(tmp_path):
    def timelines():
        return "".join(path.read_text() for path in tmp_path.glob("*/*/timeline.log"))

    with chaos(tmp_path, "--cases", "1", "--databases", "sqlite", "--faults", "freeze-before-request") as run:
        eventually(lambda: "is struck by freeze" in timelines())
        os.killpg(run.pid, signal.SIGINT)
        assert run.wait() == 130
    workers = [int(line.split()[-1]) for line in timelines().splitlines() if "starts as process" in line]
    assert len(workers) >= 2
    assert [pid for pid in workers if is_alive(pid)] == []
