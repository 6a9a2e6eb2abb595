"""The ways in which a topic could open, and how well each states the news."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import timedelta
from statistics import fmean

from briefing.editorial.events.stories import Told
from briefing.editorial.text import is_unspaced, terms
from briefing.editorial.text.days import is_background, looks_ahead, relative_day, says_when
from briefing.editorial.text.profiles import Profile, dot, unit
from briefing.editorial.text.prose import has_stop
from briefing.editorial.text.voice import colour_of, is_attributed, is_comment, is_mostly_quotation
from briefing.editorial.topics.excerpts import FEWEST_WORDS, excerpt_from, terms_in, words_in
from briefing.editorial.topics.headlines import headline_of, plainness
from briefing.editorial.topics.quotable import Quotable, length_of, quotable_sentences
from briefing.editorial.topics.references import leans_back
from briefing.news import Article

GIST_SENTENCES = 3
FEWEST_LEAD_WORDS = 12
"""A shorter lead is usually a flourish."""
FLAW = 0.6
"""What is left of an opening's merit after each flaw."""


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


@dataclass(frozen=True)
class Opening:
    report: Report
    sentences: Sequence[Quotable]
    merit: float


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
        for at, lead in enumerate(report.sentences):
            excerpt = excerpt_from(lead, report.sentences[at + 1 :], report.promised, told)
            merit = standing * _news_in(excerpt, report) * FLAW ** _flaws(excerpt, report)
            yield Opening(report, excerpt, merit * (0.1 + told.novelty(lead.text)) / (1 + 0.2 * lead.place))


def _standing(report: Report, others: Sequence[Report]) -> float:
    """High for a report that tells what the others do, under a plain headline, and that none has overtaken."""
    typicality = 0.05 + fmean(dot(report.gist, other.gist) for other in others)
    own = report.article.published
    behind = max(((time - own) for each in others if own and (time := each.article.published)), default=timedelta())
    awaits_outcome = report.is_preview and not all(each.is_preview for each in others)
    return float(typicality**0.75 * plainness(report.headline) * FLAW ** (min(max(behind.days, 0), 3) + awaits_outcome))


def _news_in(excerpt: Sequence[Quotable], report: Report) -> float:
    """How much of the headline is told: by the lead, and in all."""
    headline = frozenset(terms(report.headline))
    shares = (len(terms_in(part) & headline) / max(len(headline), 1) for part in (_lead_of(excerpt), excerpt))
    return 0.1 + fmean(shares)


def _lead_of(excerpt: Sequence[Quotable]) -> Sequence[Quotable]:
    """An English report has its news in the first sentence. A Chinese one often sets the scene with that."""
    return excerpt[:2] if is_unspaced(excerpt[0].text) else excerpt[:1]


def _flaws(excerpt: Sequence[Quotable], report: Report) -> float:
    first, lead = excerpt[0], " ".join(each.text for each in _lead_of(excerpt))
    # Below its first paragraph, a Chinese report gives its speakers by name alone, or lets them run on unnamed.
    is_within = is_unspaced(lead) and first is not report.sentences[0]
    dangling = (
        4 * leans_back(first.text)
        + min(len(first.presumes - report.promised), 2)
        + 1.5 * bool(first.presumes)
        + is_within * (1 if first.opens_paragraph or is_attributed(first.text) else 4)
    )
    unlike_news = (
        2 * is_comment(first.text)
        + 2 * is_mostly_quotation(first.text)
        + 2 * (not has_stop(first.text))
        + 0.5 * colour_of(first.text)
        + (not says_when(lead)) * (is_background(lead, report.article) + (0.5 if is_attributed(lead) else 1))
        + (length_of(lead) < FEWEST_LEAD_WORDS)
    )
    is_thin = words_in(excerpt) < FEWEST_WORDS
    return dangling + unlike_news + 0.5 * is_thin + 0.4 * any(relative_day(each.text) for each in excerpt)
