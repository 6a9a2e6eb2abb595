"""The policy's `about` line: what it asks for, and what it makes an exception of."""

import math
import re
import unicodedata
from typing import NamedTuple

from briefing.editorial.subject.keywords import Matches, Scores, keywords_of
from briefing.editorial.text import is_unspaced, undotted
from briefing.editorial.text.words import STOP_WORDS

WORDS_POWER = 0.15
ITEMS_POWER = 0.35
BARE_ITEMS_POWER = 0.7
"""An event is expected to say less of a line by the number of its words and of its items, to these powers."""

BARE_ITEM_WORDS = 2.5
WITHOUT_KEYWORD = 0.8
"""What an event loses for lacking the weightiest word of a line that lists nothing."""
OF_FEW_WORDS = 0.65
"""How much more is expected of one word, which no other bears out: more than one mention in the opening."""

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
    """BM25, beside how much of the line an event on its subject says: most of a short one, but little of a list.

    In a bare list, such as "wind, batteries and the grid", each item is a subject. In "the rights, welfare and status
    of animals" none is, and "rowing at the Lakeside Games" is not met by all else at those games.
    """
    words = max(1, sum(0.5 * (len(each.written) == 1) if each.is_unspaced else 1 for each in matches.keywords))
    items = max(1, len(_items_of(text)))
    others = _BETWEEN_ITEMS.sub(" ", text).lower()
    is_linked = not STOP_WORDS.isdisjoint(set(others.split()) - {"the", "us"}) or "的" in others or ":" in others
    is_bare = items > 1 and words <= BARE_ITEM_WORDS * items and not is_linked
    expected = (1 + OF_FEW_WORDS / words**2) * math.pow(words, -WORDS_POWER)
    expected *= math.pow(items, -BARE_ITEMS_POWER if is_bare and items > 2 else -ITEMS_POWER)
    loss = 0 if is_bare else WITHOUT_KEYWORD * matches.lacking() / items
    return matches.shares() * (1 - loss) / expected


def _items_of(text: str) -> list[str]:
    """The things that a text lists."""
    return [item.strip(" :") for item in _BETWEEN_ITEMS.split(text) if keywords_of(item)]
