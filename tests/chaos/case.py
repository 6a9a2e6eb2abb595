"""One edition or script while it is in flight: its sites, its dossier, and the moments that its faults wait for."""

import asyncio
from collections import Counter, defaultdict
from contextlib import suppress

from briefing.ids import Edition
from tests.chaos.plans import target_of
from tests.chaos.product.evidence import Dossier, Send
from tests.chaos.product.sites import open_site

_LOOK_AGAIN_SECONDS = 1
_LOOK_AT_MOST_EVERY = 0.3


class Missed(Exception):
    """The case was over before the moment came."""


class Case:
    def __init__(self, plan, desk, day, home):
        self.plan, self.desk, self.domain, self.edition = plan, desk, plan.domain, Edition(domain=plan.domain, day=day)
        self.sites = {name: open_site(name, home / name / plan.domain, day) for name in plan.sites}
        arrivals = {name: site.arrivals for name, site in self.sites.items()}
        self.dossier = Dossier(plan.domain, arrivals, is_script=plan.is_script)
        self.change_of_source = lambda story: story
        """What its outlet now shows in place of a story, if anything."""
        self.activities_begun = Counter()
        self.senders, self.versions = {}, {}
        """The worker that last began a send to each target, and the version of each delivery's key."""
        self.story = None
        """The task in which the editor does what the plan says."""
        self.restored, self.settled = asyncio.Event(), asyncio.Event()
        """It is settled when the editor has done all that it meant to, and has seen the outcome."""
        self._folders = {name: site for name, site in self.sites.items() if target_of(name) == "folder"}
        self._waiting, self._stirred = defaultdict(list), asyncio.Event()

    @property
    def phase(self):
        return "publishing" if self.dossier.approvals else "drafting"

    async def moment(self, *name):
        if self.settled.is_set():
            raise Missed
        self._waiting[name].append(future := asyncio.get_running_loop().create_future())
        return await future

    def offer(self, thing, *name):
        """Hands `thing` to one fault that waits for this moment. False if none does."""
        while self._waiting[name]:
            if not (future := self._waiting[name].pop(0)).done():
                future.set_result(thing)
                return True
        return False

    def offer_to_all(self, thing, *name):
        while self.offer(thing, *name):
            pass

    def activity_began(self, worker):
        self.activities_begun[self.phase] += 1
        self.offer_to_all(worker, "activity")

    def activity_ended(self):
        self.read_folders()
        self._stirred.set()

    def send_began(self, worker, target, version, key, at):
        self.senders[target], self.versions[key] = worker, int(version)
        self.dossier.sends.append(Send(target, int(version), float(at)))
        if not self.offer(worker, "sending", target):
            worker.go_on()

    def read_folders(self):
        for folder in self._folders.values():
            folder.read()

    def inspect_folders(self):
        self.read_folders()
        self.dossier.half_written = {name: how for name, each in self._folders.items() if (how := each.disagreement())}

    async def until(self, check):
        while True:
            self._stirred.clear()
            if found := await check():
                return found
            await asyncio.sleep(_LOOK_AT_MOST_EVERY)
            with suppress(TimeoutError):
                async with asyncio.timeout(_LOOK_AGAIN_SECONDS):
                    await self._stirred.wait()

    def settle(self):
        self.settled.set()
        for futures in self._waiting.values():
            for future in futures:
                if not future.done():
                    future.set_exception(Missed())
