"""The policy's `about` line: what it asks for, and what it makes an exception of."""

import re
import unicodedata
from typing import NamedTuple

import numpy as np

from briefing.editorial.subject.keywords import Matches, Scores, keywords_of
from briefing.editorial.text import UNSPACED, is_unspaced, undotted
from briefing.editorial.text.words import STOP_WORDS

ITEMS_POWER = 0.5
WORDS_POWER = 0.15
"""An event is expected to say less of a line by the number of its items and of its weighty words, to these powers."""
OF_FEW_WORDS = 0.4
"""How much more is expected of one word, which no other bears out: more than a mention in passing."""
BARE_ITEM_WORDS = 2.5

_CHARACTERS = 2000
_SENTENCES = re.compile(r"[;。!?\n]|\.(?=\s|$)")
_EXCEPTION = re.compile(
    r"(?:\b(?:but not?|not(?![- ](?:only|just|for-))|except(?: for)?|exclud(?:e|ing)|other than|apart from"
    r"|rather than|nothing (?:about|on))\b"
    r"|(?:^|(?<=[,(—–])|(?<= -)) ?(?:and |but |please )?(?:no(?! \d)|never|skip|ignore|avoid|without) "
    r"|但?(?:不含|不包[括含]|排除|(?<!要)不要|不看(?!好)|不[关關]注))(?P<after>[^)]*)"
    r"|(?:^|(?<=[,(]))(?P<before>[^,()]*)除外"
    r"|除了?(?P<within>[^,()]{1,40}?)[以之]外(?!,?[还還也])",
    re.IGNORECASE,
)
_BETWEEN_ITEMS = re.compile(r"\b(?:and|n?or)\b|[,、/;]|以及|(?<![参參])[与與]|(?<![共中])和(?!平)|或", re.IGNORECASE)
_LINKED = re.compile(f"[:的]|[{UNSPACED}]{{5}},")
"""Signs that a line is more than a list: a heading, a Chinese possessive, or a Chinese clause before a comma."""


class AboutLine(NamedTuple):
    wanted: dict[bool, str]
    """The sentences in each kind of script, by whether it is unspaced. A line may say the same in two languages."""
    exceptions: list[str]

    def for_script(self, unspaced: bool) -> str:
        return self.wanted.get(unspaced) or self.wanted[not unspaced]


def read_line(about: str) -> AboutLine:
    wanted: dict[bool, list[str]] = {}
    exceptions = []
    for sentence in _SENTENCES.split(undotted(unicodedata.normalize("NFKC", about[:_CHARACTERS]))):
        for match in _EXCEPTION.finditer(sentence.strip()):
            exceptions += _items_of("".join(filter(None, match.groups())))
        rest = _EXCEPTION.sub("", sentence.strip()).replace("()", "").strip(" ,(—–-")
        if keywords_of(rest):
            wanted.setdefault(is_unspaced(rest), []).append(rest)
    return AboutLine({script: "; ".join(sentences) for script, sentences in wanted.items()}, exceptions)


def score_of(text: str, matches: Matches) -> Scores:
    """In a bare list, such as "wind, batteries and the grid", each item is a subject.

    In "the rights, welfare and status of animals" none is, and two things may be meant together.
    """
    items = _items_of(text)
    words = sum(0.5 * (len(each.written) == 1) if each.is_unspaced else 1 for each in matches.keywords)
    others = _BETWEEN_ITEMS.sub(" ", text).lower()
    is_linked = not STOP_WORDS.isdisjoint(set(others.split()) - {"the", "us"}) or _LINKED.search(text)
    is_bare = len(items) > 2 and words <= BARE_ITEM_WORDS * len(items) and not is_linked
    alone = [_beside_expected(each, 1) for each in map(matches.within, items if is_bare else ()) if each.weights.any()]
    best: Scores = np.max([_beside_expected(matches, max(1, len(items))), *alone], axis=0)
    return best


def _beside_expected(matches: Matches, items: int) -> Scores:
    """BM25, beside how much of a line an event on its subject says: most of a short one, but little of a list."""
    words = matches.weights.sum() ** 2 / np.square(matches.weights).sum()
    found: Scores = matches.shares() * items**ITEMS_POWER * words**WORDS_POWER / (1 + OF_FEW_WORDS / words**2)
    return found


def _items_of(text: str) -> list[str]:
    """The things that a text lists."""
    return [item.strip(" :") for item in _BETWEEN_ITEMS.split(text) if keywords_of(item)]
