"""A quote in its article: the span that a model meant, and how far from it a sentence's evidence reaches."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass

from briefing.editorial.checks.folded import plain
from briefing.editorial.text import HAN, is_unspaced, sentences
from briefing.news import Article

_WINDOW = 1500
SENTENCES_BEFORE = 3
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
_SAME = {"'": '"', "«": '"', "»": '"', "。": ".", "，": ",", "…": "..."} | dict.fromkeys(_INVISIBLE, "")


@dataclass(frozen=True)
class Evidence:
    quote: str
    passage: str
    """The whole sentences that the quote lies in, so that a quote cannot stop short of a "not"."""
    nearby: tuple[str, ...]
    """What the passage takes as read: the headline, the lead, the sentences before it and the one after."""
    article: str

    @property
    def context(self) -> str:
        return "\n".join([*self.nearby, self.passage])


def evidence_for(quote: str, article: Article) -> Evidence:
    """The quote must occur in the article."""
    at = article.text.index(quote)
    offset = max(0, at - _WINDOW)
    window = article.text[offset : at + len(quote) + _WINDOW]
    start, end = at - offset, at - offset + len(quote)
    before, after, place = [], [], 0
    for sentence in sentences(window):
        first = window.index(sentence, place)
        place = first + len(sentence)
        if place <= start:
            before.append(sentence)
        elif first >= end:
            after.append(sentence)
        else:
            start, end = min(start, first), max(end, place)
    lead = sentences(article.text[: min(at, _WINDOW)])[:1] if before else []
    nearby = dict.fromkeys([article.title, *lead, *before[-SENTENCES_BEFORE:], *after[:1]])
    return Evidence(quote, window[start:end], tuple(nearby), f"{article.title}\n{article.publisher}\n{article.text}")


def pooled(evidence: Sequence[Evidence], headlines: Sequence[str]) -> Evidence:
    """What a title may draw on."""
    passage = "\n".join(dict.fromkeys([*(each.passage for each in evidence), *headlines]))
    nearby = tuple(dict.fromkeys(sentence for each in evidence for sentence in each.nearby))
    return Evidence(passage, passage, nearby, "\n".join([passage, *dict.fromkeys(each.article for each in evidence)]))


def locate_quote(quote: str, text: str) -> str | None:
    """The span of `text`, verbatim, that differs from `quote` in nothing but typography."""
    is_chinese = is_unspaced(quote)
    length = sum(any(map(str.isalnum, piece)) for piece in (quote if is_chinese else quote.split()))
    if len(quote) > 2 * len(text) or length < (FEWEST_CHARACTERS if is_chinese else FEWEST_WORDS):
        return None
    haystack, places = _skeleton(text)
    edges = plain(text)
    for needle in _readings(_skeleton(quote)[0]):
        for match in re.finditer(f"(?={re.escape(needle)})", haystack):
            start, end = places[match.start()], places[match.start() + len(needle) - 1] + 1
            while end < len(text) and unicodedata.combining(text[end]):
                end += 1
            if not _INSIDE.match(edges, start) and not _INSIDE.match(edges, end):
                return text[start:end]
    return None


def _skeleton(text: str) -> tuple[str, list[int]]:
    """The characters that carry meaning, and the place of each in the text."""
    straight = plain(text)
    needed = {space.start() for space in _NEEDED_SPACE.finditer(straight)}
    bare = (_SAME.get(each, unicodedata.normalize("NFD", each)).strip() for each in straight)
    forms = [" " if place in needed else form for place, form in enumerate(bare)]
    return "".join(forms), [place for place, form in enumerate(forms) for _ in form]


def _readings(quote: str) -> list[str]:
    """The quote as given, then without what a model puts around one."""
    unwrapped = quote[1:-1] if quote[0] == quote[-1] == '"' else quote
    forms = [quote, unwrapped, quote.removesuffix("."), unwrapped.removesuffix("."), quote.strip('".')]
    recased = (re.sub(r"\w", lambda first: first[0].swapcase(), form, count=1) for form in forms)
    return list(dict.fromkeys(filter(None, [*forms, *recased])))
