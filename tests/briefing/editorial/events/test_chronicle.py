from datetime import date

from briefing.edition import Topic
from briefing.editorial.events.chronicle import STORY_TOPICS, Chronicle
from briefing.news import event_id


def row(day, name, follows=None, topic=None):
    """The event `name` has one article, and is its own title."""
    told = Topic(id=topic or name, title=name, language="en", urls=(name,), sources=(), sentences=())
    return date(2026, 3, day), told, follows and event_id([follows])


def story(rows, name, unknown=()):
    known = {event_id(topic.urls) for _, topic, _ in rows if topic.title not in unknown}
    return [each.title for each in Chronicle(rows, known).story_of(event_id([name]))]


def test_a_story_has_every_topic_that_is_joined_to_it_in_order():
    rows = [row(1, "vote"), row(1, "comet"), row(2, "result", "vote"), row(3, "protest", "vote")]
    assert story(rows, "result") == story(rows, "vote") == ["vote", "result", "protest"]
    assert story(rows, "comet") == ["comet"]


def test_a_corrected_topic_is_told_once_as_it_now_stands_under_either_of_its_events():
    rows = [row(1, "vote"), row(1, "ballot", topic="vote"), row(2, "result", "vote")]
    assert story(rows, "result") == story(rows, "ballot") == ["ballot", "result"]


def test_a_topic_whose_event_the_run_does_not_know_is_no_part_of_a_story():
    rows = [row(1, "vote"), row(2, "result", "vote")]
    assert story(rows, "vote", unknown=["result"]) == ["vote"]
    assert story(rows, "result", unknown=["vote"]) == ["result"]
    assert story(rows, "vote", unknown=["vote"]) == []


def test_a_long_story_keeps_the_topic_asked_for_and_its_latest():
    rows = [row(day, f"day {day}", f"day {day - 1}") for day in range(1, 21)]
    assert story(rows, "day 2") == ["day 2", *(f"day {day}" for day in range(22 - STORY_TOPICS, 21))]


def test_two_topics_may_follow_each_other():
    assert story([row(1, "vote", "result"), row(2, "result", "vote")], "vote") == ["vote", "result"]
