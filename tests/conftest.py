"""Real parts for every test: a Temporal server, and each of the two databases in turn."""

import asyncio
import os
import uuid
from contextlib import ExitStack
from datetime import UTC, datetime, timedelta

import pytest
from temporalio.api.workflowservice.v1 import RegisterNamespaceRequest
from temporalio.client import Client

from nightdesk.embedded import server
from nightdesk.embedded.program import temporal_program
from store.schema import open_database
from store.workspace import Workspace
from tests.support.postgres import empty_database, postgres_server
from tests.support.world import Hook, Outlet, PolicyFile


def pytest_addoption(parser):
    parser.addoption("--record-histories", action="store_true", help="add missing files to tests/histories")


class Clock:
    """The real time, plus however far a test has moved it."""

    def __init__(self):
        self.offset = timedelta()

    def __call__(self):
        return datetime.now(UTC) + self.offset

    def advance(self, **amount):
        self.offset += timedelta(**amount)

    def set(self, time):
        self.offset = time - datetime.now(UTC)


@pytest.fixture(autouse=True)
def no_settings_of_the_developer(monkeypatch):
    for name in list(os.environ):
        if name.startswith("TEMPORAL_") or name in ("NIGHTDESK_HOME", "NIGHTDESK_DATABASE_URL"):
            monkeypatch.delenv(name)


@pytest.fixture(scope="session")
def postgres():
    with postgres_server() as url:
        yield url


@pytest.fixture(params=["sqlite", "postgresql"])
def database_url(request):
    """None stands for the workspace's own SQLite file."""
    if request.param == "sqlite":
        yield None
    else:
        with empty_database(request.getfixturevalue("postgres")) as url:
            yield url


@pytest.fixture
def workspace(tmp_path, database_url):
    return Workspace(home=tmp_path, database_url=database_url)


@pytest.fixture
def clock():
    return Clock()


@pytest.fixture
def database(workspace, clock):
    database = open_database(workspace, clock)
    yield database
    database.close()


@pytest.fixture(scope="session")
def temporal_cli():
    return temporal_program(Workspace().temporal_cli, print)


@pytest.fixture(scope="session")
def temporal(temporal_cli, tmp_path_factory):
    with server.started(temporal_cli, tmp_path_factory.mktemp("temporal")) as running:
        asyncio.run(running.ready())
        yield running


@pytest.fixture
def namespace(temporal):
    """One for each test, because a worker and its sweeper act on everything in theirs."""
    request = RegisterNamespaceRequest(namespace=uuid.uuid4().hex)
    request.workflow_execution_retention_period.FromTimedelta(timedelta(days=1))

    async def register():
        client = await Client.connect(temporal.address)
        await client.workflow_service.register_namespace(request, retry=True)

    asyncio.run(register())
    return request.namespace


@pytest.fixture
def today():
    return datetime.now(UTC).date()


@pytest.fixture
def outlets(today):
    with ExitStack() as servers:
        started = [servers.enter_context(Outlet(index)) for index in range(3)]
        for outlet in started:
            outlet.publish(today)
        yield started


@pytest.fixture
def hook():
    with Hook() as hook:
        yield hook


@pytest.fixture
def policy(workspace, outlets, hook):
    return PolicyFile(workspace, "coast", outlets, hook)
