"""The faults of processes, servers and the network. Each waits for its moment, and counts only if it hit live work.

The faults that are a person's acts on one case are in `editor`, and a restore is in `restore`.
"""

import asyncio
from contextlib import asynccontextmanager, suppress

from temporalio.service import RPCError

from tests.chaos.case import Missed
from tests.chaos.plans import AIMED_AT_A_SEND, Fault
from tests.chaos.product.desk import patiently, timeout_seconds

# Longer than a claim (the site's timeout and 5 s), and than the 10 s after which Temporal gives up on a worker.
_PAST_THE_DEADLINE = 12
_LONGEST_FREEZE = 20
_LONGEST_DELAY = 45
_LONGEST_OUTAGE = 30
# Past a claim, a timer and a later round. A wait that begins during a step can last as much longer.
_STEP_SECONDS = 10, 90


class Strike:
    def __init__(self, trial, case, fault):
        self._trial, self._case, self.fault = trial, case, fault
        self._target, self._dice = case.plan.faults[fault], case.plan.dice(fault)

    async def run(self):
        with suppress(Missed):
            if (
                self.fault in AIMED_AT_A_SEND
                and Fault.WITHDRAWAL in self._case.plan.faults
                and self._dice.random() < 0.3
            ):
                await self._case.moment("withdrawal")
            await getattr(self, self.fault.name.lower())()

    async def kill(self):
        while True:
            worker = await self._busy_worker()
            worker.kill()
            if self._fired(await worker.interrupted(), worker.name):
                return

    async def freeze(self):
        while True:
            worker = await self._busy_worker()
            with worker.frozen():
                if self._fired(await worker.interrupted(), worker.name):
                    await asyncio.sleep(self._dice.uniform(1, _PAST_THE_DEADLINE + 2))
                    return

    async def kill_after_commit(self):
        request, sender = await self._request_of_a_live_sender()
        await request.deliver()
        sender.kill()
        self._fired(await sender.interrupted(), f"{sender.name}, {self._target}")
        request.hang_up()

    async def freeze_before_request(self):
        sender = await self._case.moment("sending", self._target)
        with sender.frozen():
            sender.go_on()
            if not sender.killed:
                self._fired(await sender.interrupted(), f"{sender.name}, {self._target}")
                await self._until_overtaken(_LONGEST_FREEZE)

    async def freeze_during_request(self):
        request, sender = await self._request_of_a_live_sender()
        with sender.frozen():
            self._fired(await sender.interrupted(), f"{sender.name}, {self._target}")
            await self._until_overtaken(_LONGEST_FREEZE)
            await request.let_through()

    async def lost_request(self):
        """Up to a whole round of sends."""
        losses = self._dice.choice([1, 1, 2, 3])
        (await self._request()).hang_up()
        self._fired_here()
        for _ in range(losses - 1):
            (await self._request()).hang_up()

    async def late_request(self):
        request = await self._request()
        self._fired_here()
        await self._until_overtaken(_LONGEST_DELAY)
        await request.let_through()

    async def lost_reply(self):
        request = await self._request()
        await request.deliver()
        request.hang_up()
        self._fired_here()

    async def late_reply(self):
        request = await self._request()
        answer = await request.deliver()
        self._fired_here()
        await asyncio.sleep(self._dice.uniform(timeout_seconds(self._target) + 1, _PAST_THE_DEADLINE))
        request.reply(answer)

    async def temporal_restart(self):
        temporal = self._trial.temporal
        await self._busy_worker(lambda: temporal.up)
        busy = self._trial.fleet.busy_with()
        temporal.kill()
        self._fired(busy)
        await asyncio.sleep(self._dice.uniform(0, 2))
        await temporal.start()

    async def lost_database(self):
        """Lasts until some activity has failed of it."""
        trial = self._trial
        async with self._in_turn(), trial.outage():
            trial.fleet.met_outage.clear()
            await asyncio.sleep(self._dice.uniform(0.5, 3))
            with suppress(TimeoutError):
                async with asyncio.timeout(_LONGEST_OUTAGE):
                    while not trial.fleet.met_outage:  # noqa: ASYNC110
                        await asyncio.sleep(0.1)
            self._fired(set(trial.fleet.met_outage))

    async def reset_edition(self):
        await self._busy_worker()
        while not await self._reset(self._case.desk.workflow_id(self._case)):
            await self._case.moment("activity")

    async def reset_publisher(self):
        """With a request on its way, which arrives before or after the reset."""
        request = await self._request()
        answer = self._dice.random() < 0.5 and await request.deliver()
        await self._reset(self._case.desk.publisher_id(self._case, self._target))
        await asyncio.sleep(self._dice.uniform(0, 1))
        request.reply(answer or await request.deliver())

    async def repeated_trigger(self):
        """Once while the edition is being made, and again when it is over."""
        desk = self._case.desk
        await self._busy_worker()
        await desk.trigger(self._case, scheduled=self._dice.random() < 0.5)
        self._fired({self._case.domain})
        await self._case.settled.wait()
        await desk.trigger(self._case, scheduled=self._dice.random() < 0.5)

    async def pause(self):
        """Half of the time with the approval, when there is most to hold back."""
        await (self._case.moment("approval") if self._dice.random() < 0.5 else self._busy_worker())
        await self._pause("domain", self._case)

    async def pause_all(self):
        async with self._in_turn():
            await self._pause(self._dice.choice(["all", "publish"]))

    async def clock_step(self):
        """Forwards or back, and some seconds later to the right time."""
        trial, seconds = self._trial, self._dice.choice([-1, 1]) * self._dice.uniform(*_STEP_SECONDS)
        async with self._in_turn():
            self._fired(trial.fleet.busy_with(), f"of {seconds:+.0f} s")
            trial.set_clock_ahead(seconds)
            await asyncio.sleep(self._dice.uniform(2, 10))
            trial.set_clock_ahead(0)

    async def _pause(self, kind, case=None):
        trial, acts, domain = self._trial, self._trial.editions.acts, case.domain if case else ""
        await patiently(acts.pause, kind, domain, None)
        with trial.stopped(case):
            self._fired({self._case.domain} | (set() if case else trial.fleet.busy_with()), kind)
            await asyncio.sleep(self._dice.uniform(3, 10))
        await patiently(acts.resume, kind, domain)
        trial.note(domain, "is resumed")

    @asynccontextmanager
    async def _in_turn(self):
        """A trial has one fault of this kind at a time."""
        turn = self._trial.turns[self.fault]
        await self._busy_worker(lambda: not turn.locked())
        async with turn:
            yield

    async def _busy_worker(self, possible=lambda: True):
        """A worker that is somewhere inside one of the edition's activities, chosen at random."""
        case, phase = self._case, self._dice.choice(["drafting", "publishing"])
        nth = self._dice.randint(1, self._case.desk.activities[phase])
        into_it = self._dice.uniform(0, 0.03)
        while True:
            worker = await case.moment("activity")
            if case.activities_begun[phase] >= nth or (phase, case.phase) == ("drafting", "publishing"):
                await asyncio.sleep(into_it)
                if worker.awake and worker.activities[case.domain] and possible():
                    return worker
                into_it = 0

    async def _request(self):
        return await self._case.moment("request", self._target)

    async def _request_of_a_live_sender(self):
        while True:
            request = await self._request()
            sender = self._case.senders[self._target]
            if sender.awake and sender.activities[self._case.domain]:
                return request, sender
            await request.let_through()

    async def _until_overtaken(self, longest):
        """The worst time for a stale send is when everyone else has finished with the edition."""
        with suppress(TimeoutError):
            async with asyncio.timeout(longest):
                await asyncio.sleep(_PAST_THE_DEADLINE)
                await self._case.settled.wait()

    async def _reset(self, workflow_id):
        with suppress(RPCError):  # Temporal is away, or the workflow has moved on.
            if await self._trial.temporal.reset_if_running(workflow_id, self._dice):
                return self._fired({self._case.domain}, workflow_id)
        return False

    def _fired_here(self):
        self._fired({self._case.domain}, self._target)

    def _fired(self, domains, detail=""):
        self._trial.fired(self.fault, domains, detail)
        return bool(domains)


def strikes(trial, case):
    return [Strike(trial, case, fault) for fault in case.plan.faults if hasattr(Strike, fault.name.lower())]
