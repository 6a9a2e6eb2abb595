"""Runs CPU-heavy work in child processes, where a crash or a runaway costs that call alone.

The standard library's pool breaks for good when one child dies, and cannot stop a call. Pools built on
multiprocessing also import the main module, and with it the whole worker, into every child.
"""

import asyncio
import os
import pickle
import signal
import sys
from asyncio.subprocess import PIPE, Process
from collections.abc import Callable
from contextlib import suppress
from typing import Self, TypeVar, TypeVarTuple, cast

from activities.web import pool_child
from activities.web.pool_child import LENGTH, MAX_MEMORY_BYTES, OUT_OF_MEMORY, TAKEN, framed
from activities.web.response import refused, unavailable
from briefing.failure import StepError
from briefing.phrases import Phrase

Result = TypeVar("Result")
Args = TypeVarTuple("Args")


class ChildTraceback(Exception):
    """Where in the child an exception was raised: set as that exception's cause."""


class Pool:
    """Up to `size` children, one per core by default, each started when it is first needed."""

    def __init__(self, size: int | None = None) -> None:
        self._size = size or _cores()
        self._slots = asyncio.Semaphore(self._size)
        self._children: set[Process] = set()
        self._idle: list[Process] = []
        self._closed = False

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        self._closed = True
        for child in self._children:
            _kill(child)
        await asyncio.gather(*(child.wait() for child in self._children), return_exceptions=True)

    async def run(self, function: Callable[[*Args], Result], *args: *Args, seconds: float = 30) -> Result:
        """Calls a module-level function in a child, and in another if that one is killed.

        `seconds` leaves out queueing and the child's start.
        """
        if seconds <= 0:
            raise ValueError("seconds must be positive")
        call = framed((function, args, seconds))
        async with self._slots:
            try:
                answer = await self._ask(call, seconds)
            except StepError as loss:
                if not loss.failure.may_pass:
                    raise
                # The kernel kills a child when memory is short, which need not be this call's doing.
                answer = await self._ask(call, seconds)
        result, error, trace = pickle.loads(answer)
        if error is not None:
            raise error from ChildTraceback(trace)
        return cast(Result, result)

    async def _ask(self, call: bytes, seconds: float) -> bytes:
        self._check_open()
        was_idle = bool(self._idle)
        child = self._idle.pop() if was_idle else await self._start()
        assert child.stdin is not None
        assert child.stdout is not None
        taken = False
        try:
            child.stdin.write(call)
            await child.stdin.drain()
            taken = await child.stdout.readexactly(len(TAKEN)) == TAKEN
            answer = await child.stdout.readexactly(*LENGTH.unpack(await child.stdout.readexactly(LENGTH.size)))
        except (asyncio.IncompleteReadError, ConnectionError):
            status = await self._reap(child)
            self._check_open()  # Work that was stopped by closing is not at fault.
            if was_idle and not taken:
                return await self._ask(call, seconds)
            raise _loss(status, seconds) from None
        except asyncio.CancelledError:
            _kill(child)
            await self._reap(child)
            raise
        self._idle.append(child)
        return answer

    async def _start(self) -> Process:
        child = await asyncio.create_subprocess_exec(
            # Children share the editor's terminal, and trafilatura prints a warning whenever it is imported.
            *(sys.executable, "-P", "-W", "ignore", "-m", pool_child.__name__),
            stdin=PIPE,
            stdout=PIPE,
            # OpenBLAS sets memory aside for each core, which would count against the child's limit.
            env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path), "OPENBLAS_NUM_THREADS": "1"},
            start_new_session=True,  # Ctrl-C is for the worker, which then closes the pool.
        )
        self._children.add(child)
        if self._closed:
            _kill(child)
        return child

    async def _reap(self, child: Process) -> int:
        await child.communicate()
        self._children.remove(child)
        return await child.wait()

    def _check_open(self) -> None:
        if self._closed:
            raise RuntimeError("the pool is closed")


def _kill(child: Process) -> None:
    # `Process.kill` polls first, which can take the exit status from under asyncio and make it log a warning.
    if child.returncode is None:
        with suppress(ProcessLookupError):
            os.kill(child.pid, signal.SIGKILL)


def _loss(status: int, seconds: float) -> StepError:
    if status == -signal.SIGALRM:
        return refused(Phrase("processing it took more than {seconds:g} seconds", seconds))
    if status == OUT_OF_MEMORY:
        return refused(Phrase("processing it took more than {most} GiB of memory", MAX_MEMORY_BYTES // 2**30))
    how = signal.strsignal(-status) if status < 0 else Phrase("exit status {status}", status)
    return unavailable(Phrase("the process that was working on it died ({how})", how))


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
