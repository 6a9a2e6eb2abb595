"""Where a day's scores are cut, and what a score is worth beside the cut."""

from typing import NamedTuple

import numpy as np
from scipy.special import expit

from briefing.editorial.subject.keywords import Scores


class Scale(NamedTuple):
    """What scores are measured by. Those with meaning in them are spread wider."""

    cut: float
    steepness: float


# A logistic regression on model-labelled subjects gave these, and the weights of a score. Its odds are flattened, so
# that it gives an event at a relevance of 0.5 about one chance in three, and one at 0.7 three in four.
BY_WORDS = Scale(cut=0.275, steepness=9.3)
WITH_MEANING = Scale(cut=0.29, steepness=6.5)
OF_BEST = 0.2
OF_CROWD = 0.25

NOTHING = 0.1
"""This share of the cut is what any event has by chance."""
BEST = 3
EVENTS_FOR_ANOTHER_BEST = 150
CROWD = 0.1
"""The crowd's score is the one that this share of the day beats."""
PASSED_OVER = 5
FULL_DAY = 20
"""Fewer events say less about the cut."""


def relevances(scores: Scores, scale: Scale, breadth: float) -> Scores:
    """From 0, for an event with nothing of the subject, to 1. It is 0.5 at the cut.

    The cut rises with the day's best, which show how much of the line a report on the subject has. It rises too with
    a crowd that has only a part of the line, such as a famous name. That is no crowd if most of the day scores as
    well, as with sources that were chosen for the subject, or if the subject is broad.
    """
    best = np.sort(scores)[-BEST - len(scores) // EVENTS_FOR_ANOTHER_BEST :].mean()
    by_day = OF_BEST * best + OF_CROWD * (_at_rank(scores, CROWD) - _at_rank(scores, 0.5))
    cut = scale.cut + max(0, by_day) * min(1, len(scores) / FULL_DAY) * (1 - breadth)
    return np.where(scores > NOTHING * cut, expit(scale.steepness * (scores - cut)), 0)


def above_usual(scores: Scores, most: float) -> Scores:
    """Less what the day's middling event has, but no less by more than `most`: the day may be all on the subject."""
    return scores - min(max(0.0, _at_rank(scores, 0.5)), most)


def _at_rank(scores: Scores, share: float) -> float:
    """The score that this share of the day beats. The best few are passed over, so a day of few events has none."""
    rank = PASSED_OVER + int(share * len(scores))
    return float(np.sort(scores)[-1 - rank]) if rank < len(scores) else 0.0
