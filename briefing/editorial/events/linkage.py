"""Clustering at a cost that grows with the texts and not with their pairs.

Each text is a TF-IDF vector. A pruned inverted index proposes a few neighbours for each, which divides the day into
neighbourhoods of bounded size. Only within one is every pair compared.

No one cut suits a whole day. In a story that many outlets follow, reports of different events are more alike than two
reports of a quiet story are. So the cut is only a floor, and each text raises it by how close its neighbours are.
"""

from collections.abc import Iterable, Mapping

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.cluster import hierarchy
from scipy.spatial.distance import squareform

from briefing.editorial.text.profiles import TERM_SATURATION, UNSEEN_TEXTS, UNSEEN_USES

Matrix = NDArray[np.float64]

CROWD = 3
CROWDED = 0.25
CROWDING_WEIGHT = 0.5
"""A text raises the cut by this share of the mean by which its CROWD nearest neighbours exceed CROWDED."""
SAME_TEXT = 0.75
"""Texts this alike are one neighbour, or a much-copied report would turn away every other report of its event."""
CLOSE_PAIR = 0.08
"""Some pair of a group must clear the cut by this much. Texts that all barely reach it share a theme, not an event."""

INDEXED_TERMS = 32
POSTINGS_PER_TERM = 48
NEIGHBOURS = 12
LARGEST_NEIGHBOURHOOD = 600
_ROWS_AT_ONCE = 512


def clusters(likeness: Matrix, cosines: Matrix, cut: float) -> list[list[int]]:
    """Every row in exactly one group, by average linkage on `likeness`. The `cosines` tell how crowded a story is."""
    if len(likeness) < 2:
        return [[row] for row in range(len(likeness))]
    raised = _crowding(cosines)
    margins = likeness - cut - (raised[:, None] + raised) / 2
    np.fill_diagonal(margins, -1)
    tree = hierarchy.linkage(squareform(1 - margins, checks=False), "average")
    labels = hierarchy.fcluster(tree, 1, "distance")
    groups: list[list[int]] = []
    for label in np.unique(labels):
        rows = np.flatnonzero(labels == label).tolist()
        groups += [rows] if margins[np.ix_(rows, rows)].max() >= CLOSE_PAIR else [[row] for row in rows]
    return groups


def _crowding(cosines: Matrix) -> Matrix:
    """How much each row raises the cut."""
    same = cosines >= SAME_TEXT
    is_copy = np.triu(same, 1).any(axis=0)
    excess = np.where(same | is_copy, 0, np.maximum(0, cosines - CROWDED))
    np.fill_diagonal(excess, 0)
    raised: Matrix = CROWDING_WEIGHT * np.sort(excess)[:, -CROWD:].sum(axis=1) / CROWD
    return raised


def neighbourhoods(vectors: sparse.csr_array) -> list[list[int]]:
    """Every row in exactly one. The closest rows are put together first, so a full one parts only the weakest links."""
    shared = vectors.copy()
    shared.data[np.bincount(shared.indices)[shared.indices] < 2] = 0
    queries = _largest_in_each_row(shared, INDEXED_TERMS)
    postings = _largest_in_each_row(queries.T.tocsr(), POSTINGS_PER_TERM)
    links: list[tuple[float, int, int]] = []
    for start in range(0, queries.shape[0], _ROWS_AT_ONCE):
        found = _largest_in_each_row(queries[start : start + _ROWS_AT_ONCE] @ postings, NEIGHBOURS + 1).tocoo()
        links.extend(zip(found.data.tolist(), (found.row + start).tolist(), found.col.tolist(), strict=True))
    parts = hierarchy.DisjointSet(range(vectors.shape[0]))
    for _, one, other in sorted(links, reverse=True):
        if parts.subset_size(one) + parts.subset_size(other) <= LARGEST_NEIGHBOURHOOD:
            parts.merge(one, other)
    return [sorted(part) for part in parts.subsets()]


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
