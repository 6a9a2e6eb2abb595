"""The activities of the script workflow."""

import os
import shutil
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from datetime import UTC, datetime
from importlib.util import find_spec
from typing import Any
from zoneinfo import ZoneInfo

from temporalio import activity
from temporalio.client import Client

from activities.kernel import sends, wake
from activities.kernel.calls import CallAttempt
from activities.kernel.context import CALL_CONTEXT, CallContext
from activities.services import implements
from activities.signals import with_lasting_ids
from activities.telemetry.instruments import SCRIPT_DURATION
from activities.telemetry.milestones import in_trace_of_script
from briefing.policy.cron import Cron
from kernel import messages, plain
from kernel.definitions import Definition
from kernel.messages import CallOutcome, Opened, ScriptCall, ScriptStatus, ScriptSync, ScriptSynced
from store import stops, values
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
    definition: Definition[Any]
    searchable: bool

    def all(self) -> list[Callable[..., Any]]:
        return [self.open_script, self.script_call, self.sync_script]

    @implements(messages.OPEN_SCRIPT)
    async def open_script(self, run_id: str) -> Opened | None:
        return await self.database.write(self._open, run_id, _execution(), activity.info().started_time)

    @implements(messages.SCRIPT_CALL)
    async def script_call(self, call: ScriptCall) -> CallOutcome:
        call = call.model_copy(update=_this_attempt())
        CALL_CONTEXT.set(CallContext(self.database, self.workspace, call))
        async with in_trace_of_script(self.database, call.stamp.run_id):
            outcome = await CallAttempt(self.database, self.definition, call).outcome()
        if call.kind not in ("child", "publish"):
            return outcome
        await wake.tell_family(self.client, self.database, call.stamp.run_id)
        return outcome.model_copy(update={"execution": call.execution})

    @implements(messages.SYNC_SCRIPT)
    async def sync_script(self, request: ScriptSync) -> ScriptSynced:
        known = {"signals": await with_lasting_ids(self.client, request.signals), **_this_attempt()}
        synced = await self.database.write(sync.sync, request.model_copy(update=known))
        if synced.status.ended:
            await self._measure(request.stamp.run_id)
            await wake.tell_family(self.client, self.database, request.stamp.run_id)
        return synced

    @implements(messages.UNDO_SEND)
    async def undo_send(self, run_id: str) -> float | None:
        async with in_trace_of_script(self.database, run_id):
            return await sends.undo_one(self.database, run_id)

    @implements(messages.START_SCRIPT)
    async def start_script(self, due: datetime) -> str:
        """Returns the run's id, or why there is none. The id is made of the time, so a repeat finds the same run."""
        definition, due = self.definition, due.astimezone(UTC)
        if not definition.schedule:
            return f"not started: {definition.reference} has no schedule"
        if Cron.parse(definition.schedule).is_second_time(due, ZoneInfo(definition.timezone)):
            return "not started: the clocks have gone back, and it has had its run for this time of day"
        run_id = f"{definition.key}-{due:%Y%m%dT%H%M%SZ}"
        given = plain.to_json(f"{due:%Y-%m-%dT%H:%M:%SZ}" if definition.takes_input else None, "input")

        def create(tx: Transaction) -> str:
            if stop := stops.pause_of(tx, "/"):
                return f"not started: {stop}"
            tx.lock(messages.workflow_id(run_id))
            if not runs.fetch(tx, tables.runs.c.id == run_id):
                runs.create(tx, run_id, definition.identity, given, "{}")
            return run_id

        outcome = await self.database.write(create)
        await wake.tell_family(self.client, self.database, run_id)
        return outcome

    async def _measure(self, run_id: str) -> None:
        """Once for each ending, though the workflow may sync again or be reset."""
        for run in await self.database.read(runs.fetch, tables.runs.c.id == run_id):
            is_news = await self.database.write(runs.let_go, run)
            if is_news and run.finished_at:
                labels = {"nightdesk.script": run.key, "nightdesk.result": run.status.value}
                SCRIPT_DURATION.record((run.finished_at - run.resumed_at).total_seconds(), labels)

    def _open(self, tx: Transaction, run_id: str, execution: str, started_at: datetime) -> Opened | None:
        if not runs.fetch(tx, tables.runs.c.id == run_id):
            return None  # The database was restored to a time before it.
        locked, ours = runs.lock(tx, run_id), self.definition.identity
        if not locked.run.status.ended:
            locked.update(execution=execution, opened_at=locked.run.opened_at or started_at)
        run = locked.run
        if not run.status.ended and run.definition.reference == ours.reference:
            if run.definition != ours:  # This worker began before the version's first run.
                why = f"the worker has other code under {ours.reference}. Restart the worker, and then rerun it"
                lifecycle.end(locked, ScriptStatus.FAILED, error=f"it was not started, as {why}", undo=False)
            elif missing := lacking(ours.requires, self.database.backend):
                why = f"the worker lacks {', '.join(missing)}"
                lifecycle.end(locked, ScriptStatus.FAILED, error=f"it was not started, as {why}", undo=False)
        live_here = not run.status.ended and run.definition == ours
        given, context = (values.load_json(tx, ref) for ref in (run.input, run.context))
        return Opened(
            stamp=locked.stamp,
            definition=run.definition,
            ours=live_here,
            input=given,
            context=context,
            lap=run.lap,
            searchable=self.searchable,
        )


def _this_attempt() -> dict[str, object]:
    return {"execution": _execution(), "started_at": activity.info().started_time}


def _execution() -> str:
    return str(activity.info().workflow_run_id)
