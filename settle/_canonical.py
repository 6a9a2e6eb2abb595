"""One byte string, and so one hash, for each JSON value."""

import json
from hashlib import sha256
from typing import Any

import rfc8785

_LARGEST_INTEGER = 2**53 - 1
_ENCODER = json.JSONEncoder(ensure_ascii=False, sort_keys=True, separators=(",", ":"))


def canonical_json(value: Any) -> bytes:
    """The RFC 8785 form. Raises `ValueError` for what JSON cannot hold."""
    return _ENCODER.encode(value).encode() if _is_plain(value) else rfc8785.dumps(value)


def _is_plain(value: Any) -> bool:
    """Whether the much quicker `json` writes the same bytes. It differs on numbers, and on the order of some keys."""
    kind = type(value)
    if kind is dict:
        return all(type(key) is str and key.isascii() for key in value) and all(map(_is_plain, value.values()))
    if kind is list:
        return all(map(_is_plain, value))
    return kind is str or kind is bool or value is None or (kind is int and abs(value) <= _LARGEST_INTEGER)


def fingerprint(value: Any) -> str:
    """The SHA-256 of the RFC 8785 form, in hex."""
    return sha256(canonical_json(value)).hexdigest()
