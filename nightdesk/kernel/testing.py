"""A pytest fixture that runs your workflows on a real Temporal server.

Put `pytest_plugins = ["nightdesk.kernel.testing"]` in your conftest.py, and then, in an async test:

    async with workflows(restock) as runs:
        waiting = await runs.wait(await runs.start(restock, ["rope"]))
"""

import asyncio
import uuid
from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import AbstractAsyncContextManager, asynccontextmanager, closing
from datetime import timedelta
from pathlib import Path

import pytest
from temporalio.api.workflowservice.v1 import RegisterNamespaceRequest
from temporalio.client import Client
from temporalio.contrib.pydantic import pydantic_data_converter

from nightdesk.kernel._catalogue import Catalogue
from nightdesk.kernel._runs import Runs
from nightdesk.temporal.embedded import server
from nightdesk.temporal.embedded.program import temporal_program
from store.schema import open_database
from store.workspace import Workspace

__all__ = ["workflows"]


@pytest.fixture(scope="session")
def _nightdesk_server(tmp_path_factory: pytest.TempPathFactory) -> Iterator[server.Server]:
    program = temporal_program(Workspace().temporal_cli, print)
    with server.started(program, tmp_path_factory.mktemp("temporal")) as running:
        yield running


@pytest.fixture
def workflows(_nightdesk_server: server.Server, tmp_path: Path) -> Callable[..., AbstractAsyncContextManager[Runs]]:
    """Each `async with` is a worker with those workflows. Within one test they share a namespace and a database."""
    request = RegisterNamespaceRequest(namespace=uuid.uuid4().hex)
    request.workflow_execution_retention_period.FromTimedelta(timedelta(days=1))
    registered = False

    @asynccontextmanager
    async def running(*definitions: object) -> AsyncIterator[Runs]:
        nonlocal registered
        catalogue = Catalogue(definitions)
        await _nightdesk_server.ready()
        address = _nightdesk_server.address
        client = await Client.connect(address, namespace=request.namespace, data_converter=pydantic_data_converter)
        if not registered:
            await client.workflow_service.register_namespace(request, retry=True)
            registered = True
        workspace = Workspace(home=tmp_path / "nightdesk", database_url=None)
        with closing(await asyncio.to_thread(open_database, workspace)) as database:
            async with catalogue.worker(client, workspace, database):
                yield Runs(client, database, catalogue)

    return running
