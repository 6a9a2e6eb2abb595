"""Text as the editorial rules see it: its language, its sentences and its terms."""

import re
import unicodedata
from collections.abc import Callable
from functools import cache, lru_cache

import opencc
import sentencex

from briefing.editorial.words import CHINESE_PARTICLES, CHINESE_STOP_WORDS, FUNCTION_WORDS, NUMBER_WORDS, STOP_WORDS

FULL_ARTICLE_WORDS = 50
FULL_ARTICLE_CHARACTERS = 100
STEM_LETTERS = 6
_LANGUAGE_SAMPLE = 2000
_LONGEST_KEPT = 4000

HAN = "\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff\U00020000-\U0003134f"
_KANA = "\u3041-\u30fa\u30fc"
UNSPACED = f"{HAN}{_KANA}\u0e01-\u0e4e"  # and Thai
VOWEL_SIGNS = "\u0900-\u0963\u0970-\u0dff"  # Indic scripts, whose vowels `\w` does not count as letters

_HAN_CHARACTER = re.compile(f"[{HAN}]")
_HAN_RUN = re.compile(f"[{HAN}]+")
_KANA_CHARACTER = re.compile(f"[{_KANA}]")
_HANGUL_CHARACTER = re.compile("[\uac00-\ud7a3]")
_UNSPACED_CHARACTER = re.compile(f"[{UNSPACED}]")
_WORD = re.compile(rf"(?:[^\W\d_{UNSPACED}]|[{VOWEL_SIGNS}])+")
_TOKEN = re.compile(rf"([{UNSPACED}]+)|(\d+(?:[.,]\d+)*)|({_WORD.pattern})")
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
    if len(_UNSPACED_CHARACTER.findall(text)) >= FULL_ARTICLE_CHARACTERS:
        return True
    return sum(any(map(str.isalnum, word)) for word in _UNSPACED_CHARACTER.sub(" ", text).split()) >= FULL_ARTICLE_WORDS


def is_unspaced(text: str) -> bool:
    """Whether the text is mostly in a script that, like Chinese, puts no spaces between words."""
    if (sample := text[:_LANGUAGE_SAMPLE]).isascii():
        return False
    characters = len(_UNSPACED_CHARACTER.findall(sample))
    return characters > 0 and characters > len(_WORD.findall(sample))


def language_of(text: str) -> str:
    """A BCP 47 tag, or `und`. Chinese that reads the same in both scripts is `zh`."""
    return _language_of(text[:_LANGUAGE_SAMPLE])


@lru_cache(maxsize=4096)
def _language_of(sample: str) -> str:
    words = _WORD.findall(sample.lower())
    han = "".join(_HAN_CHARACTER.findall(sample))
    kana = len(_KANA_CHARACTER.findall(sample))
    if len(_HANGUL_CHARACTER.findall(sample)) > len(words) + len(han):
        return "ko"
    if len(han) + kana > len(words):
        return "ja" if kana > len(han) / 5 else _kind_of_chinese(han)
    votes = sorted((sum(map(common.__contains__, words)), language) for language, common in FUNCTION_WORDS.items())
    (second, _), (most, language) = votes[-2:]
    return language if most >= max(2, 0.12 * len(words)) and most > 1.2 * second else "und"


def _kind_of_chinese(han: str) -> str:
    traditional, simple = (len(han.encode(charset, "ignore")) for charset in ("big5", "gb2312"))
    if traditional == simple:
        return "zh"
    return "zh-TW" if traditional > simple else "zh-CN"


def simplified(text: str) -> str:
    """Traditional characters folded to Simplified ones, so that the two scripts share terms. Never shown."""
    # Only runs of Chinese are handed over: the converter cannot take a lone surrogate.
    return _HAN_RUN.sub(lambda run: _converter()(run[0]), text)


def han_characters(text: str) -> list[str]:
    """In Simplified form."""
    return _HAN_CHARACTER.findall(simplified(text))


@cache
def _converter() -> Callable[[str], str]:
    convert: Callable[[str], str] = opencc.OpenCC("t2s").convert
    return convert


def undotted(text: str) -> str:
    """With "U.S." as "US"."""
    return _DOTTED_INITIALS.sub(r"\1\2\3", text)


def paragraphs(text: str) -> list[str]:
    return [paragraph for line in _PARAGRAPH.findall(text) if (paragraph := line.strip())]


def sentences(text: str) -> list[str]:
    """The sentences in order. Each occurs verbatim in the text, and none spans two paragraphs."""
    found = []
    for paragraph in paragraphs(text):
        language = language_of(paragraph)
        pieces: list[str] = []
        for piece in sentencex.segment(language if language in FUNCTION_WORDS else "en", paragraph):
            pieces.append(piece)
            # Two sentences left joined still read well; half of one, cut at "5 p.m.", does not.
            if not _ABBREVIATION_AT_END.search(piece[-12:]):
                found.append("".join(pieces))
                pieces = []
        found.append("".join(pieces))
    # The segmenter takes a Chinese full stop before a digit for a decimal point.
    return [sentence for each in found for part in _STOP_BEFORE_DIGIT.split(each) if (sentence := part.strip())]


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
