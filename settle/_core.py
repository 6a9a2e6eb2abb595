"""The state that a settler and its handles share, and the rules of validity over it.

Every change is made inside `with core:`, which is one transition. Only selectors and comparisons run during one, and
they cannot start another. Settlements are decided at its end, and only then are listeners and cancellation callbacks
called. So nobody sees half a change, and nothing comes between a check and the commit that it allows.

Whatever is iterated is a dict or a list, never a set, so a replay sees the same order in any process.
"""

from dataclasses import dataclass
from itertools import count
from typing import Any, Literal

from settle._errors import DisposedError, ForeignRevisionError, SettleError
from settle._outcomes import Committed, Failed, Reason, Refused, Settled, Superseded
from settle._revision import Revision, Settlement, Verdict
from settle._trace import Trace


@dataclass(frozen=True)
class Need:
    """An open obligation: a condition that the host satisfies, or an execution that has to commit."""

    kind: Literal["condition", "execution"]
    label: str | None


@dataclass(slots=True)
class Result:
    value: Any
    revision: int
    execution: int


class Core:
    def __init__(self, trace: Trace) -> None:
        self.trace = trace
        self.ids = count(1)
        self.disposed = False
        self.newest: Revision | None = None
        self.number = 0
        # These belong to the newest revision.
        self.input: Any = None
        self.output: Result | None = None
        self.needs: dict[int, Need] = {}
        self.required: dict[str, None] = {}
        self.failures: dict[str, Failed] = {}
        self._pending: list[Settlement] = []
        self._identity = object()
        self.changing = False

    def __enter__(self) -> None:
        if self.changing:
            raise SettleError("a selector or a comparison may read resources, but may change nothing")
        # First, so that a broken clock leaves everything as it was.
        self.trace.read_clock()
        self.changing = True

    def __exit__(self, *_: object) -> None:
        self.changing = False
        if self._pending and self.newest and (verdict := self._verdict(self.newest)):
            self._end_pending(verdict)
        if self.trace.deferred:
            self.trace.call_deferred()

    def check_open(self) -> None:
        if self.disposed:
            raise DisposedError("the settler is disposed")

    def owns(self, revision: Revision) -> bool:
        return isinstance(revision, Revision) and revision._owner is self._identity

    def check_owned(self, revision: Revision) -> None:
        if not self.owns(revision):
            self.trace.record("revision", "refused", None, reason="foreign_revision")
            raise ForeignRevisionError(f"{revision!r} is not a revision of this settler")

    def supersession(self, revision: Revision) -> Superseded[Revision] | None:
        """The revision check, on which every commit and every settlement depends."""
        if revision.number == self.number:
            return None
        if self.newest and revision.number + 1 == self.number:
            return Superseded(self.newest)
        # An equal stand-in. Links between revisions would let one old handle keep all later ones in memory.
        return Superseded(Revision(revision.number + 1, self._identity, None))

    def lapse(self, revision: Revision) -> Refused | None:
        return Refused(Reason.DISPOSED) if self.disposed else self.supersession(revision)

    def advance(self, input: Any, how: Literal["received", "restored"]) -> Revision:
        self.required = {}
        revision = Revision(self.number + 1, self._identity, self.required)
        if self.newest:
            self.trace.record("revision", "superseded", self.number, by=revision.number)
        if self._pending:
            self._end_pending(Superseded(revision))
        self.newest, self.number = revision, revision.number
        self.input, self.output, self.needs, self.failures = input, None, {}, {}
        self.trace.record("revision", how, self.number)
        return revision

    def add_need(self, revision: Revision, id: int, need: Need) -> None:
        if revision.number == self.number:
            self.needs[id] = need
            self.trace.record("obligation", "required", self.number, id)

    def meet_need(self, id: int) -> None:
        if self.needs.pop(id, None):
            self.trace.record("obligation", "satisfied", self.number, id)

    def refuse(
        self, refusal: Refused, revision: Revision, execution: int | None, resource: str | None = None
    ) -> Refused:
        by = revision.number + 1 if isinstance(refusal, Superseded) else None
        self.trace.record("execution", "refused", revision.number, execution, resource, refusal.reason.value, by)
        return refusal

    def settle(self, revision: Revision) -> Settlement:
        settlement = Settlement(next(self.ids))
        if verdict := self._verdict(revision):
            self._end(settlement, revision.number, verdict)
        else:
            self._pending.append(settlement)
            self.trace.record("settlement", "pending", revision.number, settlement.id)
        return settlement

    def _verdict(self, revision: Revision) -> Verdict | None:
        if superseded := self.supersession(revision):
            return superseded
        if self.disposed:
            return Refused(Reason.DISPOSED)
        if self.failures:
            return next(iter(self.failures.values()))
        return None if self.needs or self.required else Settled(revision)

    def _end_pending(self, verdict: Verdict) -> None:
        pending, self._pending = self._pending, []
        for settlement in pending:
            self._end(settlement, self.number, verdict)

    def _end(self, settlement: Settlement, revision: int, verdict: Verdict) -> None:
        settlement._end(verdict)
        match verdict:
            case Settled():
                self.trace.record("settlement", "settled", revision, settlement.id)
            case Superseded():
                self.trace.record("settlement", "superseded", revision, settlement.id, by=revision + 1)
            case Refused():
                self.trace.record("settlement", "refused", revision, settlement.id, reason=verdict.reason.value)
            case Failed():
                self.trace.record("settlement", "failed", revision, settlement.id, verdict.resource)


def conflict(first: Committed[Any], value: object) -> Refused | None:
    """Hosts retry, so a second submission is expected. The first value stands, and an equal one changes nothing."""
    return None if first.value is value or first.value == value else Refused(Reason.ALREADY_COMMITTED)
