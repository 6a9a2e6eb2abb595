"""A topic made of sentences quoted from an event's articles."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from briefing.edition import Citation, Sentence, Topic
from briefing.editorial.headlines import best_headline, headline_of
from briefing.editorial.memory import KnownEvent, Told
from briefing.editorial.profiles import Profile, profile_of, sample_of
from briefing.editorial.quotable import has_quotation, length_of, quotable_sentences
from briefing.editorial.text import figures, is_unspaced, language_of, terms
from briefing.news import Article, Event

MOST_SENTENCES = 4
ENOUGH_WORDS = 110
COMFORTABLE_WORDS = 38
REPEATED_WORDS = 0.5
REPEATED_CHARACTER_PAIRS = 0.35
"""The share of a sentence's terms that, when already said, makes it the same fact again."""


@dataclass(frozen=True)
class _Candidate:
    text: str
    url: str
    place: int
    terms: frozenset[str]
    figures: frozenset[str]
    appeal: float
    """How well it would read anywhere in the topic, from 0 to 1."""


def compose(event: Event, articles: Mapping[str, Article], known: KnownEvent | None = None) -> Topic:
    """A lead that says what happened, then sentences that each add something. `known` is what the event follows."""
    urls = tuple(sorted(event.urls))
    language, sample = _in_one_language(sample_of(urls, articles))
    told = Told([known] if known else [])
    profile = profile_of(sample)
    if known:
        new = told.new_among(profile)
        profile = {term: weight * (3 if term in new else 1) for term, weight in profile.items()}
    title = best_headline(sample, profile)
    chosen = _choose(_candidates(sample, told), profile, title)
    return Topic(
        id=event.id,
        title=title,
        language=language,
        urls=urls,
        sources=tuple(
            Citation(url=url, title=headline_of(articles[url]), publisher=articles[url].publisher) for url in urls
        ),
        sentences=tuple(Sentence(text=each.text, quote=each.text, url=each.url) for each in chosen),
    )


def _in_one_language(articles: Sequence[Article]) -> tuple[str, list[Article]]:
    """The language that most of the articles are in, and those articles."""
    languages = [language_of(article.text) for article in articles]
    votes = Counter(languages)
    language = max(sorted(votes), key=lambda each: (each != "und", votes[each]))
    return language, [article for article, its in zip(articles, languages, strict=True) if its == language]


def _candidates(articles: Sequence[Article], told: Told) -> list[_Candidate]:
    found = []
    for article in articles:
        language = language_of(article.text)[:2]
        for text, place in quotable_sentences(article):
            if is_unspaced(text) != is_unspaced(article.text) or language_of(text)[:2] not in (language, "un"):
                continue
            appeal = min(1.0, COMFORTABLE_WORDS / length_of(text)) ** 2 * (0.6 if has_quotation(text) else 1.0)
            appeal *= 0.1 + 0.9 * told.novelty(text)
            found.append(_Candidate(text, article.url, place, frozenset(terms(text)), frozenset(figures(text)), appeal))
    return [candidate for candidate in found if len(candidate.terms) >= 3]


def _choose(candidates: Sequence[_Candidate], profile: Profile, title: str) -> list[_Candidate]:
    if not candidates:
        return []
    headline = frozenset(terms(title))
    reporters = Counter(term for term, _ in {(term, each.url) for each in candidates for term in each.terms})

    def weight(some_terms: frozenset[str]) -> float:
        return sum(profile.get(term, 0.0) for term in sorted(some_terms))

    def as_lead(each: _Candidate) -> float:
        says = weight(each.terms) + weight(each.terms & headline)
        return says * each.appeal / (1 + 0.5 * each.place)

    def as_next(each: _Candidate) -> float:
        new = each.terms - said
        confirmed = sum(reporters[term] > 1 for term in new) / len(each.terms)
        adds = weight(new) + 0.4 * weight(each.terms & said) + 0.5 * confirmed + 0.1 * bool(each.figures - said)
        variety = 0.75 ** sum(other.url == each.url for other in chosen)
        return adds * variety * each.appeal / (1 + 0.12 * each.place)

    chosen = [max(candidates, key=as_lead)]
    while len(chosen) < MOST_SENTENCES and sum(length_of(each.text) for each in chosen) < ENOUGH_WORDS:
        said = frozenset().union(*(each.terms for each in chosen))
        fitting = [each for each in candidates if weight(each.terms) and not _repeats(each, chosen, said)]
        if not fitting:
            break
        chosen.append(max(fitting, key=as_next))
    lead, *rest = chosen
    return [lead, *sorted(rest, key=lambda each: (each.place, each.url))]


def _repeats(candidate: _Candidate, chosen: Sequence[_Candidate], said: frozenset[str]) -> bool:
    limit = REPEATED_CHARACTER_PAIRS if is_unspaced(candidate.text) else REPEATED_WORDS
    if len(candidate.terms & said) >= limit * len(candidate.terms):
        return True
    return any(
        candidate.figures & other.figures or len(candidate.terms & other.terms) >= limit * len(other.terms)
        for other in chosen
    )
