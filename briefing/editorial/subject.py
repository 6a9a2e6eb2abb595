"""Whether an event is on the domain's subject, judged by words alone.

The `about` line is read as a person would mean it. "The rights and welfare of farm animals" asks for (rights or
welfare) and (farm and animals): prepositions separate facets that must all be met, and commas and conjunctions
separate the alternatives within a facet. Words are not weighted by their rarity that day, so a day that is all on the
subject passes whole, and a day with nothing on it passes nothing.
"""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from statistics import fmean

from briefing.editorial.beats import BEATS
from briefing.editorial.profiles import sample_of, term_counts
from briefing.editorial.text import HAN, is_unspaced, simplified, terms
from briefing.news import Article, Event, LeftOut, Selection

ON_SUBJECT = 0.3
FEW_EVENTS = 10
NEAR_SUBJECT = 0.12
"""Among few events it is enough to touch the subject's core: the editor chose the sources, and none is crowded out."""

JUDGED_SHARE = 0.25
"""When the line's script lets it judge less of the day than this, the rest passes unjudged."""

HALF_SURE_MENTIONS = 2.0
SIGN_WEIGHT = 0.5
_ABOUT_CHARACTERS = 1000

_SENTENCES = re.compile(r"[;；。\n]")
_EXCLUSION = re.compile(r"\b(?:but not|not|except|excluding)\b.*|(?:不含|不包括|排除).*", re.IGNORECASE)
_ASPECTS = re.compile(r"(?:^|(?<=[;；。\n]))[^;；。\n]*\bof\b|的[^;；。\n]*")
_FACETS = re.compile(r"\b(?:of|in|on|for|about|affecting)\b|的")
_ALTERNATIVES = re.compile(
    r"\b(?:and|or|including|especially)\b|[,，、/&:：]|以及|(?<![参])与|(?<![共中])和(?!平)|及|或"
)
_VAGUE = frozenset(
    terms(
        "news latest daily weekly update story report coverage briefing digest headline topic issue event development "
        "trend analysis current recent major important top general related relating everything matter affairs system "
        "status industry sector field world global international policy affect impact people future cover focus "
        "interesting notable"
    )
)
_VAGUE_CHINESE = re.compile(
    "新闻|最新|每日|动态|消息|资讯|报道|报导|相关|有关|关于|议题|话题|问题|发展|趋势|重要|系统|地位|"
    "产业|行业|领域|全球|国际(?!关系)|政策"
)

Phrase = tuple[str, ...]


@dataclass(frozen=True)
class _Concept:
    names: tuple[Phrase, ...]
    signs: tuple[Phrase, ...] = ()

    def strength(self, counts: Counter[str]) -> float:
        """From 0 to 1. One mention deep in the text is weak, and one in the headline is strong."""
        named, signalled = (
            sum(min(counts[term] for term in phrase) for phrase in phrases) for phrases in (self.names, self.signs)
        )
        mentions = named + SIGN_WEIGHT * signalled
        return mentions**2 / (mentions**2 + HALF_SURE_MENTIONS**2)


_Facet = list[list[_Concept]]
"""Alternatives, each of which is concepts that belong together."""


def gate(events: Sequence[Event], articles: Mapping[str, Article], about: str | None) -> Selection:
    """Keeps the events on the subject, with `relevance` set. A line that names no subject keeps them all."""
    line = _EXCLUSION.sub("", simplified((about or "")[:_ABOUT_CHARACTERS]))
    subjects = _read(line)
    if not subjects:
        return Selection(kept=tuple(events))
    # The core of "the welfare of farm animals" is farm animals.
    cores = (_read(_ASPECTS.sub("", line)) or subjects) if len(events) <= FEW_EVENTS else None
    scripts = {unspaced for unspaced in (False, True) if _can_be_met(subjects, unspaced)}
    judgeable = [any(is_unspaced(articles[url].text) in scripts for url in event.urls) for event in events]
    pass_unjudged = sum(judgeable) < JUDGED_SHARE * len(events)
    kept, left_out = [], []
    for event, judged in zip(events, judgeable, strict=True):
        counts = [term_counts(article) for article in sample_of(event.urls, articles)]
        relevance = fmean(_relevance(subjects, each) for each in counts)
        rated = event.model_copy(update={"relevance": round(relevance, 4)})
        near = cores and fmean(_relevance(cores, each) for each in counts) >= NEAR_SUBJECT
        if relevance >= ON_SUBJECT or near or (pass_unjudged and not judged):
            kept.append(rated)
        elif judged:
            reason = f"Off the subject: its relevance is {relevance:.2f}, and {ON_SUBJECT:.2f} is needed."
            left_out.append(LeftOut(event=rated, reason=reason))
        else:
            reason = "Not shown to be on the subject: `about` does not describe it in this event's language."
            left_out.append(LeftOut(event=rated, reason=reason))
    return Selection(kept=tuple(kept), left_out=tuple(left_out))


def _relevance(subjects: Sequence[Sequence[_Facet]], counts: Counter[str]) -> float:
    return max(
        _all_of([max(_all_of([each.strength(counts) for each in together]) for together in facet) for facet in facets])
        for facets in subjects
    )


def _all_of(strengths: Sequence[float]) -> float:
    """A mean that a missing part pulls well down, though not to nothing: one of two gives 0.25."""
    return fmean(strength**0.5 for strength in strengths) ** 2


def _can_be_met(subjects: Sequence[Sequence[_Facet]], unspaced: bool) -> bool:
    """Whether an article in such a script could match the line. If none could, a low relevance shows nothing."""

    def is_written(together: Sequence[_Concept]) -> bool:
        return all(any(is_unspaced(name[0]) == unspaced for name in concept.names) for concept in together)

    return any(all(any(map(is_written, facet)) for facet in facets) for facets in subjects)


def _read(line: str) -> list[list[_Facet]]:
    """One list of facets for each sentence of the line."""
    subjects = []
    for sentence in _SENTENCES.split(line):
        facets = [
            [concepts for alternative in _ALTERNATIVES.split(facet) if (concepts := _concepts(alternative))]
            for facet in _FACETS.split(sentence)
        ]
        if any(facets):
            subjects.append([facet for facet in facets if facet])
    return subjects


def _concepts(words: str) -> list[_Concept]:
    beats = _beats_by_name()
    remaining = terms(_VAGUE_CHINESE.sub(" ", words))
    concepts = []
    while remaining:
        name = max((name for name in beats if tuple(remaining[: len(name)]) == name), key=len, default=None)
        used = name or (remaining[0],)
        if name:
            concepts.append(beats[name])
        elif used[0] not in _VAGUE:
            concepts.append(_Concept(names=(used,)))
        del remaining[: len(used)]
        # The next pair of characters straddles two words, unless it is all that is left of a word of three.
        if len(remaining) > 1 and re.match(f"[{HAN}]", used[-1]) and remaining[0][0] == used[-1][-1]:
            del remaining[0]
    return concepts


@cache
def _beats_by_name() -> dict[Phrase, _Concept]:
    def phrases(entries: str) -> tuple[Phrase, ...]:
        return tuple(dict.fromkeys(tuple(terms(entry)) for entry in entries.split()))

    concepts = [_Concept(phrases(beat.names), phrases(beat.signs)) for beat in BEATS]
    return {name: concept for concept in concepts for name in concept.names}
