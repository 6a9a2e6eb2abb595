"""The one report that a topic is built on, so that its headline and its lead tell the same story."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean

from briefing.editorial.headlines import headline_of, plainness
from briefing.editorial.memory import Told
from briefing.editorial.profiles import Profile, dot, unit
from briefing.editorial.quotable import Quotable, has_quotation, length_of, quotable_sentences
from briefing.editorial.references import QUOTATION
from briefing.editorial.text import terms
from briefing.editorial.timing import is_background, says_when
from briefing.news import Article

OPENING_SENTENCES = 2
LEAD_WORDS = (14, 40)
"""A shorter lead is usually a flourish, and a longer one is hard to take in."""

_COLOUR = re.compile(
    r"""
    ^(?:If|When|While|As|For|With|Whether|Though|Although|Despite|Even|Just|There|What|Sometimes|Imagine|Call)\b
    | \b(?:may|might|[Pp]erhaps|[Mm]aybe|seems?|probably|apparently|surely|really|pretty|ought)\b
    | \w['’](?:t|re|ll|ve)\b
    | [?!？！;]|[众眾]所周知|很多人|大家|[网網]友|[热熱]搜|可[谓謂]|[无無]疑|其[实實]|似乎|竟然?|居然|所[谓謂]
    """,
    re.VERBOSE,
)
_BREATHLESS = re.compile(r"[^\W\d]{30}")
"""So long a run of Chinese without a comma is often a heading joined to a sentence."""


@dataclass(frozen=True)
class Report:
    """An article as a source of sentences."""

    article: Article
    headline: str
    sentences: tuple[Quotable, ...]
    gist: Profile
    """What its headline and its opening tell. Further down, neighbouring stories retell each other."""


@dataclass(frozen=True)
class Anchor:
    report: Report
    lead: Quotable
    merit: float


def report_of(article: Article) -> Report:
    headline, sentences = headline_of(article), tuple(quotable_sentences(article))
    counts = Counter(dict.fromkeys(terms(headline), 1))
    counts.update({term for each in sentences[:OPENING_SENTENCES] for term in each.terms})
    return Report(article, headline, sentences, unit(counts))


def anchors_among(reports: Sequence[Report], told: Told) -> list[Anchor]:
    """Each report that has a lead, with its best one. First comes the plain report that is nearest to the others."""
    anchors = []
    for report in reports:
        others = [other for other in reports if other is not report] or [report]
        standing = (0.02 + fmean(dot(report.gist, other.gist) for other in others)) * plainness(report.headline)
        leads = [
            Anchor(report, lead, standing * _merit_as_lead(lead, report, others) * (0.1 + told.novelty(lead.text)))
            for lead in report.sentences
            if not lead.leans_back
        ]
        if leads:
            anchors.append(max(leads, key=lambda each: each.merit))
    return sorted(anchors, key=lambda each: -each.merit)


def is_colourful(sentence: str) -> bool:
    """Whether it is in a feature writer's or a commentator's voice."""
    return bool(_COLOUR.search(QUOTATION.sub("", sentence)))


def _merit_as_lead(lead: Quotable, report: Report, others: Sequence[Report]) -> float:
    headline = frozenset(terms(report.headline))
    answers_headline = len(lead.terms & headline) / max(len(headline), 1)
    # Every report gives the facts in much the same words, and only one has the colour.
    vector = unit(dict.fromkeys(lead.terms, 1.0))
    agreement = fmean(dot(vector, other.gist) for other in others)
    length, (fewest, most) = length_of(lead.text), LEAD_WORDS
    flaws = (
        is_colourful(lead.text)
        + has_quotation(lead.text)
        + is_background(lead.text, report.article)
        + bool(_BREATHLESS.search(lead.text))
        + 2 * bool(lead.presumes - headline)
        + bool(lead.presumes)
        + 0.5 * (not says_when(lead.text))
    )
    shape = min(1.0, length / fewest, (most / length) ** 2)
    return float((0.1 + answers_headline) ** 0.7 * (0.05 + agreement) * shape * 0.6**flaws / (1 + 0.6 * lead.place))
