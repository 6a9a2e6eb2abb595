"""Text as the editorial rules see it: its language, its sentences and its terms."""

import re
import unicodedata
from collections.abc import Callable
from functools import cache, lru_cache
from itertools import filterfalse
from threading import Lock
from typing import Any

import opencc
import regex
import sentencex

from briefing.editorial.text.words import CHINESE_PARTICLES, CHINESE_STOP_WORDS, NUMBER_WORDS, STOP_WORDS, ByWord
from briefing.languages import best_match, normalised, subtags

FULL_ARTICLE_WORDS = 50
FULL_ARTICLE_CHARACTERS = 100
STEM_LETTERS = 6
SENTENCES_KEPT = 2048
"""For a rule that is asked about a sentence once for each opening that the sentence could be part of."""
_LANGUAGE_SAMPLE = 2000
_MOSTLY_FULL = 500
_LONGEST_KEPT = 4000
_SURE = 0.9
_PLAUSIBLE = 0.1
_RULED_OUT = 0.001
_LOADING = Lock()

HAN = "\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff\U00020000-\U0003134f"
_KANA = "\u3041-\u30fa\u30fc"
UNSPACED = f"{HAN}{_KANA}\u0e01-\u0e4e"  # and Thai
VOWEL_SIGNS = "\u0900-\u0963\u0970-\u0dff"  # Indic scripts, whose vowels `\w` does not count as letters

_HAN_CHARACTER = re.compile(f"[{HAN}]")
_HAN_RUN = re.compile(f"[{HAN}]+")
_NAME = regex.compile(r"(?<!^|\p{Lu})\p{Lu}[\p{Lu}\p{Ll}]*")
_QUOTATION = re.compile('"[^"]*"|“[^”]*”|「[^」]*」|《[^》]*》')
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
    if len(text) > _MOSTLY_FULL and is_full_article(text[:_MOSTLY_FULL]):
        return True
    spaced, characters = _UNSPACED_CHARACTER.subn(" ", text)
    return characters >= FULL_ARTICLE_CHARACTERS or count_words(spaced) >= FULL_ARTICLE_WORDS


def count_words(text: str) -> int:
    """The stretches between spaces that have a letter or a digit."""
    words = text.split()
    return len(words) - sum(not any(map(str.isalnum, word)) for word in filterfalse(str.isalnum, words))


def is_unspaced(text: str) -> bool:
    """Whether the text is mostly in a script that, like Chinese, puts no spaces between words."""
    if (sample := text[:_LANGUAGE_SAMPLE]).isascii():
        return False
    characters = len(_UNSPACED_CHARACTER.findall(sample))
    return characters > 0 and characters > len(_WORD.findall(sample))


def language_of(text: str) -> str:
    """A BCP 47 tag, or `und` unless the guesser is sure. Chinese that reads the same in both scripts is `zh`."""
    return _language_of(text[:_LANGUAGE_SAMPLE])


@lru_cache(maxsize=4096)
def _language_of(sample: str) -> str:
    language, chance = next(iter(_chances(sample).items()))
    if language in ("zh", "ja") and is_unspaced(sample):
        by_characters = _language_of_characters("".join(_HAN_CHARACTER.findall(sample)))
        if language == "zh" or by_characters == "ja":
            return by_characters
    # `zxx` is no language, as in a table of figures. The model often takes Serbian in Latin letters for Bosnian.
    if chance < _SURE or language in ("zxx", "bs"):
        return "und"
    letters = {script: len(regex.findall(rf"\p{{{script}}}", sample)) for script in ("Latn", "Cyrl")}
    usual, used = subtags(language).script, max(letters, key=letters.__getitem__)
    if usual in letters and letters[used] > 10 * letters[usual]:
        return f"{language}-{used}"
    return normalised(language)


def _language_of_characters(han: str) -> str:
    """By whose character set has most of them. The model knows no scripts, and takes a line of kanji for Chinese."""
    traditional, simple, japanese = (len(han.encode(charset, "ignore")) for charset in ("big5", "gb2312", "shift_jis"))
    if japanese > max(traditional, simple):
        return "ja"
    if traditional == simple:
        return "zh"
    return "zh-TW" if traditional > simple else "zh-CN"


def is_another_language(text: str, tag: str) -> bool:
    """Only beyond doubt, since a line of few words is often guessed wrong. Scripts are not compared."""
    odds = _odds(text, tag)
    if odds is None:  # The guesser takes a language that it lacks for a neighbour, but seldom for English.
        return subtags(tag).language != "und" and language_of(text) == "en"
    return odds < _RULED_OUT


def may_be_in(text: str, tag: str) -> bool:
    """Whether that language is among the likeliest, or is one that the guesser lacks."""
    odds = _odds(text, tag)
    return odds is None or odds >= _PLAUSIBLE


def _odds(text: str, tag: str) -> float | None:
    """The chance of that language, where the likeliest has 1. Quotations may be in any language."""
    if (label := _label_of(tag)) is None:
        return None
    chances = _chances(_QUOTATION.sub(" ", text[:_LANGUAGE_SAMPLE]))
    return chances[label] / max(chances.values())


def _chances(sample: str) -> dict[str, float]:
    """The likeliest first. Names are left out, or "Lula da Silva Visits São Paulo" would be Portuguese."""
    words = sample if sample.isupper() else _NAME.sub(" ", sample)
    with _LOADING:  # Or each thread that came early would load a model of its own.
        guesser = _guesser()
    return dict(guesser.rank(" ".join(words.split())))


@lru_cache(maxsize=256)
def _label_of(tag: str) -> str | None:
    return best_match([tag], _chances(""))


@cache
def _guesser() -> Any:
    # Imported here, since the model takes a second and 100 MB, and most processes never guess.
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    whole = LanguageIdentifier.from_model_file(MODEL_FILE)
    # Those with longer codes, such as Wu and Nigerian Pidgin, would take half of the vote from Chinese and English.
    kept = [at for at, label in enumerate(whole.nb_classes) if len(label) == 2 or label == "zxx"]
    # `set_languages` would keep the whole table too, and lay ours out by columns, though it is read by rows.
    table, priors, labels = whole.nb_ptc.take(kept, axis=1), whole.nb_pc[kept], [whole.nb_classes[at] for at in kept]
    return LanguageIdentifier(table, priors, labels, whole.tk_nextmove, whole.tk_output, True, tk_row=whole.tk_row)


def simplified(text: str) -> str:
    """Traditional characters folded to Simplified ones, so that the two scripts share terms. Never shown."""
    # Only runs of Chinese are handed over: the converter cannot take a lone surrogate.
    return text if text.isascii() else _HAN_RUN.sub(lambda run: _converter()(run[0]), text)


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
    is_name_dot = dot in ("．", "﹒", "․") or (dot == "." and bool(_HAN_CHARACTER.match(piece[-2:])))
    return is_name_dot and not paragraph.endswith(dot)


def terms(text: str) -> list[str]:
    """What texts are compared by, in order: stems, numbers, and pairs of Chinese characters in Simplified form.

    Terms are stored in `KnownEvent`, so a change here blurs the memory of what was published before it.
    """
    return (_kept_terms(text) if len(text) <= _LONGEST_KEPT else _spaced_terms(text)).split()


@lru_cache(maxsize=8192)
def _kept_terms(text: str) -> str:
    """Most rules read the same texts. One string takes a fraction of the memory of a list."""
    return _spaced_terms(text)


@ByWord
def _spaced_terms(text: str) -> list[str]:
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


@lru_cache(maxsize=SENTENCES_KEPT)
def figures(text: str) -> frozenset[str]:
    """The terms that count or measure something: numbers, other than dates and times of day."""
    return frozenset(term for term in terms(_DATE_OR_TIME.sub(" ", text)) if term[0].isdigit())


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
