"""Temporal has forgotten everything, as after its database was set aside. A new namespace stands in for that."""

import uuid
from datetime import timedelta

from temporalio.api.workflowservice.v1 import RegisterNamespaceRequest
from temporalio.client import Client

from nightdesk.kernel import Run, Runs, workflow
from nightdesk.kernel._catalogue import Catalogue
from tests.kernel.bindery import book, fold
from tests.support.waiting import soon
from tests.workflows.newsroom import on_sqlite


@workflow("series", version=1)
async def series(run: Run) -> str:
    await run.sleep(timedelta(milliseconds=1))
    sheets = [await run.call(fold, 1)]
    return await run.child(book, sheets)


@on_sqlite
async def test_a_parent_and_its_waiting_child_go_on_and_repeat_nothing(host, world):
    async def question():
        runs = [await host.runs.show(each.id) for each in await host.runs.list()]
        return next((each for run in runs for each in run.questions), None)

    async with host.worker(series, book):
        parent = await host.start(series)
        asked = await soon(question)
    request = RegisterNamespaceRequest(namespace=uuid.uuid4().hex)
    request.workflow_execution_retention_period.FromTimedelta(timedelta(days=1))
    await host.client.workflow_service.register_namespace(request, retry=True)
    host.client = Client(**host.client.config() | {"namespace": request.namespace})
    host.runs = Runs(host.client, host.database, Catalogue(()))

    async def result():
        return (await host.runs.show(parent)).result

    async with host.worker(series, book):
        await host.sweep()
        await host.runs.answer(asked.key, True)
        assert await soon(result) == "shipped"
    assert world.names == ["fold", "fold", "sew", "ship"]
