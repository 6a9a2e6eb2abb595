"""Whether the chosen topics are too much alike, and which should give way."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations

from briefing.editorial.text.profiles import dot, profile_of, sample_of, sharpened
from briefing.news import Article, Event
from briefing.phrases import Phrase

RELATED = 0.2
"""The cosine at which two events are parts of one matter. Two tellings of one story never both get this far."""
FAIR_STAND_IN = 0.6
"""Variety is not worth a topic that scores less than this share of the one that it replaces."""
RUNNERS_UP_READ = 50


@dataclass(frozen=True)
class Overlap:
    amount: float
    """The sum of the cosines of the pairs that are related."""
    detail: str
    demotions: dict[str, str]
    """What has to give way, and why, for a different story to come in. Empty if there is none good enough."""


def overlap_of(
    chosen: Sequence[Event], runners_up: Sequence[Event], articles: Mapping[str, Article], fixed: Collection[str]
) -> Overlap | None:
    """Both lists are best first. `fixed` are the editor's own choices, which never give way."""
    events = [*chosen, *runners_up[:RUNNERS_UP_READ]]
    profiles = sharpened([profile_of(sample_of(event.urls, articles)) for event in events])
    by_id = {event.id: profile for event, profile in zip(events, profiles, strict=True)}

    def likeness(one: Event, other: Event) -> float:
        return dot(by_id[one.id], by_id[other.id])

    by_merit = sorted(chosen, key=lambda event: (event.id not in fixed, -event.score, event.id))
    alike = [pair for pair in combinations(by_merit, 2) if pair[1].id not in fixed and likeness(*pair) >= RELATED]
    if not alike:
        return None
    alike.sort(key=lambda pair: -likeness(*pair))
    amount = round(sum(likeness(*pair) for pair in alike), 4)
    for higher, lower in alike:
        giving_way, staying = {lower.id: higher}, [event for event in chosen if event is not lower]
        for event in events[len(chosen) :]:
            if event.score < FAIR_STAND_IN * lower.score:
                break
            if twin := next((other for other in staying if likeness(event, other) >= RELATED), None):
                giving_way[event.id] = twin
            else:
                reasons: dict[str, str] = {
                    event_id: Phrase("It gave way to a different story, being much like event {event}.", other.id)
                    for event_id, other in giving_way.items()
                }
                return Overlap(amount, Phrase("events {higher} and {why} are much alike", higher.id, lower.id), reasons)
    higher, lower = alike[0]
    return Overlap(
        amount,
        Phrase("events {higher} and {why} are much alike, and no runner-up is as strong", higher.id, lower.id),
        {},
    )
