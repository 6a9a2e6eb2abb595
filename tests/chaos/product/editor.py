"""Takes one case from its start to its readers, and notes each text that it approves."""

import asyncio
import logging
import time
from contextlib import suppress
from dataclasses import replace

from tests.chaos.plans import Fault, second_site, target_of
from tests.chaos.product.desk import Refused
from tests.chaos.product.evidence import NOTHING, Approval, as_mailed, text_of


def editor_of(trial, case):
    return (ScriptEditor if case.plan.is_script else EditionEditor)(trial, case)


class Editor:
    def __init__(self, trial, case):
        self._trial, self._desk, self._case, self._dossier = trial, case.desk, case, case.dossier
        self._faults, self._dice = case.plan.faults, case.plan.dice("editor")
        self._seen, self._awaited, self._deadline = [], "the start", None
        self._unconfirmed = False
        """The newest approval went as a signal, or waits for its time, so it may not be a version yet."""
        self._unused_site = second_site(moving) if (moving := self._faults.get(Fault.CHANGED_ADDRESS)) else None

    async def work(self):
        try:
            async with asyncio.timeout(self._trial.options.patience) as self._deadline:
                await self._work()
        except TimeoutError:
            self._dossier.stalled = f"the editor gave up waiting for {self._awaited}"
        except Refused as refusal:
            self._dossier.stalled = f"the editor was refused: {refusal}"
        except Exception as error:  # It fails the run, but must not cost the other cases.
            logging.exception("the editor of %s", self._case.domain)
            self._dossier.stalled = f"the editor met {error!r}"

    async def outcome(self):
        """Until the pipeline has nothing left to do. Whether it has done enough is for the judge."""
        await self._until("the deliveries to end", lambda: self._desk.is_at_rest(self._case))

    async def read_questions(self):
        questions = await self._desk.questions(self._case)
        for question in questions.keys() - self._dossier.asked.keys():
            self._dossier.asked[question] = time.monotonic()
            self._trial.note(self._case.domain, f"asks a person about version {question.version} at {question.target}")
        self._dossier.waiting = {question for question, is_open in questions.items() if is_open}

    async def _next_draft(self):
        async def new_draft():
            draft = await self._desk.draft(self._case)
            return draft not in self._seen and draft

        draft = await self._until(f"draft {len(self._seen) + 1}", new_draft)
        if self._seen and Fault.REPEATED_APPROVAL in self._faults:
            await self._approve_unmeant(self._seen[-1], by_signal=True)
            await asyncio.sleep(1)  # Time for the old approval to let the new text out, if it can.
        self._seen.append(draft)
        return draft

    async def _approve(self, draft, *, after=0):
        """To go out `after` so many seconds."""
        by_signal = self._dice.random() < 0.5
        self._unconfirmed = by_signal or after > 0
        self._note(f"approves {draft.token[:16]} by {'signal' if by_signal else 'command'}, to go in {after:.0f} s")
        approval = self._sign(text_of(draft.topics))
        approval.due, at = (time.monotonic() + after, self._desk.time_in(after)) if after else (0, None)
        try:
            await self._desk.approve(self._case, draft, by_signal=by_signal, at=at)
        except Refused:
            self._dossier.approvals.remove(approval)
            raise
        if not by_signal:
            approval.confirmed_at = time.monotonic()
        if Fault.REPEATED_APPROVAL in self._faults:
            await self._repeat_approval(draft)
        return approval

    def _sign(self, text):
        approval = Approval(text, time.monotonic(), not_for=None if text == NOTHING else self._unused_site)
        self._dossier.approvals.append(approval)
        self._case.offer_to_all(None, "withdrawal" if text == NOTHING else "approval")
        return approval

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
        at = self._desk.time_in(left) if (left := self._seconds_to_go()) > 0 else None  # It may overtake the first.
        with suppress(Refused):
            await self._desk.approve(self._case, draft, by_signal=by_signal, at=at)

    def _seconds_to_go(self):
        return max((each.due - time.monotonic() for each in self._dossier.approvals), default=0)

    async def _until(self, what, check):
        async def look():
            if self._dossier.approvals:
                await self.read_questions()
            return await check()

        self._awaited = what
        if self._deadline:
            self._deadline.reschedule(asyncio.get_running_loop().time() + self._trial.options.patience)
        return await self._case.until(look)

    def _fired(self, fault):
        self._trial.fired(fault, {self._case.domain})

    def _note(self, what):
        self._awaited = f"the desk to take this act: {what}"
        self._trial.note(self._case.domain, f"the editor {what}")


class ScriptEditor(Editor):
    async def _work(self):
        await self._desk.start(self._case)
        await self._approve(await self._next_draft())
        if Fault.LATER_CORRECTION in self._faults and (draft := await self._draft_unless_in_doubt()):
            await self._approve(draft)
            self._fired(Fault.LATER_CORRECTION)
        withdraws = Fault.WITHDRAWAL in self._faults
        if withdraws and self._dice.random() < 0.5:
            await self._cancel()
        elif draft := await self._draft_unless_in_doubt():
            self._note(f"tells it to {'fail' if withdraws else 'stop'}")
            if withdraws:
                self._sign(NOTHING)
                self._fired(Fault.WITHDRAWAL)
            await self._desk.answer(draft, "fail" if withdraws else "stop")
        await self.outcome()

    async def _draft_unless_in_doubt(self):
        await self.outcome()
        return await self._desk.draft(self._case)

    async def _cancel(self):
        """Among its sends."""
        enough = len(self._dossier.sends) + self._dice.randint(1, len(self._case.sites))

        async def has_sent():
            return len(self._dossier.sends) >= enough or await self._desk.is_at_rest(self._case)

        await self._until("its sends", has_sent)
        self._note("cancels it")
        self._sign(NOTHING)
        await self._desk.undo(self._case, None)
        self._fired(Fault.WITHDRAWAL)


class EditionEditor(Editor):
    async def _work(self):
        if Fault.RESTORE not in self._faults:
            await self._publish_and_amend()
            return
        story = self._case.story = asyncio.create_task(self._publish_and_amend())
        await self._case.restored.wait()
        if not story.cancelled():
            story.result()
        await self._catch_up()

    async def _publish_and_amend(self):
        await self._desk.start(self._case)
        draft = await self._next_draft()
        if Fault.TIMED_APPROVAL in self._faults:
            draft = await self._approve_for_later(draft)
        else:
            for fault, race in (Fault.RACING_CORRECTION, self._race), (Fault.RACING_RECHECK, self._race_a_recheck):
                if fault in self._faults:
                    await race(draft)
                    draft = await self._next_draft()
            await self._approve(draft)
        if self._faults.keys() & {Fault.LATER_CORRECTION, Fault.ROLLBACK, Fault.CHANGED_ADDRESS}:
            first, version = self._dossier.approvals[-1].text, await self._publication()
            await (self._move(draft) if self._unused_site else self._correct(draft))
            self._fired(Fault.LATER_CORRECTION)
            await self._approve(await self._next_draft())
            if Fault.ROLLBACK in self._faults:
                await self._race_the_sends(Fault.ROLLBACK, first, version)
        if Fault.WITHDRAWAL in self._faults:
            await self._race_the_sends(Fault.WITHDRAWAL, NOTHING, None)
        await self.outcome()

    async def _approve_for_later(self, draft):
        """Half of the time a change comes while it waits. Returns the draft that is approved in the end."""
        seconds = self._dice.uniform(3, 10)
        approval = await self._approve(draft, after=seconds)
        if self._seconds_to_go() > 0:
            self._fired(Fault.TIMED_APPROVAL)
        if self._dice.random() < 0.5:
            return draft
        await asyncio.sleep(self._dice.uniform(0, seconds))
        await self._correct(draft)
        approval.changed_at = time.monotonic()
        draft = await self._next_draft()
        await asyncio.sleep(self._seconds_to_go() + 2)  # Time for the old approval to let its text out, if it can.
        await self._approve(draft, after=self._dice.uniform(1, 3))
        return draft

    async def _race(self, draft):
        lead = self._dice.choice([None, 0, self._dice.uniform(0, 0.3), self._dice.uniform(0, 1.5)])

        async def correction():
            await asyncio.sleep(lead)
            return await self._correct(draft)

        if lead is None:
            live = await self._correct(draft)
            await self._approve_unmeant(draft, by_signal=self._dice.random() < 0.5)
        else:
            _, live = await asyncio.gather(self._approve_if_in_time(draft), correction())
        if live:
            self._fired(Fault.RACING_CORRECTION)

    async def _race_a_recheck(self, draft):
        """The source rewords a sentence that the draft quotes, or takes the page down."""
        quote, is_gone = draft.topics[0]["sentences"][0]["quote"], self._dice.random() < 0.3

        def change(story):
            reworded = [each.replace(quote, quote.replace(" on ", " late on ", 1)) for each in story.paragraphs]
            return None if is_gone and reworded != story.paragraphs else replace(story, paragraphs=reworded)

        async def recheck():
            await self._desk.recheck(self._case)
            return time.monotonic()

        async def approval():
            if self._dice.random() < 0.7:
                await self._case.moment("reading")
                await asyncio.sleep(self._dice.uniform(0, 2.5 if is_gone else 0.5))
            return await self._approve_if_in_time(draft)

        self._note(f"asks for a recheck, as a page {'is gone' if is_gone else 'has changed'}")
        self._case.change_of_source = change
        approved, found_at = await asyncio.gather(approval(), recheck())
        if approved:
            approved.changed_at = found_at
        self._fired(Fault.RACING_RECHECK)
        await self._desk.open_corrections(self._case)

    async def _approve_if_in_time(self, draft):
        with suppress(Refused):
            return await self._approve(draft)

    async def _correct(self, draft, **options):
        url = draft.topics[-1]["urls"][0]
        self._note(f"drops {url}")
        return await self._desk.correct(self._case, url, **options)

    async def _move(self, draft):
        """Gives a target another address, and makes a correction by that policy."""
        new, self._unused_site = self._unused_site, target_of(self._unused_site)
        self._desk.write_policy(self._case, [site for site in self._case.sites if site != self._unused_site])
        self._note(f"changes the policy to {new}")
        await self._correct(draft, reload_policy=True)
        self._fired(Fault.CHANGED_ADDRESS)

    async def _race_the_sends(self, fault, text, back_to):
        """Of the version that it undoes. To roll back a move that has reached nobody only calls the move off."""
        if self._unconfirmed or (back_to and Fault.CHANGED_ADDRESS in self._faults):
            await self._publication()
        else:
            await asyncio.sleep(self._dice.uniform(0, 2))
        await self._undo(text, back_to)
        self._fired(fault)

    async def _undo(self, text, back_to):
        self._note(f"rolls back to version {back_to}" if back_to else "withdraws it")
        self._unconfirmed, approval = False, self._sign(text)
        await self._desk.undo(self._case, back_to)
        approval.confirmed_at = time.monotonic()

    async def _catch_up(self):
        """After a restore. It goes by what Nightdesk shows, and never by what a site lacks."""

        async def draft_or_rest():
            return await self._desk.draft(self._case) or await self._desk.is_at_rest(self._case)

        await self._desk.start(self._case)
        if (draft := await self._until("the restored run to come to rest", draft_or_rest)) is not True:
            again = await self._approve(draft)
            # To repeat an approval that was lost is no leave to send its text twice.
            for lost in [each for each in self._dossier.approvals if each.forgotten and each.text == again.text]:
                self._dossier.approvals.remove(lost)
                again.at = lost.at
            await self.outcome()
        if standing := await self._desk.without_approval(self._case):
            text, number = standing
            await self._undo(text, None if text == NOTHING else number)  # Its text may be lost too.
            await self.outcome()

    async def _publication(self):
        """The version of the newest approval, once it has arrived. Usually other sites are then still waiting."""

        async def anywhere():
            text = self._dossier.approvals[-1].text
            arrivals = (arrival for site in self._dossier.arrivals.values() for arrival in site)
            return next((each.version for each in arrivals if each.text in (text, as_mailed(text))), None)

        version = await self._until("any site to show the approved text", anywhere)
        if self._dice.random() < 0.3:
            await self.outcome()
        return version
