"""A process that publishes: `writer HOME DAYS_AGO... [--die-at FILE]`. It starts when its input is closed."""

import argparse
import asyncio
import os
import signal
import sys
from datetime import timedelta
from pathlib import Path

from tests.activities.targets.desk import Desk
from tests.activities.targets.parcels import DAY, parcel

if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("home", type=Path)
    parser.add_argument("days_ago", type=int, nargs="+")
    parser.add_argument("--die-at")
    options = parser.parse_args()

    def die_before_renaming(event, arguments):
        if event == "os.rename" and Path(arguments[1]).name == options.die_at:
            os.kill(os.getpid(), signal.SIGKILL)

    sys.addaudithook(die_before_renaming)
    print("ready", flush=True)
    sys.stdin.read()
    asyncio.run(Desk(options.home).publish(*(parcel(day=DAY - timedelta(days)) for days in options.days_ago)))
