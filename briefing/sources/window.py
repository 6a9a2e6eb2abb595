"""Which items an edition considers."""

from collections.abc import Iterable
from datetime import UTC, date, datetime, time, timedelta

from briefing.news import Item
from briefing.policy import Policy
from briefing.run.state import Candidate

# Feeds give 1970 or the year 1 for "unknown", and mistype years.
_EARLIEST_BELIEVABLE = datetime(1990, 1, 1, tzinfo=UTC)
_FURTHEST_AHEAD = timedelta(days=30)


def period(policy: Policy, day: date, last_published: date | None) -> tuple[datetime, datetime]:
    def start_of(local_day: date) -> datetime:
        return datetime.combine(local_day, time(), policy.zone).astimezone(UTC)

    start, end = start_of(day) - timedelta(hours=policy.lookback_hours), start_of(day + timedelta(1))
    return min(start, start_of(last_published)) if last_published else start, end


def in_window(
    items: Iterable[Item], policy: Policy, day: date, last_published: date | None, now: datetime
) -> list[Item]:
    """The items of the edition's period. One whose date cannot be believed loses it, and counts as of `day`."""
    start, end = period(policy, day, last_published)
    kept = []
    for item in items:
        if item.published is None or not _EARLIEST_BELIEVABLE <= item.published <= max(now, end) + _FURTHEST_AHEAD:
            kept.append(item.model_copy(update={"published": None}))
        elif start <= item.published < end:
            kept.append(item)
    return kept


def merge(candidates: Iterable[Candidate]) -> list[Candidate]:
    """Makes one candidate of all that share an identity, however indirectly. The first with a page speaks for them."""
    listed = list(candidates)
    parent = list(range(len(listed)))

    def root(index: int) -> int:
        while parent[index] != index:
            parent[index] = index = parent[parent[index]]
        return index

    first_with: dict[str, int] = {}
    for index, candidate in enumerate(listed):
        for key in candidate.keys:
            parent[root(index)] = root(first_with.setdefault(key, index))
    groups: dict[int, list[Candidate]] = {}
    for index, candidate in enumerate(listed):
        groups.setdefault(root(index), []).append(candidate)
    return [_as_one(group) for group in groups.values()]


def _as_one(group: list[Candidate]) -> Candidate:
    first = next((each for each in group if each.page), group[0])
    text = first.item.text or next((each.item.text for each in group if each.item.text), "")
    return first.model_copy(
        update={
            "item": first.item.model_copy(update={"text": text}),
            "keys": tuple(sorted({key for each in group for key in each.keys})),
            "asked_for": any(each.asked_for for each in group),
        }
    )
