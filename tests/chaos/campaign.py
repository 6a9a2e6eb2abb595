"""Runs the trials side by side, and deals more cases until enough have been struck by enough of every fault."""

import asyncio
import os
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import AsyncExitStack

from briefing.phrases import count
from nightdesk.temporal.embedded.program import temporal_program
from store.workspace import Workspace
from tests.chaos.judge import violations
from tests.chaos.nursery import nursery
from tests.chaos.patience import wind_watchdog
from tests.chaos.plans import BASELINE, Dealer, Fault
from tests.chaos.product.clock import short_later_rounds
from tests.chaos.trial import Trial
from tests.chaos.wire import HOST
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
    baselines = [Trial(BASELINE, options, folder, say)] if options.baseline_editions else []
    trials = [*product.values(), *baselines]
    os.environ["NO_PROXY"] = os.environ["no_proxy"] = HOST  # After a restore, this process reads the repositories.
    wind_watchdog(options.patience)
    async with AsyncExitStack() as servers:
        servers.enter_context(short_later_rounds())
        fork = await servers.enter_async_context(nursery())
        postgres = servers.enter_context(postgres_server()) if "postgresql" in product else None
        async with asyncio.TaskGroup() as tasks:
            progress = tasks.create_task(_tell_progress(trials, options, say))
            compared = (_run_baseline(trial, program, fork) for trial in baselines)
            await _together([_run_product(product, options, program, fork, postgres), *compared])
            progress.cancel()
    return trials


async def _run_product(trials, options, program, fork, postgres):
    dealer = Dealer(options.seed, options.databases, options.faults, options.scripts)
    async with AsyncExitStack() as stack:
        for trial in trials.values():
            await stack.enter_async_context(trial.running(program, fork, postgres))
        await _together(trial.ready() for trial in trials.values())
        restores = max(options.min_firings, 1) if Fault.RESTORE in options.faults else 0
        hands = dealer.deal(options.cases, [Fault.RESTORE] * restores)
        for _ in range(1 + _MOST_EXTRA_DEALS):
            dealt = ((trial, [hand for hand in hands if hand[0].database == name]) for name, trial in trials.items())
            await _together(trial.play_all(its) for trial, its in dealt)
            hands = dealer.deal(*_shortfall(trials.values(), options))
        await _together(_finish(trial) for trial in trials.values())


async def _run_baseline(trial, program, fork):
    options = trial.options
    async with trial.running(program, fork):
        await trial.ready()
        await trial.play_all(Dealer.of_the_baseline(options.seed, options.faults).deal(options.baseline_editions))
        await _finish(trial)


def _shortfall(trials, options):
    """How many more cases are needed, and the faults that have to lead some of them."""
    dossiers = [dossier for trial in trials for dossier in trial.dossiers]
    if any(dossier.stalled for dossier in dossiers):
        return 0, []
    firings = sum((trial.firings for trial in trials), Counter())
    faults = [fault for fault in options.faults if fault is not Fault.RESTORE]
    leads = [fault for fault in faults for _ in range(options.min_firings - firings[fault])]
    return options.cases - sum(bool(dossier.struck_by) for dossier in dossiers), leads


async def _finish(trial):
    await trial.come_to_rest()
    if offenders := [dossier.domain for dossier in trial.dossiers if violations(dossier)]:
        trial.tell(f"keeping the evidence of {count(len(offenders), 'case')}")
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
