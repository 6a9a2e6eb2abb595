"""Clocks, memory and the lines of the table."""

import asyncio
import time
from collections.abc import AsyncIterator, Awaitable, Iterable, Mapping, Sequence
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass
from statistics import median

import psutil

MB = 1_000_000


@dataclass(frozen=True)
class Line:
    work: str
    against: str
    figure: str
    reach: str = ""
    reached: bool | None = None
    """None where there is only a figure to report."""

    def __str__(self) -> str:
        verdict = {True: "yes", False: "**no**", None: ""}[self.reached]
        return f"| {self.work} | {self.against} | {self.figure} | {self.reach} | {verdict} |"


HEADING = "| Work | Against | Measured | Reach | Reached |\n|---|---|---|---|---|"


def compared(work: str, against: str, ours: Sequence[float], theirs: Sequence[float], most: float | None) -> Line:
    """The ratio of the medians."""
    ratio = median(ours) / median(theirs)
    figure = f"**{ratio:.3g}**: {spread(ours)} against {spread(theirs)}"
    return Line(work, against, figure, *((f"at most {most:.3g}", ratio <= most) if most else ()))


def spread(seconds: Sequence[float]) -> str:
    between = f" ({min(seconds):.3g}–{max(seconds):.3g})" if len(seconds) > 1 else ""
    return f"{median(seconds):.3g} s{between}"


def profile(work: str, runs: Sequence[Mapping[str, float]], totals: Sequence[float]) -> Line:
    """The four slowest nodes, by their traces. What is between nodes is Temporal, each commit, and any delivery."""
    nodes = sorted(((median(run[name] for run in runs), name) for name in runs[0]), reverse=True)
    between = median(total - sum(run.values()) for run, total in zip(runs, totals, strict=True))
    slowest = ", ".join(f"`{name}` {seconds:.2f} s" for seconds, name in nodes[:4])
    rest = sum(seconds for seconds, _ in nodes[4:])
    return Line(
        f"{work}: where the time goes", "", f"{slowest}, other nodes {rest:.2f} s, between nodes {between:.2f} s"
    )


async def timed(work: Awaitable):
    started = time.perf_counter()
    result = await work
    return time.perf_counter() - started, result


def _with_children(pids: Iterable[int]) -> list[psutil.Process]:
    return [each for root in map(psutil.Process, pids) for each in (root, *root.children(recursive=True))]


def resident_bytes(*pids: int) -> int:
    """Of these processes and their descendants. Pages that they share count once for each."""
    total = 0
    for process in _with_children(pids):
        with suppress(psutil.NoSuchProcess):
            total += process.memory_info().rss
    return total


def cpu_seconds(*pids: int) -> float:
    total = 0.0
    for process in _with_children(pids):
        with suppress(psutil.NoSuchProcess):
            total += sum(process.cpu_times()[:4])  # Its own, and that of the children that have ended.
    return total


@asynccontextmanager
async def memory_samples(*pids: int) -> AsyncIterator[list[int]]:
    samples: list[int] = []

    async def sample() -> None:
        while True:
            samples.append(resident_bytes(*pids))
            await asyncio.sleep(0.25)

    sampling = asyncio.create_task(sample())
    try:
        yield samples
    finally:
        sampling.cancel()
