"""With no address set, commands bring their own server, and share it."""

import json
import signal
import socket
import subprocess

import pytest

from nightdesk.temporal import waker
from nightdesk.temporal.embedded.server import free_ports
from tests.support.waiting import eventually


def address_of(shell):
    notice = shell.home / ".nightdesk/temporal.json"
    host, port = json.loads(eventually(lambda: notice.exists() and notice.read_text()))["address"].split(":")
    return host, int(port)


def is_listening(address):
    with socket.socket() as probe:
        return probe.connect_ex(address) == 0


@pytest.mark.thorough
def test_state_is_kept_between_commands_even_when_one_is_killed(embedded, outlets, hook, edition):
    outlets[0].hold("/tidal-array")
    killed = embedded.spawn("starter.py", "run", "coast")
    server = address_of(embedded)
    eventually(lambda: outlets[0].hits["/tidal-array"])
    guest = embedded.spawn("starter.py", "run", "coast", "--json", stdout=subprocess.PIPE)
    eventually(lambda: embedded.log.read_text().count("discover_candidates") == 2)
    killed.kill()
    outlets[0].released.set()

    draft = json.loads(guest.communicate()[0])

    assert (draft["status"], is_listening(server), outlets[0].hits["/feed"]) == ("WAITING_FOR_HUMAN", False, 1)
    assert embedded.json("review", edition, "approve", "--token", draft["review"]["token"])["status"] == "COMPLETED"
    assert (len(hook.received), "Traceback" in embedded.log.read_text()) == (1, False)


@pytest.mark.thorough
def test_a_command_goes_on_when_the_server_that_it_borrowed_ends_as_it_wakes_the_run(embedded, monkeypatch):
    host = embedded.spawn("starter.py", "up", "--port", 0, "--ui-port", 0, "--console-port", 0)
    embedded.said("(Temporal UI)")
    wake_run = waker.wake_run

    async def wake_too_late(*arguments):
        host.send_signal(signal.SIGINT)
        host.wait()
        await wake_run(*arguments)

    monkeypatch.setattr(waker, "wake_run", wake_too_late)

    assert embedded.json("run", "coast")["status"] == "WAITING_FOR_HUMAN"


@pytest.mark.thorough
def test_up_takes_up_what_was_recorded_and_lends_its_server(embedded, edition):
    assert embedded.json("run", "coast", "--no-wait")["status"] == "CREATED"
    up = embedded.spawn("starter.py", "up", "--port", 0, "--ui-port", 0, "--console-port", 0)
    draft = embedded.until(edition, "WAITING_FOR_HUMAN")
    server = address_of(embedded)
    assert embedded.json("review", edition, "approve", "--token", draft["review"]["token"])["status"] == "COMPLETED"
    assert address_of(embedded) == server
    up.send_signal(signal.SIGINT)
    assert (up.wait(), is_listening(server)) == (0, False)
    assert "Temporal UI: http://127.0.0.1:" in embedded.log.read_text()


def test_the_demo_publishes_a_site_by_itself_and_can_be_run_again(shell, monkeypatch):
    monkeypatch.setenv("NIGHTDESK_DATABASE_URL", "sqlite:///the-users-own.db")
    first = shell.json("demo")
    assert (first["status"], len(first["topics"])) == ("COMPLETED", 3)
    index = shell.home / "nightdesk-demo/site/coastal-energy/index.html"
    said = shell("demo").stdout
    assert (index.as_uri() in said, "nightdesk init" in said) == (True, True)
    assert first["topics"][0]["title"] in index.read_text()
    assert [path.name for path in shell.home.iterdir()] == ["nightdesk-demo"]


def test_the_demo_deletes_no_folder_that_it_did_not_make(shell):
    (shell.home / "nightdesk-demo").mkdir()
    assert "not the demo's own folder" in shell("demo", status=2).stderr


def test_where_the_server_cannot_be_fetched_the_message_says_how_to_install_it(shell, monkeypatch):
    (shell.home / "not-a-folder").touch()
    monkeypatch.setenv("XDG_CACHE_HOME", str(shell.home / "not-a-folder"))
    monkeypatch.setenv("PATH", "")
    monkeypatch.delenv("NIGHTDESK_TEMPORAL_CLI")
    assert "Install it yourself" in shell("demo", status=1).stderr


def test_a_port_that_was_picked_is_given_only_to_who_asks_for_it_by_number():
    picked = free_ports(*[0] * 50)
    for _ in range(3000):
        with socket.create_server(("127.0.0.1", 0)) as anyone:
            assert anyone.getsockname()[1] not in picked
    assert free_ports(*picked) == picked
