"""The bounded record of what happened, and the queue that holds back callbacks until a transition is whole."""

import math
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import Any, Literal

from settle._errors import SettleError

Subject = Literal["revision", "obligation", "execution", "resource", "settlement", "settler"]
Kind = Literal[
    "received",
    "restored",
    "superseded",
    "required",
    "satisfied",
    "started",
    "completed",
    "committed",
    "refused",
    "failed",
    "replaced",
    "cancelled",
    "invalidated",
    "reused",
    "recomputed",
    "pending",
    "settled",
    "disposed",
]


@dataclass(frozen=True)
class Event:
    """One fact, with no payload and no handle. Its numbers mean something only within one settler."""

    sequence: int
    at: float
    """The injected clock's time, or else the sequence number."""
    subject: Subject
    kind: Kind
    revision: int | None
    id: int | None
    """Of the obligation, execution or settlement. For a resource, of the execution that made its result."""
    resource: str | None
    reason: str | None
    by: int | None
    """The revision that superseded the subject, or the execution that replaced it."""
    version: int = 1


Listener = Callable[[Event], object]


class Trace:
    def __init__(self, limit: int, now: Callable[[], float] | None) -> None:
        if not isinstance(limit, int) or limit < 0:
            raise SettleError(f"trace_limit must be a number of events, not {limit!r}")
        self.now = now
        self.time: float | None = None
        self.deferred: deque[Callable[[], object]] = deque()
        # Rows become events only when somebody looks, as most are never read.
        self._rows: deque[tuple[Any, ...]] = deque(maxlen=limit)
        self._sequence = 0
        self._listeners: dict[object, Listener] = {}
        self._calling = False

    def read_clock(self) -> None:
        if self.now:
            time = self.now()
            if not isinstance(time, int | float) or not math.isfinite(time):
                raise SettleError(f"the clock must return a finite number, not {time!r}")
            self.time = time

    def record(
        self,
        subject: Subject,
        kind: Kind,
        revision: int | None,
        id: int | None = None,
        resource: str | None = None,
        reason: str | None = None,
        by: int | None = None,
    ) -> None:
        self._sequence += 1
        at = self._sequence if self.time is None else self.time
        row = (self._sequence, at, subject, kind, revision, id, resource, reason, by)
        self._rows.append(row)
        if self._listeners:
            event = Event(*row)
            self.deferred.extend(partial(self._notify, key, event) for key in self._listeners)

    def events(self) -> tuple[Event, ...]:
        return tuple(Event(*row) for row in self._rows)

    def subscribe(self, listener: Listener) -> Callable[[], None]:
        key = object()
        self._listeners[key] = listener

        def unsubscribe() -> None:
            self._listeners.pop(key, None)

        return unsubscribe

    def call_deferred(self) -> None:
        """A callback that causes a transition of its own only lengthens the queue, so all see one order."""
        if self._calling:
            return
        self._calling = True
        try:
            while self.deferred:
                with suppress(Exception):
                    self.deferred.popleft()()
        finally:
            self._calling = False

    def _notify(self, key: object, event: Event) -> None:
        if key in self._listeners:
            self._listeners[key](event)
