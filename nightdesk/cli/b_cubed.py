"""How well a grouping agrees with labelled events."""

from collections import Counter
from collections.abc import Hashable, Sequence

from briefing.record import Record


class Score(Record):
    precision: float
    recall: float
    f1: float


def b_cubed(groups: Sequence[Sequence[Hashable]]) -> Score:
    """Each group holds the true labels of its members. Every member counts the same, however large its group."""
    sizes = Counter(label for group in groups for label in group)
    overlaps = [(shared, len(group), sizes[label]) for group in groups for label, shared in Counter(group).items()]
    precision = sum(shared * shared / grouped for shared, grouped, _ in overlaps) / sizes.total()
    recall = sum(shared * shared / labelled for shared, _, labelled in overlaps) / sizes.total()
    return Score(precision=precision, recall=recall, f1=2 * precision * recall / (precision + recall))
