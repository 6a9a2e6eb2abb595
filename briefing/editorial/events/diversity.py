"""Whether topics are too much alike, and which should give way."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations

from briefing.editorial.events.kinds import is_news
from briefing.editorial.text.profiles import dot, profile_of, sample_of, sharpened
from briefing.news import Article, Event
from briefing.phrases import Phrase

SAME_EVENT = 0.3
"""The likeness at which two events are one told twice. They are never both topics."""
RELATED = 0.2
"""The likeness at which two events are parts of one matter. One gives way, if there is a fair stand-in."""
FAIR_STAND_IN = 0.6
"""Variety is not worth a topic that scores less than this share of the one that it replaces."""
RUNNERS_UP_READ = 200


class Likeness:
    """How alike some events are, with little weight on what many of them share."""

    def __init__(self, events: Sequence[Event], articles: Mapping[str, Article]) -> None:
        profiles = sharpened([profile_of(sample_of(event.urls, articles)) for event in events])
        self._profiles = {event.id: profile for event, profile in zip(events, profiles, strict=True)}

    def of(self, one: Event, other: Event) -> float:
        return dot(self._profiles[one.id], self._profiles[other.id])

    def first_like(self, event: Event, others: Iterable[Event], least: float) -> Event | None:
        return next((other for other in others if self.of(event, other) >= least), None)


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
    stand_ins = [
        event for event in runners_up[:RUNNERS_UP_READ] if is_news(event.urls, articles) and not event.weakness
    ]
    likeness = Likeness([*chosen, *stand_ins], articles)
    by_merit = sorted(chosen, key=lambda event: (event.id not in fixed, -event.score, event.id))
    alike = [pair for pair in combinations(by_merit, 2) if pair[1].id not in fixed and likeness.of(*pair) >= RELATED]
    if not alike:
        return None
    alike.sort(key=lambda pair: -likeness.of(*pair))
    amount = round(sum(likeness.of(*pair) for pair in alike), 4)
    for higher, lower in alike:
        giving_way, staying = {lower.id: higher}, [event for event in chosen if event is not lower]
        for event in stand_ins:
            if event.score < FAIR_STAND_IN * lower.score:
                break
            if twin := likeness.first_like(event, staying, RELATED):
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
