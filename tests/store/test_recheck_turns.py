"""When each domain's rechecks fall."""

from collections import Counter
from datetime import UTC, datetime, timedelta

from store.rechecks.visits import INTERVAL, last_turn

NOON = datetime(2026, 3, 2, 12, tzinfo=UTC)


def test_a_domain_has_four_turns_a_day():
    times = [NOON + timedelta(minutes=minutes) for minutes in range(24 * 60)]
    turns = {last_turn("coast", time) for time in times}
    assert len({turn.time() for turn in turns}) == 4
    assert all(timedelta() <= time - last_turn("coast", time) < INTERVAL for time in times)


def test_domains_with_like_names_do_not_all_come_in_one_hour():
    hours = Counter(last_turn(f"desk-{number}", NOON).hour for number in range(600))
    assert len(hours) == 6
    assert max(hours.values()) < 150
