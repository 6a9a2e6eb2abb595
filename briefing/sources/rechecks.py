"""Whether an article still says what was quoted from it.

Only what a reader of the edition would want to know is a finding. A page that cannot be read proves nothing, and
neither does a change of typography, of the page around the article, or of the way that text is extracted.
"""

import hashlib
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from itertools import accumulate, islice
from statistics import fmean
from typing import Literal

import regex

from briefing.editorial.text import is_full_article, is_unspaced, language_of, sentences, simplified, terms
from briefing.phrases import Phrase, Wording, count
from briefing.record import Record
from briefing.sources.correction_notices import Severity, notice_in, notice_in_headline

FindingKind = Literal["retracted", "article_gone", "corrected", "quote_changed", "quote_gone"]
"""The gravest first."""

_ALIKE = 0.45
"""The share of their terms that two sentences have in common when one is a rewording of the other."""
_NEARLY_THE_SAME = 0.7
"""That at which a reworded sentence shows that the page still has that part of the article."""
_BEHIND_A_WALL = 0.4
"""The least share of an article that a wall hides."""
_SAME_STORY = 0.2
"""The least share of the terms of a story's opening that a new account of it has."""
_FEWEST_TERMS = 4
_FEWEST_LETTERS = 5
_LEFT_OVER = 0.2
"""The share of an article's sentences that may be the site's own, and so outlast it."""
_MOSTLY = 0.6
"""The least share that is missing after a wall. Captions and small print may still be there."""
_MOST_NOTICES = 5
_LONGEST_SHOWN = 1_500

# Letters, figures, and the signs that change a figure's value.
_MEANING = regex.compile(r"[\p{L}\p{M}\p{N}\p{Sc}%<>]|(?<=\d)\.(?=\d)|(?<=\d),(?=\d\d?(?!\d))|(?<=\s)-(?=\d)|−")
_ELLIPSIS = regex.compile(r"…|\.\.\.")
_STOP = regex.compile(r"(?<=[\n!?:;|()\[\]。—]|\.(?!\d)|\D\.|\s[-–]\s)")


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
    """Where else a notice may be: the lines of the page and of its metadata that look like one."""
    obstructed: bool = False
    """A wall, or something else that is not the article, is there in place of all or part of it."""
    may_be_substitute: bool = False
    """It looks like what sites serve for an article that they have removed: a list of stories, or "not found"."""


def finding_in(
    before: ArticleReading, quotes: Iterable[str], now: ArticleReading | Literal["gone"]
) -> RecheckFinding | None:
    """`gone` is for a publisher who says that the page is no more."""
    quoted = list(dict.fromkeys(" ".join(quote.split()) for quote in quotes))
    if now == "gone" or _is_replaced(before, now):
        return _finding("article_gone", Phrase("The article is no longer there."), [], [(each, "") for each in quoted])
    severities, changes = _new_notices(before, now), _changed_quotes(before, quoted, now)
    notices = _without_repeats(severities)
    if "retracted" in severities.values():
        return _finding("retracted", Phrase("The publisher has retracted the article."), notices, changes)
    if notices:
        return _finding("corrected", Phrase("The publisher has added a correction."), notices, changes)
    if not changes:
        return None
    number = count(len(changes), "quote")
    if any(new for _, new in changes):
        return _finding("quote_changed", Phrase("The publisher has changed {quotes}.", number), [], changes)
    return _finding("quote_gone", Phrase("The publisher has removed {quotes}.", number), [], changes)


def shows_whole_article(before: ArticleReading, now: ArticleReading) -> bool:
    """Only such a page can show that an earlier finding no longer holds."""
    return not now.obstructed and _before_the_wall(before, now) == before.text


def _finding(kind: FindingKind, summary: str, notices: list[str], changes: list[tuple[str, str]]) -> RecheckFinding:
    passages = [("", notice) for notice in notices] + changes
    words = [_bare(side) for passage in passages for side in passage]
    return RecheckFinding(
        kind=kind,
        summary=summary,
        old="\n".join(old for old, _ in passages),
        new="\n".join(" ".join(new.split())[:_LONGEST_SHOWN] for _, new in passages),
        fingerprint=hashlib.sha256("\n".join([kind, *words]).encode()).hexdigest(),
    )


def _bare(text: str) -> str:
    """Without spacing, case, punctuation or a choice of Chinese script."""
    return "".join(_MEANING.findall(simplified(unicodedata.normalize("NFKC", text)).casefold())).replace("−", "-")


def _is_replaced(before: ArticleReading, now: ArticleReading) -> bool:
    if not now.may_be_substitute or _new_notices(before, now):
        return False
    shown, old_sentences = _Searchable.of(now.headline, now.text, now.visible), _long_sentences(before.text)
    return not shown.has(before.headline) and sum(map(shown.has, old_sentences)) <= _LEFT_OVER * len(old_sentences)


def _new_notices(before: ArticleReading, now: ArticleReading) -> dict[str, Severity]:
    article, headline = f"{before.headline}\n{before.text}", _bare(before.headline)
    known = _Searchable.of(article, *before.remarks)
    old_label, found = notice_in_headline(before.headline), {}
    # Of a page, the remarks have the text's notices too, and leave out those that are links.
    for line in [now.headline, *now.remarks, *(() if now.visible else now.text.splitlines())]:
        if line == now.headline or (headline and headline in _bare(line)):
            # A headline that had its label already may have been reworded since.
            severity = label if (label := notice_in_headline(line)) != old_label else None
        else:
            severity = notice_in(line, article)
        if severity and not known.has_whole(line):
            found[line] = severity
    return found


def _without_repeats(notices: Iterable[str]) -> list[str]:
    """A page has its headline in several forms, and a notice in both its text and its metadata."""
    by_words = {_bare(notice): notice for notice in islice(notices, 4 * _MOST_NOTICES)}
    longest = [notice for words, notice in by_words.items() if sum(words in other for other in by_words) == 1]
    return longest[:_MOST_NOTICES]


@dataclass(frozen=True)
class _Searchable:
    """A text in which to look for a passage, whatever its typography."""

    bare: str
    stops: frozenset[int]
    """The places in `bare` at which a sentence may start or end."""

    @classmethod
    def of(cls, *texts: str) -> "_Searchable":
        pieces = [_bare(piece) for piece in _STOP.split(unicodedata.normalize("NFKC", "\n".join(texts)))]
        return cls("".join(pieces), frozenset(accumulate(map(len, pieces), initial=0)))

    def has(self, passage: str) -> bool:
        return _bare(passage) in self.bare

    def has_whole(self, passage: str) -> bool:
        """With no words added before or after it, which could turn its sense."""
        bare = _bare(passage)
        if bare not in self.bare:
            return False
        return any(stop + len(bare) in self.stops and self.bare.startswith(bare, stop) for stop in self.stops)


def _changed_quotes(before: ArticleReading, quotes: Sequence[str], now: ArticleReading) -> list[tuple[str, str]]:
    """Each quote that no longer stands, with the sentence that has taken its place, or else with ""."""
    new_page = _Searchable.of(now.text, now.visible)
    if not (lost := [quote for quote in quotes if not _stands(quote, before, new_page)]):
        return []
    old_page = _Searchable.of(before.headline, before.text, before.visible)
    added = [each for each in _sentences(f"{now.text}\n{now.visible}") if not old_page.has_whole(each)]
    in_view = _Searchable.of(_before_the_wall(before, now))
    return [(quote, _nearest(quote, added)) for quote in lost if in_view.has(quote)]


def _stands(quote: str, before: ArticleReading, new_page: _Searchable) -> bool:
    if new_page.has_whole(quote):
        return True
    old_page = _Searchable.of(before.visible or before.text)
    if before.visible and not old_page.has(quote):
        # An earlier release read the same page differently, so we look for the sentence as we would read it today.
        quote = _nearest(quote, _sentences(before.visible)) or quote
    return new_page.has_whole(quote) if old_page.has_whole(quote) else new_page.has(quote)


def _before_the_wall(before: ArticleReading, now: ArticleReading) -> str:
    """The part of the old text that the page would show if it still had it.

    A wall, in any language, leaves at most the article's opening, and puts no new account of the story in its place.
    """
    old_text, old_sentences = before.text, _long_sentences(before.text)
    old_page = _Searchable.of(old_text, before.visible, now.headline)
    new_page = _Searchable.of(now.headline, now.text, now.visible)
    # A teaser breaks off, and is no new sentence.
    added = [each for each in _sentences(now.text) if not old_page.has(each) and not _ELLIPSIS.search(each)]
    is_missing = [not (new_page.has(each) or _nearest(each, added, _NEARLY_THE_SAME)) for each in old_sentences]
    ends = (place for place, missing in enumerate(is_missing) if missing and fmean(is_missing[place:]) >= _MOSTLY)
    if (end := next(ends, None)) is None:
        return old_text
    is_much_shorter = sum(is_missing[end:]) >= max(2, _BEHIND_A_WALL * len(old_sentences))
    if now.obstructed or (is_much_shorter and not _retells(added, [before.headline, *old_sentences[:2]])):
        return old_text[: old_text.index(old_sentences[end])] if end else ""
    return old_text


def _retells(added: Sequence[str], opening: Sequence[str]) -> bool:
    """Whether the new sentences are an article, and on the story that the old headline and lead told."""
    # Any two texts in one language share its short words.
    story = {term for term in terms("\n".join(opening)) if len(term) >= _FEWEST_LETTERS or is_unspaced(term)}
    text = "\n".join(added)
    return is_full_article(text) and len(story.intersection(terms(text))) > _SAME_STORY * len(story)


def _sentences(text: str) -> list[str]:
    """Each once, since a page may repeat a caption many times."""
    return list(dict.fromkeys(sentences(text, language_of(text))))


def _long_sentences(text: str) -> list[str]:
    """A short one may be on any page by chance."""
    return [each for each in _sentences(text) if len(terms(each)) >= _FEWEST_TERMS]


def _nearest(quote: str, candidates: Iterable[str], least: float = _ALIKE) -> str:
    matcher = SequenceMatcher(b=terms(quote), autojunk=False)
    nearest, best = "", least
    for candidate in candidates:
        matcher.set_seq1(terms(candidate[:_LONGEST_SHOWN]))
        if matcher.quick_ratio() > best and (ratio := matcher.ratio()) > best:
            nearest, best = candidate, ratio
    return nearest
