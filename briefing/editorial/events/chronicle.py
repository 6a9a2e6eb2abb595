"""Stories: the published topics that follow one another, in order."""

from collections.abc import Collection, Iterable
from datetime import date

from briefing.edition import Topic
from briefing.news import PublishedTopic, event_id

STORY_TOPICS = 8
TOPIC_CHARACTERS = 1200

_Key = tuple[date, str]
"""A topic keeps its id through corrections, though its event gets a new one whenever an article comes or goes."""


class Chronicle:
    def __init__(self, published: Iterable[tuple[date, Topic, str | None]], known: Collection[str]) -> None:
        """`published` has each topic's day and the event that it followed, with a topic's latest wording last.

        Only the topics of the `known` events count.
        """
        self._keys: dict[str, _Key] = {}
        self._told: dict[_Key, PublishedTopic] = {}
        followed: dict[_Key, str | None] = {}
        for day, topic, follows in published:
            if (event := event_id(topic.urls)) in known:
                key = self._keys[event] = day, topic.id
                text = " ".join(each.text for each in topic.sentences)[:TOPIC_CHARACTERS]
                self._told[key] = PublishedTopic(day=day, title=topic.title, text=text)
                followed[key] = follows
        self.topics = {event: self._told[key] for event, key in self._keys.items()}
        """By the id of the event."""

        # Two topics may follow the same one, and an edition may be approved after a later date's and follow that.
        self._stories = {key: {key} for key in self._told}
        for key, follows in followed.items():
            if follows in self._keys:
                story = self._stories[key] | self._stories[self._keys[follows]]
                self._stories.update(dict.fromkeys(story, story))

    def story_of(self, event: str) -> tuple[PublishedTopic, ...]:
        """Oldest first. Of a long story, the event's own topic and the latest of the others."""
        if (own := self._keys.get(event)) is None:
            return ()
        others = sorted(self._stories[own] - {own})[1 - STORY_TOPICS :]
        return tuple(self._told[key] for key in sorted([own, *others]))
