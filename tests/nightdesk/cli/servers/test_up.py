"""`up` serves the console beside its worker."""

import re
import socket
from contextlib import ExitStack, suppress

import httpx
import psutil
import pytest

from store.workspace import CONSOLE_PORT
from tests.support.phones import Phones
from tests.support.waiting import eventually
from tests.workflows.newsroom import on_sqlite

pytestmark = on_sqlite


@pytest.mark.thorough
def test_with_the_usual_port_taken_the_first_link_leads_to_the_review_in_a_notice(client, policy, monkeypatch):
    policy.set(notify={"to": ["EDITOR"]})
    with ExitStack() as held, Phones(monkeypatch) as phones, httpx.Client(trust_env=False, timeout=60) as browser:
        with suppress(OSError):  # Then it is taken already.
            held.enter_context(socket.create_server(("127.0.0.1", CONSOLE_PORT)))
        up = client.spawn("starter.py", "up")
        link, console = client.said(r"Sign in for the first time: (\S+)\n"), client.said(r"Console: (\S+)\n")
        assert httpx.URL(console).host == "127.0.0.1"
        assert httpx.URL(console).port != CONSOLE_PORT
        draft = client.json("run", "coast")
        eventually(phones.titles)
        review = f"{console}/runs/{draft['run_id']}/review"
        assert review in phones.last()
        assert browser.get(review).status_code == 303

        form = dict(re.findall(r'name="(csrf|key)" value="([^"]*)"', browser.get(link).text))
        browser.post(f"{console}/sign-in/link", data=form)

        assert draft["topics"][0]["title"] in browser.get(review).text
        up.terminate()
        assert up.wait(60) == 0
    assert "Traceback" not in client.log.read_text()


@pytest.mark.thorough
def test_a_console_that_dies_comes_back_and_none_outlives_up(client):
    up = client.spawn("starter.py", "up", "--console-port", 0)
    page = client.said(r"Console: (\S+)\n") + "/sign-in"

    def console():
        assert httpx.get(page, trust_env=False, timeout=60).status_code == 200
        return next(each for each in psutil.Process(up.pid).children() if "nightdesk.console.process" in each.cmdline())

    (first := console()).kill()
    client.said("(the console ended with status -9, and is started again)")
    second = console()
    assert second != first

    up.kill()
    eventually(lambda: not second.is_running() or second.status() == psutil.STATUS_ZOMBIE)


def test_a_port_that_was_named_is_not_swapped_for_another(client):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        assert client.spawn("starter.py", "up", "--console-port", port).wait(60) == 2
    assert f"port {port}: Address already in use" in client.log.read_text()
