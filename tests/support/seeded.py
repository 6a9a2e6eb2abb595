"""Property tests that try the same examples every time. NIGHTDESK_TEST_EXAMPLES asks for a longer search."""

import os

from hypothesis import HealthCheck, settings
from hypothesis import strategies as st

seeded = settings(
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=int(os.environ.get("NIGHTDESK_TEST_EXAMPLES", "40")),
    suppress_health_check=[HealthCheck.too_slow],
)
seeded_and_costly = settings(seeded, max_examples=seeded.max_examples // 4)


def made_of(*pieces, most=12):
    return st.lists(st.sampled_from(pieces), max_size=most).map("".join)


def damaged(text, *pieces):
    """With a few of the pieces put in, each over up to three characters."""

    def apply(changes):
        result = text
        for place, covered, piece in changes:
            result = result[:place] + piece + result[place + covered :]
        return result

    change = st.tuples(st.integers(0, len(text)), st.integers(0, 3), st.sampled_from(pieces))
    return st.lists(change, min_size=1, max_size=4).map(apply)
