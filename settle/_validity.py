"""Who may commit in the durable form. These are plain records, so they can travel to other processes."""

from dataclasses import dataclass

from settle._errors import ForeignRevisionError
from settle._outcomes import Reason, Refused, Superseded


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


def lapse(held: Authority, current: Authority) -> Refused | None:
    if held.scope != current.scope:
        raise ForeignRevisionError(f"authority over {held.scope!r} was used on {current.scope!r}")
    # A revision that the scope never reached comes from a transaction that was rolled back.
    if held.epoch != current.epoch or held.revision > current.revision:
        return Refused(Reason.REVOKED)
    if held.revision < current.revision:
        return Superseded(by=held.revision + 1)
    return None
