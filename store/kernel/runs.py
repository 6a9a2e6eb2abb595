"""Runs of users' workflows: finding them, making them, and changing them under their family's lock."""

import re
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from sqlalchemy import ColumnElement, func, insert, select, update

from briefing.failure import BadInput
from briefing.record import Ref
from kernel.errors import Conflict, NotFound
from kernel.messages import Identity, ScriptStatus, Stamp, Undo, workflow_id
from settle import Authority
from settle.sql import Scope
from settle.sql.tables import changes
from store import values
from store.database import Transaction
from store.kernel.tables import definitions, runs

DEEPEST_CHILD = 20

_RUN_ID = re.compile(r"[A-Za-z0-9][A-Za-z0-9._-]{0,199}")
LIVE = runs.c.status.in_((ScriptStatus.RUNNING, ScriptStatus.WAITING))


class Overtaken(Exception):
    """A later attempt has reached SQL, so Temporal has given up on this one. Should that be wrong, it is retried."""


def check_not_overtaken(started_at: datetime | None, newest: datetime | None) -> None:
    if started_at and newest and started_at < newest:
        raise Overtaken("a later attempt has done this")


@dataclass
class ScriptRunRow:
    id: str
    number: int
    key: str
    definition: Identity
    input: Ref
    context: Ref
    status: ScriptStatus
    result: Ref | None
    error: str | None
    root: str
    depth: int
    parent: str | None
    parent_call: str | None
    on_cancel: str | None
    untold: int
    created_at: datetime
    resumed_at: datetime
    finished_at: datetime | None
    lap: int
    """The revision in which it last began with `continue_with`, or 1."""
    execution: str | None
    """The Temporal execution that has last spoken for it."""
    undo: Undo | None
    undone_by: str | None
    """Itself or an ancestor."""
    opened_at: datetime | None
    """When a workflow first took it up, by Temporal's clock."""
    synced_at: datetime | None
    """When its newest sync began, by Temporal's clock."""

    @property
    def has_work(self) -> bool:
        return not self.status.ended or self.undo is Undo.UNDOING

    @property
    def needs(self) -> str:
        """What its worker must have. Any version will do for an undo, as the run's own may be long gone."""
        return self.key if self.status.ended else self.definition.reference


@dataclass(frozen=True)
class LockedRun:
    """A run under its lock."""

    tx: Transaction
    scope: Scope
    run: ScriptRunRow

    @property
    def stamp(self) -> Stamp:
        return Stamp(run_id=self.run.id, revision=self.scope.revision, epoch=self.scope.epoch)

    @property
    def is_a_retry(self) -> bool:
        """Whether a person ran it again after it had ended. A live run that is moved to new code retries nothing."""
        last = select(changes.c.detail).filter_by(scope=self.scope.name, revision=self.scope.revision)
        return any(detail.get("after_ending") for detail in self.tx.db.scalars(last))

    def update(self, **fields: Any) -> None:
        row = {name: each.model_dump() if isinstance(each, Identity) else each for name, each in fields.items()}
        self.tx.db.execute(update(runs).where(runs.c.id == self.run.id).values(row))
        vars(self.run).update(fields)

    def set_going(self) -> None:
        """Something has come for it, of which its workflow has to hear."""
        self.update(untold=self.run.untold + 1, **({} if self.run.status.ended else {"status": ScriptStatus.RUNNING}))


def authority_of(stamp: Stamp) -> Authority:
    return Authority(workflow_id(stamp.run_id), stamp.revision, stamp.epoch)


def lock(tx: Transaction, run_id: str) -> LockedRun:
    """The root's lock comes first, so that one transaction can change a parent and its children in any order."""
    root = find(tx, run_id).root
    scope = tx.lock(workflow_id(root))
    return LockedRun(tx, scope if root == run_id else tx.lock(workflow_id(run_id)), find(tx, run_id))


def lock_for_pass(tx: Transaction, stamp: Stamp, started_at: datetime | None) -> LockedRun:
    """An attempt from before the run was opened is of an earlier run with its id, which a restore took away."""
    locked = lock(tx, stamp.run_id)
    if locked.stamp == stamp and not locked.run.status.ended:
        if locked.run.execution is None:
            locked.scope.lease(stamp.run_id)  # So its pass lapses.
        else:
            check_not_overtaken(started_at, locked.run.opened_at)
    return locked


def find(tx: Transaction, run_id: str) -> ScriptRunRow:
    if not (_RUN_ID.fullmatch(run_id) and (found := fetch(tx, runs.c.id == run_id))):
        raise NotFound(f"no such run: {run_id!r}. `nightdesk workflow list` shows the runs that there are")
    return found[0]


def fetch(
    tx: Transaction, *conditions: ColumnElement[bool], newest: int | None = None, skip: int | None = None
) -> list[ScriptRunRow]:
    """In the order in which they were made."""
    query = select(runs).where(*conditions).order_by(runs.c.number.desc(), runs.c.id.desc()).limit(newest)
    return [_run(row._asdict()) for row in reversed(tx.db.execute(query.offset(skip)).all())]


def _run(fields: dict[str, Any]) -> ScriptRunRow:
    fields["definition"], fields["status"] = Identity(**fields["definition"]), ScriptStatus(fields["status"])
    fields["undo"] = fields["undo"] and Undo(fields["undo"])
    return ScriptRunRow(**fields)


def check_definition(tx: Transaction, definition: Identity) -> None:
    """A version is fixed by its first run. Until then its code may change freely."""
    same = (definitions.c.key == definition.key) & (definitions.c.version == definition.version)
    if tx.db.scalar(select(definitions.c.manifest).where(same)) not in (None, definition.manifest):
        raise Conflict(f"{definition.reference} has changed since it was first run: give the new code a new version")


def fix_definition(tx: Transaction, definition: Identity) -> None:
    tx.add_if_new(definitions, **definition.model_dump(include={"key", "version", "manifest"}), first_run_at=tx.now)
    check_definition(tx, definition)


def create(
    tx: Transaction,
    run_id: str,
    definition: Identity,
    given: str,
    context: str,
    parent: ScriptRunRow | None = None,
    **link: str | None,
) -> LockedRun:
    """`given` and `context` are canonical JSON."""
    if not _RUN_ID.fullmatch(run_id):
        raise BadInput(f"{run_id!r} is not a run id: use up to 200 letters, digits, dots, hyphens and underscores")
    if parent and parent.depth >= DEEPEST_CHILD:
        raise BadInput(f"child workflows are nested more than {DEEPEST_CHILD} deep")
    scope = tx.lock(workflow_id(run_id))
    if fetch(tx, runs.c.id == run_id):
        raise Conflict(f"there is already a run {run_id}")
    fix_definition(tx, definition)
    scope.lease(run_id)
    added = insert(runs).values(
        id=run_id,
        number=select(func.coalesce(func.max(runs.c.number), 0) + 1).scalar_subquery(),
        key=definition.key,
        definition=definition.model_dump(),
        input=values.keep_json(tx, given),
        context=values.keep_json(tx, context),
        status=ScriptStatus.RUNNING,
        root=parent.root if parent else run_id,
        depth=parent.depth + 1 if parent else 0,
        parent=parent and parent.id,
        untold=0 if parent else 1,
        created_at=tx.now,
        resumed_at=tx.now,
        **link,
    )
    tx.db.execute(added)
    return LockedRun(tx, scope, find(tx, run_id))


def note_told(tx: Transaction, seen: ScriptRunRow) -> None:
    tx.db.execute(update(runs).where(runs.c.id == seen.id, runs.c.untold == seen.untold).values(untold=0))


def let_go(tx: Transaction, seen: ScriptRunRow) -> bool:
    """For a run that has ended. True for the first of its workflows to hear of that."""
    held = runs.c.id == seen.id, ~LIVE, runs.c.execution.is_not(None)
    return bool(tx.db.execute(update(runs).where(*held).values(execution=None)).rowcount)
