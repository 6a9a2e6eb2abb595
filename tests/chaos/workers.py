"""The worker processes of one trial: starts them, hears their probes, signals them, and replaces the dead."""

import asyncio
import itertools
import os
import re
import signal
from collections import Counter
from contextlib import asynccontextmanager, contextmanager, suppress

_DOMAIN = re.compile(r"\be\d{4,}\b")
_LAST_WORDS_SECONDS = 0.2


class Worker:
    def __init__(self, name, pid, output, input):
        self.name, self.pid, self.output, self.input = name, pid, output, input
        self.ready = self.killed = False
        self.activities = Counter()
        self._freezes = 0

    @property
    def awake(self):
        return self.ready and not self.killed and not self._freezes

    def kill(self):
        self.killed = True
        os.kill(self.pid, signal.SIGKILL)

    @contextmanager
    def frozen(self):
        self._freezes += 1
        os.kill(self.pid, signal.SIGSTOP)
        try:
            yield
        finally:
            self._freezes -= 1
            if not self._freezes:
                os.kill(self.pid, signal.SIGCONT)

    def go_on(self):
        """The answer to a probe that is about to send."""
        if not self.input.is_closing():
            self.input.write(b".")

    async def interrupted(self):
        """The editions whose activities a signal has just caught. Its probe's last lines may still be in the pipe."""
        await asyncio.sleep(_LAST_WORDS_SECONDS)
        return set(+self.activities)


class Fleet:
    def __init__(self, fork, cases, folder, note):
        """`fork` starts a worker, given its log."""
        self._fork, self._cases, self._folder, self._note = fork, cases, folder, note
        self._numbers = itertools.count(1)
        self.workers = {}
        self.crashes = 0
        """Workers that had started, and then ended without being killed."""
        self.met_outage = set()
        """The editions of which an activity has failed for want of the database, since this was last cleared."""

    @property
    def awake(self):
        return [worker for worker in self.workers.values() if worker.awake]

    def busy_with(self):
        return {domain for worker in self.awake for domain in +worker.activities}

    async def all_started(self, size):
        while len(self.awake) < size:  # noqa: ASYNC110
            await asyncio.sleep(0.1)

    @asynccontextmanager
    async def running(self, size):
        async with asyncio.TaskGroup() as tasks:
            keepers = [tasks.create_task(self._keep_one()) for _ in range(size)]
            yield self
            for keeper in keepers:
                keeper.cancel()

    async def _keep_one(self):
        while True:
            worker = await self._start()
            try:
                with suppress(ConnectionError):  # It died with input unread.
                    async for line in worker.output:
                        self._hear(worker, *line.decode().split())
                self.crashes += worker.ready and not worker.killed
                self._note(None, f"{worker.name} has ended")
            finally:
                worker.kill()
                worker.input.close()
            if not worker.ready:
                await asyncio.sleep(1)  # It found Temporal or the database away.

    async def _start(self):
        name = f"worker-{next(self._numbers)}"
        with (self._folder / f"{name}.log").open("wb") as log:
            worker = self.workers[name] = Worker(name, *await self._fork(log))
        self._note(None, f"{name} starts as process {worker.pid}")
        return worker

    def _hear(self, worker, event, subject="", detail="", *more):
        named = _DOMAIN.search(subject)
        case = named and self._cases[named[0]]
        if event == "ready":
            worker.ready = True
        elif event == "sending":
            self._note(case.domain, f"{worker.name} is about to send version {more[0]} to {detail}")
            case.send_began(worker, detail, *more)
        elif case and event == "began":
            worker.activities[case.domain] += 1
            case.activity_began(worker)
        elif case and event == "ended":
            worker.activities[case.domain] -= 1
            case.activity_ended()
            if detail != "done":
                self._note(case.domain, f"an activity of {subject} on {worker.name} ended with {detail}")
            if detail == "StoreUnavailable":
                self.met_outage.add(case.domain)
