"""The embedded server's HTTP ports are of no use to a web page from elsewhere, and its UI still works."""

import httpx
import psutil
import pytest
from playwright.async_api import Error, expect

from nightdesk.temporal.connection import embedded
from nightdesk.temporal.embedded.server import HOST, PORTS_THAT_BROWSERS_REFUSE
from store.workspace import Workspace
from tests.nightdesk.console.conftest import browser  # noqa: F401 - a fixture
from tests.support.waiting import soon


@pytest.fixture
def workspace(tmp_path, temporal_cli):
    return Workspace(home=tmp_path, temporal_cli=temporal_cli, temporal_ui_url="https://temporal.example.org/")


async def status_for(connection, host):
    async with httpx.AsyncClient(trust_env=False, headers={"Host": host}) as client:
        return (await client.get(f"{connection.ui}/api/v1/namespaces")).status_code


async def has_connected(connection):
    """The UI starts before the server, and waits a moment to try it again."""
    return await status_for(connection, HOST) == 200


async def answers(connection, host):
    """The status of each of the server's own ports that speaks HTTP/1."""
    (process,) = psutil.Process(connection.own_server.running.process.pid).children()
    found = {}
    async with httpx.AsyncClient(trust_env=False, headers={"Host": host}) as client:
        for port in {each.laddr.port for each in process.net_connections() if each.status == "LISTEN"}:
            try:
                found[port] = (await client.get(f"http://{HOST}:{port}/api/v1/namespaces")).status_code
            except httpx.TransportError:
                continue
    return found


async def test_only_this_machines_names_are_answered(workspace):
    async with embedded(workspace, print, ports=(0, 0)) as connection, httpx.AsyncClient(trust_env=False) as client:
        await soon(lambda: has_connected(connection))
        hosts = "localhost:8233", "temporal.example.org", "rebound.example:8233", "localhost.rebound.example"
        assert [await status_for(connection, host) for host in hosts] == [200, 200, 400, 400]
        assert (await client.post(connection.ui, headers={"Sec-Fetch-Site": "cross-site"})).status_code == 403
        for host in ("rebound.example", HOST):
            others = await answers(connection, host)
            assert [status for port, status in others.items() if port not in PORTS_THAT_BROWSERS_REFUSE] == [403]


async def test_a_passing_command_has_no_ui(workspace):
    async with embedded(workspace, print) as connection:
        assert (connection.ui, sorted((await answers(connection, HOST)).values())) == (None, [403, 404])


@pytest.mark.thorough
async def test_a_browser_uses_the_ui_and_cannot_go_around_the_check(workspace, browser):  # noqa: F811
    async with embedded(workspace, print, ports=(0, 0)) as connection:
        handle = await connection.client.start_workflow("edition", id="coast-2026-03-01", task_queue="nobody")
        await soon(lambda: has_connected(connection))
        page = await browser.new_page()
        await page.route(lambda url: httpx.URL(url).host != HOST, lambda route: route.abort())
        await page.goto(f"{connection.ui}/namespaces/default/workflows/{handle.id}")
        await page.get_by_role("button", name="Request Cancellation").click()
        await page.get_by_role("button", name="Confirm").click()
        await expect(page.get_by_text("Cancel Request Sent").first).to_be_visible(timeout=60_000)
        assert (await handle.describe()).raw_description.workflow_extended_info.cancel_requested

        with pytest.raises(Error, match="ERR_UNSAFE_PORT"):
            await page.goto(f"http://{HOST}:{connection.own_server.running.ui_port}")
