"""Private copies, so that what a caller later changes in place cannot pass for unchanged."""

from copy import deepcopy
from typing import Any, TypeVar

from settle._errors import SettleError

T = TypeVar("T")

_IMMUTABLE = frozenset({type(None), bool, int, float, str, bytes})


def private_copy(value: T, what: str) -> T:
    """`deepcopy`, with a short cut for the scalars and flat containers that most inputs and selections are."""
    given: Any = value
    kind = type(given)
    if kind in _IMMUTABLE:
        return value
    if kind in (dict, list) and _IMMUTABLE.issuperset(map(type, given.values() if kind is dict else given)):
        shallow: T = given.copy()
        return shallow
    try:
        return deepcopy(value)
    except TypeError as error:
        raise SettleError(f"{what} must be data that can be copied: {error}") from error
