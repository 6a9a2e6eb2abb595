"""When an approved edition goes out: the time that a person types, or the policy's."""

import re
from contextlib import suppress
from datetime import UTC, date, datetime, time, timedelta
from zoneinfo import ZoneInfo

from briefing.failure import BadInput
from briefing.phrases import Phrase
from briefing.policy import Policy

NOW = "now"
LONGEST_WAIT = timedelta(days=30)
_JUST_PAST = timedelta(minutes=5)
"""A time may pass while its form is filled in."""
_CLOCK = re.compile(r"(\d{1,2}):(\d\d)", re.ASCII)
_DATE_AND_TIME = re.compile(r"\d{4}-\d\d-\d\d[T ]\d\d:\d\d", re.ASCII)


def time_meant(typed: str, zone: ZoneInfo, now: datetime) -> datetime:
    """In UTC. It is `now` for a time that has only just passed."""
    if (typed := typed.strip()).lower() == NOW:
        return now
    given = _read(typed, zone, now)
    if given - now > LONGEST_WAIT:
        raise BadInput(Phrase("{time} is more than {days} days away", typed, LONGEST_WAIT.days))
    if now - given > _JUST_PAST:
        raise BadInput(Phrase("{time} has passed: it is now {now}", typed, in_words(now.astimezone(zone))))
    if given.tzinfo is zone and given.utcoffset() != given.replace(fold=1).utcoffset():
        if given.astimezone(UTC).astimezone(zone).time() != given.time():
            raise BadInput(Phrase("{time} does not exist in {zone}, where the clocks skip it", typed, zone.key))
        first, second = (given.replace(fold=fold).isoformat(timespec="minutes") for fold in (0, 1))
        why = Phrase(
            "{time} comes twice in {zone}, where the clocks go back. Choose another time, or give {first} or {second}",
            typed,
            zone.key,
            first,
            second,
        )
        raise BadInput(why)
    if given <= now:
        return now
    # Times are kept to the second, and rounding down would be early.
    return given.astimezone(UTC) + timedelta(microseconds=-given.microsecond % 1_000_000)


def usual_time(policy: Policy, day: date) -> datetime | None:
    """Nobody is there to ask, so a time that the clocks skip moves forward with them, and of two the first counts."""
    if policy.publish_at is None:
        return None
    return datetime.combine(day, policy.publish_at, policy.zone).astimezone(UTC)


def in_words(local: datetime) -> str:
    return f"{local:%Y-%m-%d %H:%M} ({local.tzinfo})"


def _read(typed: str, zone: ZoneInfo, now: datetime) -> datetime:
    with suppress(ValueError):
        if clock := _CLOCK.fullmatch(typed):
            today = datetime.combine(now.astimezone(zone).date(), time(int(clock[1]), int(clock[2])), zone)
            is_to_come = any(today.replace(fold=fold) > now for fold in (0, 1))
            return today if is_to_come else today + timedelta(days=1)
        if _DATE_AND_TIME.match(typed):
            given = datetime.fromisoformat(typed)
            return given if given.tzinfo else given.replace(tzinfo=zone)
    raise BadInput(
        Phrase("{time!r} is not a time. Give one like 07:30, 2027-03-01T07:30 or 2027-03-01T07:30+08:00, or now", typed)
    )
