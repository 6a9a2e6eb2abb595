"""`recheck`, and a recheck whose worker is killed."""

import threading
from datetime import timedelta

import pytest

from tests.support.gazette import DEARER_FERRY, FERRY, FERRY_TITLE, LIBRARY, LIBRARY_TITLE, Gazette
from tests.support.phones import Phones
from tests.support.server import Reply
from tests.support.waiting import eventually


@pytest.fixture
def gazette(policy, today):
    with Gazette(today) as gazette:
        policy.set(
            sources=[gazette.feed], review={"mode": "optional", "low_risk": {"allowed_gaps": ["too_few_topics"]}}
        )
        yield gazette


@pytest.mark.parametrize("database_url", ["sqlite"], indirect=True)
def test_recheck_shows_the_old_and_the_new_text_and_opens_the_correction(client, served, gazette, edition, hook):
    client("run", "coast")
    gazette.show("/ferry", FERRY_TITLE, DEARER_FERRY)
    gazette.routes["/library"] = Reply(status=503)

    said = client("recheck", "coast")

    assert f"was: {FERRY[0]}\n  now: {DEARER_FERRY[0]}" in said.stdout
    assert f"{gazette.url}/library could not be read: the server answered 503" in said.stderr
    (finding,) = client.json("recheck", "coast", "--list")
    assert (finding["edition"], finding["url"], finding["finding"]["kind"]) == (edition, gazette.ferry, "quote_changed")
    assert "no such finding" in client("recheck", "coast", "--dismiss", "../x", status=2).stderr
    correction = client.json("recheck", "coast", "--correct", finding["id"])
    assert (correction["status"], len(hook.received)) == ("WAITING_FOR_HUMAN", 1)
    assert client.json("recheck", "coast", "--dismiss", finding["id"]) == []
    assert "dismissed by" in client("audit", edition).stdout


@pytest.mark.thorough
def test_a_recheck_survives_a_killed_worker_and_tells_of_a_finding_once(
    client, gazette, policy, hook, today, monkeypatch
):
    """The worker dies after it has recorded one edition's finding, while another edition's page is still coming."""
    with Phones(monkeypatch) as phones:
        worker = client.spawn("worker.py")
        gazette.list("/library", None)
        client("run", "coast")
        gazette.report("/library", LIBRARY_TITLE, LIBRARY)
        client("run", "coast", "--date", today + timedelta(days=1))
        policy.set(notify={"to": ["EDITOR"]})
        gazette.retract_ferry()
        released, usual = threading.Event(), gazette.routes["/library"]
        gazette.routes["/library"] = lambda request: released.wait(60) and usual(request)
        published = len(hook.received)

        command = client.spawn("starter.py", "recheck", "coast")
        eventually(lambda: gazette.hits["/library"] == 2)
        eventually(lambda: [each["status"] for each in client.json("notices", "list", "coast")] == ["sent"])
        worker.kill()
        worker.wait()
        assert command.poll() is None
        released.set()
        client.spawn("worker.py")

        assert command.wait(90) == 0
        assert (gazette.hits["/ferry"], gazette.hits["/library"]) == (3, 3), "the recheck was done again"
        (finding,) = client.json("recheck", "coast")
        assert finding["finding"]["kind"] == "retracted"
        assert len(client.json("notices", "list", "coast")) == len(phones.messages["editor"]) == 1
        assert len(hook.received) == published


@pytest.mark.thorough
@pytest.mark.parametrize("database_url", ["sqlite"], indirect=True)
def test_with_nothing_running_recheck_makes_a_waiting_draft_again(embedded, gazette, policy, edition):
    policy.set(review={"mode": "required"})
    draft = embedded.json("run", "coast")
    gazette.retract_ferry()

    (finding,) = embedded.json("recheck", "coast")

    again = embedded.json("show", edition)
    assert (finding["url"], finding["outcome"]) == (gazette.ferry, "redrafted")
    assert (again["status"], len(draft["topics"]), len(again["topics"])) == ("WAITING_FOR_HUMAN", 2, 1)
    assert embedded.json("recheck", "coast", "--list") == []
