"""Applies a domain's retention after a scheduled run."""

import asyncio
import logging

from briefing.policy.runs import Retention
from briefing.wording import count
from store.database import Database
from store.upkeep.retention import Swept, prune

log = logging.getLogger(__name__)


async def sweep(database: Database, domain: str, retention: Retention) -> list[Swept]:
    """Safe to repeat, to cancel between editions, and to run beside any run or another sweep."""
    if retention.page_days == "forever":
        return []
    editions, swept = prune(database, domain, retention.page_days), []
    while done := await asyncio.to_thread(next, editions, None):
        log.info("pruned %s of %s", count(done.pages, "page"), done.edition)
        swept.append(done)
    return swept
