"""Text in one spelling, character for character, so that a place in the folded text is a place in the original."""

import re
import unicodedata
from functools import lru_cache

from briefing.editorial.text import simplified

_MARKS = {
    **dict.fromkeys("“”„‟″「」", '"'),
    **dict.fromkeys("‘’‚‛′ʼ『』", "'"),
    **dict.fromkeys("‐‑‒–—―−", "-"),
    **dict.fromkeys("‧•・", "·"),
    "\u066b": ".",  # Arabic separators of decimals and of thousands
    "\u066c": ",",
}


@lru_cache(maxsize=16384)
def _plain(character: str) -> str:
    if character in _MARKS:
        return _MARKS[character]
    if character.isspace():
        return "\n" if character in "\n\r" else " "
    if character.isdecimal():
        return str(unicodedata.decimal(character))
    # Only widths: the other compatibility forms would turn 10² into 102.
    if unicodedata.decomposition(character).startswith(("<wide>", "<narrow>", "<small>")):
        return unicodedata.normalize("NFKC", character)[0]
    return character


def plain(text: str) -> str:
    """With straight marks, ordinary widths and ASCII digits."""
    return "".join(map(_plain, text))


@lru_cache(maxsize=256)
def folded(text: str) -> str:
    """Plain, and in Simplified characters. A Chinese comma stays, since it never groups digits."""
    straight = "，".join(map(plain, text.split("，")))
    simple = simplified(straight)
    return simple if len(simple) == len(straight) else "".join(simplified(each)[0] for each in straight)


def excerpt(text: str, most: int = 60) -> str:
    """Fit to stand in a one-line message."""
    line = " ".join(text.split())
    return line if len(line) <= most else line[: most - 1] + "…"


def any_of(english: str, chinese: str) -> re.Pattern[str]:
    """For folded text: whole English words, or Simplified Chinese anywhere."""
    return re.compile(rf"\b(?:{english})\b|{chinese}", re.I)
