"""What editors did about earlier topics, to be shown when a like one comes up."""

import datetime
from collections.abc import Mapping, Sequence

from briefing.edition import Topic
from briefing.editorial.text.profiles import Profile, dot, profile_of, sample_of, sharpened
from briefing.news import Article
from briefing.phrases import Phrase, Wording
from briefing.record import Record

LIKE = 0.25
"""The cosine at which two topics are on the same matter, though not the same event."""
SHOWN_FOR_A_TOPIC = 3


class Precedent(Record):
    day: datetime.date
    title: str
    reviewer: Wording
    act: Wording
    reason: str | None
    turned_down: bool
    """It was rejected, dropped or swapped, and not just reworded."""
    profile: Profile

    def told_of(self, topic: Topic) -> str:
        because = Phrase(", because: {reason}", self.reason) if self.reason else ""
        return Phrase(
            "“{title}” is like “{other}” of {day}, where {reviewer} {act}{because}",
            topic.title,
            self.title,
            self.day,
            self.reviewer,
            self.act,
            because,
        )


def precedents_for(
    topics: Sequence[Topic], articles: Mapping[str, Article], earlier: Sequence[Precedent]
) -> list[tuple[Topic, Precedent]]:
    """`earlier` is newest first. What was turned down comes before what was reworded."""
    drafted = [profile_of(sample_of(topic.urls, articles)) for topic in topics]
    profiles = sharpened([*drafted, *(each.profile for each in earlier)])
    found = []
    for topic, own in zip(topics, profiles, strict=False):
        like = [each for each, its in zip(earlier, profiles[len(topics) :], strict=True) if dot(own, its) >= LIKE]
        like.sort(key=lambda each: not each.turned_down)
        found += [(topic, each) for each in like[:SHOWN_FOR_A_TOPIC]]
    return found
