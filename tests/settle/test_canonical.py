"""Stored hashes depend on every byte, so the quick way of writing a value must match the reference."""

import pytest
import rfc8785
from hypothesis import example, given, settings
from hypothesis import strategies as st

from settle import canonical_json

CHARACTERS = "".join(map(chr, [*range(0x100), 0x2028, 0x2029, 0x6E2F, 0xFEFF, 0xFFFF, 0x1F600, 0x10FFFF]))
TEXTS = st.text(list(CHARACTERS), max_size=5)
SCALARS = st.none() | st.booleans() | st.integers(1 - 2**53, 2**53 - 1) | TEXTS | st.floats(-1e30, 1e30)
VALUES = st.recursive(SCALARS, lambda inner: st.lists(inner) | st.dictionaries(TEXTS, inner), max_leaves=8)


@settings(derandomize=True, max_examples=50, deadline=None, database=None)
@given(VALUES)
@example({"b": CHARACTERS, "B": [True, None, -7], "": {}})
@example({"\U0001f600": 1, "\uffff": 2})
@example([1.0, 1e21, 1e-7])
def test_the_bytes_are_those_of_the_reference(value):
    assert canonical_json(value) == rfc8785.dumps(value)


@pytest.mark.parametrize("size", [0.0, 1e-5, 9.99e-5, 1e-4, 0.1 + 0.2, 3.0, 2.0**52 - 0.5, 2.0**53 - 1, 2.0**53, 1e16])
def test_so_are_those_of_a_number_near_where_the_notation_changes(size):
    assert [canonical_json(each) for each in (size, -size)] == [rfc8785.dumps(each) for each in (size, -size)]


@pytest.mark.parametrize("value", [["\ud800"], [2**53], {1: "a"}, [float("nan")]], ids=ascii)
def test_what_json_cannot_hold_is_refused(value):
    with pytest.raises(ValueError, match=r"surrogates|safe integer|keys must be|not representable"):
        canonical_json(value)
