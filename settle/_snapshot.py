"""The snapshot's format: plain JSON values, checked on the way out and on the way in."""

import math
from collections.abc import Collection
from typing import Any

from settle._errors import SnapshotError

FORMAT = 1
_KEYS = {"format", "name", "version", "taken_at", "input", "output", "resources", "conditions", "executions"}


def json_copy(value: Any, what: str, *, tuples: bool = False) -> Any:
    """Refuses whatever would not come back from JSON as it went in, unless `tuples` allows those to become lists."""

    def copy(part: Any) -> Any:
        kind = type(part)
        if part is None or kind in (bool, int, str) or (kind is float and math.isfinite(part)):
            return part
        if kind is list or (tuples and kind is tuple):
            return [copy(each) for each in part]
        if kind is dict and all(type(key) is str for key in part):
            return {key: copy(each) for key, each in part.items()}
        raise SnapshotError(f"{what} holds a {kind.__name__} that JSON would not give back unchanged")

    try:
        return copy(value)
    except RecursionError:
        raise SnapshotError(f"{what} contains itself, or is nested too deeply") from None


def has_json_form(selection: Any, stored: Any) -> bool:
    try:
        return bool(json_copy(selection, "the selection", tuples=True) == stored)
    except SnapshotError:
        return False


def checked(snapshot: object, name: str, version: int, resources: Collection[str]) -> dict[str, Any]:
    """A private copy of a snapshot that is well formed and was taken from a settler of this description."""
    document = json_copy(snapshot, "the snapshot")
    if not isinstance(document, dict) or "format" not in document:
        raise SnapshotError("this is not a snapshot: expected the dict that `snapshot` returns")
    if not _same(document["format"], FORMAT):
        raise SnapshotError(f"the snapshot has format {document['format']!r}, and only {FORMAT} can be read")
    if document.keys() != _KEYS:
        raise SnapshotError(f"the snapshot has missing or unknown fields: {sorted(document.keys() ^ _KEYS)}")
    if not (_same(document["name"], name) and _same(document["version"], version)):
        found = f"{document['name']!r} version {document['version']!r}"
        raise SnapshotError(f"the snapshot is of {found}, not of {name!r} version {version}")
    results = document["resources"]
    well_formed = {
        "taken_at": type(document["taken_at"]) in (int, float, type(None)),
        "output": _absent_or_has(document["output"], {"value"}),
        "resources": isinstance(results, dict)
        and all(_absent_or_has(each, {"selection", "value"}) for each in results.values()),
        "conditions": _labels(document["conditions"]),
        "executions": _labels(document["executions"]),
    }
    if malformed := [field for field, fine in well_formed.items() if not fine]:
        raise SnapshotError(f"the snapshot has malformed fields: {malformed}")
    if unmatched := results.keys() ^ set(resources):
        raise SnapshotError(f"the snapshot and the settler do not both have the resources {sorted(unmatched)}")
    return document


def _same(found: object, expected: object) -> bool:
    return type(found) is type(expected) and found == expected


def _absent_or_has(part: object, keys: set[str]) -> bool:
    return part is None or (isinstance(part, dict) and part.keys() == keys)


def _labels(part: object) -> bool:
    return isinstance(part, list) and all(each is None or isinstance(each, str) for each in part)
