"""How alike a day's events are to each other and to the editor's examples, by the cosine of TF-IDF vectors."""

import math
from collections import Counter
from collections.abc import Collection, Sequence

import numpy as np
from scipy import sparse

from briefing.editorial.subject.keywords import Scores
from briefing.editorial.text.profiles import TERM_SATURATION, UNSEEN_TEXTS, UNSEEN_USES, heaviest, term_counts, unit
from briefing.news import Article

NEIGHBOURS = 10
MOST_TERMS = 150
_ROWS_AT_ONCE = 500


class Neighbours:
    """Each event is given as its articles."""

    def __init__(self, events: Sequence[Sequence[Article]], examples: Sequence[Article]) -> None:
        counts = [_counts(articles) for articles in (*events, *([each] for each in examples))]
        self._columns = {term: column for column, term in enumerate(sorted(set().union(*counts)))}
        # What many examples share is the subject itself, so only the events say what is common.
        uses = Counter(term for each in counts[: len(events)] for term in each)
        rarity = {term: math.log((len(events) + UNSEEN_TEXTS) / (uses[term] + UNSEEN_USES)) for term in self._columns}
        profiles = [
            unit(heaviest({term: count * rarity[term] for term, count in each.items()}, MOST_TERMS)) for each in counts
        ]
        weights = [weight for profile in profiles for weight in profile.values()]
        columns = [self._columns[term] for profile in profiles for term in profile]
        starts = np.cumsum([0, *map(len, profiles)])
        rows = sparse.csr_array((weights, columns, starts), shape=(len(counts), len(rarity) + 1), dtype=float)
        self._events, self._examples = rows[: len(events)], rows[len(events) :]

    def to_examples(self, apart_from: Collection[str]) -> Scores:
        """A row for each event, and a column for each example. Sharing the terms `apart_from` counts for nothing."""
        counted = np.ones(self._events.shape[1])
        counted[[self._columns[term] for term in apart_from if term in self._columns]] = 0
        cosines: Scores = (self._events.multiply(counted) @ self._examples.T).toarray()
        return cosines

    def smoothed(self, scores: Scores) -> Scores:
        """Each event's score, averaged with those of its nearest neighbours by how like it they are.

        One that mentions the subject in passing sinks among its like, and one that says it in other words rises.
        """
        found = []
        for start in range(0, len(scores), _ROWS_AT_ONCE):
            cosines = (self._events[start : start + _ROWS_AT_ONCE] @ self._events.T).toarray()
            np.fill_diagonal(cosines[:, start:], 1)
            least = np.sort(cosines, axis=1)[:, -NEIGHBOURS - 1 :][:, :1]
            weights = np.where(cosines >= least, cosines, 0)
            found.append(weights @ scores / weights.sum(axis=1))
        return np.concatenate(found)


def _counts(articles: Sequence[Article]) -> dict[str, float]:
    total: dict[str, float] = {}
    for article in articles:
        for term, count in term_counts(article).items():
            total[term] = total.get(term, 0.0) + count**TERM_SATURATION
    return total
