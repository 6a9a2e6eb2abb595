"""Handles for conditions and for work that the host runs in its own way."""

from typing import Generic, TypeVar

from settle._core import Core, Need, Result, conflict
from settle._outcomes import Committed, Refused
from settle._revision import Revision

Output = TypeVar("Output")


class Obligation:
    """A condition that keeps its revision from settling until the host says that it holds."""

    def __init__(self, core: Core, revision: Revision, label: str | None) -> None:
        self.id, self.label = next(core.ids), label
        self._core = core
        core.add_need(revision, self.id, Need("condition", label))

    def satisfy(self) -> None:
        """Never fails. It does nothing a second time, for a superseded revision, or after disposal."""
        with self._core:
            if not self._core.disposed:
                self._core.meet_need(self.id)


class Execution(Generic[Output]):
    """The right to submit one result for one revision. If it is required, its obligation has the same id."""

    def __init__(self, core: Core, revision: Revision, id: int) -> None:
        self.id = id
        self._core, self._revision = core, revision
        self._committed: Committed[Output] | None = None
        core.trace.record("execution", "started", revision.number, id)

    @property
    def revision(self) -> Revision:
        return self._revision

    def submit(self, value: Output) -> Committed[Output] | Refused:
        """Validates, makes `value` what the settler emits, and meets this execution's obligation: all or none."""
        core, revision = self._core, self._revision
        with core:
            core.trace.record("execution", "completed", revision.number, self.id)
            if refusal := core.lapse(revision) or (self._committed and conflict(self._committed, value)):
                return core.refuse(refusal, revision, self.id)
            if not self._committed:
                self._committed = Committed(value)
                core.output = Result(value, revision.number, self.id)
                core.trace.record("execution", "committed", revision.number, self.id)
                core.meet_need(self.id)
            return self._committed


class Slot(Generic[Output]):
    """A required execution that had not committed when a snapshot was taken. Claim it, and then submit."""

    def __init__(self, core: Core, revision: Revision, label: str | None) -> None:
        self.label = label
        self._core, self._revision, self._id = core, revision, next(core.ids)
        self._execution: Execution[Output] | None = None
        core.add_need(revision, self._id, Need("execution", label))

    def claim(self) -> Execution[Output]:
        """The same execution each time."""
        with self._core:
            self._core.check_open()
            self._execution = self._execution or Execution(self._core, self._revision, self._id)
            return self._execution
