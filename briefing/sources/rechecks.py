"""Whether an article still says what was quoted from it.

Only what a reader of the edition would want to know is a finding. A page that cannot be read proves nothing, and
neither does a change of typography, of the page around the article, or of the way that text is extracted.
"""

import hashlib
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from itertools import accumulate, takewhile
from typing import Literal

import regex

from briefing.editorial.text import is_full_article, language_of, sentences, simplified, terms
from briefing.phrases import Phrase, Wording, count
from briefing.record import Record
from briefing.sources.correction_notices import notice_in

FindingKind = Literal["retracted", "article_gone", "corrected", "quote_changed", "quote_gone"]
"""The gravest first."""

_ALIKE = 0.45
"""The share of their terms that two sentences have in common when one is a rewording of the other."""
_BEHIND_A_WALL = 0.4
"""The least share of an article that a wall hides."""
_SAME_STORY = 0.2
"""The least share of its terms that a new account of a story has from the old one."""
_FEWEST_TERMS = 4
_MOST_NOTICES = 5
_LONGEST_SHOWN = 1_500

# Letters, figures, and the signs that change a figure's value.
_MEANING = regex.compile(r"[\p{L}\p{M}\p{N}\p{Sc}%<>]|(?<=\d)\.(?=\d)|(?<=\d),(?=\d\d?(?!\d))|(?<![\w.,])[-−](?=\d)")
_STOP = regex.compile(r"(?<=[\n!?:;|()\[\]。—]|\.(?!\d)|\s[-–]\s)")


class RecheckFinding(Record):
    """All that has happened to one article, under the gravest kind that applies."""

    kind: FindingKind
    summary: Wording
    """A sentence for the editor. It has none of the source's words."""
    old: str
    new: str
    """A passage to a line, each beside the same line of `old`. A line is empty where a passage has no counterpart."""
    fingerprint: str
    """The same for as long as a later recheck finds the same."""

    @property
    def passages(self) -> list[tuple[str, str]]:
        return list(zip(self.old.split("\n"), self.new.split("\n"), strict=True))


class ArticleReading(Record):
    """What was at an article's address at one time."""

    headline: str
    text: str
    """The article, as extracted."""
    visible: str = ""
    """All that a reader of the page sees, a paragraph to a line. It is empty if the page is not at hand."""
    remarks: tuple[str, ...] = ()
    """Where else a notice may be: the page's lines that are not links to other pages, and its metadata."""
    obstructed: bool = False
    """A wall, or something else that is not the article, is there in place of all or part of it."""
    may_be_substitute: bool = False
    """It looks like what sites serve for an article that they have removed: a list of stories, or "not found"."""


def finding_in(
    before: ArticleReading, quotes: Iterable[str], now: ArticleReading | Literal["gone", "unreadable"]
) -> RecheckFinding | None:
    """`gone` is for a publisher who says that the page is no more, and `unreadable` for any other failure."""
    quoted = list(dict.fromkeys(" ".join(quote.split()) for quote in quotes))
    if now == "unreadable":
        return None
    if now == "gone" or _is_replaced(before, now):
        return _finding("article_gone", Phrase("The article is no longer there."), [], [(each, "") for each in quoted])
    notices = _new_notices(before, now)
    changes = _changed_quotes(before, quoted, now)
    if any(notice_in(notice) == "retracted" for notice in notices):
        return _finding("retracted", Phrase("The publisher has retracted the article."), notices, changes)
    if notices:
        return _finding("corrected", Phrase("The publisher has added a correction."), notices, changes)
    if not changes:
        return None
    number = count(len(changes), "quote")
    if any(new for _, new in changes):
        return _finding("quote_changed", Phrase("The publisher has changed {quotes}.", number), [], changes)
    return _finding("quote_gone", Phrase("The publisher has removed {quotes}.", number), [], changes)


def _finding(kind: FindingKind, summary: str, notices: list[str], changes: list[tuple[str, str]]) -> RecheckFinding:
    passages = [("", notice) for notice in notices] + changes
    return RecheckFinding(
        kind=kind,
        summary=summary,
        old="\n".join(old for old, _ in passages),
        new="\n".join(" ".join(new.split())[:_LONGEST_SHOWN] for _, new in passages),
        fingerprint=hashlib.sha256(
            repr((kind, [(_bare(old), _bare(new)) for old, new in passages])).encode()
        ).hexdigest(),
    )


def _bare(text: str) -> str:
    """Without spacing, case, punctuation or a choice of Chinese script."""
    return "".join(_MEANING.findall(simplified(unicodedata.normalize("NFKC", text)).casefold())).replace("−", "-")


def _is_replaced(before: ArticleReading, now: ArticleReading) -> bool:
    if not now.may_be_substitute or _new_notices(before, now):
        return False
    shown = _bare(f"{now.headline}\n{now.text}\n{now.visible}")
    return not any(_bare(line) in shown for line in [before.headline, *before.text.splitlines()] if len(line) > 20)


def _new_notices(before: ArticleReading, now: ArticleReading) -> list[str]:
    known = _bare("\n".join([before.headline, before.text, *before.remarks]))
    lines = {_bare(line): line for line in [now.headline, *now.text.splitlines(), *now.remarks] if notice_in(line)}
    return [line for bare, line in lines.items() if bare not in known][:_MOST_NOTICES]


@dataclass(frozen=True)
class _Searchable:
    """A text in which to look for a passage, whatever its typography."""

    bare: str
    stops: frozenset[int]
    """The places in `bare` at which a sentence may start or end."""

    @classmethod
    def of(cls, text: str) -> "_Searchable":
        pieces = [_bare(piece) for piece in _STOP.split(unicodedata.normalize("NFKC", text))]
        return cls("".join(pieces), frozenset(accumulate(map(len, pieces), initial=0)))

    def has(self, passage: str) -> bool:
        return _bare(passage) in self.bare

    def has_whole(self, passage: str) -> bool:
        """With no words added before or after it, which could turn its sense."""
        bare = _bare(passage)
        return any(self.bare.startswith(bare, stop) and stop + len(bare) in self.stops for stop in self.stops)


def _changed_quotes(before: ArticleReading, quotes: Sequence[str], now: ArticleReading) -> list[tuple[str, str]]:
    """Each quote that no longer stands, with the sentence that has taken its place, or else with ""."""
    old_page, new_page = _Searchable.of(before.text), _Searchable.of(f"{now.text}\n{now.visible}")
    lost = [
        quote
        for quote in quotes
        if not (new_page.has_whole(quote) if old_page.has_whole(quote) else new_page.has(quote))
    ]
    if not lost:
        return []
    language = language_of(before.text)
    old_sentences = sentences(before.text, language)
    added = [each for each in sentences(f"{now.text}\n{now.visible}", language) if not old_page.has(each)]
    added_text = "\n".join(dict.fromkeys(each for each in added if each in now.text))
    is_cut_short = now.obstructed or _is_cut_short(old_sentences, new_page, added_text)
    changes = [(quote, _nearest(quote, added)) for quote in lost]
    return [(old, new) for old, new in changes if new or not is_cut_short]


def _is_cut_short(old_sentences: Sequence[str], new_page: _Searchable, added: str) -> bool:
    """Whether the page has at most the article's opening and no new account of it, as a wall in any language does."""
    long_ones = [each for each in old_sentences if len(terms(each)) >= _FEWEST_TERMS]
    missing_end = list(takewhile(lambda each: not new_page.has(each), reversed(long_ones)))
    if len(missing_end) < max(2, _BEHIND_A_WALL * len(long_ones)):
        return False
    new_terms, old_terms = set(terms(added)), set(terms("\n".join(old_sentences)))
    return not is_full_article(added) or len(new_terms & old_terms) < _SAME_STORY * len(new_terms)


def _nearest(quote: str, candidates: Iterable[str]) -> str:
    matcher = SequenceMatcher(b=terms(quote), autojunk=False)
    nearest, best = "", _ALIKE
    for candidate in candidates:
        matcher.set_seq1(terms(candidate[:_LONGEST_SHOWN]))
        if matcher.quick_ratio() > best and (ratio := matcher.ratio()) > best:
            nearest, best = candidate, ratio
    return nearest
