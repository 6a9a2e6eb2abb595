"""A revision, and the question of whether it has settled."""

import asyncio
from collections.abc import Container, Generator
from dataclasses import dataclass, field
from typing import Any

from settle._outcomes import Failed, Refused, Settled


@dataclass(frozen=True, slots=True)
class Revision:
    """One state of one settler's input. Only `receive` and `restore` give one. Compare them with `==`."""

    number: int
    """For matching with the trace. It is no use as authority."""
    _owner: object = field(repr=False)
    # The live set while this is the newest revision, and as it was left from then on.
    _required: Container[str] | None = field(repr=False, compare=False)


Verdict = Settled[Revision] | Refused | Failed


class Settlement:
    """The answer to one call of `settle`. Await it, or read `outcome`, which needs no event loop."""

    __slots__ = ("_ended", "_id", "_outcome")

    def __init__(self, id: int) -> None:
        self._id = id
        self._outcome: Verdict | None = None
        self._ended: asyncio.Event | None = None

    @property
    def id(self) -> int:
        return self._id

    @property
    def outcome(self) -> Verdict | None:
        """None while it is pending. After that it never changes."""
        return self._outcome

    def __await__(self) -> Generator[Any, None, Verdict]:
        while self._outcome is None:
            self._ended = self._ended or asyncio.Event()
            yield from self._ended.wait().__await__()
        return self._outcome

    def _end(self, outcome: Verdict) -> None:
        self._outcome = outcome
        if self._ended:
            self._ended.set()
