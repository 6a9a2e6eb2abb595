"""The few words by which an editor might follow or mute a story: those of its headline that its text repeats."""

import math
import re
from collections.abc import Iterator, Sequence

from briefing.editorial.subject.keywords import is_everyday, keywords_of
from briefing.editorial.subject.mentions import spelt
from briefing.editorial.text import UNSPACED, is_unspaced, simplified
from briefing.editorial.text.profiles import BODY_CHARACTERS, TITLE_CHARACTERS
from briefing.editorial.text.words import CHINESE_PARTICLES
from briefing.news import Article

_MOST_WORDS = 3
_CHARACTERS = range(2, 7)
_OF_A_NAME = 3
_SAID_ONCE = 0.8
"""Taken from the number of mentions, since a text's first sentence retells any part of its headline."""
_RUN = re.compile(rf"[{UNSPACED}]+|[^\W{UNSPACED}]+(?:[ -][^\W{UNSPACED}]+)*")


def labels_of(story: Sequence[Article], other_headlines: Sequence[str], most: int = 3) -> list[str]:
    """The best first. A name is best, as later reports have it too, and what other stories have is worst."""
    text = "\n".join(article.text[:BODY_CHARACTERS] for article in story)
    said = [spelt(article.text[:BODY_CHARACTERS]) for article in story]
    others = [spelt(each) for each in other_headlines]

    def worth(label: str) -> float:
        phrase = spelt(label)
        weight = len(label) / 2 if is_unspaced(label) else len(label.split())
        if _is_a_name(label, text):
            weight *= _OF_A_NAME
        elsewhere = sum(phrase in each for each in others)
        mentions = sum(max(0, each.count(phrase) - _SAID_ONCE) for each in said)
        return math.sqrt(mentions) * weight / (1 + elsewhere)

    scores = {label: worth(label) for label in _phrases(story[0].title[:TITLE_CHARACTERS])}
    found: list[str] = []
    for label in sorted(filter(scores.__getitem__, scores), key=lambda each: -scores[each]):
        if all(set(spelt(label).split()).isdisjoint(spelt(each).split()) for each in found):
            found.append(label)
    return found[:most]


def _is_a_name(label: str, text: str) -> bool:
    """A capital at the start of a sentence tells nothing, unless the word is rare too."""
    if not all(word[0].isupper() for word in (label, label.split()[-1])) or label.lower() in text:
        return False
    return bool(re.search(rf"\w,? {re.escape(label)}", text)) or not is_everyday(label, ["en"])


def _phrases(headline: str) -> Iterator[str]:
    for run in _RUN.findall(headline):
        if re.match(f"[{UNSPACED}]", run):
            parts = (run[at : at + size] for size in _CHARACTERS for at in range(len(run) - size + 1))
            yield from (each for each in parts if set(simplified(each)).isdisjoint(CHINESE_PARTICLES))
            continue
        words = run.split()
        for size in range(1, _MOST_WORDS + 1):
            for at in range(len(words) - size + 1):
                if all(keywords_of(word) and not word.isdigit() for word in words[at : at + size]):
                    yield " ".join(words[at : at + size])
