"""One byte string, and so one hash, for each JSON value."""

import json
from hashlib import sha256
from typing import Any

import rfc8785

_LARGEST_INTEGER = 2**53 - 1
_SMALLEST_PLAIN_FLOAT = 1e-4
"""Python gives a smaller one an exponent."""
_ENCODER = json.JSONEncoder(ensure_ascii=False, sort_keys=True, separators=(",", ":"))


def canonical_json(value: Any) -> bytes:
    """The RFC 8785 form. Raises `ValueError` for what JSON cannot hold."""
    try:
        return _ENCODER.encode(_plain(value)).encode()
    except _NotPlain:
        return rfc8785.dumps(value)


class _NotPlain(Exception):
    pass


def _plain(value: Any) -> Any:
    """What the much quicker `json` writes the same bytes for. It differs on some numbers, and on some keys' order."""
    kind = type(value)
    if kind is str or kind is bool or value is None or (kind is int and abs(value) <= _LARGEST_INTEGER):
        return value
    if kind is list:
        return [each if type(each) is str else _plain(each) for each in value]
    if kind is dict and all(type(key) is str and key.isascii() for key in value):
        return {key: each if type(each) is str else _plain(each) for key, each in value.items()}
    if kind is float and (value == 0 or _SMALLEST_PLAIN_FLOAT <= abs(value) <= _LARGEST_INTEGER):
        return int(value) if value.is_integer() else value
    raise _NotPlain


def fingerprint(value: Any) -> str:
    """The SHA-256 of the RFC 8785 form, in hex."""
    return sha256(canonical_json(value)).hexdigest()
