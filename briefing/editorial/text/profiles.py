"""What an article or an event is about, as weighted terms."""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import lru_cache, wraps
from typing import Any, TypeVar, cast

from briefing.editorial.text import terms
from briefing.news import Article

Profile = dict[str, float]
OfArticles = TypeVar("OfArticles", bound=Callable[..., Any])

# News puts what happened first, and reading no further bounds the cost of an article.
TITLE_CHARACTERS = 300
OPENING_CHARACTERS = 400
BODY_CHARACTERS = 4000
TERM_SATURATION = 0.6
"""A term weighs its count to this power, so that one much-repeated name does not make two stories alike."""
EVENT_TERMS = 50
EVENT_ARTICLES = 12
EVENTS_KEPT = 1024
"""For what is worked out from an event's articles. Each revision of an edition asks about the same events."""
_LONGEST_REMEMBERED = 60_000

# Rarity is judged as if there were this many more texts, with each term in a few of them. Otherwise, on a day of two
# articles, everything they share would look like a stop word.
UNSEEN_TEXTS = 100
UNSEEN_USES = 2


def remembered(most: int) -> Callable[[OfArticles], OfArticles]:
    """As `lru_cache`, for a function of articles. The cache holds them too, so very long ones are left out of it."""

    def decorate(function: OfArticles) -> OfArticles:
        cached = lru_cache(most)(function)

        @wraps(function)
        def call(*articles: Article) -> Any:
            is_short = sum(len(each.text) for each in articles) <= _LONGEST_REMEMBERED
            return (cached if is_short else function)(*articles)

        return cast(OfArticles, call)

    return decorate


def body_of(article: Article) -> str:
    """The text without the headline that it may begin with."""
    text, title = article.text.lstrip(), article.title.strip()
    first, _, rest = text.partition("\n")
    if rest and len(first) <= TITLE_CHARACTERS and first.strip() in title:
        return rest
    rest = text.removeprefix(title).lstrip()
    # A headline can be run into the first sentence, but it can also be that sentence's first words.
    return rest if len(title) > 12 and rest[:1].isalnum() and not rest[0].islower() else text


def term_counts(article: Article, headline_weight: int = 3) -> Counter[str]:
    """How often each term occurs, with the headline and the opening counted more."""
    body = body_of(article)
    title = terms(article.title[:TITLE_CHARACTERS])
    return Counter(title * headline_weight + terms(body[:OPENING_CHARACTERS]) + terms(body[:BODY_CHARACTERS]))


def sample_of(urls: Iterable[str], articles: Mapping[str, Article], most: int = EVENT_ARTICLES) -> list[Article]:
    """An event's articles in a fixed order, thinned evenly when there are more than are worth reading."""
    ordered = sorted(urls)
    return [articles[url] for url in ordered[:: math.ceil(len(ordered) / most) or 1]]


def profile_of(articles: Iterable[Article]) -> Profile:
    """The heaviest terms of these articles together, at unit length."""
    return dict(_profile_of(*articles))


@remembered(EVENTS_KEPT)
def _profile_of(*articles: Article) -> Profile:
    total: Profile = {}
    for article in articles:
        weights = {term: count**TERM_SATURATION for term, count in term_counts(article).items()}
        for term, weight in unit(weights).items():
            total[term] = total.get(term, 0.0) + weight
    return unit(heaviest(total, EVENT_TERMS))


def sharpened(profiles: Sequence[Mapping[str, float]]) -> list[Profile]:
    """The profiles with less weight on what many of them share, such as the name of a head of state."""
    uses = Counter(term for profile in profiles for term in profile)
    rarity = {term: math.log((len(profiles) + UNSEEN_TEXTS) / (count + UNSEEN_USES)) for term, count in uses.items()}
    return [unit({term: weight * rarity[term] ** 2 for term, weight in profile.items()}) for profile in profiles]


def cosines(profiles: Sequence[Profile], among: Sequence[Profile]) -> Iterator[defaultdict[int, float]]:
    """For each profile, its cosine with each place of `among` that shares a term with it. All are sharpened first."""
    sharp = sharpened([*among, *profiles])
    by_term: defaultdict[str, list[tuple[int, float]]] = defaultdict(list)
    for at, profile in enumerate(sharp[: len(among)]):
        for term, weight in profile.items():
            by_term[term].append((at, weight))
    for profile in sharp[len(among) :]:
        found: defaultdict[int, float] = defaultdict(float)
        for term, weight in profile.items():
            for at, its_weight in by_term.get(term, ()):
                found[at] += weight * its_weight
        yield found


def heaviest(weights: Mapping[str, float], count: int) -> Profile:
    """Of two that weigh the same, the first in the alphabet."""
    return {term: weights[term] for term in sorted(sorted(weights), key=weights.__getitem__, reverse=True)[:count]}


def unit(weights: Mapping[str, float]) -> Profile:
    length = math.hypot(*weights.values())
    return {term: weight / length for term, weight in weights.items()}


def dot(one: Mapping[str, float], other: Mapping[str, float]) -> float:
    """The cosine, for profiles of unit length. `fsum` makes it independent of the order of a set."""
    return math.fsum(one[term] * other[term] for term in one.keys() & other.keys())
