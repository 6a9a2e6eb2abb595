"""What editors did about earlier topics, and what that says of today's. Lessons always come newest first."""

import datetime
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Literal, NamedTuple

from briefing.editorial.text.profiles import Profile, cosines, dot, profile_of, sample_of
from briefing.news import Article, Event, Example
from briefing.phrases import Phrase, Wording
from briefing.record import Record

Verdict = Literal["wanted", "unwanted", "doubted"]
"""A rejection only casts doubt on a draft's topics, as the fault may have been in another topic or in the wording."""

LIKE = 0.25
"""The cosine at which two topics are on the same matter, though not the same event."""
ONE_STORY = 0.3
SAME_ARTICLE = 1.0
"""The likeness of two topics that have an article in common."""
STORY_LASTS = datetime.timedelta(days=30)
"""After this a story that was turned down may run again, with a flag."""
SHOWN_FOR_A_TOPIC = 3
MOST_EXAMPLES = 40
EXAMPLE_CHARACTERS = 1500


class Lesson(Record):
    id: str = ""
    day: datetime.date
    """The edition's."""
    title: str
    reviewer: Wording
    act: Wording
    reason: str | None
    verdict: Verdict | None
    """None for a change of wording or of order."""
    lapsed: Wording = ""
    """Why its verdict does not count."""
    urls: tuple[str, ...] = ()
    profile: Profile
    example: Example | None = None

    @property
    def teaches(self) -> Verdict | None:
        return None if self.lapsed else self.verdict

    @property
    def in_words(self) -> str:
        because = Phrase(", because: {reason}", self.reason) if self.reason else ""
        return Phrase(
            "“{title}” of {day}, where {reviewer} {act}{because}",
            self.title,
            self.day,
            self.reviewer,
            self.act,
            because,
        )


class _Story(NamedTuple):
    urls: tuple[str, ...]
    profile: Profile


def evidence_of(urls: Sequence[str], articles: Mapping[str, Article]) -> tuple[Profile, Example]:
    """What tells a topic's story from others, and the opening of its most typical article."""
    sample = sample_of(urls, articles)
    profile = profile_of(sample)
    typical = max(sample, key=lambda article: dot(profile_of([article]), profile))
    return profile, Example(title=typical.title, text=typical.text[:EXAMPLE_CHARACTERS])


def settled(lessons: Sequence[Lesson]) -> list[Lesson]:
    """The later of two acts on one story stands, and a story that was doubted on two dates is unwanted."""
    result = list(lessons)
    likeness = _likeness([_Story(each.urls, each.profile) for each in lessons], lessons)
    for at, lesson in reversed(list(enumerate(lessons))):
        # On one date the editor saw both, so to keep one of two like topics says nothing of the other.
        story = [n for n, how in likeness[at] if how >= (SAME_ARTICLE if lessons[n].day == lesson.day else ONE_STORY)]
        if lesson.teaches and any(_replaces(lessons[n], lesson) for n in story if n < at):
            result[at] = lesson.model_copy(update={"lapsed": Phrase("a later act on the story has taken its place")})
        elif lesson.teaches == "doubted" and any(_also_doubts(result[n], lesson) for n in story if n > at):
            result[at] = lesson.model_copy(update={"verdict": "unwanted"})
    return result


def _replaces(later: Lesson, earlier: Lesson) -> bool:
    if later.teaches == "wanted":
        return earlier.teaches != "wanted" or later.day == earlier.day
    return later.teaches == "unwanted" and earlier.teaches == "wanted"


def _also_doubts(earlier: Lesson, later: Lesson) -> bool:
    return earlier.teaches in ("doubted", "unwanted") and earlier.day != later.day


def bearing_on(day: datetime.date, lessons: Sequence[Lesson]) -> list[Lesson]:
    """Those that can make a difference to that day's choice."""
    ids = {each.id for each in (*_recent(lessons, day), *exemplary(lessons))}
    return [each for each in lessons if each.id in ids]


def exemplary(lessons: Sequence[Lesson]) -> list[Lesson]:
    """A topic is often dropped for being dull, which says nothing of the subject. So only the wanted are examples."""
    return [each for each in lessons if each.teaches == "wanted"][:MOST_EXAMPLES]


def _recent(lessons: Sequence[Lesson], day: datetime.date) -> list[Lesson]:
    return [each for each in lessons if each.teaches and abs(day - each.day) <= STORY_LASTS]


def objections(
    events: Sequence[Event], articles: Mapping[str, Article], lessons: Sequence[Lesson], day: datetime.date
) -> dict[str, Lesson]:
    """By the event's id, the lesson against its story, unless it is more like a topic that was wanted."""
    recent = _recent(lessons, day)
    if all(each.teaches == "wanted" for each in recent):
        return {}
    found = {}
    for event, likeness in zip(events, _likeness(_stories(events, articles), recent), strict=True):
        story = [recent[n] for n, how in likeness if how >= ONE_STORY]
        # A doubt is the weakest, and so counts only where there is nothing else.
        nearest = min(story, key=lambda each: each.teaches == "doubted", default=None)
        if nearest is None or nearest.teaches == "wanted":
            continue
        # An editor who kept another topic of the story turned down one report, and not all that follows from it.
        if any(each.teaches == "wanted" for each in story) and set(nearest.urls).isdisjoint(event.urls):
            nearest = nearest.model_copy(update={"verdict": "doubted"})
        found[event.id] = nearest
    return found


def precedents(
    events: Sequence[Event], articles: Mapping[str, Article], lessons: Sequence[Lesson]
) -> list[list[Lesson]]:
    """For each event, the rejections and edits of like topics. What was turned down comes before what was reworded."""
    shown = [each for each in lessons if each.verdict != "wanted"]
    found = []
    for likeness in _likeness(_stories(events, articles), shown):
        like = [shown[n] for n, _ in sorted(likeness)]
        found.append(sorted(like, key=lambda each: each.teaches is None)[:SHOWN_FOR_A_TOPIC])
    return found


def _stories(events: Sequence[Event], articles: Mapping[str, Article]) -> list[_Story]:
    return [_Story(event.urls, profile_of(sample_of(event.urls, articles))) for event in events]


def _likeness(stories: Sequence[_Story], lessons: Sequence[Lesson]) -> list[list[tuple[int, float]]]:
    """For each story, the places of the lessons that are like it, with how like they are. The nearest is first."""
    by_url: defaultdict[str, list[int]] = defaultdict(list)
    for at, lesson in enumerate(lessons):
        for url in lesson.urls:
            by_url[url].append(at)
    found = []
    by_words = cosines([each.profile for each in stories], [each.profile for each in lessons])
    for story, likeness in zip(stories, by_words, strict=True):
        likeness |= {at: SAME_ARTICLE for url in story.urls for at in by_url.get(url, ())}
        like = [(at, cosine) for at, cosine in sorted(likeness.items()) if cosine >= LIKE]
        found.append(sorted(like, key=lambda pair: -pair[1]))
    return found
