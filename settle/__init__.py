"""Decides whether a finished result still counts, and whether an effect may be sent.

It schedules, retries and routes nothing. `Settler` is the pure core, for one process or one workflow. The durable
form is `settle.sql`, which this module does not import.
"""

from settle._canonical import canonical_json, fingerprint
from settle._errors import DisposedError, ForeignRevisionError, SettleError, SnapshotError
from settle._executions import Execution, Obligation, Slot
from settle._inspection import Inspection
from settle._outcomes import Committed, Failed, Reason, Refused, Settled, Superseded
from settle._resources import Attempt, Resource
from settle._revision import Revision, Settlement
from settle._settler import Restored, Settler
from settle._trace import Event
from settle._validity import Authority, Work

__all__ = [
    "Attempt",
    "Authority",
    "Committed",
    "DisposedError",
    "Event",
    "Execution",
    "Failed",
    "ForeignRevisionError",
    "Inspection",
    "Obligation",
    "Reason",
    "Refused",
    "Resource",
    "Restored",
    "Revision",
    "SettleError",
    "Settled",
    "Settlement",
    "Settler",
    "Slot",
    "SnapshotError",
    "Superseded",
    "Work",
    "canonical_json",
    "fingerprint",
]
