"""What the rules ask of the optional embedding model."""

from collections.abc import Callable, Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from briefing.editorial.about import Subject
from briefing.editorial.beats import BEATS, PLACES, Beat, parts_of
from briefing.editorial.ideas import beats_in
from briefing.editorial.text import is_unspaced
from briefing.editorial.text.profiles import OPENING_CHARACTERS, TITLE_CHARACTERS, body_of, sample_of
from briefing.news import Article

Vectors = NDArray[np.float32]
Embed = Callable[[Sequence[str]], Vectors]
"""One row of unit length for each text."""

MOST_EVENTS = 1500
"""How many events one rule has embedded. The rest are judged by their words."""
ARTICLES_PER_EVENT = 2
SAME_EVENT = 0.75
HALF_SURE_OF_BEAT = 2.8
HALF_SURE_OF_LINE = 4.0
"""In standard deviations. A narrow line is close to much that has only a part of it, so it needs more."""
STEEPNESS = 1.5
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


def closeness(
    subject: Subject, events: Sequence[Sequence[str]], articles: Mapping[str, Article], embed: Embed
) -> list[float]:
    """From 0 to 1 for each event.

    Any article is somewhat like any line, by an amount that differs from model to model. So directions are taken from
    the middle of all beats, and an event's likeness to the subject is set against its likeness to each of them.
    """
    unspaced = is_unspaced(" ".join(subject.phrasings))
    backdrop = embed([_phrases(beat.names, unspaced)[0] for beat in BEATS if beat not in PLACES])
    middle = backdrop.mean(axis=0)
    vectors, asked = vectors_of(events, articles, embed), _unit(embed(subject.phrasings) - middle)
    likeness = ((vectors @ asked.T).max(axis=1) + vectors @ _unit(asked.mean(axis=0))) / 2
    # A beat's whole vocabulary places it better than its name does.
    if beats := beats_in(subject.wanted):
        known = _unit(np.array([embed(_vocabulary(beat, unspaced)).mean(axis=0) for beat in beats]) - middle)
        likeness = (likeness + (vectors @ known.T).max(axis=1)) / 2
    deviations = likeness / ((vectors @ _unit(backdrop - middle).T).std(axis=1) + _TINY)
    log_odds = STEEPNESS * (deviations - (HALF_SURE_OF_BEAT if beats else HALF_SURE_OF_LINE))
    found: list[float] = np.exp(-np.logaddexp(0, -log_odds)).tolist()
    return found


def _vocabulary(beat: Beat, unspaced: bool) -> list[str]:
    found = _phrases(f"{beat.names} {beat.signs}", unspaced)
    for part in parts_of(beat):
        found += _phrases(part.names, unspaced)[:2] + _phrases(part.signs, unspaced)[:3]
    return found


def _phrases(entries: str, unspaced: bool) -> list[str]:
    return [entry.replace("-", " ") for entry in entries.split() if is_unspaced(entry) == unspaced]


def _unit(vectors: Vectors) -> Vectors:
    unit: Vectors = vectors / (np.linalg.norm(vectors, axis=-1, keepdims=True) + _TINY)
    return unit
