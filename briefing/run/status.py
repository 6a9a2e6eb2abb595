"""The states of a run, and every way from one to another."""

from enum import StrEnum


class RunStatus(StrEnum):
    CREATED = "CREATED"
    QUEUED = "QUEUED"
    RUNNING = "RUNNING"
    DEGRADED = "DEGRADED"
    WAITING_FOR_HUMAN = "WAITING_FOR_HUMAN"
    PUBLISHING = "PUBLISHING"
    COMPLETED = "COMPLETED"
    COMPLETED_PARTIAL = "COMPLETED_PARTIAL"
    FAILED = "FAILED"
    CANCELLED = "CANCELLED"

    @property
    def ended(self) -> bool:
        return self in ENDED

    @property
    def at_rest(self) -> bool:
        """Nothing more will happen unless a person acts."""
        return self.ended or self is RunStatus.WAITING_FOR_HUMAN


class RunCause(StrEnum):
    ENQUEUED = "enqueued"
    STARTED = "started"
    GAP = "gap"
    ASKED = "asked"
    APPROVED = "approved"
    DEFERRED = "deferred"
    DUE = "due"
    REVISED = "revised"
    PLANNED = "planned"
    FINISHED = "finished"
    FAILED = "failed"
    CANCELLED = "cancelled"


ENDED = frozenset({RunStatus.COMPLETED, RunStatus.COMPLETED_PARTIAL, RunStatus.FAILED, RunStatus.CANCELLED})

TRANSITIONS = {
    (RunStatus.CREATED, RunCause.ENQUEUED): RunStatus.QUEUED,
    # A quick worker can start the run before its starter has noted that Temporal took it.
    (RunStatus.CREATED, RunCause.STARTED): RunStatus.RUNNING,
    (RunStatus.QUEUED, RunCause.STARTED): RunStatus.RUNNING,
    (RunStatus.RUNNING, RunCause.GAP): RunStatus.DEGRADED,
    (RunStatus.RUNNING, RunCause.ASKED): RunStatus.WAITING_FOR_HUMAN,
    (RunStatus.RUNNING, RunCause.PLANNED): RunStatus.PUBLISHING,
    (RunStatus.RUNNING, RunCause.DEFERRED): RunStatus.PUBLISHING,
    (RunStatus.DEGRADED, RunCause.DEFERRED): RunStatus.PUBLISHING,
    (RunStatus.DEGRADED, RunCause.ASKED): RunStatus.WAITING_FOR_HUMAN,
    (RunStatus.DEGRADED, RunCause.PLANNED): RunStatus.PUBLISHING,
    (RunStatus.DEGRADED, RunCause.REVISED): RunStatus.RUNNING,
    (RunStatus.DEGRADED, RunCause.FINISHED): RunStatus.COMPLETED_PARTIAL,
    (RunStatus.WAITING_FOR_HUMAN, RunCause.APPROVED): RunStatus.RUNNING,
    (RunStatus.WAITING_FOR_HUMAN, RunCause.REVISED): RunStatus.RUNNING,
    # These two are only for an approval that waits for its time.
    (RunStatus.PUBLISHING, RunCause.DUE): RunStatus.RUNNING,
    (RunStatus.PUBLISHING, RunCause.ASKED): RunStatus.WAITING_FOR_HUMAN,
    (RunStatus.PUBLISHING, RunCause.REVISED): RunStatus.RUNNING,
    (RunStatus.PUBLISHING, RunCause.GAP): RunStatus.DEGRADED,
    (RunStatus.PUBLISHING, RunCause.FINISHED): RunStatus.COMPLETED,
    **{(status, RunCause.FAILED): RunStatus.FAILED for status in RunStatus if status not in ENDED},
    **{(status, RunCause.CANCELLED): RunStatus.CANCELLED for status in RunStatus if status not in ENDED},
}
