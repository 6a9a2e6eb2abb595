"""What a script's workflow tells SQL between calls: its signals, its cancel, that it is idle, and how it ended."""

import json
from typing import Any

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from briefing.failure import BadInput
from briefing.messages import tokens_in, unverified
from briefing.run.review import explain
from kernel import plain
from kernel.messages import ANSWER_SIGNAL, ScriptStatus, ScriptSync, ScriptSynced, Signal
from store import tokens
from store.database import Transaction
from store.kernel import answers, calls, lifecycle, runs, sessions, tables
from store.kernel.runs import LockedRun


class _SignalledAnswer(BaseModel):
    model_config = ConfigDict(extra="forbid")

    token: str
    answer: Any
    by: str = Field("anonymous", max_length=200)


def sync(tx: Transaction, request: ScriptSync) -> ScriptSynced:
    if not runs.fetch(tx, tables.runs.c.id == request.stamp.run_id):
        return ScriptSynced(stamp=request.stamp, status=ScriptStatus.CANCELLED, reference="")
    locked = runs.lock(tx, request.stamp.run_id)

    def is_current() -> bool:
        return locked.stamp == request.stamp and not locked.run.status.ended

    # Before the signals, so that a cancel beats an answer that came with it.
    if request.cancel and is_current():
        lifecycle.end(locked, ScriptStatus.CANCELLED, error="cancelled through Temporal")
    untold = locked.run.untold
    for signal in request.signals:
        take(locked, signal)
    locked.update(untold=untold)  # The workflow that brought them needs no telling.
    if is_current() and request.abandoned:
        calls.withdraw(locked, tables.calls.c.key.in_(request.abandoned))
    if is_current() and (ending := request.ending):
        status = ScriptStatus.FAILED if ending.error else ScriptStatus.COMPLETED
        lifecycle.end(locked, status, result=ending.result, error=ending.error)
    ready = calls.ready_waits(locked) if is_current() else ()
    if is_current():
        locked.update(status=ScriptStatus.WAITING if request.idle and not ready else ScriptStatus.RUNNING)
    if locked.run.status is ScriptStatus.WAITING:
        sessions.release(locked)
        calls.withdraw_unreached(locked)
    return ScriptSynced(
        stamp=locked.stamp, status=locked.run.status, reference=locked.run.definition.reference, stirred=ready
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
