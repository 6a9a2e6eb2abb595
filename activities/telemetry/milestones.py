"""The spans that no activity lives through: a run's trigger, each wait for an editor, and the run as a whole.

A command, the console or the sweeper may close a review or end a run, days after the worker that began it has gone.
So these spans are made from SQL, by whichever worker claims each first.
"""

import asyncio
from contextlib import suppress
from datetime import timedelta
from typing import Any

from sqlalchemy import Row

from activities.telemetry.spans import Attributes, Span, hand_over
from briefing.run.status import RunStatus
from settle import fingerprint
from store.database import Database, StoreUnavailable, Transaction
from store.reports import telemetry
from store.runs import Run, find_run

_LOOK_EVERY_SECONDS = 2
_LOOK_BACK = timedelta(days=1)


def root_of(run: Run) -> Span:
    """An instant, so that it can be exported first and the trace is connected while the run goes on."""
    attributes: Attributes = {
        "nightdesk.trigger": run.trigger.type,
        "nightdesk.trigger.time": run.trigger.time.isoformat(),
        "nightdesk.edition.date": run.edition.day.isoformat(),
        "nightdesk.run.corrects": run.corrects,
    }
    name, at = f"edition {run.edition.domain}", run.created_at
    return Span(run, "trigger", name, at, at, attributes, id=_span_id(run, "trigger"))


async def watch(database: Database, stopping: asyncio.Event) -> None:
    """It looks once more after `stopping` is set, for a worker that lasts only as long as its command."""
    while not stopping.is_set():
        with suppress(TimeoutError):
            await asyncio.wait_for(stopping.wait(), _LOOK_EVERY_SECONDS)
        with suppress(StoreUnavailable):
            for span in await database.read(_untold):
                if await database.write(telemetry.mark_exported, span.id):
                    hand_over(span)


def _untold(tx: Transaction) -> list[Span]:
    since = tx.now - _LOOK_BACK
    spans = [_review(find_run(tx, each.run_id), each) for each in telemetry.reviews_closed_since(tx, since)]
    spans += [_whole(run) for run in telemetry.runs_ended_since(tx, since)]
    told = telemetry.exported(tx, [span.id for span in spans])
    return [span for span in spans if span.id not in told]


def _review(run: Run, request: Row[Any]) -> Span:
    attributes: Attributes = {"nightdesk.revision": request.revision, "nightdesk.review.via": request.via}
    span_id = _span_id(run, f"review {request.token}")
    return Span(run, "review", "review", request.opened_at, request.closed_at, attributes, request.outcome, id=span_id)


def _whole(run: Run) -> Span:
    assert run.finished_at
    error = "run_failed" if run.status is RunStatus.FAILED else None
    attributes: Attributes = {"nightdesk.trigger": run.trigger.type}
    return Span(run, "run", "run", run.created_at, run.finished_at, attributes, run.status, error, _span_id(run, "run"))


def _span_id(run: Run, what: str) -> str:
    return fingerprint([run.trace_id, what])[:16]
