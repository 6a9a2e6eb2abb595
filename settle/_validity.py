"""Who may commit, and what they are told."""

from dataclasses import dataclass
from enum import StrEnum


@dataclass(frozen=True)
class Authority:
    """What work was started under. It lapses when the input changes or the lease moves."""

    scope: str
    revision: int
    epoch: int


@dataclass(frozen=True)
class Work:
    """Names a result. A value outlives its revision for as long as all three stay the same."""

    name: str
    version: int
    fingerprint: str


class Reason(StrEnum):
    SUPERSEDED = "superseded"
    """The input changed after the work began."""
    REVOKED = "revoked"
    """The lease was given up, or has a new owner."""
    ALREADY_COMMITTED = "already_committed"
    """Another attempt committed a different value first, and that one stands."""


@dataclass(frozen=True)
class Committed:
    value: str


@dataclass(frozen=True)
class Refused:
    reason: Reason


def lapse(held: Authority, current: Authority) -> Reason | None:
    if held.scope != current.scope:
        raise ValueError(f"authority over {held.scope!r} was used on {current.scope!r}")
    if held.epoch != current.epoch:
        return Reason.REVOKED
    if held.revision != current.revision:
        return Reason.SUPERSEDED
    return None
