"""Which script a text is in, and the two scripts of Chinese as one."""

import re
from collections.abc import Callable
from functools import cache

import opencc

_SAMPLE = 2000

HAN = "\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff\U00020000-\U0003134f"
_KANA = "\u3041-\u30fa\u30fc"
UNSPACED = f"{HAN}{_KANA}\u0e01-\u0e4e"  # and Thai
VOWEL_SIGNS = "\u0900-\u0963\u0970-\u0dff"  # Indic scripts, whose vowels `\w` does not count as letters

HAN_CHARACTER = re.compile(f"[{HAN}]")
_HAN_RUN = re.compile(f"[{HAN}]+")
UNSPACED_CHARACTER = re.compile(f"[{UNSPACED}]")
WORD = re.compile(rf"(?:[^\W\d_{UNSPACED}]|[{VOWEL_SIGNS}])+")


def is_unspaced(text: str) -> bool:
    """Whether the text is mostly in a script that, like Chinese, puts no spaces between words."""
    if (sample := text[:_SAMPLE]).isascii():
        return False
    characters = len(UNSPACED_CHARACTER.findall(sample))
    return characters > 0 and characters > len(WORD.findall(sample))


def simplified(text: str) -> str:
    """Traditional characters folded to Simplified ones, so that the two scripts share terms. Never shown."""
    # Only runs of Chinese are handed over: the converter cannot take a lone surrogate.
    return _HAN_RUN.sub(lambda run: _converter()(run[0]), text)


def han_characters(text: str) -> list[str]:
    """In Simplified form."""
    return HAN_CHARACTER.findall(simplified(text))


@cache
def _converter() -> Callable[[str], str]:
    convert: Callable[[str], str] = opencc.OpenCC("t2s").convert
    return convert
