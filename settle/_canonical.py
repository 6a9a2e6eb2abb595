"""One byte string, and so one hash, for each JSON value."""

from hashlib import sha256
from typing import Any

import rfc8785


def canonical_json(value: Any) -> bytes:
    """The RFC 8785 form. Raises `ValueError` for what JSON cannot hold."""
    return rfc8785.dumps(value)


def fingerprint(value: Any) -> str:
    """The SHA-256 of the RFC 8785 form, in hex."""
    return sha256(canonical_json(value)).hexdigest()
