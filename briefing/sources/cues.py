"""The pieces of words by which a text is compared with a headline, in any language."""

import re
from collections.abc import Sequence, Set
from functools import lru_cache

from briefing.editorial.text import is_unspaced, terms
from briefing.editorial.text.words import ByWord
from briefing.sources.walls import size

MOST = 0.65
LONGEST_CLAIM = 500

# Fewer than these are shared by chance.
_FEWEST_WORDS, _FEWEST_CUES = 4, 8
_SHORTEST_STEM = 4
_UNSPACED_ALLOWANCE = 1.3
"""Some pairs of characters span two words, and never occur again."""

_THAI = re.compile("[\u0e01-\u0e4e]+")
_HANGUL_STEM = re.compile("([\uac00-\ud7a3]{2})[\uac00-\ud7a3]*")
# Thai and Korean; hiragana, which are mostly grammar; and the particles that Arabic and Hebrew join to a word's start.
_NOT_IN_TERMS = re.compile(r"[\u0e01-\u0e4e\uac00-\ud7a3\u3041-\u3096]+|\b(?:[وفبك]?ال|لل|[והבל]{1,2}(?=\w{3}))")


@lru_cache(maxsize=512)  # Each line of a page is read more than once.
def cues_of(line: str) -> Sequence[str]:
    """Each word's first four, five and six letters. So a long word counts for more, and an inflected one in part."""
    cues = []
    if not line.isascii():
        cues += [run[at : at + _SHORTEST_STEM] for run in _THAI.findall(line) for at in range(len(run) - 3)]
        cues += _HANGUL_STEM.findall(line)
        line = _NOT_IN_TERMS.sub(" ", line)
    return [*cues, *_spaced_cues(line).split()]


@ByWord
def _spaced_cues(word: str) -> list[str]:
    cues = []
    for term in terms(word):
        if len(term) <= _SHORTEST_STEM or term[0].isdigit():
            cues.append(term)
        else:
            cues += [term[:length] for length in range(_SHORTEST_STEM, len(term) + 1)]
    return cues


def cues_by_line(text: str, *headlines: str) -> list[Sequence[str]]:
    """A page that only repeats a headline does not bear it out, so copies of these have none."""
    for headline in headlines:
        if size(headline) >= _FEWEST_WORDS:  # A shorter one may be the name of the story's subject.
            text = text.replace(headline, " ")
    return [() if any(line in each for each in headlines) else cues_of(line) for line in text.splitlines()]


def says_enough(claim: str) -> bool:
    return len(set(cues_of(claim))) >= _FEWEST_CUES


def share_of(claim: str, found: Set[str]) -> float:
    """How much of a headline or a summary is among the cues that were `found`."""
    cues = set(cues_of(claim))
    allowance = _UNSPACED_ALLOWANCE if is_unspaced(claim) else 1
    return min(1.0, allowance * len(cues & found) / len(cues)) if cues else 0.0


def same_headline(one: str, other: str) -> bool:
    """Either may have been reworded a little, or have its site's name tacked on."""
    ours, theirs = ({cue[:_SHORTEST_STEM] for cue in cues_of(each[:LONGEST_CLAIM])} for each in (one, other))
    if not ours:
        return bool(one) and one.casefold() in other.casefold()
    return len(ours & theirs) >= MOST * min(len(ours), max(len(theirs), _FEWEST_WORDS))
