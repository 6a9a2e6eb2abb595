"""`python -m tests.chaos`: runs editions and scripts under faults, and exits with 1 unless the promise held."""

import argparse
import asyncio
import json
import logging
import os
import shutil
import signal
import sys
import tempfile
import time
from functools import reduce
from pathlib import Path

from tests.chaos.campaign import run_campaign
from tests.chaos.patience import Stuck
from tests.chaos.plans import DATABASES, Fault
from tests.chaos.summary import added, failures, tally
from tests.chaos.table import as_text

_INTERRUPTED = 130


def at_least(least):
    def number(text):
        if int(text) < least:
            raise argparse.ArgumentTypeError(f"should be at least {least}")
        return int(text)

    return number


def parser():
    parser = argparse.ArgumentParser(prog="python -m tests.chaos", description="See bench/README.md.")
    add = parser.add_argument
    add("--cases", "--editions", type=at_least(1), default=500, help="how many must be struck by a fault (500)")
    add("--scripts", type=float, default=0.4, metavar="SHARE", help="of the cases whose fault can strike one (0.4)")
    add("--seed", type=int, default=1, help="decides the faults of each case (1)")
    add("--databases", nargs="+", choices=DATABASES, default=DATABASES, help="(both)")
    add("--faults", nargs="+", type=Fault, choices=list(Fault), default=list(Fault), metavar="FAULT", help="(all)")
    add("--min-firings", type=at_least(0), help="of each fault (one for every 100 cases)")
    add("--baseline-editions", type=at_least(0), help="(as many as --cases, up to 30)")
    add("--workers", type=at_least(2), default=3, help="worker processes in each trial (3)")
    add("--in-flight", type=at_least(1), default=16, help="cases at once in each trial (16)")
    add("--patience", type=at_least(1), default=600, help="seconds that any one wait may last (600)")
    add("--logs", type=Path, metavar="FOLDER", help="where to make this run's folder (the temporary folder)")
    add("--keep-logs", action="store_true", help="even if the run passes")
    add("--json", action="store_true", help="print one JSON object in place of the table")
    add("--add", nargs="+", type=Path, metavar="FILE", help="run nothing, and judge the sum of these --json results")
    return parser


def read_options():
    options = parser().parse_args()
    options.databases = [name for name in DATABASES if name in options.databases]
    options.faults = [fault for fault in Fault if fault in options.faults]
    if options.baseline_editions is None:
        options.baseline_editions = min(options.cases, 30)
    if options.min_firings is None:
        options.min_firings = options.cases // 100
    return options


def say(text):
    print(text, file=sys.stderr)


async def until_told_to_stop(options, folder):
    campaign = asyncio.current_task()
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        # A second Ctrl-C must not cut the cleaning up short.
        asyncio.get_running_loop().add_signal_handler(number, lambda: campaign.cancelling() or campaign.cancel())
    return await run_campaign(options, folder, say)


def run(options):
    began = time.monotonic()
    if options.logs:
        options.logs.mkdir(parents=True, exist_ok=True)
    folder = Path(tempfile.mkdtemp(prefix="nightdesk-chaos-", dir=options.logs)).absolute()
    logging.basicConfig(filename=folder / "driver.log", format="%(asctime)s %(name)s %(message)s")
    say(f"Seed {options.seed}. Logging to {folder}")
    try:
        trials = asyncio.run(until_told_to_stop(options, folder))
    except asyncio.CancelledError:
        say(f"Stopped. The logs are in {folder}")
        sys.exit(_INTERRUPTED)
    except ExceptionGroup as group:
        stuck, others = group.split(Stuck)
        if others:
            raise
        while isinstance(stuck, ExceptionGroup):
            stuck = stuck.exceptions[0]
        sys.exit(f"The driver {stuck}. The logs are in {folder}")
    return {
        "seeds": [options.seed],
        "seconds": round(time.monotonic() - began),
        "cpu_seconds": round(sum(os.times()[:4])),
        "faults": options.faults,
        "trials": {trial.name: tally(trial.dossiers, trial.firings, trial.fleet.crashes) for trial in trials},
        "logs": [str(folder)],
    }


def main():
    options = read_options()
    result = reduce(added, (json.loads(file.read_text()) for file in options.add)) if options.add else run(options)
    result["failures"] = failures(result["trials"], options.cases, options.faults, options.min_firings)
    if not (options.add or options.keep_logs or result["failures"]):
        shutil.rmtree(result["logs"].pop())
    print(json.dumps(result, indent=1) if options.json else as_text(result))
    return 1 if result["failures"] else 0


if __name__ == "__main__":
    sys.exit(main())
