"""The states of a run, and every way from one to another."""

from enum import StrEnum


class Status(StrEnum):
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
        return self.ended or self is Status.WAITING_FOR_HUMAN


class Cause(StrEnum):
    ENQUEUED = "enqueued"
    STARTED = "started"
    GAP = "gap"
    ASKED = "asked"
    APPROVED = "approved"
    REVISED = "revised"
    PLANNED = "planned"
    FINISHED = "finished"
    FAILED = "failed"
    CANCELLED = "cancelled"


ENDED = frozenset({Status.COMPLETED, Status.COMPLETED_PARTIAL, Status.FAILED, Status.CANCELLED})

TRANSITIONS = {
    (Status.CREATED, Cause.ENQUEUED): Status.QUEUED,
    # A quick worker can start the run before its starter has noted that Temporal took it.
    (Status.CREATED, Cause.STARTED): Status.RUNNING,
    (Status.QUEUED, Cause.STARTED): Status.RUNNING,
    (Status.RUNNING, Cause.GAP): Status.DEGRADED,
    (Status.RUNNING, Cause.ASKED): Status.WAITING_FOR_HUMAN,
    (Status.RUNNING, Cause.PLANNED): Status.PUBLISHING,
    (Status.DEGRADED, Cause.ASKED): Status.WAITING_FOR_HUMAN,
    (Status.DEGRADED, Cause.PLANNED): Status.PUBLISHING,
    (Status.DEGRADED, Cause.REVISED): Status.RUNNING,
    (Status.DEGRADED, Cause.FINISHED): Status.COMPLETED_PARTIAL,
    (Status.WAITING_FOR_HUMAN, Cause.APPROVED): Status.RUNNING,
    (Status.WAITING_FOR_HUMAN, Cause.REVISED): Status.RUNNING,
    (Status.PUBLISHING, Cause.REVISED): Status.RUNNING,
    (Status.PUBLISHING, Cause.GAP): Status.DEGRADED,
    (Status.PUBLISHING, Cause.FINISHED): Status.COMPLETED,
    **{(status, Cause.FAILED): Status.FAILED for status in Status if status not in ENDED},
    **{(status, Cause.CANCELLED): Status.CANCELLED for status in Status if status not in ENDED},
}
