"""What is timed and told of a run, whether or not anything is exported.

Spans are made in activities and never in workflows, so replaying a history makes none. They hold names, numbers and
classes of error. A summary or an error's message may quote a source or an address, and has no place in one.
"""

import logging
import secrets
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from datetime import datetime
from typing import Literal

from briefing.failure import StepError
from store.database import Clock
from store.runs import Run

Kind = Literal["trigger", "run", "review", "node", "model", "delivery"]
Attributes = dict[str, str | int | float | None]

log = logging.getLogger(__name__)


@dataclass
class Span:
    run: Run
    kind: Kind
    name: str
    started_at: datetime
    ended_at: datetime
    attributes: Attributes = field(default_factory=dict)
    result: str | None = None
    error: str | None = None
    id: str = field(default_factory=lambda: secrets.token_hex(8))
    children: list["Span"] = field(default_factory=list)

    @property
    def seconds(self) -> float:
        return max((self.ended_at - self.started_at).total_seconds(), 0)

    @property
    def described(self) -> dict[str, str | int | float]:
        every: Attributes = {
            "nightdesk.domain": self.run.edition.domain,
            "nightdesk.run.id": self.run.id,
            "nightdesk.result": self.result,
            "error.type": self.error,
            **self.attributes,
        }
        return {name: value for name, value in every.items() if value is not None}

    def with_descendants(self) -> Iterator["Span"]:
        yield self
        for child in self.children:
            yield from child.with_descendants()


Sink = Callable[[Span], None]

SINKS: ContextVar[tuple[Sink, ...]] = ContextVar("sinks", default=())
"""Set around a worker, whose activities inherit it."""
CURRENT: ContextVar[Span | None] = ContextVar("span", default=None)


@contextmanager
def timing(run: Run, kind: Kind, name: str, attributes: Attributes, clock: Clock) -> Iterator[Span]:
    """A span within another leaves with it, so a worker that dies between the two leaves no orphan.

    One that is given no result and has no children turned out to repeat finished work, and is dropped.
    """
    now, parent = clock(), CURRENT.get()
    span = Span(run, kind, name, now, now, attributes)
    token = CURRENT.set(span)
    try:
        yield span
    except BaseException as error:
        if span.result is None:
            span.result = "broke_off"
            span.error = error.failure.error_class if isinstance(error, StepError) else type(error).__name__
        raise
    finally:
        span.ended_at = clock()
        if span.result or span.children:
            _log(span)
            (parent.children.append if parent else hand_over)(span)
        CURRENT.reset(token)


def hand_over(span: Span) -> None:
    for sink in SINKS.get():
        sink(span)


def _log(span: Span) -> None:
    level, error = (logging.WARNING, f" ({span.error})") if span.error else (logging.INFO, "")
    fields = span.described | {"seconds": round(span.seconds, 3)}
    outcome = f"{span.result or 'overtaken'}{error}"
    log.log(level, "%s: %s in %.2f s", span.name, outcome, span.seconds, extra={"fields": fields})
