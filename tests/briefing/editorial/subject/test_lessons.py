"""Which of the editors' acts on a story counts."""

from datetime import date, timedelta

import pytest

from briefing.editorial.subject.lessons import (
    MOST_EXAMPLES,
    STORY_LASTS,
    Lesson,
    bearing_on,
    evidence_of,
    exemplary,
    objections,
    settled,
)
from tests.briefing.editorial import reports as r

MONDAY = date(2026, 3, 2)
ARTICLES = r.day(bridge=r.BRIDGE, copy=r.BRIDGE, comet=r.COMET)


def lessons(*acts):
    """Each act is a verdict, an article and a day from Monday, in the order in which they were done."""
    made = []
    for verdict, name, days in reversed(acts):
        urls = r.event(name).urls
        profile, example = evidence_of(urls, ARTICLES)
        said = {"title": name, "reviewer": "editor", "act": "acted", "reason": None, "verdict": verdict}
        made.append(Lesson(day=MONDAY + timedelta(days), urls=urls, profile=profile, example=example, **said))
    return settled(made)


def against(taught, day=MONDAY):
    found = objections([r.event("copy"), r.event("comet")], ARTICLES, taught, day)
    return {event_id: lesson.teaches for event_id, lesson in found.items()}


@pytest.mark.parametrize(
    ("acts", "objection", "examples"),
    [
        ([("unwanted", "bridge", 0)], "unwanted", []),
        ([("unwanted", "bridge", 0), ("wanted", "bridge", 0)], None, ["bridge"]),
        ([("unwanted", "bridge", 0), ("wanted", "copy", 1)], None, ["copy"]),
        ([("wanted", "bridge", 0), ("unwanted", "copy", 1)], "unwanted", []),
        ([("unwanted", "bridge", 0), ("wanted", "bridge", 0), ("unwanted", "bridge", 0)], "unwanted", []),
        ([("wanted", "bridge", 0), ("wanted", "bridge", 0)], None, ["bridge"]),
        ([("unwanted", "bridge", 0), ("wanted", "comet", 1)], "unwanted", ["comet"]),
        ([("doubted", "bridge", 0)], "doubted", []),
        ([("doubted", "bridge", 0), ("doubted", "bridge", 0)], "doubted", []),
        ([("doubted", "bridge", 0), ("doubted", "copy", 1)], "unwanted", []),
        ([("doubted", "bridge", 0), ("wanted", "bridge", 0), ("doubted", "copy", 1)], None, ["bridge"]),
        ([(None, "bridge", 0)], None, []),
    ],
    ids=str,
)
def test_the_later_act_stands_and_one_rejection_is_only_a_doubt(acts, objection, examples):
    taught = lessons(*acts)
    assert against(taught) == ({"copy": objection} if objection else {})
    assert [each.title for each in exemplary(taught)] == examples


def test_to_keep_one_of_two_like_topics_of_a_draft_does_not_undo_the_drop_of_the_other():
    taught = lessons(("unwanted", "copy", 0), ("wanted", "bridge", 0))
    assert ([each.teaches for each in taught], against(taught)) == (["wanted", "unwanted"], {"copy": "unwanted"})


def test_a_story_of_which_one_topic_was_kept_and_one_dropped_is_only_doubted():
    unwanted, wanted = lessons(("wanted", "bridge", 0), ("unwanted", "copy", 0))
    elsewhere = unwanted.model_copy(update={"urls": (r.address("elsewhere"),)})
    less_like = wanted.model_copy(update={"profile": dict(list(wanted.profile.items())[:20])})
    assert (against([elsewhere]), against([elsewhere, less_like])) == ({"copy": "unwanted"}, {"copy": "doubted"})


def test_a_run_is_given_the_recent_lessons_and_only_so_many_older_examples():
    (lesson,) = lessons(("wanted", "bridge", 0))
    daily = [lesson.model_copy(update={"id": str(n), "day": MONDAY - timedelta(n)}) for n in range(100)]
    assert bearing_on(MONDAY, daily) == daily[:MOST_EXAMPLES]
    assert bearing_on(daily[-1].day, daily) == daily[:MOST_EXAMPLES] + daily[-1 - STORY_LASTS.days :]


def test_a_story_is_not_held_back_for_ever():
    taught, last_day = lessons(("unwanted", "bridge", 0)), MONDAY + STORY_LASTS
    assert (against(taught, last_day), against(taught, last_day + timedelta(1))) == ({"copy": "unwanted"}, {})
