"""Decides whether a finished result still counts, and whether an effect may be sent.

It schedules, retries and routes nothing. The durable form is `settle.sql`, which this module does not import.
"""

from settle._canonical import canonical_json, fingerprint
from settle._validity import Authority, Committed, Reason, Refused, Work

__all__ = ["Authority", "Committed", "Reason", "Refused", "Work", "canonical_json", "fingerprint"]
