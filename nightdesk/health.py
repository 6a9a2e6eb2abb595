"""A worker's /healthz and /readyz. They are answered on its own event loop, so a frozen worker fails both."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager

from fastapi import FastAPI
from fastapi.responses import JSONResponse
from temporalio.api.workflowservice.v1 import DescribeNamespaceRequest
from temporalio.client import Client
from temporalio.service import RPCError

from nightdesk.listening import serving
from store import stops
from store.database import Database, StoreUnavailable

_ANSWER_SECONDS = 3


@asynccontextmanager
async def serving_health(
    host: str, port: int, client: Client, database: Database, working: Callable[[], bool]
) -> AsyncIterator[str]:
    """Yields the address that it listens at."""
    async with serving(_app(client, database, working), "the health checks", host, port) as address:
        yield address


def _app(client: Client, database: Database, working: Callable[[], bool]) -> FastAPI:
    app = FastAPI(openapi_url=None)

    @app.api_route("/healthz", methods=["GET", "HEAD"])
    async def alive() -> dict[str, bool]:
        return {"alive": True}

    @app.api_route("/readyz", methods=["GET", "HEAD"])
    async def ready() -> JSONResponse:
        namespace = DescribeNamespaceRequest(namespace=client.namespace)
        temporal, sql = await asyncio.gather(
            _answers(client.workflow_service.describe_namespace(namespace)), _answers(database.read(stops.in_force))
        )
        # No causes: these need no login, and a cause names hosts and users.
        parts = {"working": working(), "temporal": temporal, "database": sql}
        return JSONResponse(parts, 200 if all(parts.values()) else 503)

    return app


async def _answers(question: Awaitable[object]) -> bool:
    try:
        await asyncio.wait_for(question, _ANSWER_SECONDS)
    except (TimeoutError, RPCError, StoreUnavailable):
        return False
    return True
