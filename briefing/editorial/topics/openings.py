"""The ways in which a topic could open, and how well each states the news."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import timedelta
from itertools import pairwise
from statistics import fmean
from typing import NamedTuple

from briefing.editorial.events.kinds import Kind, kind_of
from briefing.editorial.events.stories import Told
from briefing.editorial.text import is_unspaced, language_of, terms
from briefing.editorial.text.days import looks_ahead, relative_day, says_when
from briefing.editorial.text.profiles import Profile, dot, remembered, unit
from briefing.editorial.text.prose import has_stop
from briefing.editorial.text.voice import colour_of, is_attributed, is_comment, is_mostly_quotation
from briefing.editorial.topics.excerpts import FEWEST_WORDS, excerpt_from, has_finding, terms_in, words_in
from briefing.editorial.topics.headlines import headline_of, plainness
from briefing.editorial.topics.quotable import Quotable, length_of, quotable_sentences
from briefing.editorial.topics.references import leans_back
from briefing.news import Article

GIST_SENTENCES = 3
FEWEST_LEAD_WORDS = 12
"""A shorter lead is usually a flourish, unless it restates the headline."""
PLAIN_NEWS = 0.45
"""The share of its headline's terms at which a sentence states the news. Half will do in a likely lead."""
LEAST_MERIT = 0.15
LEAST_ENGLISH_MERIT = 0.35
"""Of an opening that states the news. Below it are mostly features. Terms match best in English, so more is asked."""
FLAW = 0.6
"""What is left of an opening's merit after each flaw."""
REPORTS_KEPT = 256
"""Ranking and composing read the same articles, and so does each revision of an edition."""


@dataclass(frozen=True, eq=False)
class Report:
    """An article as a source of sentences."""

    article: Article
    headline: str
    promised: frozenset[str]
    """The terms of its headline that its sentences bear out."""
    sentences: tuple[Quotable, ...]
    gist: Profile
    """What its headline and its first sentences tell. Further down, neighbouring stories retell each other."""

    @property
    def is_preview(self) -> bool:
        return looks_ahead(self.headline) or any(looks_ahead(each.text[:120]) for each in self.sentences[:1])


class Opening(NamedTuple):
    report: Report
    sentences: Sequence[Quotable]
    merit: float


@remembered(REPORTS_KEPT)
def report_of(article: Article) -> Report:
    headline, sentences = headline_of(article), tuple(quotable_sentences(article))
    gist = Counter(dict.fromkeys(terms(headline), 1))
    gist.update(terms_in(sentences[:GIST_SENTENCES]))
    return Report(article, headline, terms_in(sentences).intersection(terms(headline)), sentences, unit(gist))


def openings_of(reports: Sequence[Report], told: Told) -> Iterator[Opening]:
    """One from each sentence of each report. A report's first sentence wins unless it fails to state the news."""
    for report in reports:
        others = [other for other in reports if other is not report and other.sentences] or [report]
        standing = _standing(report, others)
        for excerpt in _excerpts(report, told):
            novelty = 0.001 if told.has_sentence(excerpt[0].text) else 0.1 + told.novelty(excerpt[0].text)
            yield Opening(report, excerpt, standing * novelty * _merit(excerpt, report))


@remembered(REPORTS_KEPT)
def states_its_news(article: Article) -> bool:
    """Whether a topic that is quoted from it alone would have a plain title, and tell what that promises."""
    report = report_of(article)
    least = LEAST_ENGLISH_MERIT if language_of(article.text) == "en" else LEAST_MERIT
    return any(plainness(report.headline) * _merit(excerpt, report) >= least for excerpt in _excerpts(report, Told([])))


def _excerpts(report: Report, told: Told) -> Iterator[list[Quotable]]:
    for at, lead in enumerate(report.sentences):
        yield excerpt_from(lead, report.sentences[at + 1 :], report.promised, told)


def _standing(report: Report, others: Sequence[Report]) -> float:
    """High for a report that tells what the others do, under a plain headline, and that none has overtaken."""
    typicality = 0.05 + fmean(dot(report.gist, other.gist) for other in others)
    own = report.article.published
    behind = max(((time - own) for each in others if own and (time := each.article.published)), default=timedelta())
    awaits_outcome = report.is_preview and not all(each.is_preview for each in others)
    flaws = min(max(behind.days, 0), 3) + awaits_outcome + 3 * (kind_of(report.article) is Kind.NOT_NEWS)
    return float(typicality**0.75 * plainness(report.headline) * FLAW**flaws)


def _share_of_headline(sentences: Sequence[Quotable], report: Report) -> float:
    headline = frozenset(terms(report.headline))
    return len(terms_in(sentences) & headline) / max(len(headline), 1)


def _lead_of(excerpt: Sequence[Quotable]) -> Sequence[Quotable]:
    """An English report has its news in the first sentence. A Chinese one often sets the scene with that."""
    return excerpt[:2] if is_unspaced(excerpt[0].text) else excerpt[:1]


def _merit(excerpt: Sequence[Quotable], report: Report) -> float:
    news = 0.15 + fmean(_share_of_headline(part, report) for part in (_lead_of(excerpt), excerpt))
    flaws = _flaws_as_news(excerpt, report) + _flaws_alone(excerpt[0], report)
    flaws += 0.7 * sum(later.place > earlier.place + 1 for earlier, later in pairwise(excerpt))
    return float(news**1.5 * FLAW**flaws / (1 + 0.15 * excerpt[0].place))


def _flaws_as_news(excerpt: Sequence[Quotable], report: Report) -> float:
    """News says when and on whose word, in a reporter's plain voice."""
    first, lead = excerpt[0].text, " ".join(each.text for each in _lead_of(excerpt))
    if has_finding(excerpt):
        return 0
    return (
        3 * has_finding(report.sentences)
        + 2 * (is_comment(first) + is_mostly_quotation(first) + (not has_stop(first)))
        + 0.5 * colour_of(first)
        + (not says_when(lead)) * (0.5 if is_attributed(lead) else 1)
        + (length_of(lead) < FEWEST_LEAD_WORDS and _share_of_headline(excerpt[:1], report) < PLAIN_NEWS / 2)
        + 2 * _is_preamble(excerpt[0], report)
        + 0.5 * (words_in(excerpt) < FEWEST_WORDS)
        + 0.4 * any(relative_day(each.text) for each in excerpt)
    )


def _is_preamble(first: Quotable, report: Report) -> bool:
    """Whether it looks like a caption or a teaser: an undated paragraph that tells much less than the next does."""
    following = [each for each in report.sentences if each.place == first.place + 1 and each.opens_paragraph]
    if not following or says_when(first.text) or is_unspaced(first.text):
        return False
    return 1.5 * _share_of_headline([first], report) <= _share_of_headline(following, report)


def _flaws_alone(first: Quotable, report: Report) -> float:
    """What a reader misses who has not read what comes before it."""
    if first.place == 0:
        return leans_back(first.text) * (4 if first.after else 1.5)
    flaws = 4 * leans_back(first.text) + 2.5 * bool(first.presumes) + min(len(first.presumes - report.promised), 2)
    if first.is_finding:
        return flaws
    # Below its first paragraph, a Chinese report gives its speakers by name alone, or lets them run on unnamed.
    if is_unspaced(first.text):
        return flaws + (1.5 if first.opens_paragraph or is_attributed(first.text) else 4)
    # Not every reference can be seen, so only a sentence that plainly states the news is worth the risk.
    passes_over_news = any(_is_plain_news(each, report) for each in report.sentences if each.place < first.place)
    return flaws + 3 * (not _is_plain_news(first, report)) + 1.5 * (not first.opens_paragraph) + passes_over_news


def _is_plain_news(sentence: Quotable, report: Report) -> bool:
    is_likely_lead = says_when(sentence.text) or (sentence.place == 1 and not sentence.text.startswith("The "))
    return _share_of_headline([sentence], report) >= (PLAIN_NEWS / 2 if is_likely_lead else PLAIN_NEWS)
