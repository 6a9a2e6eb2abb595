"""Which items an edition considers."""

from collections.abc import Iterable
from datetime import UTC, date, datetime, time, timedelta

from briefing.news import Item
from briefing.policy import Policy
from briefing.run.state import Candidate
from briefing.sources.entries import EARLIEST_BELIEVABLE, LATEST_ARRIVAL

_FURTHEST_AHEAD = timedelta(days=30)


def period(policy: Policy, day: date, last_published: date | None) -> tuple[datetime, datetime]:
    start, end = _start_of(day, policy) - timedelta(hours=policy.lookback_hours), _start_of(day + timedelta(1), policy)
    return min(start, _start_of(last_published, policy)) if last_published else start, end


def earliest(policy: Policy, day: date, last_published: date | None) -> datetime:
    """The date of the oldest news that the edition wants. With a backlog, that is before its period."""
    start, _ = period(policy, day, last_published)
    return min(start, _start_of(day - timedelta(policy.backlog_days), policy))


def earliest_if_late(policy: Policy, day: date, last_published: date | None) -> datetime:
    """As `earliest`, for an item that was first listed in the edition's period."""
    start, _ = period(policy, day, last_published)
    return min(earliest(policy, day, last_published), start - LATEST_ARRIVAL)


def in_window(
    items: Iterable[Item], policy: Policy, day: date, last_published: date | None, now: datetime
) -> list[Item]:
    """The items that are dated in the edition's time, or that were first listed in it.

    One whose date cannot be believed loses it, and counts as of `day`.
    """
    start, end = period(policy, day, last_published)
    oldest, if_late = earliest(policy, day, last_published), earliest_if_late(policy, day, last_published)
    kept = []
    for item in items:
        if item.published is None or not EARLIEST_BELIEVABLE <= item.published <= max(now, end) + _FURTHEST_AHEAD:
            kept.append(item.model_copy(update={"published": None}))
            continue
        is_newly_listed = item.listed_at is not None and item.listed_at >= start
        if (if_late if is_newly_listed else oldest) <= item.published < end:
            kept.append(item)
    return kept


def _start_of(day: date, policy: Policy) -> datetime:
    return datetime.combine(day, time(), policy.zone).astimezone(UTC)


def merge(candidates: Iterable[Candidate]) -> list[Candidate]:
    """Makes one candidate of all that share an identity, however indirectly.

    The first with a page, or that needs none, speaks for them: a publisher's own item before a secondhand one.
    """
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
    first = min(group, key=lambda each: (not (each.page or each.item.stands_alone), each.item.secondhand))
    texts = (each.item.text for each in (first, *group) if not each.item.secondhand)
    aliases = tuple(dict.fromkeys(url for each in (first, *group) for url in each.item.aliases))
    return first.model_copy(
        update={
            "item": first.item.model_copy(update={"text": next(filter(None, texts), ""), "aliases": aliases}),
            "keys": tuple(sorted({key for each in group for key in each.keys})),
            "asked_for": any(each.asked_for for each in group),
        }
    )
