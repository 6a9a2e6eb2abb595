"""What an article or an event is about, as weighted terms that owe nothing to the rest of the day."""

import math
from collections import Counter
from collections.abc import Iterable, Mapping

from briefing.editorial.text import terms
from briefing.news import Article

Profile = dict[str, float]

# News puts what happened first, and reading no further bounds the cost of an article.
TITLE_CHARACTERS = 300
OPENING_CHARACTERS = 400
BODY_CHARACTERS = 4000
TITLE_WEIGHT = 3
EVENT_TERMS = 50
EVENT_ARTICLES = 12

SAME_STORY = 0.35
"""The cosine at which two profiles tell one story."""


def body_of(article: Article) -> str:
    """The text without the headline that it may begin with."""
    first, _, rest = article.text.lstrip().partition("\n")
    return rest if rest and first.strip() and first.strip() in article.title else article.text


def term_counts(article: Article) -> Counter[str]:
    """How often each term occurs, with the headline and the opening counted more."""
    body = body_of(article)
    title = terms(article.title[:TITLE_CHARACTERS])
    return Counter(title * TITLE_WEIGHT + terms(body[:OPENING_CHARACTERS]) + terms(body[:BODY_CHARACTERS]))


def sample_of(urls: Iterable[str], articles: Mapping[str, Article]) -> list[Article]:
    """An event's articles in a fixed order, thinned evenly when there are more than are worth reading."""
    ordered = sorted(urls)
    return [articles[url] for url in ordered[:: math.ceil(len(ordered) / EVENT_ARTICLES) or 1]]


def profile_of(articles: Iterable[Article]) -> Profile:
    """The heaviest terms of these articles together, at unit length."""
    total: Profile = {}
    for article in articles:
        for term, weight in unit(term_counts(article)).items():
            total[term] = total.get(term, 0.0) + weight
    return unit(heaviest(total, EVENT_TERMS))


def heaviest(weights: Mapping[str, float], count: int) -> Profile:
    return dict(sorted(weights.items(), key=lambda entry: (-entry[1], entry[0]))[:count])


def unit(weights: Mapping[str, float]) -> Profile:
    length = math.hypot(*weights.values())
    return {term: weight / length for term, weight in weights.items()}


def dot(one: Mapping[str, float], other: Mapping[str, float]) -> float:
    """The cosine, for profiles of unit length. `fsum` makes it independent of the order of a set."""
    return math.fsum(one[term] * other[term] for term in one.keys() & other.keys())
