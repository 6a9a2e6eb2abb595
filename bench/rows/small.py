"""What durability costs when there is almost nothing to do."""

import asyncio
import subprocess
import sys
from collections.abc import AsyncIterator

from temporalio.client import WorkflowHandle

from bench import remote
from bench.articles import ABOUT
from bench.empty_temporal import QUEUE
from bench.measuring import MB, Line, compared, profile, resident_bytes, spread, timed
from bench.remote import Remote
from bench.rig import NIGHTDESK, UNREVIEWED, Rig, rigged, until
from bench.sizes import Sizes
from briefing.run.graph import GRAPH
from store.runs import Run

_TINY = 3
_EMPTY_WORKER = (sys.executable, "-m", "bench.empty_temporal")


async def _start_empty(rig: Rig, name: str, wait_before: str | None = None) -> WorkflowHandle:
    return await rig.client.start_workflow("empty", args=[list(GRAPH), wait_before], id=name, task_queue=QUEUE)


async def _empty(rig: Rig, name: str) -> None:
    await (await _start_empty(rig, name)).result()


async def _edition(rig: Rig, domain: str) -> Run:
    run = await rig.start(domain)
    await asyncio.wait_for(rig.client.get_workflow_handle(run.edition.id).result(), 60)
    return run


async def _tiny(rig: Rig, domain: str) -> tuple[float, Run]:
    """From the command to the end of its workflow, with review waived and the site written."""
    await rig.prepare(domain, _TINY, review=UNREVIEWED)
    seconds, run = await timed(_edition(rig, domain))
    await rig.check_draft(await rig.completed(run), _TINY)
    return seconds, run


async def tiny(outlets: Remote, sizes: Sizes) -> AsyncIterator[Line]:
    """Every side's first turn is to warm it up."""
    turns: list[tuple[float, dict[str, float], float, float, float, float]] = []
    async with (
        rigged(outlets) as rig,
        remote.started("bench.bare") as script,
        remote.started("bench.other_engines") as others,
    ):
        rig.spawn(_EMPTY_WORKER)
        for turn in range(1 + sizes.short_turns):
            empty, _ = await timed(_empty(rig, f"empty-{turn}"))
            ours, run = await _tiny(rig, f"tiny-{turn}")
            bare = await script.call("draft", await rig.prepare(f"tiny-{turn}", _TINY), ABOUT)
            engines = await others.call("langgraph"), await others.call("dbos")
            turns.append((ours, await rig.node_seconds(run), empty, bare["to_draft"], *engines))
    ours, nodes, empty, bare, *engines = zip(*turns[1:], strict=True)
    yield compared("A tiny edition", f"Its {len(GRAPH)} nodes as empty Temporal activities", ours, empty, 2)
    yield profile("A tiny edition", nodes, ours)
    yield Line("A tiny edition: its draft by the bare script", "", spread(bare))
    for name, its in zip(("LangGraph", "DBOS"), engines, strict=True):
        yield compared(f"{len(GRAPH)} empty steps on {name}", "Our tiny edition", its, ours, None)
        yield compared(f"{len(GRAPH)} empty steps on {name}", "As many empty Temporal activities", its, empty, None)


async def resume(outlets: Remote, sizes: Sizes) -> AsyncIterator[Line]:
    """The clock runs from the kill, when a new worker is started and the editor approves, to the workflow's end."""
    ours, defaults = [], []
    async with rigged(outlets) as rig:
        empty_worker = rig.spawn(_EMPTY_WORKER)

        async def resume_ours(run: Run) -> None:
            rig.kill_worker()
            rig.start_worker()
            await rig.approve(run)
            await rig.client.get_workflow_handle(run.edition.id).result()

        async def resume_empty(handle: WorkflowHandle) -> None:
            nonlocal empty_worker
            empty_worker.kill()
            empty_worker.wait()
            empty_worker = rig.spawn(_EMPTY_WORKER)
            await handle.signal("approve")
            await handle.result()

        for turn in range(sizes.turns):
            handle = await _start_empty(rig, f"empty-{turn}", wait_before="publish")
            await until(lambda handle=handle: handle.query("waiting"))
            defaults.append((await timed(resume_empty(handle)))[0])
            await rig.prepare(domain := f"resume-{turn}", _TINY)
            run = await rig.draft(domain)
            await rig.parked(run)
            ours.append((await timed(resume_ours(run)))[0])
            await rig.completed(run)
    yield compared("Resuming after kill -9 while a run waits", "Temporal's defaults", ours, defaults, 1 / 3)


async def commands(outlets: Remote, sizes: Sizes) -> AsyncIterator[Line]:
    async with rigged(outlets, with_worker=False) as rig:
        rig.start_worker()
        await until(rig.connection.has_worker)
        await asyncio.sleep(3)  # Its first sweep.
        fresh = resident_bytes(rig.workers[0].pid)
        await rig.prepare("shown", sizes.few_pages)
        run = await rig.draft("shown")
        used = resident_bytes(rig.workers[0].pid)
        lines = {"python": (sys.executable, "-c", ""), "--help": (*NIGHTDESK, "--help")}
        lines["show"] = (*NIGHTDESK, "show", run.id)
        seconds: dict[str, list[float]] = {name: [] for name in lines}
        settings = {"env": rig.environment(rig.workspace.home), "check": True, "capture_output": True}
        for _ in range(sizes.turns):
            for name, line in lines.items():
                seconds[name].append((await timed(asyncio.to_thread(subprocess.run, line, **settings)))[0])
    for name in ("--help", "show"):
        yield compared(f"`nightdesk {name}`", "Starting Python", seconds[name], seconds["python"], None)
    after = f"with its pool, just after {sizes.few_pages} pages, {used / MB:.0f} MB"
    yield Line("An idle worker", "", f"{fresh / MB:.0f} MB; {after}")
