"""The gate: whether an event is on the domain's subject, and whether the editor's rules let it in.

Words are not weighted by their rarity that day, so a day that is all on the subject passes whole, and a day with
nothing on it passes nothing.
"""

from collections import Counter
from collections.abc import Mapping, Sequence
from statistics import fmean
from typing import NamedTuple

from briefing.editorial.about import Subject, read
from briefing.editorial.events.groups import event_id
from briefing.editorial.events.ranks import SURELY_RELEVANT
from briefing.editorial.ideas import Idea
from briefing.editorial.subject.filters import Filter
from briefing.editorial.subject.mentions import Mentions
from briefing.editorial.text.meaning import MOST_EVENTS, Embed, closeness
from briefing.editorial.text.profiles import sample_of
from briefing.news import Article, Event, Example, LeftOut, Selection
from briefing.phrases import Phrase

ON_SUBJECT = 0.35
FEW_EVENTS = 10
NEAR_SUBJECT = 0.1
"""Among few events it is enough to touch the subject's core: the editor chose the sources, and none is crowded out."""
EXCEPTED = 0.4
"""More than one mention in the opening gives."""
MEANING_SHARE = 0.5

JUDGED_SHARE = 0.25
"""When the line's script lets it judge less of the day than this, the rest passes unjudged."""


class _Fit(NamedTuple):
    words: float
    core: float
    is_readable: bool
    """Whether an article in the event's script could match the line. If none could, a low figure shows nothing."""
    exception: str | None
    meaning: float | None = None

    @property
    def relevance(self) -> float:
        if self.meaning is None:
            return self.words
        return MEANING_SHARE * self.meaning + (1 - MEANING_SHARE) * self.words

    def __str__(self) -> str:
        parts = (
            ""
            if self.meaning is None
            else Phrase(" ({words:.2f} by words, {meaning:.2f} by meaning)", self.words, self.meaning)
        )
        return Phrase("relevance is {relevance:.2f}{detail}", self.relevance, parts)


def gate(
    events: Sequence[Event],
    articles: Mapping[str, Article],
    about: str | None,
    *,
    include: Sequence[str] = (),
    exclude: Sequence[str] = (),
    examples: Sequence[Example] = (),
    embed: Embed | None = None,
) -> Selection:
    """Keeps the events on the subject, with `relevance` and `why_relevant` set, and without their excluded articles.

    With no subject and no `include`, all that is not excluded is kept.
    """
    allowed = _without(Filter(exclude), events, articles)
    subject, included = read(about or ""), Filter(include)
    fits = _fits(subject, allowed.kept, articles, embed)
    pass_unjudged = sum(fit.is_readable for fit in fits) < JUDGED_SHARE * len(fits)
    kept, left_out = [], list(allowed.left_out)
    for event, fit in zip(allowed.kept, fits, strict=True):
        relevance, why = fit.relevance, ""
        if rule := _including(included, event, articles):
            passes, why = True, Phrase("Included by the rule “{rule}”.", rule)
            relevance = max(relevance, SURELY_RELEVANT)
        elif fit.exception:
            passes, why = False, Phrase("`about` makes an exception of “{exception}”.", fit.exception)
        elif not subject.wanted:
            passes, why = (
                not included,
                Phrase("No `include` rule matches it, and `about` names no subject.") if included else "",
            )
        else:
            passes, why = _verdict(fit, len(fits) <= FEW_EVENTS, pass_unjudged)
        rated = event.model_copy(update={"relevance": round(relevance, 4), "why_relevant": why})
        if passes:
            kept.append(rated)
        else:
            left_out.append(LeftOut(event=rated, reason=why))
    return Selection(kept=tuple(kept), left_out=tuple(left_out))


def _verdict(fit: _Fit, among_few: bool, pass_unjudged: bool) -> tuple[bool, str]:
    if fit.relevance >= ON_SUBJECT:
        return True, Phrase("On the subject: its {fit}.", fit)
    if among_few and fit.core >= NEAR_SUBJECT:
        return True, Phrase("Near the subject, on a day of few events: its {fit}.", fit)
    if fit.is_readable or fit.meaning is not None:
        return False, Phrase("Off the subject: its {fit}, and {least:.2f} is needed.", fit, ON_SUBJECT)
    verdict = Phrase("Passed unjudged") if pass_unjudged else Phrase("Not shown to be on the subject")
    return pass_unjudged, Phrase("{verdict}: `about` does not describe it in this event's language.", verdict)


def _without(excluded: Filter, events: Sequence[Event], articles: Mapping[str, Article]) -> Selection:
    """An excluded article leaves its event. Words that most of the articles lead with are the event's own."""
    if not excluded:
        return Selection(kept=tuple(events))
    kept, left_out = [], []
    for event in events:
        rule_of = {url: excluded.for_origin(articles[url]) for url in event.urls}
        worded = {url: excluded.for_words(articles[url]) for url, rule in rule_of.items() if not rule}
        usual = Counter(filter(None, worded.values()))
        whole = max(usual, key=usual.__getitem__) if 2 * usual.total() > len(worded) else None
        parts: dict[str | None, list[str]] = {}
        for url in event.urls:
            parts.setdefault(rule_of[url] or whole or worded[url], []).append(url)
        for rule, urls in parts.items():
            if rule:
                part = event if len(parts) == 1 else Event(id=event_id(urls), urls=tuple(urls))
                left_out.append(LeftOut(event=part, reason=Phrase("Excluded by the rule “{rule}”.", rule)))
            else:
                kept.append(event.model_copy(update={"urls": tuple(urls)}))
    return Selection(kept=tuple(kept), left_out=tuple(left_out))


def _including(included: Filter, event: Event, articles: Mapping[str, Article]) -> str | None:
    if not included:
        return None
    if rule := next(filter(None, (included.for_origin(articles[url]) for url in event.urls)), None):
        return rule
    rules = [included.for_words(article) for article in sample_of(event.urls, articles)]
    return next(filter(None, rules)) if 2 * rules.count(None) <= len(rules) else None


def _fits(
    subject: Subject, events: Sequence[Event], articles: Mapping[str, Article], embed: Embed | None
) -> list[_Fit]:
    fits = [_fit(subject, event, articles, len(events) <= FEW_EVENTS) for event in events]
    if embed and subject.wanted and events:
        likeliest = sorted(range(len(events)), key=lambda at: (-fits[at].words, -len(events[at].urls), events[at].id))
        places = likeliest[:MOST_EVENTS]
        meanings = closeness(subject, [events[at].urls for at in places], articles, embed)
        for at, meaning in zip(places, meanings, strict=True):
            fits[at] = fits[at]._replace(meaning=meaning)
    return fits


def _fit(subject: Subject, event: Event, articles: Mapping[str, Article], among_few: bool) -> _Fit:
    sample = sample_of(event.urls, articles) if subject.wanted or subject.unwanted else []
    read_in = [Mentions(article) for article in sample]

    def strength(idea: Idea) -> float:
        """An article in a script that the idea is not written in has no say, if others do."""
        readable = [mentions for mentions in read_in if idea.is_written(mentions.is_unspaced)]
        return fmean(map(idea.strength, readable or read_in))

    exception = next((words for words, idea in subject.unwanted.items() if strength(idea) >= EXCEPTED), None)
    if not subject.wanted:
        return _Fit(event.relevance, 0.0, True, exception)
    is_readable = any(subject.wanted.is_written(mentions.is_unspaced) for mentions in read_in)
    core = strength(subject.core) if among_few and subject.core else 0.0
    return _Fit(strength(subject.wanted), core, is_readable, exception)
