"""Editions of hundreds and thousands of pages."""

from collections.abc import AsyncIterator

from bench import remote
from bench.articles import ABOUT
from bench.measuring import MB, Line, compared, cpu_seconds, memory_samples, profile, timed
from bench.remote import Remote
from bench.rig import Rig, require, rigged
from bench.sizes import Sizes
from briefing.run.state import BRIEFING
from nightdesk.acts import editions
from store.runs import Run


async def _draft(rig: Rig, domain: str, pages: int) -> tuple[float, Run]:
    seconds, run = await timed(rig.draft(domain))
    await rig.check_draft(run, pages)
    return seconds, run


async def pages(outlets: Remote, sizes: Sizes) -> AsyncIterator[Line]:
    """The script runs before, on the same news, and after, on other news, since it would remember the first."""
    async with rigged(outlets) as rig, remote.started("bench.bare") as script:

        async def bare_draft(domain: str, pages: int) -> dict[str, float]:
            made = await script.call("draft", await rig.prepare(domain, pages), ABOUT)
            require((made["articles"], made["topics"]) == (pages, 3), f"the bare script made {made}")
            return made

        await bare_draft("bare-warm-up", 20)
        bare = [await bare_draft("pages", sizes.pages)]
        seconds, run = await _draft(rig, "pages", sizes.pages)
        bare.append(await bare_draft("other-pages", sizes.pages))
        ours, nodes = [seconds], [await rig.node_seconds(run)]
    work = f"{sizes.pages:,} pages, to the review"
    yield compared(work, "A bare asyncio script, to the same draft", ours, [each["to_draft"] for each in bare], 1.5)
    yield compared(work, "Its fetching and extraction alone", ours, [each["to_articles"] for each in bare], None)
    yield profile(f"{sizes.pages:,} pages", nodes, ours)


async def scale(outlets: Remote, sizes: Sizes) -> AsyncIterator[Line]:
    few, many = sizes.few_pages, 10 * sizes.few_pages
    seconds: dict[int, list[float]] = {few: [], many: []}
    events, cpu, stored = [], [], []
    async with rigged(outlets) as rig, memory_samples(rig.server.process.pid, rig.workers[0].pid) as memory:
        for turn, size in enumerate((few, many, few)):
            await rig.prepare(domain := f"scale-{turn}", size)
            cpu_before, bytes_before = cpu_seconds(rig.workers[0].pid), await rig.stored_bytes()
            took, run = await _draft(rig, domain, size)
            seconds[size].append(took)
            if size == many:
                cpu.append((cpu_seconds(rig.workers[0].pid) - cpu_before) / size)
                stored.append((await rig.stored_bytes() - bytes_before) / size)
                await rig.approve(run)
                handle = rig.client.get_workflow_handle(run.edition.id)
                await handle.result()
                events.append((await handle.describe()).history_length)
            await outlets.call("forget", domain)
    work = f"{many:,} pages"
    yield compared(work, f"{few} pages", seconds[many], seconds[few], 11)
    peak = max(memory) / MB
    yield Line(f"{work}: peak memory of worker, pool and Temporal", "", f"{peak:.0f} MB", "under 1 GB", peak < 1000)
    yield Line(f"{work}: history events, to the end", "", str(max(events)), "under 2,000", max(events) < 2000)
    yield Line(f"{work}: cost of a page", "", f"{max(cpu) * 1000:.0f} ms of CPU, {max(stored) / 1000:.0f} kB stored")


async def correction(outlets: Remote, sizes: Sizes) -> AsyncIterator[Line]:
    first, again, nodes, fetched = [], [], [], 0
    async with rigged(outlets) as rig:

        async def correct(run: Run, url: str) -> Run:
            run, refusal = await rig.database.write(editions.revise, run, [url], [], None, "bench")
            require(refusal is None, f"the correction was refused: {refusal}")
            await rig.wake(run)
            return await rig.in_review(run)

        for turn in range(sizes.turns):
            await rig.prepare(domain := f"correction-{turn}", sizes.few_pages)
            seconds, run = await _draft(rig, domain, sizes.few_pages)
            first.append(seconds)
            await rig.approve(run)
            await rig.client.get_workflow_handle(run.edition.id).result()
            quoted = (await rig.value(run, BRIEFING)).topics[0].sentences[0].url
            before = await outlets.call("pages_asked_for", domain)
            seconds, run = await timed(correct(run, quoted))
            await rig.check_draft(run, sizes.few_pages - 1)
            again.append(seconds)
            nodes.append(await rig.node_seconds(run))
            fetched += await outlets.call("pages_asked_for", domain) - before
    yield compared(f"Correcting 1 source of {sizes.few_pages} pages", "The first run", again, first, 0.1)
    yield Line("Correcting: pages fetched again", "", str(fetched), "none", fetched == 0)
    yield profile("Correcting", nodes, again)
