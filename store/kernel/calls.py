"""A script's calls. One lasts across revisions under its idempotency key, and each revision's pass *visits* it."""

from collections.abc import Collection
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any, Literal

from sqlalchemy import ColumnElement, insert, select, update

from briefing.record import Ref
from kernel.messages import CallOutcome, Kind, ScriptCall, workflow_id
from settle import Work, fingerprint
from settle.sql import committed, insert_into
from store import tokens, values
from store.database import Transaction
from store.kernel.runs import LockedRun, check_not_overtaken
from store.kernel.tables import calls, visits

State = Literal["open", "waiting", "done", "failed", "withdrawn", "invalid"]
"""After the last three, the same slot gets a new call, with a fresh key."""
Result = Literal["running", "waiting", "done", "reused", "failed", "refused", "withdrawn"]


@dataclass
class CallRow:
    key: str
    run_id: str
    slot: str
    generation: int
    kind: Kind
    name: str
    version: int
    place: str | None
    state: State
    stirred: bool
    """Something has come for it that its script has not yet looked at."""
    input: Ref
    json_schema: dict[str, Any] | None
    due: datetime | None
    receipt: str | None
    """Deferred work's name on the other side, a child's run id, or a publication's scope."""
    completion: str | None
    """The fingerprint of the answer or completion that it took, or the digest of the payload that it stands for."""
    by: str | None
    error: list[str] | None
    created_at: datetime
    token: str | None
    """A question's secret. The key will not do: it can be worked out, and is in Temporal's history."""
    reached_by: str | None
    """For a publication or a child, the Temporal execution whose pass last came to it, or "" once it is no rival.
    For a question, the one that first put it."""
    shape: str | None
    reads_as: Ref | None
    """Its input as it is read by the type with that `shape`."""

    @property
    def work(self) -> Work:
        return Work(self.kind, self.version, self.key)

    def set(self, tx: Transaction, **fields: Any) -> None:
        tx.db.execute(update(calls).where(calls.c.key == self.key).values(fields))
        vars(self).update(fields)


@dataclass(frozen=True)
class CallVisit:
    locked: LockedRun
    call: ScriptCall
    row: CallRow
    first: bool
    """Whether this revision has only now reached the call."""
    failures: int
    error: list[str] | None
    """What it has failed of for good, in this revision."""

    def note(self, result: Result, **fields: Any) -> None:
        note_visit(self.locked.tx, self.call, result, **fields)

    def done(self, value: str = "null", detail: str = "") -> CallOutcome:
        if self.row.state != "done":
            commit(self.locked, self.row, value)
            self.note("done")
        return CallOutcome(state="done", key=self.row.key, value=value, detail=detail)

    def journalled(self) -> CallOutcome:
        if not self.first:
            unfinished = _of(self.call) & visits.c.result.in_(("running", "waiting"))
            self.locked.tx.db.execute(update(visits).where(unfinished).values(result="done"))
        return CallOutcome(state="done", key=self.row.key, value=value_of(self.locked.tx, self.row))

    def failed(self, cause: str, detail: str) -> CallOutcome:
        if self.row.state == "waiting":
            self.row.set(self.locked.tx, state="open")
        self.note("failed", error=[cause, detail])
        return CallOutcome(state="failed", key=self.row.key, cause=cause, detail=detail)

    def waiting(self, until: datetime | None, **fields: Any) -> CallOutcome:
        self.row.set(self.locked.tx, state="waiting", due=until, **fields)
        self.note("waiting")
        seconds = until and max(0.0, (until - self.locked.tx.now).total_seconds())
        return CallOutcome(state="waiting", key=self.row.key, seconds=seconds)


def visit(locked: LockedRun, call: ScriptCall) -> CallVisit:
    """Finds or makes the call's row. The caller has checked the call's authority."""
    tx = locked.tx
    seen = tx.db.execute(select(visits).where(_of(call))).first()
    if seen and seen.result == "waiting":  # What has come for a wait is told once, so it must be to the pass.
        check_not_overtaken(call.started_at, seen.looked_at)
    if seen and seen.result == "withdrawn":  # Only a pass that comes to it after that sync may open it again.
        check_not_overtaken(call.started_at, locked.run.synced_at)
    looked_at = max(filter(None, (call.started_at, seen and seen.looked_at)), default=None)
    if seen and seen.looked_at != looked_at:
        tx.db.execute(update(visits).where(_of(call)).values(looked_at=looked_at))
    row = next(iter(fetch(tx, calls.c.run_id == locked.run.id, calls.c.slot == call.slot)[-1:]), None)
    if row and row.stirred:
        row.set(tx, stirred=False)
    if seen and row and row.state not in ("withdrawn", "invalid"):
        return CallVisit(locked, call, row, False, seen.failures, seen.error or row.error)
    if call.place:
        rivals = (calls.c.run_id == locked.run.id) & (calls.c.place == call.place) & (calls.c.slot != call.slot)
        tx.db.execute(update(calls).where(rivals).values(state="invalid", stirred=False))
    carried = _failure_carried_over(locked, call) if row and row.state in ("open", "failed") else None
    if row is None or (row.state in ("failed", "withdrawn", "invalid") and not carried):
        row = _add(locked, call, row.generation + 1 if row else 1)
    where = {"run_id": locked.run.id, "revision": call.stamp.revision, "slot": call.slot}
    what = {"key": row.key, "branch": call.branch, "position": call.position, "failures": 0, "at": tx.now}
    what |= {"result": "reused" if row.state == "done" else "running", "looked_at": looked_at}
    tx.db.execute(
        insert_into(tx.db, visits).values(where | what).on_conflict_do_update(index_elements=list(where), set_=what)
    )
    return CallVisit(locked, call, row, True, 0, carried)


def as_first_made(locked: LockedRun, call: ScriptCall) -> ScriptCall:
    """A call that is looked at again stays the call that it was. One whose value was refused gets another."""
    if call.key is None:
        return call
    (row,) = fetch(locked.tx, calls.c.key == call.key)
    if call.misfit and row.state == "done":
        row.set(locked.tx, state="invalid")
        locked.scope.refuse("answer" if row.kind == "ask" else row.kind, "malformed", call.misfit)
    return call.model_copy(update={"slot": row.slot, "input": values.load_json(locked.tx, row.input)})


def _failure_carried_over(locked: LockedRun, call: ScriptCall) -> list[str] | None:
    if locked.scope.revision == 1 or locked.is_a_retry:
        return None
    earlier = select(visits.c.error).filter_by(run_id=locked.run.id, slot=call.slot)
    earlier = earlier.where(visits.c.revision < locked.scope.revision)
    error: list[str] | None = locked.tx.db.scalar(earlier.order_by(visits.c.revision.desc()))
    return error


def note_visit(tx: Transaction, call: ScriptCall, result: Result, **fields: Any) -> None:
    tx.db.execute(update(visits).where(_of(call)).values(result=result, **fields))


def commit(locked: LockedRun, row: CallRow, value: str) -> None:
    locked.scope.submit(locked.scope.authority, row.work, values.keep_json(locked.tx, value))
    row.set(locked.tx, state="done")


def value_of(tx: Transaction, row: CallRow) -> str:
    return values.load_json(tx, committed(tx.db, workflow_id(row.run_id), [row.work])[row.work])


def mark_ready(locked: LockedRun, *conditions: ColumnElement[bool]) -> None:
    """Has the script look again at those of its waits."""
    waits = update(calls).where(calls.c.run_id == locked.run.id, calls.c.state == "waiting", *conditions)
    if locked.tx.db.execute(waits.values(stirred=True)).rowcount:
        locked.set_going()


def ready_waits(locked: LockedRun) -> tuple[str, ...]:
    this_pass = (visits.c.run_id == locked.run.id) & (visits.c.revision == locked.scope.revision)
    query = select(calls.c.key).join(visits, visits.c.key == calls.c.key).where(this_pass, calls.c.stirred)
    return tuple(locked.tx.db.scalars(query.where(visits.c.result.in_(("running", "waiting"))).order_by(calls.c.key)))


def withdraw(locked: LockedRun, *conditions: ColumnElement[bool], for_good: bool = False) -> None:
    """Closes waits that nobody is left to hear of. What was begun stays for a rerun, deferred work until a cancel."""
    tx, run_id = locked.tx, locked.run.id
    keys = select(calls.c.key).where(calls.c.run_id == run_id, *conditions)
    left = (visits.c.run_id == run_id) & (visits.c.result == "waiting") & visits.c.key.in_(keys)
    tx.db.execute(update(visits).where(left).values(result="withdrawn"))
    waits = update(calls).where(calls.c.run_id == run_id, calls.c.state == "waiting", *conditions)
    begun = ("sleep", "child", "publish", *(() if for_good else ("action",)))
    tx.db.execute(waits.where(calls.c.kind.in_(begun)).values(state="open", stirred=False))
    tx.db.execute(waits.values(state="withdrawn", stirred=False))


def withdraw_unreached(locked: LockedRun, held: Collection[str]) -> list[str]:
    """For a pass at rest in the waits `held`. An earlier one, with other code, may have left more. Returns those."""
    waiting = select(visits.c.key).where(visits.c.run_id == locked.run.id, visits.c.result == "waiting")
    rows = fetch(locked.tx, calls.c.key.in_(waiting))
    # The kernel's own question is held by the send that it is about.
    left = [row.key for row in rows if row.key not in held and not (row.kind == "ask" and row.place in held)]
    withdraw(locked, calls.c.key.in_(left))
    return left


def visited_in_this_lap(locked: LockedRun) -> ColumnElement[bool]:
    since = (visits.c.run_id == locked.run.id) & (visits.c.revision >= locked.run.lap)
    return calls.c.key.in_(select(visits.c.key).where(since))


def fetch(tx: Transaction, *conditions: ColumnElement[bool]) -> list[CallRow]:
    rows = tx.db.execute(select(calls).where(*conditions).order_by(calls.c.generation, calls.c.key))
    return [CallRow(**row._asdict()) for row in rows]


def _add(locked: LockedRun, call: ScriptCall, generation: int) -> CallRow:
    tx = locked.tx
    added = insert(calls).values(
        **call.model_dump(include={"slot", "kind", "name", "version", "place", "json_schema"}),
        key=fingerprint([locked.run.id, call.slot, generation])[:32],
        run_id=locked.run.id,
        generation=generation,
        state="open",
        stirred=False,
        input=values.keep_json(tx, call.input),
        due=None if call.seconds is None else tx.now + timedelta(seconds=call.seconds),
        created_at=tx.now,
        **({"token": tokens.new(), "reached_by": call.execution} if call.kind == "ask" else {}),
    )
    return CallRow(**tx.db.execute(added.returning(calls)).one()._asdict())


def _of(call: ScriptCall) -> ColumnElement[bool]:
    stamp = call.stamp
    return (visits.c.run_id == stamp.run_id) & (visits.c.revision == stamp.revision) & (visits.c.slot == call.slot)
