"""The sentences that a topic could open with. The report that gives the lead is the topic's anchor."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import timedelta
from statistics import fmean

from briefing.editorial.events.stories import Told
from briefing.editorial.text import terms
from briefing.editorial.text.days import looks_ahead, says_when
from briefing.editorial.text.profiles import Profile, dot, unit
from briefing.editorial.text.voice import is_attributed, is_mostly_quotation
from briefing.editorial.topics.headlines import headline_of, plainness
from briefing.editorial.topics.quotable import FLAW, Quotable, length_of, quotable_sentences
from briefing.news import Article

OPENING_SENTENCES = 3
FEWEST_LEAD_WORDS = 15
"""A shorter lead is usually a flourish."""


@dataclass(frozen=True, eq=False)
class Report:
    """An article as a source of sentences."""

    article: Article
    headline: str
    promised: frozenset[str]
    """The terms of its headline that its sentences bear out."""
    sentences: tuple[Quotable, ...]
    terms: frozenset[str]
    gist: Profile
    """What its headline and its opening tell. Further down, neighbouring stories retell each other."""

    @property
    def is_preview(self) -> bool:
        return looks_ahead(self.headline) or any(looks_ahead(each.text[:120]) for each in self.sentences[:1])


@dataclass(frozen=True)
class Anchor:
    report: Report
    lead: Quotable
    merit: float


def report_of(article: Article) -> Report:
    headline, sentences = headline_of(article), tuple(quotable_sentences(article))
    told = frozenset(term for each in sentences for term in each.terms)
    counts = Counter(dict.fromkeys(terms(headline), 1))
    counts.update({term for each in sentences[:OPENING_SENTENCES] for term in each.terms})
    return Report(article, headline, told.intersection(terms(headline)), sentences, told, unit(counts))


def anchors_among(reports: Sequence[Report], told: Told) -> list[Anchor]:
    """Every possible lead, best first: plain, early, and telling what the headlines and the other reports do."""
    anchors = []
    for report in reports:
        others = [other for other in reports if other is not report and other.sentences] or [report]
        standing = (0.05 + fmean(dot(report.gist, other.gist) for other in others)) ** 0.5
        standing *= (
            plainness(report.headline) ** 0.75 * fmean([1, *(each.polish for each in report.sentences[:8])]) ** 0.5
        )
        standing *= _currency(report, others)
        anchors += [
            Anchor(report, lead, standing * _merit_as_lead(lead, report, others) * (0.1 + told.novelty(lead.text)))
            for lead in report.sentences
        ]
    return sorted(anchors, key=lambda each: -each.merit)


def _currency(report: Report, others: Sequence[Report]) -> float:
    """Less for a report that others have overtaken: by days, or by telling the outcome of what it awaits."""
    own = report.article.published
    behind = max(((time - own) for each in others if own and (time := each.article.published)), default=timedelta())
    overtaken = report.is_preview and not all(each.is_preview for each in others)
    return float(FLAW ** (min(max(behind.days, 0), 3) + 2 * overtaken))


def _merit_as_lead(lead: Quotable, report: Report, others: Sequence[Report]) -> float:
    # The sentence that best answers the headline often needs a dated one before it to set the scene.
    following = {term for each in report.sentences if each.after == lead.text for term in each.terms} - lead.terms
    answered = len(lead.terms & report.promised) + 0.5 * says_when(lead.text) * len(following & report.promised)
    answers_headline = answered / max(len(report.promised), 1)
    # Every report gives the facts in much the same words, and only one has the colour.
    vector = unit(dict.fromkeys(lead.terms, 1.0))
    agreement = fmean(dot(vector, other.gist) for other in others)
    flaws = (
        5 * lead.leans_back
        + is_mostly_quotation(lead.text)
        + lead.is_background
        + 1.5 * bool(lead.presumes - report.promised)
        + 0.7 * bool(lead.presumes)
        + (not says_when(lead.text)) * (0.6 if is_attributed(lead.text) else 1.1)
    )
    shape = min(1.0, length_of(lead.text) / FEWEST_LEAD_WORDS) * lead.polish**0.7 * FLAW**flaws
    return float((0.1 + answers_headline) * (0.05 + agreement) ** 0.6 * shape / (1 + 0.45 * lead.place))
