"""Workers as an operator runs them: each with one duty, watched over HTTP, and stopped by a signal."""

import signal
import subprocess

import httpx
import pytest

from tests.support.waiting import eventually
from tests.workflows.newsroom import on_sqlite

pytestmark = on_sqlite


def ask(url):
    return httpx.get(url, trust_env=False, timeout=30)


@pytest.fixture
def sending(client, policy, hook):
    """A worker whose send the receiver has taken and not yet answered, and the address of its health checks."""
    policy.set_hook(timeout_seconds=100)
    policy.set(review={"mode": "optional"})
    hook.faults = ["stall"]
    worker = client.spawn("worker.py", "--health-port", 0)
    client("run", "coast", "--no-wait")
    eventually(lambda: hook.received)
    return worker, client.said(r"Health checks: (\S+)/readyz")


def test_sigterm_lets_a_send_finish_and_the_worker_is_alive_but_not_ready_meanwhile(client, sending, hook, edition):
    worker, health = sending
    assert eventually(lambda: ask(f"{health}/readyz").is_success)

    worker.terminate()

    client.said("(Stopping)")
    with pytest.raises(subprocess.TimeoutExpired):
        worker.wait(7)  # Longer than other work is given.
    assert ask(f"{health}/healthz").status_code == 200
    ready = ask(f"{health}/readyz")
    assert (ready.status_code, ready.json()) == (503, {"working": False, "temporal": True, "database": True})
    hook.released.set()
    assert worker.wait(60) == 0
    effects = {each["target"]: each["status"] for each in client.json("show", edition)["effects"]}
    assert (effects["hook"], len(hook.received)) == ("COMMITTED", 1)
    assert "Traceback" not in client.log.read_text()


@pytest.mark.thorough
def test_a_second_signal_does_not_wait(client, sending):
    worker, _ = sending
    worker.send_signal(signal.SIGINT)
    client.said("(Stopping)")
    worker.send_signal(signal.SIGINT)
    assert worker.wait(30) == -signal.SIGINT
