"""Takes one edition from its trigger to its readers, and notes each text that it approves."""

import asyncio
import time
from contextlib import suppress

from tests.chaos.plans import Fault
from tests.chaos.product.desk import Refused
from tests.chaos.product.evidence import NOTHING, Approval, text_of


class Editor:
    def __init__(self, trial, case):
        self._trial, self._desk, self._case, self._dossier = trial, trial.desk, case, case.dossier
        self._faults, self._dice = case.plan.faults, case.plan.dice("editor")
        self._seen, self._awaited, self._deadline = [], "the start", None
        self._unconfirmed = False
        """The newest approval went as a signal, and may not have been heard yet."""

    async def work(self):
        try:
            async with asyncio.timeout(self._trial.options.patience) as self._deadline:
                await self._publish_and_amend()
        except TimeoutError:
            self._dossier.stalled = f"the editor gave up waiting for {self._awaited}"
        except Refused as refusal:
            self._dossier.stalled = f"the editor was refused: {refusal}"

    async def outcome(self):
        """Until the pipeline has nothing left to do. Whether it has done enough is for the judge."""
        self._awaited = "the deliveries to end"
        await self._until(lambda: self._desk.is_at_rest(self._case))

    async def _publish_and_amend(self):
        await self._desk.start(self._case)
        draft = await self._next_draft()
        if Fault.RACING_CORRECTION in self._faults:
            await self._race(draft)
            draft = await self._next_draft()
        await self._approve(draft)
        if self._faults.keys() & {Fault.LATER_CORRECTION, Fault.ROLLBACK}:
            first = await self._publication()
            await self._correct(draft)
            self._fired(Fault.LATER_CORRECTION)
            await self._approve(await self._next_draft())
            if Fault.ROLLBACK in self._faults:
                await self._undo(Fault.ROLLBACK, first.text, first.version)
        if Fault.WITHDRAWAL in self._faults:
            await self._undo(Fault.WITHDRAWAL, NOTHING, None)
        await self.outcome()

    async def _next_draft(self):
        async def new_draft():
            draft = await self._desk.draft(self._case)
            return draft not in self._seen and draft

        self._awaited = f"draft {len(self._seen) + 1}"
        draft = await self._until(new_draft)
        if self._seen and Fault.REPEATED_APPROVAL in self._faults:
            await self._approve_unmeant(self._seen[-1], by_signal=True)
            await asyncio.sleep(1)  # Time for the old approval to let the new text out, if it can.
        self._seen.append(draft)
        return draft

    async def _approve(self, draft):
        by_signal = self._unconfirmed = self._dice.random() < 0.5
        self._note(f"approves {draft.token[:16]} by {'signal' if by_signal else 'command'}")
        self._dossier.approvals.append(Approval(text_of(draft.topics), time.monotonic()))
        try:
            await self._desk.approve(self._case, draft, by_signal=by_signal)
        except Refused:
            self._dossier.approvals.pop()
            raise
        if Fault.REPEATED_APPROVAL in self._faults:
            await self._repeat_approval(draft)

    async def _repeat_approval(self, draft):
        await asyncio.sleep(self._dice.uniform(0, 0.5))
        live = not await self._desk.has_ended(self._case)
        for by_signal in (True, False):
            await self._approve_unmeant(draft, by_signal=by_signal)
        if live:
            self._fired(Fault.REPEATED_APPROVAL)

    async def _approve_unmeant(self, draft, *, by_signal):
        """A repeated or a stale approval. It is not noted, because it must allow nothing."""
        self._note(f"sends a spent approval of {draft.token[:16]}")
        with suppress(Refused):
            await self._desk.approve(self._case, draft, by_signal=by_signal)

    async def _race(self, draft):
        lead = self._dice.choice([None, 0, self._dice.uniform(0, 0.3), self._dice.uniform(0, 1.5)])

        async def approval():
            with suppress(Refused):
                await self._approve(draft)

        async def correction():
            await asyncio.sleep(lead)
            return await self._correct(draft)

        if lead is None:
            live = await self._correct(draft)
            await self._approve_unmeant(draft, by_signal=self._dice.random() < 0.5)
        else:
            _, live = await asyncio.gather(approval(), correction())
        if live:
            self._fired(Fault.RACING_CORRECTION)

    async def _correct(self, draft):
        url = draft.topics[-1]["urls"][0]
        self._note(f"drops {url}")
        return await self._desk.correct(self._case, url)

    async def _undo(self, fault, text, back_to):
        """Races the sends of the version that it undoes."""
        if self._unconfirmed:
            await self._publication()
        else:
            await asyncio.sleep(self._dice.uniform(0, 2))
        self._note(f"rolls back to version {back_to}" if back_to else "withdraws it")
        self._unconfirmed = False
        self._dossier.approvals.append(Approval(text, time.monotonic()))
        await self._desk.undo(self._case, back_to)
        self._fired(fault)

    async def _publication(self):
        """The newest approval's first arrival. Usually the other sites are then still waiting for it."""

        async def anywhere():
            newest = self._dossier.approvals[-1]
            arrivals = (arrival for site in self._dossier.arrivals.values() for arrival in site)
            return next((each for each in arrivals if each.text == newest.text), None)

        self._awaited = "any site to show the approved text"
        arrival = await self._until(anywhere)
        if self._dice.random() < 0.3:
            await self.outcome()
        return arrival

    async def _until(self, check):
        if self._deadline:
            self._deadline.reschedule(asyncio.get_running_loop().time() + self._trial.options.patience)
        return await self._case.until(check)

    def _fired(self, fault):
        self._trial.fired(fault, {self._case.domain})

    def _note(self, what):
        self._awaited = f"the desk to take this act: {what}"
        self._trial.note(self._case.domain, f"the editor {what}")
