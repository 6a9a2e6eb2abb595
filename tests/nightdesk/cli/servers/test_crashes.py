"""A real worker process is killed or frozen."""

import signal

import pytest

from tests.support.waiting import eventually


def pages_committed(database):
    with database.reading() as tx:
        return tx.db.exec_driver_sql("SELECT count(*) FROM settle_results WHERE name = 'read_page'").scalar()


def test_24_1_a_killed_worker_resumes_from_the_last_checkpoint(client, outlets, edition, database):
    outlets[0].hold("/tidal-array")
    worker = client.spawn("worker.py")
    client("run", "coast", "--no-wait")
    eventually(lambda: pages_committed(database) == 8)
    before = client.json("show", edition)["checkpoints"]
    worker.kill()
    worker.wait()
    outlets[0].released.set()
    client.spawn("worker.py")

    draft = client.until(edition, "WAITING_FOR_HUMAN")

    assert (len(draft["topics"]), draft["gaps"], draft["checkpoints"][:3]) == (3, [], before)
    repeated = {path for outlet in outlets for path, hits in outlet.hits.items() if hits != 1}
    assert repeated - {"/robots.txt"} == {"/tidal-array"}
    (resumed,) = [trace for trace in draft["traces"] if trace["node"] == "resolve_sources"]
    # The two steps are the last page's fetch and its extraction.
    assert (resumed["attempt"], resumed["steps_reused"], resumed["steps_done"]) == (2, 8, 2)


@pytest.mark.thorough
def test_a_worker_killed_after_the_site_took_the_edition_does_not_send_it_again(client, policy, hook, edition):
    policy.set_hook(lookup_url=f"{hook.url}/seen/{{key}}")
    policy.set(review={"mode": "optional"})
    hook.faults = ["stall"]
    worker = client.spawn("worker.py")
    client("run", "coast", "--no-wait")
    eventually(lambda: hook.received)
    worker.kill()
    worker.wait()
    client.spawn("worker.py")
    assert client.json("run", "coast")["status"] == "COMPLETED"
    assert hook.methods == ["POST", "GET"]


@pytest.mark.thorough
def test_a_frozen_workers_run_goes_on_and_its_late_work_changes_nothing(client, outlets, edition, hook, database):
    outlets[0].hold("/tidal-array")
    frozen = client.spawn("worker.py")
    client("run", "coast", "--no-wait")
    eventually(lambda: pages_committed(database) == 8)
    frozen.send_signal(signal.SIGSTOP)
    outlets[0].released.set()
    client.spawn("worker.py")
    draft = client.until(edition, "WAITING_FOR_HUMAN")
    frozen.send_signal(signal.SIGCONT)
    published = client.json("review", edition, "approve", "--token", draft["review"]["token"])
    assert (published["status"], published["checkpoints"][:-2]) == ("COMPLETED", draft["checkpoints"])
    assert len(hook.received) == 1
