"""The activities of the script workflow."""

import os
import shutil
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from importlib.util import find_spec
from typing import Any

from temporalio.client import Client

from activities.kernel import wake
from activities.kernel.calls import CallAttempt
from activities.kernel.context import CALL_CONTEXT, CallContext
from activities.services import implements
from kernel import messages
from kernel.definitions import Observer
from kernel.messages import CallOutcome, Identity, Opened, ScriptCall, ScriptStatus, ScriptSync, ScriptSynced
from store import values
from store.database import Database, Transaction
from store.kernel import lifecycle, runs, sync, tables
from store.workspace import Workspace


def lacking(requires: Iterable[str], backend: str) -> list[str]:
    """Those of a workflow's requirements that this process does not meet."""
    meets: dict[str, Callable[[str], object]] = {
        "database": backend.__eq__,
        "env": os.environ.get,
        "program": shutil.which,
        "python": lambda name: name.isidentifier() and find_spec(name),
    }
    needs = ((need, *need.partition(":")) for need in requires)
    return [need for need, kind, _, name in needs if not (kind in meets and meets[kind](name))]


@dataclass(frozen=True)
class ScriptActivities:
    client: Client
    database: Database
    workspace: Workspace
    definition: Identity
    observers: Sequence[Observer]

    def all(self) -> list[Callable[..., Any]]:
        return [self.open_script, self.script_call, self.sync_script]

    @implements(messages.OPEN_SCRIPT)
    async def open_script(self, run_id: str) -> Opened | None:
        return await self.database.write(self._open, run_id)

    @implements(messages.SCRIPT_CALL)
    async def script_call(self, call: ScriptCall) -> CallOutcome:
        CALL_CONTEXT.set(CallContext(self.database, self.workspace, call))
        outcome = await CallAttempt(self.database, self.observers, call).outcome()
        if call.kind == "child":
            await wake.tell_family(self.client, self.database, call.stamp.run_id)
        return outcome

    @implements(messages.SYNC_SCRIPT)
    async def sync_script(self, request: ScriptSync) -> ScriptSynced:
        synced = await self.database.write(sync.sync, request)
        if synced.status.ended:
            await wake.tell_family(self.client, self.database, request.stamp.run_id)
        return synced

    def _open(self, tx: Transaction, run_id: str) -> Opened | None:
        if not runs.fetch(tx, tables.runs.c.id == run_id):
            return None  # The database was restored to a time before it.
        locked, ours = runs.lock(tx, run_id), self.definition
        run = locked.run
        if not run.status.ended and run.definition.reference == ours.reference:
            if run.definition != ours:  # This worker began before the version's first run.
                why = f"the worker has other code under {ours.reference}. Restart the worker, and then rerun it"
                lifecycle.end(locked, ScriptStatus.FAILED, error=f"it was not started, as {why}")
            elif missing := lacking(ours.requires, self.database.backend):
                why = f"the worker lacks {', '.join(missing)}"
                lifecycle.end(locked, ScriptStatus.FAILED, error=f"it was not started, as {why}")
        live_here = not run.status.ended and run.definition == ours
        given, context = (values.load_json(tx, ref) for ref in (run.input, run.context))
        return Opened(stamp=locked.stamp, definition=run.definition, ours=live_here, input=given, context=context)
