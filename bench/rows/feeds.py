"""Feeds that carry years of old items."""

from collections.abc import AsyncIterator
from dataclasses import dataclass
from datetime import date, timedelta

from bench.measuring import MB, Line, compared, cpu_seconds, memory_samples, profile, timed
from bench.remote import Remote
from bench.rig import DAY, Rig, require, rigged
from bench.sizes import Sizes
from briefing.run.state import BRIEFING, DISCOVERED, SOURCES
from store.runs import Run

_NEW_EACH_DAY = 3


@dataclass(frozen=True)
class _Morning:
    run: Run
    seconds: float
    cpu: float


async def feeds(outlets: Remote, sizes: Sizes) -> AsyncIterator[Line]:
    few, many = sizes.few_feeds, 10 * sizes.few_feeds
    async with rigged(outlets) as rig, memory_samples(rig.server.process.pid, rig.workers[0].pid) as memory:

        async def morning(domain: str, days_later: int, changed: int) -> _Morning:
            return await _morning(rig, domain, DAY + timedelta(days_later), changed, sizes.old_items)

        before = await morning("few", 0, few)
        first = await morning("many", 0, many)
        second = await morning("many", 1, many)
        unchanged = await morning("many", 2, 1)  # One has news, so that there is a draft.
        after = await morning("other-few", 0, few)
        nodes = [await rig.node_seconds(each.run) for each in (first, second)]
    work, peak = f"{many} feeds of {sizes.old_items:,} old items", max(memory) / MB
    yield compared(work, f"{few} such feeds", [first.seconds], [before.seconds, after.seconds], 10)
    yield Line(f"{work}: peak memory of worker, pool and Temporal", "", f"{peak:.0f} MB", "under 1 GB", peak < 1000)
    yield compared(f"{work}: the next day, all changed", "The first day", [second.seconds], [first.seconds], 0.2)
    yield compared(
        f"{work}: a day when all but one answer 304", "The first day", [unchanged.seconds], [first.seconds], None
    )
    days = {f"{few} feeds": after, "first day": first, "next day": second, "with 304s": unchanged}
    yield Line(f"{work}: CPU of worker and pool", "", ", ".join(f"{day} {its.cpu:.1f} s" for day, its in days.items()))
    yield profile(work, nodes[:1], [first.seconds])
    yield profile(f"{work}, the next day", nodes[1:], [second.seconds])


async def _morning(rig: Rig, domain: str, day: date, changed: int, old_items: int) -> _Morning:
    """Timed up to the review, and then published. On a domain's first day, all of its feeds are `changed`."""
    addresses = await rig.outlets.call("print_long_feeds", domain, day.isoformat(), changed, old_items, _NEW_EACH_DAY)
    if day == DAY:
        rig.write_policy(domain, addresses)

    async def draft() -> Run:
        return await rig.in_review(await rig.start(domain, day))

    cpu_before = cpu_seconds(rig.workers[0].pid)
    seconds, run = await timed(draft())
    cpu = cpu_seconds(rig.workers[0].pid) - cpu_before
    listed = {each.items for each in await rig.value(run, SOURCES)}
    require(listed == {old_items + _NEW_EACH_DAY}, f"the feeds of {run.id} listed {listed} items")
    found, topics = len(await rig.value(run, DISCOVERED)), len((await rig.value(run, BRIEFING)).topics)
    require((found, topics) == (changed * _NEW_EACH_DAY, 3), f"{run.id} has {found} items and {topics} topics")
    await rig.approve(run)
    await rig.completed(run)
    return _Morning(run, seconds, cpu)
