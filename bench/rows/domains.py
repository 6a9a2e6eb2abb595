"""Many domains whose schedules fire at once, on PostgreSQL and two workers that share only the policies."""

import asyncio
from collections.abc import AsyncIterator
from dataclasses import dataclass, replace
from datetime import UTC, date, datetime, time, timedelta

import psutil
from sqlalchemy import select
from temporalio.client import ScheduleBackfill, ScheduleOverlapPolicy

from bench.measuring import Line, compared, cpu_seconds, timed
from bench.remote import Remote
from bench.rig import PUBLISHED, UNREVIEWED, Rig, require, rigged, until
from bench.sizes import Sizes
from briefing.ids import schedule_id
from briefing.messages import SWEEPER_WORKFLOW, TASK_QUEUE
from briefing.run.status import RunStatus
from nightdesk.temporal import schedules
from store.runs import find_run
from store.tables import runs
from tests.support.postgres import empty_database, own_server

_PAGES = 3


@dataclass(frozen=True)
class Morning:
    day: date
    domains: list[str]
    slow_one: str | None


@dataclass(frozen=True)
class Outcome:
    seconds: float
    not_once: int
    """Editions that the webhook got twice, or never."""
    slow_one_was_last: bool
    cpu: dict[str, float]
    stored_bytes: int


async def domains(outlets: Remote, sizes: Sizes) -> AsyncIterator[Line]:
    few, many = sizes.few_domains, 10 * sizes.few_domains
    plan = ((1 + few // 4, 0), (few, 0), (many, 0), (few, 0), (few, sizes.slow_pages))
    with own_server(fsync=True) as server, empty_database(server) as url:
        async with rigged(outlets, url, with_worker=False) as rig:
            homes = [rig.workspace.home / name for name in ("one", "two")]
            for home in homes:
                home.mkdir()
                (home / "domains").symlink_to(rig.workspace.home / "domains")
                rig.start_worker(home)
            mornings = [await _prepare(rig, turn, *each) for turn, each in enumerate(plan)]
            await schedules.sync(rig.client, rig.workspace, datetime.now(UTC).date())
            outcomes = [await _publish(rig, each) for each in mornings]
            sweep, _ = await timed(rig.client.execute_workflow(SWEEPER_WORKFLOW, id="timed", task_queue=TASK_QUEUE))
            swept = len(rig.workspace.domain_folders())
            logs = [(home / "workers.log").read_text() for home in homes]
            shares, cut_off = [log.count(": node ") for log in logs], sum(log.count(": broke_off") for log in logs)
            require(all(shares), "one of the workers did nothing")
    _, before, crowd, after, beside = outcomes
    alone, work = [before.seconds, after.seconds], f"{many} domains"
    yield compared(f"{work} due at once, two workers, PostgreSQL", f"{few} domains", [crowd.seconds], alone, 11)
    not_once = sum(each.not_once for each in outcomes)
    yield Line(f"{work}: editions not published exactly once", "", str(not_once), "none", not_once == 0)
    slowed = compared(f"{few} domains beside a slow one", f"{few} alone", [beside.seconds], alone, 1.5)
    yield replace(slowed, reach="at most 1.5, and all before it", reached=slowed.reached and beside.slow_one_was_last)
    attempts = f"{shares[0]:,} and {shares[1]:,}, of which {cut_off} broke off"
    yield Line("All those editions: attempts at nodes by each worker", "", attempts, "none breaks off", cut_off == 0)
    cpu = ", ".join(f"{name} {seconds / many:.2f} s" for name, seconds in crowd.cpu.items())
    yield Line(f"{work}: cost of an edition", "", f"CPU: {cpu}; {crowd.stored_bytes / many / 1000:.0f} kB stored")
    yield Line(f"A sweep of {swept} idle domains", "", f"{sweep / swept * 1000:.1f} ms for each")


async def _prepare(rig: Rig, turn: int, count: int, slow_pages: int) -> Morning:
    # A day that is over, so that neither the clock nor the sweeper starts one. A backfill then fires them all.
    day = datetime.now(UTC).date() - timedelta(days=2 + turn)
    names, slow = [f"morning-{turn}-{n}" for n in range(count)], f"slow-{turn}" if slow_pages else None
    hook = {"id": "hook", "kind": "webhook", "url": await rig.outlets.call("webhook")}
    keys = {"schedule": f"0 9 {day.day} {day.month} *", "review": UNREVIEWED, "targets": [hook]}
    for n, name in enumerate(names):
        rig.write_policy(name, await rig.outlets.call("print_news", name, day.isoformat(), _PAGES, n), **keys)
    if slow:
        rig.write_policy(slow, await rig.outlets.call("print_slow_news", slow, day.isoformat(), slow_pages), **keys)
    return Morning(day, names, slow)


async def _publish(rig: Rig, morning: Morning) -> Outcome:
    day, names, slow = morning.day, morning.domains, morning.slow_one
    if slow:
        await _fire(rig, slow, day)
        await until(lambda: rig.outlets.call("pages_asked_for", slow))

    async def all_of_them() -> None:
        await asyncio.gather(*(_fire(rig, name, day) for name in names))
        await until(lambda: _have_completed(rig, names))

    cpu_before, bytes_before = _cpu(rig), await rig.stored_bytes()
    seconds, _ = await timed(all_of_them())
    cpu = {name: used - cpu_before[name] for name, used in _cpu(rig).items()}
    stored = await rig.stored_bytes() - bytes_before
    slow_one_was_last = slow is not None and not await _have_completed(rig, [slow])
    if slow:
        await rig.outlets.call("hurry", slow)
        names = [*names, slow]
        await until(lambda: _have_completed(rig, names))
    received = await rig.outlets.call("received")
    return Outcome(seconds, sum(received.get(f"{name}-{day}") != 1 for name in names), slow_one_was_last, cpu, stored)


async def _fire(rig: Rig, domain: str, day: date) -> None:
    start = datetime.combine(day, time(), UTC)
    whole_day = ScheduleBackfill(start, start + timedelta(days=1), ScheduleOverlapPolicy.ALLOW_ALL)
    await rig.client.get_schedule_handle(schedule_id(domain)).backfill(whole_day)


async def _have_completed(rig: Rig, names: list[str]) -> bool:
    """Any that the policy has not waived through is approved on the way."""
    query = select(runs.c.id, runs.c.status).where(runs.c.domain.in_(names))
    statuses = await rig.database.read(
        lambda tx: {run_id: RunStatus(status) for run_id, status in tx.db.execute(query)}
    )
    for run_id, status in statuses.items():
        if status is RunStatus.WAITING_FOR_HUMAN:
            await rig.approve(await rig.database.read(find_run, run_id))
        require(status in PUBLISHED or not status.ended, f"{run_id} is {status}")
    return sum(status in PUBLISHED for status in statuses.values()) == len(names)


def _cpu(rig: Rig) -> dict[str, float]:
    (postgres,) = (each.pid for each in psutil.Process().children() if each.name() == "postgres")
    return {
        "workers": cpu_seconds(*(worker.pid for worker in rig.workers)),
        "Temporal": cpu_seconds(rig.server.process.pid),
        "PostgreSQL": cpu_seconds(postgres),
    }
