"""Tells Temporal of an act that SQL already has. The console works without it, since the sweeper does the same."""

import asyncio
import logging
import os
from contextlib import AbstractAsyncContextManager, nullcontext
from urllib.parse import quote

from temporalio.service import RPCError

from activities.wake import wake_publishers, wake_run
from briefing.failure import BadInput
from briefing.ids import Edition
from nightdesk.errors import Unreachable
from nightdesk.temporal.connection import Connection, connect, is_running
from store.database import Database
from store.runs import Run
from store.workspace import Workspace

_SECONDS_FOR_EACH = 5
_log = logging.getLogger(__name__)


class Waker:
    def __init__(self, workspace: Workspace, database: Database, connection: Connection | None) -> None:
        self._workspace, self._database, self._lasting = workspace, database, connection
        self._last_used = connection

    async def wake(self, *runs: Run) -> bool:
        """Whether Temporal heard."""
        if not (self._lasting or is_running(self._workspace)):
            return False
        try:
            async with asyncio.timeout(_SECONDS_FOR_EACH * (1 + len(runs))), self._connect() as connection:
                self._last_used = connection
                for run in runs:
                    await wake_run(connection.client, self._database, run)
                    await wake_publishers(connection.client, self._database, run.edition)
        except (Unreachable, BadInput, RPCError, TimeoutError) as error:
            _log.warning("Temporal cannot be told of changes, which wait for the sweeper: %s", error or "no answer")
            return False
        return True

    def workflow_page(self, edition: Edition) -> str | None:
        """In Temporal's own UI, if its address is known."""
        known = self._last_used
        ui = self._workspace.temporal_ui_url or (known.ui if known else None)
        namespace = known.client.namespace if known else os.environ.get("TEMPORAL_NAMESPACE") or "default"
        return ui and f"{ui.rstrip('/')}/namespaces/{quote(namespace, safe='')}/workflows/{edition.id}"

    def _connect(self) -> AbstractAsyncContextManager[Connection]:
        return nullcontext(self._lasting) if self._lasting else connect(self._workspace, _log.info)
