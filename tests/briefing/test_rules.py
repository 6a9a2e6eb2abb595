"""The small pure rules: the edition's window, cron lines, retry pauses and run states."""

from datetime import UTC, date, datetime
from zoneinfo import ZoneInfo

import pytest

from briefing.failure import HANDLING, ErrorClass, RetryBudget, StepError
from briefing.news import Item
from briefing.policy import Policy
from briefing.policy.cron import Cron
from briefing.run.state import Candidate
from briefing.run.status import ENDED, TRANSITIONS, RunCause, RunStatus
from briefing.sources.window import in_window, merge

TAIPEI = Policy(sources=["https://example.org/feed"], timezone="Asia/Taipei")
MARCH_10 = date(2026, 3, 10)


def item(published=None, name="a"):
    return Item(url=f"https://example.org/{name}", title=name, source="feed", publisher="", published=published)


def considered(published, last_published=None):
    return in_window([item(published)], TAIPEI, MARCH_10, last_published, now=datetime(2026, 3, 10, tzinfo=UTC))


@pytest.mark.parametrize(
    ("published", "inside"),
    [
        ("2026-03-07T23:59:59+08:00", False),
        ("2026-03-08T00:00:00+08:00", True),
        ("2026-03-10T23:59:59+08:00", True),
        ("2026-03-11T00:00:00+08:00", False),
    ],
)
def test_the_window_runs_from_the_lookback_to_the_end_of_the_local_day(published, inside):
    assert bool(considered(published)) is inside


def test_the_window_reaches_back_to_the_last_published_edition():
    assert considered("2026-03-03T00:00:00+08:00", last_published=date(2026, 3, 3))
    assert not considered("2026-03-02T23:59:59+08:00", last_published=date(2026, 3, 3))
    assert considered("2026-03-08T00:00:00+08:00", last_published=date(2026, 3, 9))


@pytest.mark.parametrize("published", [None, "1980-01-01T00:00:00Z", "2027-03-10T00:00:00Z"])
def test_an_item_with_no_believable_date_is_todays(published):
    assert considered(published) == [item(None)]


def test_candidates_that_share_an_identity_through_a_third_are_one():
    keys = {"a": ("1",), "b": ("2",), "c": ("3",), "d": ("1", "2")}
    merged = merge(Candidate(item=item(name=name), keys=keys[name], page="p" * (name == "b") or None) for name in keys)
    assert [(each.item.title, each.keys) for each in merged] == [("b", ("1", "2")), ("c", ("3",))]


@pytest.mark.parametrize(
    ("line", "day", "due"),
    [
        ("30 2 * * *", date(2026, 3, 8), "2026-03-08T03:30:00-04:00"),
        ("30 1 * * *", date(2026, 11, 1), "2026-11-01T01:30:00-04:00"),
        ("0,30 18,6 * * *", date(2026, 3, 2), "2026-03-02T06:00:00-05:00"),
        ("0 9 * * 7", date(2026, 3, 1), "2026-03-01T09:00:00-05:00"),
        ("0 9 15 * MON", date(2026, 3, 2), "2026-03-02T09:00:00-05:00"),
        ("0 9 * * MON-FRI", date(2026, 3, 1), None),
    ],
)
def test_when_a_days_edition_is_due(line, day, due):
    found = Cron.parse(line).due(day, ZoneInfo("America/New_York"))
    assert (found and found.isoformat()) == due


def test_a_skipped_time_late_in_the_evening_stays_on_its_own_date():
    due = Cron.parse("30 23 * * *").due(date(2026, 3, 28), ZoneInfo("America/Nuuk"))
    assert due.isoformat() == "2026-03-28T22:30:00-02:00"


def test_pauses_grow_with_jitter_up_to_a_ceiling_and_then_stop():
    budget = RetryBudget(attempts=8)
    assert [budget.pause(attempt, jitter=0) for attempt in range(1, 9)] == [1, 2, 4, 8, 16, 30, 30, None]
    assert [budget.pause(2, jitter) for jitter in (0.5, 1)] == [2.25, 2.5]


def test_each_class_of_error_has_its_own_handling():
    def pause(error_class, told=None):
        return RetryBudget().pause_after(StepError(error_class, "", told), attempt=1, jitter=0)

    assert len({HANDLING[error_class] for error_class in ErrorClass}) == 6
    assert [pause(error_class) for error_class in ErrorClass] == [1, 8, None, None, None, None]
    assert [pause(ErrorClass.RATE_LIMIT, told) for told in (2, 30, 31)] == [2, 30, None]


def test_every_state_is_reachable_any_live_one_can_be_cancelled_and_none_leaves_an_ending():
    assert set(TRANSITIONS.values()) == set(RunStatus) - {RunStatus.CREATED}
    assert {start for start, cause in TRANSITIONS if cause is RunCause.CANCELLED} == set(RunStatus) - ENDED
    assert ENDED.isdisjoint(start for start, _ in TRANSITIONS)
