"""What a script's workflow tells SQL between calls: its signals, its cancel, that it is idle, and how it ended."""

import json
from collections import Counter
from typing import Any

from pydantic import BaseModel, ConfigDict, Field, ValidationError
from sqlalchemy import select

from briefing.failure import BadInput
from briefing.messages import tokens_in, unverified
from briefing.run.review import explain
from kernel import plain
from kernel.messages import ANSWER_SIGNAL, OpenWait, ScriptStatus, ScriptSync, ScriptSynced, Signal
from store import tokens
from store.database import Transaction
from store.kernel import answers, calls, lifecycle, repeats, runs, sessions, tables
from store.kernel.runs import LockedRun

# A search attribute holds 2 KB.
_WAITS_SHOWN, _LONGEST_NAME_SHOWN = 8, 40


class _SignalledAnswer(BaseModel):
    model_config = ConfigDict(extra="forbid")

    token: str
    answer: Any
    by: str = Field("anonymous", max_length=200)


def sync(tx: Transaction, request: ScriptSync) -> ScriptSynced:
    if not runs.fetch(tx, tables.runs.c.id == request.stamp.run_id):
        return ScriptSynced(stamp=request.stamp, status=ScriptStatus.CANCELLED, reference="")
    locked = runs.lock_for_pass(tx, request.stamp, request.started_at)
    runs.check_not_overtaken(request.started_at, locked.run.synced_at)

    def is_current() -> bool:
        return locked.stamp == request.stamp and not locked.run.status.ended

    # Before the signals, so that a cancel beats an answer that came with it.
    # A lap keeps the lease, so a cancel that comes as one ends is for the next.
    if request.cancel and locked.stamp.epoch == request.stamp.epoch and not locked.run.status.ended:
        lifecycle.end(locked, ScriptStatus.CANCELLED, error="cancelled through Temporal")
    untold = locked.run.untold
    for signal in request.signals:
        take(locked, signal)
    locked.update(untold=untold, synced_at=request.started_at)  # The workflow that brought them needs no telling.
    if is_current() and request.abandoned:
        calls.withdraw(locked, tables.calls.c.key.in_(request.abandoned))
    if is_current() and (ending := request.ending):
        if ending.continue_with is not None:
            repeats.reach_inherited(locked, request.execution, request.inherited)
            lifecycle.continue_with(locked, ending.continue_with, request.execution)
        else:
            status = ScriptStatus.FAILED if ending.error else ScriptStatus.COMPLETED
            lifecycle.end(locked, status, result=ending.result, error=ending.error)
    # A reset can put it back in a wait that has since ended, of which nothing would tell it.
    was_reset = is_current() and locked.run.execution != request.execution
    if was_reset:
        locked.update(execution=request.execution)
    left: list[str] = []
    if is_current() and not was_reset and (held := set(request.held)) and held.isdisjoint(calls.ready_waits(locked)):
        left = calls.withdraw_unreached(locked, held)
        answers.give_back_signals(locked, held)
    ready = calls.ready_waits(locked) if is_current() else ()
    if is_current():
        locked.update(
            status=ScriptStatus.WAITING if request.idle and not (ready or was_reset) else ScriptStatus.RUNNING
        )
    if locked.run.status is ScriptStatus.WAITING:
        sessions.release(locked)
    return ScriptSynced(
        stamp=locked.stamp,
        status=locked.run.status,
        reference=locked.run.definition.reference,
        stirred=(*ready, *left),  # A timer may have moved the pass on to one of those meanwhile.
        was_reset=was_reset,
        waits=_open_waits(locked),
    )


def _open_waits(locked: LockedRun) -> tuple[OpenWait, ...]:
    ours = tables.calls.c.run_id == locked.run.id, tables.calls.c.state == "waiting", ~tables.calls.c.stirred
    waits = locked.tx.db.execute(select(tables.calls.c.kind, tables.calls.c.name).where(*ours))
    counts = Counter((kind, name[:_LONGEST_NAME_SHOWN]) for kind, name in waits)
    return tuple(
        OpenWait(kind=kind, name=name, count=counts[kind, name]) for kind, name in sorted(counts)[:_WAITS_SHOWN]
    )


def take(locked: LockedRun, signal: Signal) -> None:
    tokens.take_signal_once(
        locked.tx, locked.scope, signal.id, tokens_in(signal.arguments), lambda: _take(locked, signal)
    )


def _take(locked: LockedRun, signal: Signal) -> None:
    try:
        if len(signal.arguments) > 1:
            raise BadInput("a signal takes at most one argument")
        payload = plain.to_json(plain.parse(next(iter(signal.arguments), "") or "null", "payload"), "payload")
        if signal.name != ANSWER_SIGNAL:
            answers.signal(locked, signal.id, signal.name, payload)
            return
        given = _SignalledAnswer.model_validate(json.loads(payload))
        answers.answer(locked, given.token, plain.to_json(given.answer, "answer"), unverified(given.by))
    except (BadInput, ValidationError) as error:
        why = explain(error) if isinstance(error, ValidationError) else str(error)
        locked.scope.refuse("signal", "malformed", f"{signal.name}: {why}")
