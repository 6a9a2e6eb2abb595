"""What every target does, and the three things that a send can come to."""

from dataclasses import dataclass
from typing import Protocol

from briefing.edition import Parcel


@dataclass(frozen=True)
class Receipt:
    """It arrived."""

    detail: str


@dataclass(frozen=True)
class NotDelivered:
    """It certainly did not arrive: the connection was never made, or the target refused it."""

    detail: str
    retry_after: float | None = None


@dataclass(frozen=True)
class NoAnswer:
    """It may have arrived."""

    detail: str


Delivery = Receipt | NotDelivered | NoAnswer


class Target(Protocol):
    async def send(self, parcel: Parcel) -> Delivery:
        """Makes one attempt, with no retry of its own: every send needs its own claim in the ledger."""

    async def look_up(self, parcel: Parcel) -> bool:
        """True only when the target shows that the parcel arrived. False proves nothing."""
