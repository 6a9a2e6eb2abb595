"""Where in an article a word or phrase comes up.

Terms are too coarse for this: they make one of "internet" and "international", and have no word of one Chinese
character. Here a text is spelt out as whole words, single characters and marks, and phrases are looked for in that.
"""

import math
import re
import unicodedata
from collections import Counter
from functools import cached_property, lru_cache

from briefing.editorial.text import UNSPACED, VOWEL_SIGNS, is_unspaced, simplified, terms, undotted
from briefing.editorial.text.profiles import BODY_CHARACTERS, OPENING_CHARACTERS, TITLE_CHARACTERS, body_of
from briefing.editorial.text.words import ByWord
from briefing.news import Article

IN_HEADLINE = 3.0
IN_OPENING = 1.5
FURTHER_ON = 0.7
"""What one mention is worth. For a rule, more of them in the text count by their square root."""
FAR_IN_BM25 = 0.5
"""In place of FURTHER_ON, since BM25 counts each mention in full."""
SATURATION = 2.0
LENGTH_EFFECT = 0.75
"""BM25's k1 and b."""
USUAL_LENGTH = 6
"""Of an article, in openings."""
UNSPACED_OPENING = 160
"""Characters that say about as much as OPENING_CHARACTERS of English."""

_TOKEN = re.compile(rf"[{UNSPACED}]|(?:[^\W_{UNSPACED}]|[{VOWEL_SIGNS}])+|[^\s\-‐‑_'’‘\"“”]")
_POSSESSIVE = re.compile(r"(?<=\w)['’]s\b")
_LATIN_ACCENT = re.compile("(?<=[A-Za-z])[\u0300-\u036f]+")
_INVISIBLE = re.compile("[\u00ad\u200b-\u200f\u2060\ufe0f\ufeff]")
_ONLY_IN_CAPITALS = frozenset({"US", "WHO", "IT", "UN", "AIDS"})
_NOT_PLURALS = frozenset({"news", "rights", "shares", "futures", "securities", "marines", "mets"})
_PAUSE = re.compile(r"[.,;!?]\s|[。，；！？\n]")
_SLACK = 60


def spelt(text: str) -> str:
    """The tokens with a space on both sides of each, whatever the case, accents, plurals or Chinese script."""
    return " " + ("\n ".join(map(_spelt_words, text.split("\n"))) or " ")


@ByWord
def _spelt_words(text: str) -> list[str]:
    bare = _LATIN_ACCENT.sub("", unicodedata.normalize("NFKD", _INVISIBLE.sub("", text)))
    plain = _POSSESSIVE.sub("", undotted(simplified(unicodedata.normalize("NFC", bare))))
    return [_singular(token) for token in _TOKEN.findall(plain)]


def _singular(word: str) -> str:
    if word in _ONLY_IN_CAPITALS:
        return word
    lower = word.casefold()
    if lower in _NOT_PLURALS:
        return lower
    if lower.endswith(("sses", "xes", "ches", "shes", "oes")) and len(lower) > 4:
        lower = lower[:-2]
    elif lower.endswith("s") and not lower.endswith(("ss", "us", "is")) and len(lower) > 3:
        lower = lower[:-1]
    elif len(word) > 2 and word[-1] == "s" and word[:-1].isupper():
        return lower[:-1]
    # "Cities" has become "citie" and "niches" "nich", so "movie" and "niche" go the same way.
    if len(lower) > 3 and lower.endswith(("ie", "che", "oe")):
        return lower[:-2] + "y" if lower.endswith("ie") else lower[:-1]
    return lower


@lru_cache(maxsize=2048)
def _parts(headline: str, opening: str, rest: str) -> tuple[str, str, str]:
    """Kept, because each revision of an edition asks about the same articles."""
    return spelt(headline), spelt(opening), spelt(rest)


class Mentions:
    """An article, ready to be asked about phrases as `spelt` gives them."""

    def __init__(self, article: Article) -> None:
        body = body_of(article)[:BODY_CHARACTERS]
        self.is_unspaced = is_unspaced(f"{article.title[:200]} {body[:1000]}")
        split = UNSPACED_OPENING if self.is_unspaced else OPENING_CHARACTERS
        self._length = 1 - LENGTH_EFFECT + LENGTH_EFFECT * max(1, len(body) / split) / USUAL_LENGTH
        # Neither a word nor a phrase is to be cut in two.
        split = pause.end() if (pause := _PAUSE.search(body, split - _SLACK, split + _SLACK)) else split + _SLACK
        self._texts = article.title[:TITLE_CHARACTERS], body[:split], body[split:]
        self._spelt = _parts(*self._texts)

    def weight(self, phrase: str) -> float:
        """A phrase without its last space matches the start of a word."""
        headline, opening, rest = (part.count(phrase) for part in self._spelt)
        return IN_HEADLINE * bool(headline) + IN_OPENING * math.sqrt(opening) + FURTHER_ON * math.sqrt(rest)

    def strength(self, phrase: str, stem: str) -> float:
        """From 0 to 1, as BM25F has it. Other words of the same stem, if one is given, count half."""
        whole = self._saturated(*(part.count(phrase) for part in self._spelt))
        return (whole + self._saturated(*(part[stem] for part in self._stems))) / 2 if stem else whole

    @cached_property
    def _stems(self) -> list[Counter[str]]:
        return [Counter(terms(text)) for text in self._texts]

    def _saturated(self, headline: int, opening: int, rest: int) -> float:
        frequency = IN_HEADLINE * headline + IN_OPENING * opening + FAR_IN_BM25 * rest / self._length
        return frequency / (frequency + SATURATION)
