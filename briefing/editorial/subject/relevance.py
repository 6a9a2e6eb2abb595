"""How well each of a day's events fits the subject.

An event's score is BM25 of the `about` line, plus its closeness to the line in meaning, plus its likeness to the
nearest example, smoothed over its nearest neighbours. Its relevance is that score set against a cut.
"""

import datetime
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from briefing.editorial.subject.cut import BY_WORDS, WITH_MEANING, above_usual, relevances
from briefing.editorial.subject.keywords import Scores, commonest, is_everyday, matches_of
from briefing.editorial.subject.line import AboutLine, score_of
from briefing.editorial.subject.mentions import Mentions
from briefing.editorial.subject.neighbours import Neighbours
from briefing.editorial.text import is_another_language, is_unspaced, language_of, terms
from briefing.editorial.text.meaning import Embed, beyond_sections, breadth_of, closeness, gist_of, vectors_of
from briefing.editorial.text.profiles import TITLE_CHARACTERS, sample_of
from briefing.news import Article, Event, Example

MEANING = 0.55
MEANING_ALONE = 1.0
MEANING_OF_FOREIGN = 1.5
"""The weight of meaning beside words, in place of them, and where they cannot read the event."""
MEANING_OF_IDEA = 4.0
"""Added to MEANING_ALONE for one everyday word, and half for two. Reports have their own words for "AI rights"."""
MEANING_OF_SECTION = 2.6
BROAD = 0.55, 0.7
"""Reports seldom say "science", and are not very close to it. Between these breadths, meaning comes to weigh more."""
LEAST_CENTRALITY = 0.2
EXAMPLE = 0.7
"""The weight of likeness to the nearest example, beside a line."""
EXAMPLES_ALONE = 2.0
MEANING_OF_EXAMPLES = 0.3
"""With no line, what the examples have in common is the subject. So the mean likeness counts too, and their meaning."""
USUAL_CLOSENESS = 0.2
USUAL_LIKENESS = 0.05
"""The most that an event off the subject is taken to have."""
SAME_STORY = 0.45
"""The likeness at which an example lets an event in, whatever its score."""
EXCEPTED = 0.5
"""More than one mention of each of its words in the opening gives."""
WORTH_TELLING = 0.1
WORDS_TOLD = 4

_NO_TIME = datetime.datetime.min.replace(tzinfo=datetime.UTC)


class LineFit(NamedTuple):
    score: float = 0.0
    words: Sequence[str] = ()
    """Those of the line that count most for the event."""
    is_close: bool = False
    """Whether meaning speaks for it."""
    is_readable: bool = True
    """Whether the line is in its language, as far as can be told."""


class Fit(NamedTuple):
    relevance: float
    line: LineFit
    is_like_examples: bool
    kin: Example | None


class Scorer:
    """A day's events, ready to be scored."""

    def __init__(self, events: Sequence[Event], articles: Mapping[str, Article], embed: Embed | None) -> None:
        self._samples = [sample_of(event.urls, articles) for event in events]
        self._mentions = [[Mentions(article) for article in sample] for sample in self._samples]
        self._tags = [language_of(gist_of(sample[0])) for sample in self._samples]
        self._languages = commonest(self._tags)
        self._embed = embed
        self._vectors = vectors_of([event.urls for event in events], articles, embed) if embed else None

    def fits(self, line: AboutLine, examples: Sequence[Example]) -> list[Fit]:
        """With neither a wanted subject nor an example, every event fits."""
        texts = [_as_article(each) for each in examples]
        neighbours = Neighbours(self._samples, texts)
        # Every story on the subject shares the line's words with an example, and those have been counted.
        kinship = neighbours.to_examples(apart_from=terms(" ".join(line.wanted.values())))
        kin = [examples[int(row.argmax())] if row.max(initial=0) >= SAME_STORY else None for row in kinship]
        nearest = above_usual(kinship.max(axis=1, initial=0), USUAL_LIKENESS)
        if line.wanted:
            by_examples = np.maximum(0, EXAMPLE * nearest)
        else:
            mean = above_usual(kinship.sum(axis=1) / (len(examples) + 1), USUAL_LIKENESS)
            by_meaning = above_usual(self._closeness([gist_of(each) for each in texts]), USUAL_CLOSENESS)
            by_examples = np.maximum(0, EXAMPLES_ALONE * (nearest + mean) + MEANING_OF_EXAMPLES * by_meaning)
        by_line = self._by_line(line)
        rated = np.ones(len(by_line))
        if line.wanted or examples:
            scores = neighbours.smoothed(np.array([each.score for each in by_line]) + by_examples)
            breadth = max(map(self._breadth, line.wanted.values()), default=0)
            rated = relevances(scores, WITH_MEANING if self._embed else BY_WORDS, breadth)
        return list(map(Fit, rated.tolist(), by_line, (by_examples > WORTH_TELLING).tolist(), kin))

    def exceptions(self, line: AboutLine) -> list[str | None]:
        """For each event, the first exception that it falls under."""
        found: list[str | None] = [None] * len(self._samples)
        for exception in reversed(line.exceptions):
            by_words = matches_of(exception, self._mentions, self._languages).shares()
            for at in np.flatnonzero(np.maximum(by_words, self._by_meaning(exception, MEANING)) >= EXCEPTED):
                found[at] = exception
        return found

    def own_words(self, at: int) -> list[str]:
        """The words of an event's headline that tell it best from the rest."""
        title = self._samples[at][0].title[:TITLE_CHARACTERS]
        return matches_of(title, self._mentions, self._languages).strongest(at, WORDS_TOLD)

    def _by_line(self, line: AboutLine) -> list[LineFit]:
        """The events of each script are a day of their own, with their own sentences of the line if it has any."""
        found = [LineFit()] * len(self._samples)
        for unspaced in (False, True):
            rows = [at for at, event in enumerate(self._mentions) if event[0].is_unspaced == unspaced]
            if not rows or not line.wanted:
                continue
            text = line.for_script(unspaced)
            matches = matches_of(text, [self._mentions[at] for at in rows], self._languages)
            if self._embed and not unspaced:
                # Of "competitive swimming", the second word is the subject. Pairs of characters mean too little alone.
                centrality = self._embed([each.written for each in matches.keywords]) @ self._embed([text])[0]
                matches = matches._replace(weights=matches.weights * np.maximum(LEAST_CENTRALITY, centrality))
            by_words = score_of(text, matches)
            beside_words, alone = self._meaning_of(text, len(matches.keywords))
            foreign = self._by_meaning(text, MEANING_OF_FOREIGN)
            readable = {tag: unspaced in line.wanted and (unspaced or _reads(text, tag)) for tag in set(self._tags)}
            for row, at in enumerate(rows):
                is_readable = readable[self._tags[at]]
                found[at] = LineFit(
                    score=max(by_words[row] + beside_words[at], alone[at] if is_readable else foreign[at]),
                    words=matches.strongest(row, WORDS_TOLD),
                    is_close=beside_words[at] > WORTH_TELLING,
                    is_readable=is_readable,
                )
        return found

    def _meaning_of(self, text: str, words: int) -> tuple[Scores, Scores]:
        """What it adds to the words of a line, and what it is worth in place of them."""
        if self._embed is None or self._vectors is None:
            return np.zeros(len(self._samples)), np.zeros(len(self._samples))
        breadth = self._breadth(text)
        narrow = (1 - breadth) * beyond_sections(self._vectors, text, self._embed).astype(float)
        alone = MEANING_ALONE + MEANING_OF_IDEA * is_everyday(text, self._languages) / words
        return MEANING * narrow + breadth * MEANING_OF_SECTION * self._closeness([text]), alone * narrow

    def _by_meaning(self, text: str, weight: float) -> Scores:
        breadth = self._breadth(text)
        # A line in Chinese is closer to any Chinese report than the sections are, whose names are English.
        close = above_usual(self._closeness([text]), USUAL_CLOSENESS * (1 - breadth) if is_unspaced(text) else 0)
        return close * (weight + breadth * (MEANING_OF_SECTION - weight))

    def _closeness(self, texts: Sequence[str]) -> Scores:
        if self._embed is None or self._vectors is None or not texts:
            return np.zeros(len(self._samples))
        return closeness(self._vectors, texts, self._embed).astype(float)

    def _breadth(self, text: str) -> float:
        # A model overlooks a name that it does not know, and would take one town's election for politics at large.
        if self._embed is None or not is_everyday(text, self._languages):
            return 0.0
        return float(np.interp(breadth_of(text, self._embed), BROAD, (0, 1)))


def _reads(text: str, tag: str) -> bool:
    return not all(is_another_language(sentence, tag) for sentence in text.split(";"))


def _as_article(example: Example) -> Article:
    return Article(url="", title=example.title, publisher="", text=example.text, fetched_at=_NO_TIME)
