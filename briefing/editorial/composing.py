"""A topic made of sentences quoted from an event's articles."""

import math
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
PHRASE_WORDS = 6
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
    phrases: frozenset[tuple[str, ...]]
    strangers: frozenset[str]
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
        language, unspaced = language_of(article.text)[:2], is_unspaced(article.text)
        for text, place, strangers in quotable_sentences(article):
            if is_unspaced(text) != unspaced or (language != "un" and language_of(text)[:2] not in (language, "un")):
                continue
            brevity = min(1.0, COMFORTABLE_WORDS / length_of(text)) ** 2
            appeal = brevity * (0.6 if has_quotation(text) else 1.0) * (0.1 + 0.9 * told.novelty(text))
            own = frozenset(terms(text))
            if len(own) >= 3:
                found.append(
                    _Candidate(
                        text, article.url, place, own, frozenset(figures(text)), _phrases(text), strangers, appeal
                    )
                )
    return found


def _phrases(text: str) -> frozenset[tuple[str, ...]]:
    """Runs of words too long to recur by chance. Names, which do recur, are passed over."""
    words = [word for word in text.split() if word.islower()]
    return frozenset(tuple(words[at : at + PHRASE_WORDS]) for at in range(len(words) - PHRASE_WORDS + 1))


def _choose(candidates: Sequence[_Candidate], profile: Profile, title: str) -> list[_Candidate]:
    if not candidates:
        return []
    headline = frozenset(terms(title))
    reporters = Counter(term for term, _ in {(term, each.url) for each in candidates for term in each.terms})
    chosen = [max(candidates, key=lambda each: _merit_as_lead(each, profile, headline))]
    while len(chosen) < MOST_SENTENCES and sum(length_of(each.text) for each in chosen) < ENOUGH_WORDS:
        fitting = [each for each in candidates if len(each.terms & profile.keys()) > 1 and not _repeats(each, chosen)]
        if not fitting:
            break
        chosen.append(max(fitting, key=lambda each: _merit_after(chosen, each, profile, reporters)))
    lead, *rest = chosen
    if all(each.url == lead.url for each in rest) and lead.place <= 1:
        return sorted(chosen, key=lambda each: each.place)
    # A bare surname goes last, after any sentence that gives it in full.
    return [lead, *sorted(rest, key=lambda each: (bool(each.strangers - lead.terms), each.place, each.url))]


def _merit_as_lead(candidate: _Candidate, profile: Profile, headline: frozenset[str]) -> float:
    answers_headline = _weight(candidate.terms & headline, profile) / (_weight(headline, profile) or 1.0)
    says = _weight(candidate.terms, profile) * (0.3 + answers_headline)
    return says * candidate.appeal * (0.5 if candidate.strangers else 1.0) / (1 + 0.5 * candidate.place)


def _merit_after(
    chosen: Sequence[_Candidate], candidate: _Candidate, profile: Profile, reporters: Counter[str]
) -> float:
    said = _said(chosen)
    new = candidate.terms - said
    confirmed = sum(reporters[term] > 1 for term in new) / len(candidate.terms)
    merit = _weight(new, profile) + 0.5 * confirmed + 0.15 * bool(candidate.figures - said)
    merit *= 0.7 ** sum(other.url == candidate.url for other in chosen)
    if candidate.strangers - said:
        merit *= 0.4
    if not candidate.terms & said:
        merit *= 0.6
    # Another source's opening, or a sentence on the lead's own ground, is likely the lead in other words.
    lead = chosen[0]
    if candidate.place == 0 and candidate.url != lead.url:
        merit *= 0.4
    merit *= 1 - _weight(candidate.terms & lead.terms, profile) / (_weight(lead.terms, profile) or 1.0)
    return merit * candidate.appeal / (1 + 0.12 * candidate.place)


def _repeats(candidate: _Candidate, chosen: Sequence[_Candidate]) -> bool:
    limit = REPEATED_CHARACTER_PAIRS if is_unspaced(candidate.text) else REPEATED_WORDS
    return len(candidate.terms & _said(chosen)) >= limit * len(candidate.terms) or any(
        candidate.figures & other.figures
        or candidate.phrases & other.phrases
        or len(candidate.terms & other.terms) >= limit * len(other.terms)
        for other in chosen
    )


def _said(chosen: Sequence[_Candidate]) -> frozenset[str]:
    return frozenset().union(*(each.terms for each in chosen))


def _weight(some_terms: frozenset[str], profile: Profile) -> float:
    return math.fsum(profile.get(term, 0.0) for term in some_terms)
