"""Which language a text is in."""

import re
from functools import cache, lru_cache
from threading import Lock
from typing import Any

import regex

from briefing.editorial.text.scripts import HAN_CHARACTER, is_unspaced
from briefing.languages import best_match, normalised, subtags

_LANGUAGE_SAMPLE = 2000
_SURE = 0.9
_PLAUSIBLE = 0.1
_RULED_OUT = 0.001
_LOADING = Lock()

_NAME = regex.compile(r"(?<!^|\p{Lu})\p{Lu}[\p{Lu}\p{Ll}]*")
_QUOTATION = re.compile('"[^"]*"|“[^”]*”|「[^」]*」|《[^》]*》')


def language_of(text: str) -> str:
    """A BCP 47 tag, or `und` unless the guesser is sure. Chinese that reads the same in both scripts is `zh`."""
    return _language_of(text[:_LANGUAGE_SAMPLE])


@lru_cache(maxsize=4096)
def _language_of(sample: str) -> str:
    language, chance = next(iter(_chances(sample).items()))
    if language in ("zh", "ja") and is_unspaced(sample):
        by_characters = _language_of_characters("".join(HAN_CHARACTER.findall(sample)))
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

    guesser = LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)
    # Those with longer codes, such as Wu and Nigerian Pidgin, would take half of the vote from Chinese and English.
    guesser.set_languages([label for label in guesser.labels if len(label) == 2] + ["zxx"])
    return guesser
