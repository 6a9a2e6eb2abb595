"""One edition while it is in flight: its sites, its dossier, and the moments that its faults wait for."""

import asyncio
from collections import Counter, defaultdict
from contextlib import suppress

from briefing.ids import Edition
from tests.chaos.plans import GUARANTEES, WEBHOOKS
from tests.chaos.product.evidence import Dossier
from tests.chaos.product.sites import FolderReader, Receiver

_LOOK_AGAIN_SECONDS = 1
_LOOK_AT_MOST_EVERY = 0.2


class Missed(Exception):
    """The edition was over before the moment came."""


class Case:
    def __init__(self, plan, day, home):
        self.plan, self.domain, self.edition = plan, plan.domain, Edition(domain=plan.domain, day=day)
        self.receivers = {site: Receiver(GUARANTEES[site]) for site in WEBHOOKS}
        self.folder = FolderReader(home / "site" / plan.domain, day)
        arrivals = {site: each.arrivals for site, each in (self.receivers | {"folder": self.folder}).items()}
        self.dossier = Dossier(plan.domain, arrivals)
        self.activities_begun = Counter()
        self.settled = asyncio.Event()
        """Set when the editor has done all that it meant to, and has seen the outcome."""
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

    def activity_began(self, worker):
        self.activities_begun[self.phase] += 1
        while self.offer(worker, "activity"):
            pass

    def activity_ended(self):
        self.folder.read()
        self._stirred.set()

    def read_folder(self):
        self.folder.read()
        how = self.folder.disagreement()
        self.dossier.half_written = {"folder": how} if how else {}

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
