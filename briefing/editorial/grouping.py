"""Articles to events, at a cost that grows with the articles and not with their pairs.

Each article is a TF-IDF vector. A pruned inverted index proposes a few neighbours for each, and average linkage
merges along those edges only. The linkage itself is exact, because the mean cosine between two groups is the dot
product of their sums over the product of their sizes.
"""

import hashlib
import heapq
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence

import numpy as np
from scipy import sparse

from briefing.editorial.profiles import TERM_SATURATION, UNSEEN_TEXTS, UNSEEN_USES, term_counts
from briefing.editorial.text import is_unspaced
from briefing.news import Article, Event

WORD_CUT = 0.25
CHARACTER_PAIR_CUT = 0.12
"""The mean cosine at which two groups are one event. Pairs of characters overlap less than words do."""

HEADLINE_WEIGHT = 8

INDEXED_TERMS = 32
POSTINGS_PER_TERM = 48
NEIGHBOURS = 12
_ROWS_AT_ONCE = 512
_NEAR_ENOUGH = 0.01


def group(articles: Mapping[str, Article]) -> tuple[Event, ...]:
    """Every article in exactly one event. Events are ordered by their first URL."""
    by_cut: dict[float, list[str]] = {}
    for url, article in sorted(articles.items()):
        unspaced = is_unspaced(f"{article.title[:200]} {article.text[:1000]}")
        by_cut.setdefault(CHARACTER_PAIR_CUT if unspaced else WORD_CUT, []).append(url)
    groups = []
    for cut, urls in by_cut.items():
        vectors = _vectors(term_counts(articles[url], HEADLINE_WEIGHT) for url in urls)
        for members in _average_linkage(vectors, _neighbours(vectors), cut):
            groups.append(tuple(sorted(urls[member] for member in members)))
    return tuple(Event(id=_event_id(urls), urls=urls) for urls in sorted(groups))


def _event_id(urls: Sequence[str]) -> str:
    return hashlib.sha256("\n".join(urls).encode(errors="replace")).hexdigest()[:12]


def _vectors(documents: Iterable[Counter[str]]) -> sparse.csr_array:
    """One row of unit length for each document."""
    vocabulary: dict[str, int] = {}
    columns: list[int] = []
    counts: list[int] = []
    starts = [0]
    for document in documents:
        columns.extend(vocabulary.setdefault(term, len(vocabulary)) for term in document)
        counts.extend(document.values())
        starts.append(len(columns))
    size = len(starts) - 1
    column = np.array(columns, dtype=np.int64)
    row = np.repeat(np.arange(size), np.diff(starts))
    rarity = 1 + np.log((size + UNSEEN_TEXTS) / (np.bincount(column) + UNSEEN_USES))
    weights = np.array(counts, dtype=np.float64) ** TERM_SATURATION * rarity[column]
    weights /= np.sqrt(np.bincount(row, weights**2))[row]
    return sparse.csr_array((weights, column, starts), shape=(size, max(len(vocabulary), 1)))


def _largest_in_each_row(matrix: sparse.csr_array, count: int) -> sparse.csr_array:
    matrix = matrix.sorted_indices()
    for row in np.flatnonzero(np.diff(matrix.indptr) > count):
        values = matrix.data[matrix.indptr[row] : matrix.indptr[row + 1]]
        values[np.argsort(-values, kind="stable")[count:]] = 0
    matrix.eliminate_zeros()
    return matrix


def _neighbours(vectors: sparse.csr_array) -> list[tuple[int, int]]:
    """Pairs worth comparing. An article meets at most INDEXED_TERMS * POSTINGS_PER_TERM others on the way."""
    shared = vectors.copy()
    shared.data[np.bincount(shared.indices)[shared.indices] < 2] = 0
    shared.eliminate_zeros()
    queries = _largest_in_each_row(shared, INDEXED_TERMS)
    postings = _largest_in_each_row(queries.T.tocsr(), POSTINGS_PER_TERM)
    pairs: set[tuple[int, int]] = set()
    for start in range(0, vectors.shape[0], _ROWS_AT_ONCE):
        nearest = _largest_in_each_row(queries[start : start + _ROWS_AT_ONCE] @ postings, NEIGHBOURS + 1).tocoo()
        found = zip((nearest.row + start).tolist(), nearest.col.tolist(), strict=True)
        pairs.update((min(pair), max(pair)) for pair in found if pair[0] != pair[1])
    return sorted(pairs)


def _cosines(vectors: sparse.csr_array, pairs: Sequence[tuple[int, int]]) -> list[float]:
    cosines: list[float] = []
    for start in range(0, len(pairs), _ROWS_AT_ONCE):
        left, right = np.array(pairs[start : start + _ROWS_AT_ONCE]).T
        cosines.extend(vectors[left].multiply(vectors[right]).sum(axis=1).tolist())
    return cosines


class _Groups:
    """Disjoint groups of rows, each named after one of its members and holding the sum of their vectors."""

    def __init__(self, vectors: sparse.csr_array) -> None:
        self._vectors = vectors
        self._sums: dict[int, dict[int, float]] = {}
        self.group_of = list(range(vectors.shape[0]))
        self.members = {row: [row] for row in self.group_of}

    def mean_cosine(self, one: int, other: int) -> float:
        short, long = sorted((self._sum(one), self._sum(other)), key=len)
        product = sum(short[term] * long[term] for term in sorted(short.keys() & long.keys()))
        return product / (len(self.members[one]) * len(self.members[other]))

    def merge(self, one: int, other: int) -> None:
        small, large = sorted((one, other), key=lambda name: len(self.members[name]))
        total = self._sum(large)
        for term, weight in self._sum(small).items():
            total[term] = total.get(term, 0.0) + weight
        del self._sums[small]
        for member in self.members.pop(small):
            self.group_of[member] = large
            self.members[large].append(member)

    def _sum(self, name: int) -> dict[int, float]:
        if name not in self._sums:
            row = slice(self._vectors.indptr[name], self._vectors.indptr[name + 1])
            terms, weights = self._vectors.indices[row].tolist(), self._vectors.data[row].tolist()
            self._sums[name] = dict(zip(terms, weights, strict=True))
        return self._sums[name]


def _average_linkage(vectors: sparse.csr_array, pairs: Sequence[tuple[int, int]], cut: float) -> list[list[int]]:
    groups = _Groups(vectors)
    # Two groups whose mean reaches the cut have a pair that does, so weaker edges are not needed.
    edges = [(-cosine, *pair) for cosine, pair in zip(_cosines(vectors, pairs), pairs, strict=True) if cosine >= cut]
    heapq.heapify(edges)
    too_far: set[tuple[int, int, int]] = set()
    while edges:
        _, *ends = heapq.heappop(edges)
        one, other = sorted(groups.group_of[end] for end in ends)
        if one == other:
            continue
        state = (one, other, len(groups.members[one]) + len(groups.members[other]))
        if state in too_far:
            continue
        cosine = groups.mean_cosine(one, other)
        if cosine < cut:
            too_far.add(state)
        # Insisting on the very best edge would measure a large group's edges again after each of its merges.
        elif edges and cosine < -edges[0][0] - _NEAR_ENOUGH:
            heapq.heappush(edges, (-cosine, one, other))
        else:
            groups.merge(one, other)
    return list(groups.members.values())
