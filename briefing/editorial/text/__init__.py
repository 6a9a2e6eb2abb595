"""Text as the editorial rules see it: its sentences and its terms. Its script and language are also offered here."""

import re
import unicodedata
from functools import lru_cache

import sentencex

from briefing.editorial.text.language import is_another_language, language_of, may_be_in
from briefing.editorial.text.scripts import (
    HAN,
    HAN_CHARACTER,
    UNSPACED,
    UNSPACED_CHARACTER,
    VOWEL_SIGNS,
    WORD,
    han_characters,
    is_unspaced,
    simplified,
)
from briefing.editorial.text.words import CHINESE_PARTICLES, CHINESE_STOP_WORDS, NUMBER_WORDS, STOP_WORDS
from briefing.languages import subtags

__all__ = [
    "HAN",
    "MONTH",
    "UNSPACED",
    "VOWEL_SIGNS",
    "figures",
    "han_characters",
    "is_another_language",
    "is_full_article",
    "is_unspaced",
    "language_of",
    "may_be_in",
    "paragraphs",
    "sentences",
    "simplified",
    "terms",
    "undotted",
]

FULL_ARTICLE_WORDS = 50
FULL_ARTICLE_CHARACTERS = 100
STEM_LETTERS = 6
_LONGEST_KEPT = 4000

_TOKEN = re.compile(rf"([{UNSPACED}]+)|(\d+(?:[.,]\d+)*)|({WORD.pattern})")
_DOTTED_INITIALS = re.compile(r"\b([A-Z])\.([A-Z])\.(?:([A-Z])\.)?")
_PARTICLE = re.compile(f"[{CHINESE_PARTICLES}]")
MONTH = r"\b(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)[a-z]{0,6}\b\.?"
_DATE_OR_TIME = re.compile(
    rf"{MONTH} \d\d?(?!\d)|(?<!\d)(?:\d\d? {MONTH}|(?:19|20)\d\d(?!\d)"
    r"|\d\d?(?::\d\d| ?[ap]\.?m\b|[月日号號时時点點分]))"
)
_STOP_BEFORE_DIGIT = re.compile(r"(?:(?<=。)|(?<=。[”」]))(?=\d)")
_PARAGRAPH = re.compile("[^\n\r\x00\ud800-\udfff]+")
_ABBREVIATION_AT_END = re.compile(
    r"(?<![\w'’])(?:[A-Za-z]|No|Mrs?|Ms|Dr|Gov|Sens?|Reps?|Lt|Col|Gen|Sgt|St|Jr|Inc|Corp|Co|vs)[.!]\s*$"
)


def is_full_article(text: str) -> bool:
    """Whether there is enough text to be evidence."""
    if len(UNSPACED_CHARACTER.findall(text)) >= FULL_ARTICLE_CHARACTERS:
        return True
    return sum(any(map(str.isalnum, word)) for word in UNSPACED_CHARACTER.sub(" ", text).split()) >= FULL_ARTICLE_WORDS


def undotted(text: str) -> str:
    """With "U.S." as "US"."""
    return _DOTTED_INITIALS.sub(r"\1\2\3", text)


def paragraphs(text: str) -> list[str]:
    return [paragraph for line in _PARAGRAPH.findall(text) if (paragraph := line.strip())]


def sentences(text: str, language: str | None = None) -> list[str]:
    """The sentences in order. Each occurs verbatim in the text, and none spans two paragraphs.

    With no `language`, each paragraph's is guessed.
    """
    found = []
    for paragraph in paragraphs(text):
        pieces: list[str] = []
        # The segmenter reads a language that it has no rules for as English.
        for piece in sentencex.segment(subtags(language or language_of(paragraph)).language, paragraph):
            pieces.append(piece)
            # Two sentences left joined still read well; half of one, cut at "5 p.m.", does not.
            if not _ABBREVIATION_AT_END.search(piece[-12:]) and not _ends_within_a_name(piece, paragraph):
                found.append("".join(pieces))
                pieces = []
        found.append("".join(pieces))
    # The segmenter takes a Chinese full stop before a digit for a decimal point.
    return [sentence for each in found for part in _STOP_BEFORE_DIGIT.split(each) if (sentence := part.strip())]


def _ends_within_a_name(piece: str, paragraph: str) -> bool:
    """Chinese puts a dot between the parts of a foreign name. A few writers end sentences with it, the last one too."""
    dot = piece[-1:]
    is_name_dot = dot in ("．", "﹒", "․") or (dot == "." and bool(HAN_CHARACTER.match(piece[-2:])))
    return is_name_dot and not paragraph.endswith(dot)


def terms(text: str) -> list[str]:
    """What texts are compared by, in order: stems, numbers, and pairs of Chinese characters in Simplified form.

    Terms are stored in `KnownEvent`, so a change here blurs the memory of what was published before it.
    """
    return _kept_terms(text).split() if len(text) <= _LONGEST_KEPT else _terms(text)


@lru_cache(maxsize=8192)
def _kept_terms(text: str) -> str:
    """Most rules read the same texts. One string takes a fraction of the memory of a list."""
    return " ".join(_terms(text))


def _terms(text: str) -> list[str]:
    found: list[str] = []
    plain = undotted(unicodedata.normalize("NFKC", text.replace("，", " ")))
    for run, number, word in _TOKEN.findall(plain):
        if run:
            for part in _PARTICLE.split(simplified(run)):
                pairs = (part[at : at + 2] for at in range(len(part) - 1))
                found.extend(pair for pair in pairs if pair not in CHINESE_STOP_WORDS)
        elif number:
            found.append(number.replace(",", "")[:12])
        elif stem := _stem(word[:40]):
            found.append(stem)
    return found


def figures(text: str) -> set[str]:
    """The terms that count or measure something: numbers, other than dates and times of day."""
    return {term for term in terms(_DATE_OR_TIME.sub(" ", text)) if term[0].isdigit()}


@lru_cache(maxsize=65536)
def _stem(word: str) -> str:
    lower = word.casefold()
    if word in ("US", "WHO", "IT", "UN"):
        return word
    if lower in STOP_WORDS or len(lower) < 2:
        return ""
    if lower in NUMBER_WORDS:
        return NUMBER_WORDS[lower]
    for suffix, replacement in (("ies", "y"), ("ied", "y"), ("ss", "ss"), ("s", ""), ("ing", ""), ("ed", "")):
        if lower.endswith(suffix) and len(lower) - len(suffix) >= 3:
            lower = lower.removesuffix(suffix) + replacement
            if suffix != "s":
                break
    if len(lower) > 3 and (lower[-1] == "e" or lower[-1] == lower[-2]):
        lower = lower[:-1]
    return lower[:STEM_LETTERS]
