"""Text in one spelling, character for character, so that a place in the folded text is a place in the original."""

import re
import unicodedata
from collections.abc import Iterable, Mapping
from functools import lru_cache
from typing import TypeVar

from briefing.editorial.text import simplified

Key = TypeVar("Key")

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
    if character == "，":  # It never groups digits, as a plain comma may.
        return character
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
    """Plain, and in Simplified characters."""
    straight = plain(text)
    simple = simplified(straight)
    return simple if len(simple) == len(straight) else "".join(simplified(each)[0] for each in straight)


def blanked(text: str, spans: Iterable[tuple[int, int]]) -> str:
    """So that what has been read as one thing is not read again as another."""
    for start, end in spans:
        text = text[:start] + "_" * (end - start) + text[end:]
    return text


def excerpt(text: str, most: int = 60) -> str:
    """Fit to stand in a one-line message."""
    line = " ".join(text.split())
    return line if len(line) <= most else line[: most - 1] + "…"


def any_of(english: str, chinese: str) -> re.Pattern[str]:
    """For folded text: whole English words, or Simplified Chinese anywhere."""
    return re.compile(rf"\b(?:{english})\b|{chinese}", re.I)


def groups_of(table: Mapping[Key, str]) -> str:
    """A pattern with a group for each row, so that `key_of` can tell which row matched."""
    return "|".join(f"({pattern})" for pattern in table.values())


def key_of(match: re.Match[str], table: Mapping[Key, str]) -> Key:
    return list(table)[(match.lastindex or 1) - 1]
