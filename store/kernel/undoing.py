"""Undoing what a run and its children sent, newest first. Each undo is a withdrawal in its publication's ledger."""

from collections.abc import Callable
from dataclasses import dataclass

from sqlalchemy import ColumnElement, func, select, update

from kernel.errors import Conflict
from kernel.messages import ScriptStatus, Undo
from settle.effects import DELIVERED, UNRESOLVED, Cause, Effect, Move, Status
from settle.sql import Ledger, Order, effects_in, versions_in
from settle.sql.tables import effect_log
from store.database import Transaction
from store.kernel import publications, runs, tables
from store.kernel.runs import LockedRun, ScriptRunRow

UNFINISHED = tables.runs.c.undo.in_((Undo.UNDOING, Undo.WAITING)) & (tables.runs.c.undone_by == tables.runs.c.id)


@dataclass(frozen=True)
class Undoing:
    """What is due, and the send that it is about."""

    order: Order
    sent: Effect


def begin(locked: LockedRun) -> None:
    """It covers the children that have ended. From here on nothing more of theirs is sent, and none is run again.

    A repeat tries again an undo that has failed.
    """
    tx, run = locked.tx, locked.run
    if run.status not in (ScriptStatus.FAILED, ScriptStatus.CANCELLED):
        raise Conflict(f"{run.id} is {run.status}. Only a run that has failed or was cancelled is undone")
    if run.undone_by not in (None, run.id):
        raise Conflict(f"{run.id} is undone with {run.undone_by}")
    family = [run]
    for each in family:
        family += runs.fetch(tx, tables.runs.c.parent == each.id, ~runs.LIVE)
        runs.lock(tx, each.id).update(undone_by=run.id, undo=Undo.UNDOING)
    for scope in _scopes(tx, run):
        ledger = publications.ledger_of(tx, scope)
        for version in (each for each in ledger.versions() if not each.withdraws):
            ledger.revoke(version.number)
        for effect in (each for each in ledger.questions() if each.status is Status.FAILED):
            ledger.retry(effect.key, by="a new undo")
    locked.set_going()


def next_move(locked: LockedRun, can_undo: Callable[[Effect], bool]) -> Undoing | None:
    """Nothing is claimed. None when all is undone, or when the next step waits for a person or for a stop to end."""
    tx, run = locked.tx, locked.run
    for scope in _scopes(tx, run):
        ledger = publications.ledger_of(tx, scope)
        order, effects = next(iter(ledger.orders()), None), effects_in(tx.db, scope)
        is_begun = ledger.versions()[-1].withdraws
        sends = effects[:-1] if is_begun else effects
        sent = next((each for each in reversed(sends) if each.status in DELIVERED), None)
        if not (is_begun or (any(each.may_have_arrived for each in sends) and can_undo(sends[-1]))):
            continue
        # What may not have arrived is not undone on a guess, as that could refund what was never paid.
        in_doubt = any(each.status in UNRESOLVED for each in effects)
        if sent and not (order or in_doubt or is_begun):
            order = _withdraw(ledger, sent, run.id)
        if order and order.move is not Move.HOLD:
            _note(locked, Undo.UNDOING)
            return Undoing(order, sent or sends[-1])
        if order or in_doubt or (is_begun and effects[-1].status is Status.FAILED):
            _note(locked, Undo.WAITING)
            return None
    _note(locked, Undo.UNDONE)
    return None


def is_due(tx: Transaction, run: ScriptRunRow) -> bool:
    """For one that waits: whether a person has answered since, or the stop that held it has ended."""
    runs.lock(tx, run.id)
    orders = (order for scope in _scopes(tx, run) for order in publications.ledger_of(tx, scope).orders())
    return any(order.version.withdraws and order.move is not Move.HOLD for order in orders)


def _withdraw(ledger: Ledger, sent: Effect, by: str) -> Order | None:
    (digest,) = (each.digest for each in ledger.versions() if each.number == sent.version)
    ledger.plan(ledger.authorise("undone", digest, [sent.to], by=by, restores=0).number, by=by)
    return ledger.peek(sent.target)


def _note(locked: LockedRun, state: Undo) -> None:
    locked.tx.db.execute(update(tables.runs).where(_covered_by(locked.run)).values(undo=state))


def _covered_by(run: ScriptRunRow) -> ColumnElement[bool]:
    return (tables.runs.c.root == run.root) & (tables.runs.c.undone_by == run.id)


def _scopes(tx: Transaction, run: ScriptRunRow) -> list[str]:
    """Newest first. That goes by the ledger's log and not by its times, since a clock can go back."""
    calls, covered = tables.calls.c, select(tables.runs.c.id).where(_covered_by(run))
    sent = select(calls.receipt).where(calls.run_id.in_(covered), calls.kind == "publish", calls.receipt.is_not(None))

    def last_send(scope: str) -> int:
        texts = {each.number for each in versions_in(tx.db, scope) if not each.withdraws}
        keys = [each.key for each in effects_in(tx.db, scope) if each.version in texts and each.may_have_arrived]
        # A restore has lost the claims that came after its backup.
        begun = effect_log.c.key.in_(keys) & effect_log.c.cause.in_((Cause.CLAIMED, Cause.FORGOTTEN))
        return tx.db.scalar(select(func.max(effect_log.c.id)).where(begun)) or 0

    return sorted(sorted(set(tx.db.scalars(sent))), key=last_send, reverse=True)
