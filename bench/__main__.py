"""Prints the table. Its status is 1 if a row could not be measured, and 0 whether or not each is reached."""

import argparse
import asyncio
import os
import platform
import sys
import time
import traceback

from bench import remote
from bench.measuring import HEADING, Line
from bench.rows.console import console
from bench.rows.domains import domains
from bench.rows.feeds import feeds
from bench.rows.large import correction, edit, meaning, pages, scale
from bench.rows.model_calls import models
from bench.rows.site import site
from bench.rows.small import commands, resume, tiny
from bench.rows.year import year
from bench.sizes import FULL, SMOKE, Sizes

_LARGE = (pages, meaning, scale, correction, edit, feeds, console)
ROWS = {row.__name__: row for row in (*_LARGE, tiny, models, year, site, domains, resume, commands)}


async def measure(names: list[str], sizes: Sizes) -> int:
    status, started = 0, time.monotonic()
    print(f"{os.cpu_count()} cores, {platform.system()}, Python {platform.python_version()}\n\n{HEADING}", flush=True)
    for name in names:
        print(f"{name}, after {time.monotonic() - started:.0f} s", file=sys.stderr)
        async with remote.started("bench.outlets") as outlets:
            await outlets.call("webhook")  # Until they answer, they may take a port that was picked for a server.
            try:
                async for line in ROWS[name](outlets, sizes):
                    print(line, flush=True)
            except Exception as error:  # The other rows are still worth having.
                traceback.print_exc()
                print(Line(name, "", f"not measured: {error}", reached=False), flush=True)
                status = 1
    print(f"\nIt took {(time.monotonic() - started) / 60:.1f} minutes.")
    return status


def main() -> int:
    parser = argparse.ArgumentParser(prog="make bench", description=__doc__)
    parser.add_argument("rows", nargs="*", metavar="ROW", help=f"any of {', '.join(ROWS)}; by default all")
    parser.add_argument("--smoke", action="store_true", help="with very small sizes, only to see that the rows run")
    given = parser.parse_args()
    names = given.rows
    if unknown := [name for name in names if name not in ROWS]:
        parser.error(f"there is no row {unknown[0]!r}. The rows are {', '.join(ROWS)}")
    return asyncio.run(measure(names or list(ROWS), SMOKE if given.smoke else FULL))


if __name__ == "__main__":
    sys.exit(main())
