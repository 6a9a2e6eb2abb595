"""The worker processes of one trial: starts them, hears their probes, signals them, and replaces the dead."""

import asyncio
import itertools
import os
import re
import signal
import sys
from collections import Counter
from contextlib import asynccontextmanager, contextmanager, suppress
from pathlib import Path

CHECKOUT = Path(__file__).parent.parent.parent
_DOMAIN = re.compile(r"\be\d{4,}\b")
_NOT_INHERITED = re.compile(r"TEMPORAL_.*|NIGHTDESK_.*|OTEL_.*|.*_proxy", re.IGNORECASE)
_LAST_WORDS_SECONDS = 0.2


class Worker:
    def __init__(self, name, process):
        self.name, self.process = name, process
        self.ready = self.killed = False
        self.activities = Counter()
        self._freezes = 0

    @property
    def awake(self):
        return self.ready and not self.killed and not self._freezes and self.process.returncode is None

    def kill(self):
        self.killed = True
        self._signal(signal.SIGKILL)

    @contextmanager
    def frozen(self):
        self._freezes += 1
        self._signal(signal.SIGSTOP)
        try:
            yield
        finally:
            self._freezes -= 1
            if not self._freezes:
                self._signal(signal.SIGCONT)

    def go_on(self):
        """The answer to a probe that is about to send."""
        if not self.process.stdin.is_closing():
            self.process.stdin.write(b".")

    async def interrupted(self):
        """The editions whose activities a signal has just caught. Its probe's last lines may still be in the pipe."""
        await asyncio.sleep(_LAST_WORDS_SECONDS)
        return set(+self.activities)

    def _signal(self, number):
        # Not send_signal, which may reap the child behind asyncio's back.
        if self.process.returncode is None:
            with suppress(ProcessLookupError):
                os.kill(self.process.pid, number)


class Fleet:
    def __init__(self, module, settings, cases, folder, note, patience):
        self._patience = patience
        self._module, self._cases, self._folder, self._note = module, cases, folder, note
        self._settings = {
            name: os.environ[name] for name in os.environ if not _NOT_INHERITED.fullmatch(name)
        } | settings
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
                async for line in worker.process.stdout:
                    self._hear(worker, *line.decode().split())
                await worker.process.wait()
                self.crashes += worker.ready and not worker.killed
                self._note(None, f"{worker.name} ended with status {worker.process.returncode}")
            finally:
                worker.kill()
                worker.process.stdin.close()
                async with self._patience.waiting_for(f"{worker.name} to die"):
                    await worker.process.wait()
            if not worker.ready:
                await asyncio.sleep(1)  # It found Temporal or the database away.

    async def _start(self):
        name = f"worker-{next(self._numbers)}"
        with (self._folder / f"{name}.log").open("wb") as log:
            process = await asyncio.create_subprocess_exec(
                *(sys.executable, "-m", self._module),
                stdin=asyncio.subprocess.PIPE,
                stdout=asyncio.subprocess.PIPE,
                stderr=log,
                cwd=CHECKOUT,
                env=self._settings,
                # If the driver is killed, the kernel hangs up on a frozen process in a group of its own.
                process_group=0,
            )
        self._note(None, f"{name} starts as process {process.pid}")
        self.workers[name] = Worker(name, process)
        return self.workers[name]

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
