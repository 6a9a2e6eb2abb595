"""The rules of the effect ledger, with no I/O.

A sender can freeze between its claim and its request for any length of time. So a send that got no answer may
still arrive, and a look-up that finds nothing proves nothing. Whether to send again then depends on what the
target does with a repeat, which is its `Guarantee`.
"""

from dataclasses import dataclass
from datetime import datetime
from enum import Enum, StrEnum, auto
from typing import Any


class Guarantee(StrEnum):
    FENCED = "fenced"
    """Atomically takes only a higher version."""
    KEYED = "keyed"
    """Takes each key once."""
    PLAIN = "plain"
    """Takes whatever it is sent."""


class Status(StrEnum):
    PLANNED = "PLANNED"
    IN_FLIGHT = "IN_FLIGHT"
    UNKNOWN = "UNKNOWN"
    RECONCILE = "RECONCILE"
    COMMITTED = "COMMITTED"
    FAILED = "FAILED"
    SUPERSEDED = "SUPERSEDED"
    CANCELLED = "CANCELLED"


class Cause(StrEnum):
    CLAIMED = "claimed"
    RECEIPT = "receipt"
    REFUSED = "refused"
    REFUSED_FOR_GOOD = "refused_for_good"
    REFUSED_IN_DOUBT = "refused_in_doubt"
    NO_ANSWER = "no_answer"
    DEADLINE = "deadline"
    LOOK_UP = "look_up"
    FOUND = "found"
    UNDECIDED = "undecided"
    SUPERSEDED = "superseded"
    REVOKED = "revoked"
    SAID_ARRIVED = "said_arrived"
    SAID_RESEND = "said_resend"
    SAID_DROP = "said_drop"


TRANSITIONS = {
    (Status.PLANNED, Cause.CLAIMED): Status.IN_FLIGHT,
    (Status.PLANNED, Cause.SUPERSEDED): Status.SUPERSEDED,
    (Status.PLANNED, Cause.REVOKED): Status.CANCELLED,
    (Status.IN_FLIGHT, Cause.RECEIPT): Status.COMMITTED,
    (Status.IN_FLIGHT, Cause.REFUSED): Status.PLANNED,
    (Status.IN_FLIGHT, Cause.REFUSED_FOR_GOOD): Status.FAILED,
    # This send was refused, which says nothing about the earlier one that got no answer.
    (Status.IN_FLIGHT, Cause.REFUSED_IN_DOUBT): Status.UNKNOWN,
    (Status.IN_FLIGHT, Cause.NO_ANSWER): Status.UNKNOWN,
    (Status.IN_FLIGHT, Cause.DEADLINE): Status.UNKNOWN,
    (Status.UNKNOWN, Cause.LOOK_UP): Status.RECONCILE,
    # A receipt is a fact about the world, however late it comes.
    (Status.UNKNOWN, Cause.RECEIPT): Status.COMMITTED,
    (Status.UNKNOWN, Cause.FOUND): Status.COMMITTED,
    (Status.UNKNOWN, Cause.SAID_ARRIVED): Status.COMMITTED,
    # A person's "resend" allows one more send. It still needs a claim, which checks that the version stands.
    (Status.UNKNOWN, Cause.SAID_RESEND): Status.RECONCILE,
    (Status.UNKNOWN, Cause.SAID_DROP): Status.CANCELLED,
    (Status.RECONCILE, Cause.RECEIPT): Status.COMMITTED,
    (Status.RECONCILE, Cause.FOUND): Status.COMMITTED,
    (Status.RECONCILE, Cause.CLAIMED): Status.IN_FLIGHT,
    (Status.RECONCILE, Cause.UNDECIDED): Status.UNKNOWN,
    (Status.RECONCILE, Cause.SUPERSEDED): Status.SUPERSEDED,
    (Status.FAILED, Cause.SUPERSEDED): Status.SUPERSEDED,
}

UNRESOLVED = frozenset({Status.IN_FLIGHT, Status.UNKNOWN, Status.RECONCILE})
"""An effect in one of these holds back every later version to its target."""


@dataclass(frozen=True)
class Destination:
    """A target as a version freezes it."""

    target: str
    guarantee: Guarantee
    settings: dict[str, Any]
    claim_seconds: float
    """How long a claim may go unanswered before the send is in doubt."""
    sends_allowed: int


@dataclass(frozen=True)
class Version:
    """The nth thing authorised in a scope, and the only authority to send."""

    scope: str
    number: int
    kind: str
    digest: str
    authorised_by: str
    authorised_at: datetime
    revoked: bool
    destinations: tuple[Destination, ...]

    def destination(self, target: str) -> Destination:
        return next(each for each in self.destinations if each.target == target)


@dataclass(frozen=True)
class Effect:
    """One version going to one target."""

    key: str
    scope: str
    version: int
    target: str
    status: Status
    sends: int
    """Claims so far, which also numbers the newest one."""
    deadline: datetime | None
    doubted: bool
    """It was UNKNOWN at some point, so it may have arrived whatever later sends were told."""
    looked_up: bool
    """A look-up since the last send found nothing."""
    resend_granted: bool
    detail: str


class Standing(Enum):
    """What has become of an effect's version."""

    CURRENT = auto()
    HELD = auto()
    """Still the newest, but a change of input is open."""
    SUPERSEDED = auto()
    REVOKED = auto()


class Move(Enum):
    """What to do about an effect when that takes a sender, or time."""

    SEND = auto()
    LOOK_UP = auto()
    AWAIT_ANSWER = auto()
    HOLD = auto()


def next_move(effect: Effect, to: Destination, standing: Standing, now: datetime) -> Move | Cause | None:
    """A move for the sender, a transition that is due, or None when the effect is at rest."""
    send = Move.HOLD if standing is Standing.HELD else Move.SEND
    fenced_off = standing is Standing.SUPERSEDED and to.guarantee is Guarantee.FENCED
    match effect.status:
        case Status.PLANNED if standing is Standing.REVOKED:
            return Cause.REVOKED
        case Status.PLANNED | Status.FAILED if standing is Standing.SUPERSEDED:
            return Cause.SUPERSEDED
        case Status.PLANNED:
            return send
        case Status.IN_FLIGHT:
            return Move.AWAIT_ANSWER if effect.deadline and now < effect.deadline else Cause.DEADLINE
        case Status.UNKNOWN if fenced_off or not effect.looked_up:
            return Cause.LOOK_UP
        case Status.RECONCILE if not effect.looked_up:
            return Move.LOOK_UP
        case Status.RECONCILE if fenced_off:
            return Cause.SUPERSEDED
        case Status.RECONCILE:
            harmless = to.guarantee is not Guarantee.PLAIN and effect.sends < to.sends_allowed
            wanted = standing in (Standing.CURRENT, Standing.HELD)
            return send if wanted and (harmless or effect.resend_granted) else Cause.UNDECIDED
        case _:
            return None


def cause_of_refusal(effect: Effect, to: Destination, *, final: bool) -> Cause:
    if effect.doubted:
        return Cause.REFUSED_IN_DOUBT
    return Cause.REFUSED_FOR_GOOD if final or effect.sends >= to.sends_allowed else Cause.REFUSED
