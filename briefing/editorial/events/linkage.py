"""Clustering at a cost that grows with the texts and not with their pairs.

Each text is a TF-IDF vector. A pruned inverted index proposes a few neighbours for each, and average linkage merges
along those edges only. The linkage itself is exact, because the mean cosine between two groups is the dot product of
their sums over the product of their sizes.

No one cut suits a whole day. In a story that many outlets follow, reports of different events are more alike than two
reports of a quiet story are. So the cut is only a floor, and each text raises it by how close its neighbours are.
"""

import heapq
from collections.abc import Iterable, Mapping, Sequence

import numpy as np
from scipy import sparse

from briefing.editorial.text.profiles import TERM_SATURATION, UNSEEN_TEXTS, UNSEEN_USES

CROWD = 3
CROWDED = 0.25
CROWDING_WEIGHT = 0.5
"""A text raises the cut by this share of the mean by which its CROWD nearest neighbours exceed CROWDED."""
SAME_TEXT = 0.75
"""Texts this alike are one neighbour, or a much-copied report would turn away every other report of its event."""

INDEXED_TERMS = 32
POSTINGS_PER_TERM = 48
NEIGHBOURS = 12
_ROWS_AT_ONCE = 512
_NEAR_ENOUGH = 0.01

_Edge = tuple[float, int, int]


def clusters(vectors: sparse.csr_array, cut: float) -> list[list[int]]:
    """Every row in exactly one group."""
    pairs = _neighbours(vectors)
    # Two groups whose mean reaches the cut have a pair that does, so weaker edges are not needed.
    edges = [(cosine, *pair) for cosine, pair in zip(_cosines(vectors, pairs), pairs, strict=True) if cosine >= cut]
    return _average_linkage(vectors, edges, _bars(vectors.shape[0], edges, cut))


def nearest(vectors: sparse.csr_array, among: sparse.csr_array, cut: float) -> dict[int, int]:
    """For each row, the row of `among` with which it has the largest product, if that reaches the cut."""
    pairs = _proposed(_largest_in_each_row(vectors, 2 * INDEXED_TERMS), _largest_in_each_row(among, 2 * INDEXED_TERMS))
    products = _cosines(sparse.vstack([vectors, among], "csr"), [(row, vectors.shape[0] + to) for row, to in pairs])
    return dict(pair for product, pair in sorted(zip(products, pairs, strict=True)) if product >= cut)


def means(vectors: sparse.csr_array, groups: Sequence[Sequence[int]]) -> sparse.csr_array:
    """A row for each group. Its product with a vector is that vector's mean cosine with the group."""
    shares = [1 / len(group) for group in groups for _ in group]
    starts = np.cumsum([0, *map(len, groups)])
    members = np.array([row for group in groups for row in group], dtype=np.int64)
    return sparse.csr_array((shares, members, starts), shape=(len(groups), vectors.shape[0])) @ vectors


def vectors_of(documents: Iterable[Mapping[str, float]]) -> sparse.csr_array:
    """One row of unit length for each document."""
    vocabulary: dict[str, int] = {}
    columns: list[int] = []
    counts: list[float] = []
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
    return sorted({(min(pair), max(pair)) for pair in _proposed(queries, queries) if pair[0] != pair[1]})


def _proposed(queries: sparse.csr_array, indexed: sparse.csr_array) -> list[tuple[int, int]]:
    postings = _largest_in_each_row(indexed.T.tocsr(), POSTINGS_PER_TERM)
    pairs: list[tuple[int, int]] = []
    for start in range(0, queries.shape[0], _ROWS_AT_ONCE):
        found = _largest_in_each_row(queries[start : start + _ROWS_AT_ONCE] @ postings, NEIGHBOURS + 1).tocoo()
        pairs.extend(zip((found.row + start).tolist(), found.col.tolist(), strict=True))
    return pairs


def _cosines(vectors: sparse.csr_array, pairs: Sequence[tuple[int, int]]) -> list[float]:
    cosines: list[float] = []
    for start in range(0, len(pairs), _ROWS_AT_ONCE):
        left, right = np.array(pairs[start : start + _ROWS_AT_ONCE]).T
        cosines.extend(vectors[left].multiply(vectors[right]).sum(axis=1).tolist())
    return cosines


class _Groups:
    """Disjoint groups of rows, each named after one of its members and holding the sum of their vectors."""

    def __init__(self, vectors: sparse.csr_array, bars: Sequence[float]) -> None:
        self._vectors = vectors
        self._bar_sums = list(bars)
        self._sums: dict[int, dict[int, float]] = {}
        self.group_of = list(range(vectors.shape[0]))
        self.members = {row: [row] for row in self.group_of}

    def margin(self, one: int, other: int) -> float:
        """How far the mean cosine between two groups is above the mean of their bars."""
        short, long = sorted((self._sum(one), self._sum(other)), key=len)
        product = sum(short[term] * long[term] for term in sorted(short.keys() & long.keys()))
        bar = sum(self._bar_sums[name] / len(self.members[name]) for name in (one, other)) / 2
        return product / (len(self.members[one]) * len(self.members[other])) - bar

    def merge(self, one: int, other: int) -> None:
        small, large = sorted((one, other), key=lambda name: len(self.members[name]))
        total = self._sum(large)
        for term, weight in self._sum(small).items():
            total[term] = total.get(term, 0.0) + weight
        del self._sums[small]
        self._bar_sums[large] += self._bar_sums[small]
        for member in self.members.pop(small):
            self.group_of[member] = large
            self.members[large].append(member)

    def _sum(self, name: int) -> dict[int, float]:
        if name not in self._sums:
            row = slice(self._vectors.indptr[name], self._vectors.indptr[name + 1])
            terms, weights = self._vectors.indices[row].tolist(), self._vectors.data[row].tolist()
            self._sums[name] = dict(zip(terms, weights, strict=True))
        return self._sums[name]


def _bars(size: int, edges: Sequence[_Edge], cut: float) -> list[float]:
    """The cosine that each row asks of those that would join it."""
    text_of = _components(size, ((one, other) for cosine, one, other in edges if cosine >= SAME_TEXT))
    margins: list[dict[int, float]] = [{} for _ in range(size)]
    for cosine, *ends in sorted(edges):
        one, other = (text_of[end] for end in ends)
        if one != other and cosine > CROWDED:
            margins[one][other] = margins[other][one] = cosine - CROWDED
    raised = [CROWDING_WEIGHT * sum(heapq.nlargest(CROWD, each.values())) / CROWD for each in margins]
    return [cut + raised[text] for text in text_of]


def _components(size: int, pairs: Iterable[tuple[int, int]]) -> list[int]:
    """For each row, one row that stands for all those joined to it. SciPy's own would load its linear algebra."""
    parent = list(range(size))

    def root(row: int) -> int:
        while parent[row] != row:
            parent[row] = parent[parent[row]]
            row = parent[row]
        return row

    for one, other in pairs:
        parent[root(one)] = root(other)
    return [root(row) for row in range(size)]


def _average_linkage(vectors: sparse.csr_array, edges: Sequence[_Edge], bars: Sequence[float]) -> list[list[int]]:
    groups = _Groups(vectors, bars)
    queue = [((bars[one] + bars[other]) / 2 - cosine, one, other) for cosine, one, other in edges]
    heapq.heapify(queue)
    too_far: set[tuple[int, int, int]] = set()
    while queue and queue[0][0] <= 0:
        _, *ends = heapq.heappop(queue)
        one, other = sorted(groups.group_of[end] for end in ends)
        if one == other:
            continue
        state = (one, other, len(groups.members[one]) + len(groups.members[other]))
        if state in too_far:
            continue
        margin = groups.margin(one, other)
        if margin < 0:
            too_far.add(state)
        # Insisting on the very best edge would measure a large group's edges again after each of its merges.
        elif queue and margin < -queue[0][0] - _NEAR_ENOUGH:
            heapq.heappush(queue, (-margin, one, other))
        else:
            groups.merge(one, other)
    return list(groups.members.values())
