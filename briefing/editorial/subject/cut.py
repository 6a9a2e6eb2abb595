"""Where a day's scores are cut, and what a score is worth beside the cut."""

import numpy as np

from briefing.editorial.subject.keywords import Scores

LEAST_BY_WORDS = 0.25
LEAST_WITH_MEANING = 0.4
MOST = 1.0
"""An event with all that is expected of the line passes, however many of the day's others have as much."""
BASE = 0.08
SHARE = 0.5
CROWD = 0.1
"""The crowd's score is the one that this share of the day beats."""
BEST_FEW = 5
EVENTS_FOR_EACH_BEST = 150
FULL_DAY = 20
LEAST_AMONG_FEW = 0.34
"""With meaning. Fewer events than a full day's say less about the cut, and have fewer strays, so it falls to this."""
STEEPNESS = 4
"""A quarter above the cut is a relevance of 0.7."""


def relevances(scores: Scores, has_meaning: bool, breadth: float) -> Scores:
    """From 0 to 1, with 0.5 at the cut.

    The cut is about midway between the day's best and the crowd that has only a part of the line, such as a famous
    name. It is lower when most of the day scores well, as with sources that were chosen for the subject, and for a
    broad subject, whose crowd is on it. It has a floor, so that a day's best does not pass for being the best.
    """
    least = LEAST_WITH_MEANING if has_meaning else LEAST_BY_WORDS
    best = np.sort(scores)[-3 - len(scores) // EVENTS_FOR_EACH_BEST :].mean()
    by_day = np.clip(BASE + SHARE * (best + _at_rank(scores, CROWD)) - _at_rank(scores, 0.5), least, MOST)
    cut = np.interp(len(scores), (0, FULL_DAY), (min(least, LEAST_AMONG_FEW), by_day + breadth * (least - by_day)))
    found: Scores = scores**STEEPNESS / (scores**STEEPNESS + cut**STEEPNESS)
    return found


def above_usual(scores: Scores, most: float) -> Scores:
    """Less what the day's middling event has, but no less by more than `most`: the day may be all on the subject."""
    return scores - min(max(0.0, _at_rank(scores, 0.5)), most)


def _at_rank(scores: Scores, share: float) -> float:
    """The score that this share of the day beats. The best few are passed over, so a day of few events has none."""
    rank = BEST_FEW + int(share * len(scores))
    return float(np.sort(scores)[-1 - rank]) if rank < len(scores) else 0.0
