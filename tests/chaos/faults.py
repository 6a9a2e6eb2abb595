"""The faults of processes, servers and the network. Each waits for its moment, and counts only if it hit live work.

The faults that are a person's acts are in `editor`.
"""

import asyncio
from contextlib import suppress

from temporalio.service import RPCError

from tests.chaos.case import Missed
from tests.chaos.plans import Fault
from tests.chaos.product.desk import TIMEOUT_SECONDS

# Longer than a claim (the site's timeout and 5 s), and than the 10 s after which Temporal gives up on a worker.
_PAST_THE_DEADLINE = 12
_LONGEST_FREEZE = 20
_LONGEST_DELAY = 45
_LONGEST_OUTAGE = 30


class Strike:
    def __init__(self, trial, case, fault):
        self._trial, self._case, self.fault = trial, case, fault
        self._site, self._dice = case.plan.faults[fault], case.plan.dice(fault)

    async def run(self):
        with suppress(Missed):
            await _STRIKES[self.fault](self)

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
        request.deliver()
        sender.kill()
        self._fired(await sender.interrupted(), f"{sender.name}, {self._site}")
        request.hang_up()

    async def freeze_before_request(self):
        sender = await self._case.moment("sending", self._site)
        with sender.frozen():
            sender.go_on()
            if not sender.killed:
                self._fired(await sender.interrupted(), f"{sender.name}, {self._site}")
                await self._until_overtaken(_LONGEST_FREEZE)

    async def freeze_during_request(self):
        request, sender = await self._request_of_a_live_sender()
        with sender.frozen():
            self._fired(await sender.interrupted(), f"{sender.name}, {self._site}")
            await self._until_overtaken(_LONGEST_FREEZE)
            request.reply(request.deliver())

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
        request.reply(request.deliver())

    async def lost_reply(self):
        request = await self._request()
        request.deliver()
        request.hang_up()
        self._fired_here()

    async def late_reply(self):
        request = await self._request()
        status = request.deliver()
        self._fired_here()
        await asyncio.sleep(self._dice.uniform(TIMEOUT_SECONDS + 1, _PAST_THE_DEADLINE))
        request.reply(status)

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
        await self._busy_worker(lambda: not trial.one_outage.locked())
        async with trial.one_outage, trial.outage():
            trial.fleet.met_outage.clear()
            await asyncio.sleep(self._dice.uniform(0.5, 3))
            with suppress(TimeoutError):
                async with asyncio.timeout(_LONGEST_OUTAGE):
                    while not trial.fleet.met_outage:  # noqa: ASYNC110
                        await asyncio.sleep(0.1)
            self._fired(set(trial.fleet.met_outage))

    async def reset_edition(self):
        await self._busy_worker()
        while not await self._reset(self._case.edition.id):
            await self._case.moment("activity")

    async def reset_publisher(self):
        """With a request on its way, which arrives before or after the reset."""
        request = await self._request()
        status = self._dice.random() < 0.5 and request.deliver()
        await self._reset(self._trial.desk.publisher_id(self._case, self._site))
        await asyncio.sleep(self._dice.uniform(0, 1))
        request.reply(status or request.deliver())

    async def repeated_trigger(self):
        """Once while the edition is being made, and again when it is over."""
        desk = self._trial.desk
        await self._busy_worker()
        await desk.trigger(self._case, scheduled=self._dice.random() < 0.5)
        self._fired({self._case.domain})
        await self._case.settled.wait()
        await desk.trigger(self._case, scheduled=self._dice.random() < 0.5)

    async def _busy_worker(self, possible=lambda: True):
        """A worker that is somewhere inside one of the edition's activities, chosen at random."""
        case, phase = self._case, self._dice.choice(["drafting", "publishing"])
        nth = self._dice.randint(1, self._trial.desk.activities[phase])
        into_it = self._dice.uniform(0, 0.03)
        while True:
            worker = await case.moment("activity")
            if case.activities_begun[phase] >= nth or (phase, case.phase) == ("drafting", "publishing"):
                await asyncio.sleep(into_it)
                if worker.awake and worker.activities[case.domain] and possible():
                    return worker
                into_it = 0

    async def _request(self):
        return await self._case.moment("request", self._site)

    async def _request_of_a_live_sender(self):
        while True:
            request = await self._request()
            sender = self._trial.fleet.workers[request.sender]
            if sender.awake and sender.activities[self._case.domain]:
                return request, sender
            request.reply(request.deliver())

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
        self._fired({self._case.domain}, self._site)

    def _fired(self, domains, detail=""):
        self._trial.fired(self.fault, domains, detail)
        return bool(domains)


_STRIKES = {
    Fault.KILL: Strike.kill,
    Fault.FREEZE: Strike.freeze,
    Fault.KILL_AFTER_COMMIT: Strike.kill_after_commit,
    Fault.FREEZE_BEFORE_REQUEST: Strike.freeze_before_request,
    Fault.FREEZE_DURING_REQUEST: Strike.freeze_during_request,
    Fault.LOST_REQUEST: Strike.lost_request,
    Fault.LATE_REQUEST: Strike.late_request,
    Fault.LOST_REPLY: Strike.lost_reply,
    Fault.LATE_REPLY: Strike.late_reply,
    Fault.TEMPORAL_RESTART: Strike.temporal_restart,
    Fault.LOST_DATABASE: Strike.lost_database,
    Fault.RESET_EDITION: Strike.reset_edition,
    Fault.RESET_PUBLISHER: Strike.reset_publisher,
    Fault.REPEATED_TRIGGER: Strike.repeated_trigger,
}


def strikes(trial, case):
    possible = _STRIKES.keys() - (set() if trial.outage else {Fault.LOST_DATABASE})
    return [Strike(trial, case, fault) for fault in case.plan.faults if fault in possible]
