"""Finds the span of an article that a model meant to quote."""

import re
import unicodedata

from briefing.editorial.checks.folded import plain
from briefing.editorial.text import HAN, is_unspaced

FEWEST_WORDS = 4
FEWEST_CHARACTERS = 8

_LETTER = rf"(?:[^\W{HAN}\u3041-\u30ff\u0e01-\u0e4e]|[\u0300-\u036f])"
_NUMERAL = "[零〇一二两兩三四五六七八九十百千万萬亿億]"
# A space tells "now here" from "nowhere", and "1, 200" from "1,200". Anywhere else it is typography.
_NEEDED_SPACE = re.compile(rf"(?<={_LETTER})\s+(?={_LETTER})|(?<=\d[.,])\s+(?=\d)")
_INSIDE = re.compile(
    rf"(?<={_LETTER})(?=['-]?{_LETTER})|(?<={_LETTER}['-])(?={_LETTER})"
    rf"|(?<=\d)(?=[.,:/]\d| ?[%百千万萬亿億]| (?:[mb]|tr)illion| thousand)|(?<=\d[.,:/])(?=\d)"
    rf"|(?<={_NUMERAL})(?={_NUMERAL})|(?<=[$£€¥])(?=\d)|(?<=\s-)(?=\d)"
)
_INVISIBLE = "\u00ad\u200b\u200c\u200d\u2060\ufeff"
_SAME = {"'": '"', "«": '"', "»": '"', "。": ".", "…": "..."}


def locate_quote(quote: str, text: str) -> str | None:
    """The span of `text`, verbatim, that differs from `quote` in nothing but typography."""
    if len(quote) > 2 * len(text) or not _is_long_enough(quote):
        return None
    haystack, places = _skeleton(text)
    edges = "，".join(map(plain, text.split("，")))
    for needle in _readings(_skeleton(quote)[0]):
        at = haystack.find(needle)
        while at >= 0:
            start, end = places[at], places[at + len(needle) - 1] + 1
            while end < len(text) and unicodedata.combining(text[end]):
                end += 1
            if not _INSIDE.match(edges, start) and not _INSIDE.match(edges, end):
                return text[start:end]
            at = haystack.find(needle, at + 1)
    return None


def _is_long_enough(quote: str) -> bool:
    if is_unspaced(quote):
        return sum(map(str.isalnum, quote)) >= FEWEST_CHARACTERS
    return sum(any(map(str.isalnum, word)) for word in quote.split()) >= FEWEST_WORDS


def _skeleton(text: str) -> tuple[str, list[int]]:
    """The characters that carry meaning, and the place of each in the text."""
    straight = plain(text)
    needed = {space.start() for space in _NEEDED_SPACE.finditer(straight)}
    kept: list[str] = []
    places: list[int] = []
    for place, character in enumerate(straight):
        if character.isspace():
            form = " " if place in needed else ""
        else:
            form = "" if character in _INVISIBLE else _SAME.get(character) or unicodedata.normalize("NFD", character)
        kept.extend(form)
        places.extend([place] * len(form))
    return "".join(kept), places


def _readings(quote: str) -> list[str]:
    """The quote as given, then without what a model puts around one."""
    unwrapped = quote[1:-1] if quote[0] == quote[-1] == '"' else quote
    forms = [quote, unwrapped, quote.removesuffix("."), unwrapped.removesuffix("."), quote.strip('".')]
    recased = (re.sub(r"\w", lambda first: first[0].swapcase(), form, count=1) for form in forms)
    return list(dict.fromkeys(filter(None, [*forms, *recased])))
