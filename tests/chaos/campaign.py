"""Runs the trials side by side, and deals more editions until enough have been struck by enough of every fault."""

import asyncio
import itertools
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import AsyncExitStack, ExitStack

from briefing.phrases import count
from nightdesk.temporal.embedded.program import temporal_program
from store.workspace import Workspace
from tests.chaos.judge import violations
from tests.chaos.patience import wind_watchdog
from tests.chaos.plans import BASELINE, deal
from tests.chaos.trial import Trial
from tests.support.postgres import postgres_server

_MOST_EXTRA_DEALS = 4
_PROGRESS_EVERY = 15
_MOST_WAITS_SHOWN = 3


async def run_campaign(options, folder, say):
    """Returns the trials, with all their processes ended."""
    # Each editor may be blocked on a database that is away, and must not keep another from one that is there.
    asyncio.get_running_loop().set_default_executor(ThreadPoolExecutor(8 + 4 * options.in_flight))
    program = temporal_program(Workspace().temporal_cli, say)
    product = {name: Trial(name, options, folder, say) for name in options.databases}
    baseline = Trial(BASELINE, options, folder, say)
    trials = [*product.values(), baseline]
    wind_watchdog(options.patience)
    with ExitStack() as servers:
        postgres = servers.enter_context(postgres_server()) if "postgresql" in product else None
        async with asyncio.TaskGroup() as tasks:
            progress = tasks.create_task(_tell_progress(trials, options, say))
            await _together([_run_product(product, options, program, postgres), _run_baseline(baseline, program)])
            progress.cancel()
    return trials


async def _run_product(trials, options, program, postgres):
    numbers = itertools.count()
    async with AsyncExitStack() as stack:
        for trial in trials.values():
            await stack.enter_async_context(trial.running(program, postgres))
        await _together(trial.ready() for trial in trials.values())
        leads = [None] * options.editions
        for _ in range(1 + _MOST_EXTRA_DEALS):
            plans = [deal(options.seed, next(numbers), options.databases, options.faults, lead) for lead in leads]
            await _together(trials[plan.database].play(plan) for plan in plans)
            leads = _shortfall(trials.values(), options)
        await _together(_finish(trial) for trial in trials.values())


async def _run_baseline(trial, program):
    options = trial.options
    plans = [deal(options.seed, n, options.databases, options.faults) for n in range(options.baseline_editions)]
    async with trial.running(program, None):
        await trial.ready()
        await _together(trial.play(plan) for plan in plans)
        await _finish(trial)


def _shortfall(trials, options):
    """The leading faults of the editions that are still needed. None is any."""
    dossiers = [dossier for trial in trials for dossier in trial.dossiers]
    if any(dossier.stalled for dossier in dossiers):
        return []
    firings = sum((trial.firings for trial in trials), Counter())
    leads = [fault for fault in options.faults for _ in range(options.min_firings - firings[fault])]
    struck = sum(bool(dossier.struck_by) for dossier in dossiers)
    return leads + [None] * (options.editions - struck - len(leads))


async def _finish(trial):
    await trial.come_to_rest()
    if offenders := [dossier.domain for dossier in trial.dossiers if violations(dossier)]:
        trial.tell(f"keeping the evidence of {count(len(offenders), 'edition')}")
    for domain in offenders:
        await trial.keep_evidence(domain)


async def _together(jobs):
    async with asyncio.TaskGroup() as tasks:
        for job in jobs:
            tasks.create_task(job)


async def _tell_progress(trials, options, say):
    while True:
        await asyncio.sleep(_PROGRESS_EVERY)
        wind_watchdog(options.patience)
        say("Settled: " + ", ".join(map(_progress, trials)))


def _progress(trial):
    settled = sum(case.settled.is_set() for case in trial.cases.values())
    waits = "; ".join(trial.patience.awaited[:_MOST_WAITS_SHOWN])
    return f"{settled} of {len(trial.cases)} on {trial.name}" + (f" (waiting for {waits})" if waits else "")
