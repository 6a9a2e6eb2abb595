"""What the kernel's own actions can reach and users' cannot: the workspace, and the database under the pass's stamp."""

from collections.abc import Callable
from contextvars import ContextVar
from dataclasses import dataclass
from typing import TypeVar

from activities.delivery import sends
from activities.kernel.step import current_step
from briefing.failure import BadInput
from kernel import plain
from kernel.errors import Refused
from kernel.messages import ScriptCall
from store.database import Database, Transaction
from store.kernel import calls, runs
from store.kernel.runs import LockedRun
from store.workspace import Workspace

T = TypeVar("T")


@dataclass(frozen=True)
class CallContext:
    database: Database
    workspace: Workspace
    call: ScriptCall

    async def write(self, work: Callable[[LockedRun], T], *, as_result: bool = False) -> T:
        """`as_result` journals what it returns in the same transaction, so the work is done exactly once."""
        key = current_step().key

        def write_if_valid(tx: Transaction) -> T:
            # The kernel looks again when the action ends, and then records the refusal or returns the journal's value.
            locked = runs.lock(tx, self.call.stamp.run_id)
            if locked.stamp != self.call.stamp or locked.run.status.ended:
                raise Refused("the run has ended, or gone on to another revision")
            visit = calls.visit(locked, self.call)
            if visit.row.state == "done" or visit.error or visit.row.key != key:
                raise Refused("another attempt has finished it")
            result = work(locked)
            if as_result:
                visit.done(plain.to_json(result, "result"))
            return result

        try:
            return await sends.record(self.database, write_if_valid)
        except BadInput as error:
            raise Refused(str(error)) from None


CALL_CONTEXT: ContextVar[CallContext] = ContextVar("call")
