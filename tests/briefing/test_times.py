from datetime import UTC, date, datetime
from zoneinfo import ZoneInfo

import pytest

from briefing.failure import BadInput
from briefing.policy import Policy
from briefing.run.timing import time_meant, usual_time

LONDON = ZoneInfo("Europe/London")
SUMMER = datetime(2027, 6, 1, 20, tzinfo=UTC)
SPRING, AUTUMN = datetime(2027, 3, 27, 20, tzinfo=UTC), datetime(2027, 10, 30, 20, tzinfo=UTC)
"""The evenings before the clocks change."""


@pytest.mark.parametrize(
    ("typed", "now", "meant"),
    [
        (" Now ", SUMMER, "2027-06-01T20:00"),
        ("22:15", SUMMER, "2027-06-01T21:15"),
        ("7:30", SUMMER, "2027-06-02T06:30"),
        ("07:30", SPRING, "2027-03-28T06:30"),
        ("07:30", AUTUMN, "2027-10-31T07:30"),
        ("2027-06-02T07:30", SUMMER, "2027-06-02T06:30"),
        ("2027-06-02 07:30:00+08:00", SUMMER, "2027-06-01T23:30"),
        ("2027-06-02T07:30:00.25Z", SUMMER, "2027-06-02T07:30:01"),
        ("2027-06-01T20:58", SUMMER, "2027-06-01T20:00"),
        ("2027-10-31T01:30+00:00", AUTUMN, "2027-10-31T01:30"),
    ],
)
def test_a_time_is_read_as_a_person_means_it(typed, now, meant):
    assert time_meant(typed, LONDON, now) == datetime.fromisoformat(meant + "Z")


@pytest.mark.parametrize(
    ("typed", "now", "why"),
    [
        *((each, SUMMER, "is not a time") for each in ("", "soon", "24:00", "2027-06-02", "2027-02-30T07:00", "730")),
        ("2027-06-01T20:30", SUMMER, r"has passed: it is now 2027-06-01 21:00 \(Europe/London\)"),
        ("0001-01-01T00:00+14:00", SUMMER, "has passed"),
        ("2028-06-02T07:30", SUMMER, "more than 30 days"),
        ("9999-12-31T23:59-12:00", SUMMER, "more than 30 days"),
        ("01:30", SPRING, "does not exist in Europe/London"),
        ("2027-10-31T01:30", AUTUMN, r"comes twice .* 2027-10-31T01:30\+01:00 or 2027-10-31T01:30\+00:00"),
    ],
)
def test_a_time_that_cannot_be_meant_is_refused(typed, now, why):
    with pytest.raises(BadInput, match=why):
        time_meant(typed, LONDON, now)


def test_the_policys_time_is_on_the_editions_date_even_when_the_clocks_change():
    policy = Policy(sources=["https://example.org/feed"], timezone="Europe/London", publish_at="01:30")
    assert usual_time(policy, date(2027, 3, 28)) == datetime(2027, 3, 28, 1, 30, tzinfo=UTC)
    assert usual_time(policy, date(2027, 10, 31)) == datetime(2027, 10, 31, 0, 30, tzinfo=UTC)
