"""What the editor needs of a pipeline, which `product` and `baseline` each provide."""

import asyncio
from dataclasses import dataclass

from temporalio.service import RPCError

from store.database import StoreUnavailable

OUTAGES = (RPCError, StoreUnavailable)
TIMEOUT_SECONDS = 3
"""How long a sender waits for a site."""


@dataclass(frozen=True)
class Draft:
    token: str
    topics: list[dict]


class Refused(Exception):
    """The pipeline said no, so the editor knows that this act counts for nothing."""


async def patiently(act, *args, **options):
    """Tries again through an outage, as a person would."""
    while True:
        try:
            return await act(*args, **options)
        except OUTAGES:
            await asyncio.sleep(0.5)
