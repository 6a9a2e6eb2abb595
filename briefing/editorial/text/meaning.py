"""What the rules ask of the optional embedding model."""

from collections.abc import Callable, Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from briefing.editorial.text.profiles import OPENING_CHARACTERS, TITLE_CHARACTERS, body_of, sample_of
from briefing.news import Article

Vectors = NDArray[np.float32]
Embed = Callable[[Sequence[str]], Vectors]
"""One row of unit length for each text."""

MOST_EVENTS = 1500
"""How many events are searched for counterparts."""
ARTICLES_PER_EVENT = 2
SAME_EVENT = 0.75
SECTIONS = (
    "politics", "world affairs", "crime", "law", "economy", "business", "finance", "sport", "arts and culture",
    "entertainment", "science", "technology", "health", "education", "environment", "disasters", "war",
    "society", "religion", "labour", "lifestyle",
)  # fmt: skip
"""News at large, after the top level of the IPTC's Media Topics."""
_TINY = 1e-9


def gist_of(article: Article) -> str:
    """The part of an article that is embedded."""
    return f"{article.title[:TITLE_CHARACTERS]}\n{body_of(article)[:OPENING_CHARACTERS]}".strip()


def vectors_of(events: Sequence[Sequence[str]], articles: Mapping[str, Article], embed: Embed) -> Vectors:
    """A row of unit length for each event, which is given as its URLs."""
    samples = [sample_of(urls, articles, ARTICLES_PER_EVENT) for urls in events]
    rows = embed([gist_of(article) for sample in samples for article in sample])
    return _unit(np.add.reduceat(rows, np.cumsum([0, *map(len, samples[:-1])])))


def counterparts(
    these: Sequence[Sequence[str]], those: Sequence[Sequence[str]], articles: Mapping[str, Article], embed: Embed
) -> list[tuple[int, int]]:
    """The places of events, one from each side, that mean much the same and are each other's closest."""
    if not these or not those:
        return []
    sides = these, those
    largest = [sorted(range(len(side)), key=lambda at: -len(side[at]))[: MOST_EVENTS // 2] for side in sides]
    left, right = (
        vectors_of([side[at] for at in places], articles, embed) for side, places in zip(sides, largest, strict=True)
    )
    cosines = left @ right.T
    closest_row = cosines.argmax(axis=0)
    return [
        (largest[0][row], largest[1][column])
        for row, column in enumerate(cosines.argmax(axis=1))
        if closest_row[column] == row and cosines[row, column] >= SAME_EVENT
    ]


def closeness(vectors: Vectors, texts: Sequence[str], embed: Embed) -> Vectors:
    """How much closer each row is to these texts than to news at large.

    Any article is somewhat like any text, by an amount that differs from model to model.
    """
    found: Vectors = vectors @ (embed(texts).mean(axis=0) - embed(SECTIONS).mean(axis=0))
    return found


def beyond_sections(vectors: Vectors, text: str, embed: Embed) -> Vectors:
    """How much closer each row is to the text than to its own section. Any match report is close to any sport."""
    found: Vectors = vectors @ embed([text])[0] - (vectors @ embed(SECTIONS).T).max(axis=1)
    return found


def breadth_of(text: str, embed: Embed) -> float:
    """From 0 to 1, where the text names a whole section of a newspaper."""
    cosines = embed(SECTIONS) @ embed([text])[0]
    return float((cosines.max() - cosines.mean()) / (1 - cosines.mean() + _TINY))


def _unit(vectors: Vectors) -> Vectors:
    unit: Vectors = vectors / (np.linalg.norm(vectors, axis=-1, keepdims=True) + _TINY)
    return unit
