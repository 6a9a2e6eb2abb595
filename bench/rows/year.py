"""A domain that has published every day for a year."""

from collections.abc import AsyncIterator
from datetime import date, timedelta

from activities.services import Services
from activities.web.client import Web
from activities.web.pool import Pool
from bench import back_issues
from bench.measuring import Line, compared, profile, timed
from bench.remote import Remote
from bench.rig import DAY, UNREVIEWED, Rig, require, rigged
from bench.sizes import Sizes

_PAGES = 40
_PAGES_ON_EARLIER_DAYS = 3
"""Enough for three topics, which are what a later day is compared with and what the site holds."""


async def _day(rig: Rig, domain: str, day: date) -> tuple[float, dict[str, float]]:
    await rig.prepare(domain, _PAGES, day, review=UNREVIEWED)
    seconds, run = await timed(rig.publish(domain, day))
    await rig.check_draft(run, _PAGES)
    return seconds, await rig.node_seconds(run)


async def _earlier_days(rig: Rig, domain: str, count: int) -> None:
    async with Web() as web, Pool() as pool:
        services = Services(rig.workspace, rig.database, rig.client, web, pool, searchable=False)
        for day in (DAY - timedelta(days=ago) for ago in range(count, 0, -1)):
            await rig.prepare(domain, _PAGES_ON_EARLIER_DAYS, day, review=UNREVIEWED)
            await rig.completed(await back_issues.publish(rig, services, domain, day))
    pages = len(list((rig.workspace.home / "site" / domain).glob("????-??-??.html")))
    require(pages >= 0.98 * count, f"only {pages} of {count} earlier days were published")


async def year(outlets: Remote, sizes: Sizes) -> AsyncIterator[Line]:
    """Each side has a database, a Temporal server and a worker of its own."""
    async with rigged(outlets, with_worker=False) as old:
        await _earlier_days(old, "old", sizes.days - 1)
        old.start_worker()
        await old.warm_up()
        async with rigged(outlets) as new:
            first, late = [], []
            for turn in range(sizes.short_turns):
                day = DAY + timedelta(days=turn)
                first.append(await _day(new, f"new-{turn}", day))
                late.append(await _day(old, "old", day))
    (late_seconds, late_nodes), (first_seconds, first_nodes) = zip(*late, strict=True), zip(*first, strict=True)
    yield compared(f"Day {sizes.days} of a domain", "Day 1", late_seconds, first_seconds, 1.2)
    yield profile(f"Day {sizes.days}", late_nodes, late_seconds)
    yield profile("Day 1", first_nodes, first_seconds)
