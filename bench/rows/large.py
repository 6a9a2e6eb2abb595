"""Editions of hundreds and thousands of pages."""

from collections.abc import AsyncIterator

from bench import remote
from bench.articles import ABOUT, NARROW
from bench.measuring import MB, Line, compared, cpu_seconds, memory_samples, profile, timed
from bench.release import COMMIT, released
from bench.remote import Remote
from bench.rig import Rig, require, rigged
from bench.sizes import Sizes
from briefing.policy.models import USUAL_EMBEDDINGS
from briefing.run.changes import Edit
from briefing.run.state import BRIEFING
from nightdesk.acts import editions
from store.access.act_log import Actor
from store.reports.runs import report
from store.runs import Run


async def _draft(rig: Rig, domain: str, pages: int) -> tuple[float, Run]:
    seconds, run = await timed(rig.draft(domain))
    await rig.check_draft(run, pages)
    return seconds, run


async def pages(outlets: Remote, sizes: Sizes) -> AsyncIterator[Line]:
    """Each turn has other news, since every side would remember some of the last."""
    turns = []
    async with rigged(outlets) as rig, remote.started("bench.bare") as script, released(outlets) as release:

        async def bare_draft(domain: str, pages: int) -> dict[str, float]:
            made = await script.call("draft", await rig.prepare(domain, pages), ABOUT)
            require((made["articles"], made["topics"]) == (pages, 3), f"the bare script made {made}")
            return made

        await bare_draft("bare-warm-up", 20)
        for turn in range(sizes.turns):
            bare = await bare_draft(domain := f"pages-{turn}", sizes.pages)
            seconds, run = await _draft(rig, domain, sizes.pages)
            nodes, earlier = await rig.node_seconds(run), await release.draft(rig.workspace.policy_file(domain))
            turns.append((seconds, nodes, bare["to_draft"], bare["to_articles"], earlier))
            await outlets.call("forget", domain)
    ours, nodes, bare, reading, earlier = zip(*turns, strict=True)
    work = f"{sizes.pages:,} pages, to the review"
    yield compared(work, "A bare asyncio script, to the same draft", ours, bare, 1.25)
    yield compared(work, f"Commit {COMMIT}", ours, earlier, 0.7)
    yield compared(work, "Its fetching and extraction alone", ours, reading, None)
    yield profile(f"{sizes.pages:,} pages", nodes, ours)


async def meaning(outlets: Remote, sizes: Sizes) -> AsyncIterator[Line]:
    turns, with_model = [], {"about": NARROW, "local_models": {"embeddings": USUAL_EMBEDDINGS}}
    async with rigged(outlets) as rig, released(outlets) as release:
        await rig.prepare("fetching-the-model", 20, **with_model | {"about": ABOUT})
        await rig.draft("fetching-the-model")
        async with memory_samples(rig.server.process.pid, rig.workers[0].pid) as memory:
            for turn in range(sizes.turns):
                feeds = await rig.prepare(domain := f"meaning-{turn}", sizes.pages, about=NARROW)
                earlier = await release.draft(rig.workspace.policy_file(domain))
                rig.write_policy(domain, feeds, **with_model)
                seconds, run = await _draft(rig, domain, sizes.pages)
                gaps = (await rig.database.read(report, run)).gaps
                require(not gaps, f"{run.id} has gaps: {gaps}")
                turns.append((seconds, await rig.node_seconds(run), earlier))
                await outlets.call("forget", domain)
    ours, nodes, earlier = zip(*turns, strict=True)
    work, peak = f"{sizes.pages:,} pages on a narrow subject, with embeddings", max(memory) / MB
    yield compared(work, f"Commit {COMMIT} without them", ours, earlier, 1.25)
    yield Line("With embeddings: peak memory", "", f"{peak:.0f} MB", "under 1.5 GB", peak < 1500)
    yield profile("With embeddings", nodes, ours)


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


async def edit(outlets: Remote, sizes: Sizes) -> AsyncIterator[Line]:
    again, nodes = [], []
    async with rigged(outlets) as rig:

        async def reword(run: Run, text: str) -> Run:
            change = Edit(topic="1", sentence=1, text=text)
            run, refusal = await rig.database.write(editions.edit, run, change, Actor(by="bench", via="command"))
            require(refusal is None, f"the edit was refused: {refusal}")
            await rig.wake(run)
            return await rig.in_review(run)

        await rig.prepare("edit", sizes.pages)
        first, run = await _draft(rig, "edit", sizes.pages)
        for turn in range(sizes.short_turns):
            await rig.parked(run)
            seconds, run = await timed(reword(run, text := f"The plan has {turn + 2} parts."))
            require(
                (await rig.value(run, BRIEFING)).topics[0].sentences[0].text == text, "the edit is not in the draft"
            )
            again.append(seconds)
            nodes.append(await rig.node_seconds(run))
    yield compared(
        f"Editing one sentence of {sizes.pages:,} pages, to the new draft", "The first run", again, [first], 0.03
    )
    yield profile("Editing", nodes, again)
