"""What the editor needs of a pipeline, which `product` and `baseline` each provide."""

import asyncio
from dataclasses import dataclass

from temporalio.service import RPCError, RPCStatusCode

from nightdesk.errors import ActDeclined
from store.database import StoreUnavailable

OUTAGES = (RPCError, StoreUnavailable, ActDeclined)


def timeout_seconds(target):
    """How long a sender waits for a site. For git that includes a fetch, and a dozen processes."""
    return 6 if target == "git" else 3


@dataclass(frozen=True)
class Draft:
    token: str
    topics: list[dict]


class Refused(Exception):
    """The pipeline said no, so the editor knows that this act counts for nothing."""


async def patiently(act, *args, **options):
    """Tries again through an outage or a pause, as a person would."""
    while True:
        try:
            return await act(*args, **options)
        except OUTAGES:
            await asyncio.sleep(0.5)


async def signal(client, workflow_id, name, argument):
    async def send():
        try:
            await client.get_workflow_handle(workflow_id).signal(name, argument)
        except RPCError as error:
            if error.status is not RPCStatusCode.NOT_FOUND:
                raise
            # The workflow has closed. An earlier try may have reached it, so this is no refusal.

    await patiently(send)
