"""What callers are told. The pure core and `settle.sql` share these, and return them: none is raised."""

from dataclasses import dataclass, field
from enum import StrEnum
from typing import Generic, TypeVar

Value = TypeVar("Value")
# A `Revision` in the pure core, and a revision's number in `settle.sql`.
RevisionId = TypeVar("RevisionId")


class Reason(StrEnum):
    SUPERSEDED = "superseded"
    """The input changed after the work began."""
    REVOKED = "revoked"
    """The lease has moved, or the attempt was replaced, has failed, or no longer fits its resource's selection."""
    ALREADY_COMMITTED = "already_committed"
    """A different value was committed first, and that one stands."""
    NOT_REQUIRED = "not_required"
    """The resource has a valid result, so there is no work to start."""
    DISPOSED = "disposed"
    """The settler was shut down."""


@dataclass(frozen=True)
class Committed(Generic[Value]):
    value: Value


@dataclass(frozen=True)
class Refused:
    reason: Reason


@dataclass(frozen=True)
class Superseded(Refused, Generic[RevisionId]):
    """The refusal for a change of input. `by` is the very next revision, which may no longer be the newest."""

    reason: Reason = field(default=Reason.SUPERSEDED, init=False, repr=False)
    by: RevisionId


@dataclass(frozen=True)
class Settled(Generic[RevisionId]):
    """At the moment of the answer, the revision was the newest and nothing was required of it."""

    revision: RevisionId


@dataclass(frozen=True)
class Failed:
    """A required resource could not be computed. `execution` is the attempt's id, or None if the selector raised."""

    error: BaseException
    resource: str
    revision: int
    execution: int | None
