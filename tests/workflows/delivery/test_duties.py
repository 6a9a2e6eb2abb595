"""Drafting and publishing on workers of their own, and what a worker's health checks say."""

import socket

import httpx
import pytest

from activities import wake
from briefing.failure import BadInput
from briefing.messages import PUBLISHING_QUEUE, Route
from briefing.run.status import RunStatus
from nightdesk.servers import serving_health
from store import database as databases
from store.workspace import Workspace
from tests.support.waiting import soon
from tests.workflows.newsroom import effect, on_sqlite
from worker import running_worker


@on_sqlite
async def test_only_a_publishing_worker_sends(room, hook):
    await room.stop_worker()
    parts = room.client, room.workspace, room.database
    route = Route(edition=room.edition, target="hook")
    async with running_worker(*parts, ["drafting"]):
        await room.answer(await room.draft())
        await room.until(RunStatus.PUBLISHING)
        publisher = await soon(lambda: wake.describe(room.client, route.workflow_id))
        assert (publisher.task_queue, hook.requests, room.site_text()) == (PUBLISHING_QUEUE, [], "")

        async with running_worker(*parts, ["publishing"]):
            published = await room.until(RunStatus.COMPLETED)
    assert (effect(published).status, len(hook.received)) == ("COMMITTED", 1)


async def test_a_worker_whose_database_is_away_is_alive_and_not_ready(client):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        url = f"postgresql://desk@127.0.0.1:{closed.getsockname()[1]}/news"
        away = databases.Database(databases.database_url(Workspace(database_url=url)))
        async with (
            serving_health("127.0.0.1", 0, client, away, lambda: True) as health,
            httpx.AsyncClient(base_url=health, trust_env=False, timeout=30) as http,
        ):
            alive, ready = await http.get("/healthz"), await http.get("/readyz")
    assert (alive.status_code, ready.status_code, ready.json()["database"]) == (200, 503, False)


@on_sqlite
async def test_a_health_port_that_is_taken_is_named(client, database):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        with pytest.raises(BadInput, match=f"port {port}: Address already in use"):
            await serving_health("127.0.0.1", port, client, database, lambda: True).__aenter__()
