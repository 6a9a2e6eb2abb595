"""The cost of settle's pure core with its default trace: `python -m bench.settle_core`.

Times are this process's CPU time, so that other work on the machine counts for less, and each is a median.
"""

import asyncio
import gc
import platform
import resource
import statistics
import sys
import time

from settle import Attempt, Revision, Settled, Settler

RESOURCES = 1_000


async def cycle(settler: Settler, times: int) -> None:
    for number in range(times):
        revision = settler.receive({"question": number})
        execution = settler.associate(revision, required=True)
        settlement = settler.settle(revision)
        execution.submit(number)
        assert isinstance(await settlement, Settled)


def cpu_seconds_for(cycles: int) -> float:
    started = time.process_time()
    asyncio.run(cycle(Settler(), cycles))
    return time.process_time() - started


def cycles_a_second(times: int = 50_000) -> float:
    return times / statistics.median(cpu_seconds_for(times) for _ in range(5))


def receive_milliseconds(changed: int) -> float:
    """Every resource reads a field of its own and has a result. Each `receive` changes `changed` of the fields."""
    settler, fields = Settler(), {f"field {number}": 0 for number in range(RESOURCES)}
    resources = [settler.resource(name, lambda given, name=name: given[name]) for name in fields]

    def compute_what_is_required(revision: Revision) -> int:
        attempts = [attempt for each in resources if isinstance(attempt := each.start(revision), Attempt)]
        for attempt in attempts:
            attempt.submit("done")
        return len(attempts)

    compute_what_is_required(settler.receive(fields))
    samples = []
    for turn in range(1, 102):
        fields |= dict.fromkeys(list(fields)[:changed], turn)
        started = time.process_time()
        revision = settler.receive(fields)
        samples.append(time.process_time() - started)
        assert compute_what_is_required(revision) == changed
    return statistics.median(samples) * 1_000


def live_blocks_over_a_million_cycles() -> list[int]:
    """The interpreter's allocated blocks after each 100,000, while a handle from the very start is still held."""
    settler, counts = Settler(), []
    straggler = settler.associate(settler.receive({"question": None}))
    for _ in range(10):
        asyncio.run(cycle(settler, 100_000))
        gc.collect()
        counts.append(sys.getallocatedblocks())
    straggler.submit("late")
    return counts


def peak_megabytes() -> float:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)


def main() -> None:
    print(f"Python {platform.python_version()} on {platform.machine()}; times are CPU time")
    print(f"receive, associate, submit and settle: {cycles_a_second():,.0f} cycles a second")
    before = peak_megabytes()
    blocks = live_blocks_over_a_million_cycles()
    print(f"peak memory: {before:.1f} MB before a million cycles, {peak_megabytes():.1f} MB after")
    print(f"live blocks: {blocks[0]:,} after 100,000 cycles, {blocks[-1]:,} after 1,000,000")
    for changed in (1, RESOURCES):
        print(f"receive with {RESOURCES:,} resources, {changed:,} changed: {receive_milliseconds(changed):.2f} ms")


if __name__ == "__main__":
    main()
