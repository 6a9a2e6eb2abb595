"""Nightdesk as the person behind a script uses it."""

import asyncio
from contextlib import suppress

from sqlalchemy import select

from kernel.errors import Conflict, Late, NotFound
from kernel.messages import Undo, undo_workflow_id, workflow_id
from nightdesk.kernel._catalogue import Catalogue
from nightdesk.kernel._runs import Runs
from settle.effects import Status
from settle.sql.tables import effects
from store.kernel import publications, runs
from store.reports import scripts
from tests.chaos.product import script
from tests.chaos.product.desk import Draft, Refused, patiently, signal
from tests.chaos.product.evidence import NOTHING, Question, text_of


class Scripts:
    activities = {"drafting": 4, "publishing": 8}

    def __init__(self, client, wire, database):
        self._client, self._wire, self._database = client, wire, database
        self._runs = Runs(client, database, Catalogue([script]))

    async def start(self, case):
        context = {"url": self._wire.url(case.domain, ""), "look_ups": sorted(case.plan.look_ups)}
        while True:
            with suppress(Conflict):  # All is paused, or an earlier try has started it.
                await patiently(self._runs.start, script.notices, case.plan.targets, id=case.domain, context=context)
            with suppress(NotFound):
                return await self._state(case)
            await asyncio.sleep(0.5)

    async def draft(self, case):
        return (await self._state(case))[1]

    async def approve(self, case, draft, *, by_signal, at=None):
        if by_signal:
            await signal(self._client, self.workflow_id(case), "answer", {"token": draft.token, "answer": "send"})
        else:
            await self.answer(draft, "send")

    async def answer(self, draft, answer):
        try:
            await patiently(self._runs.answer, draft.token, answer)
        except (Conflict, Late) as refusal:
            raise Refused(refusal) from None

    async def has_ended(self, case):
        return (await self._state(case))[0].status.ended

    async def undo(self, case, back_to):
        with suppress(Late):
            await patiently(self._runs.cancel, case.domain)

    async def is_at_rest(self, case):
        """It is over and undone, or it waits for a person: about a send, or about a text that is new."""
        run, draft = await self._state(case)
        asks = draft and text_of(draft.topics) not in {each.text for each in case.dossier.approvals}
        return asks or bool(case.dossier.waiting) or (run.status.ended and run.undo in (None, Undo.UNDONE))

    async def questions(self, case):
        def ask(tx):
            runs.lock(tx, case.domain)
            stuck = (effect for scope in scopes for effect in publications.ledger_of(tx, scope).questions())
            return {Question(effect.target, effect.version): True for effect in stuck}

        its = effects.c.scope.startswith(f"{self.workflow_id(case)}/")
        troubled = select(effects.c.scope).where(its, effects.c.status.in_((Status.UNKNOWN, Status.FAILED)))
        scopes = await patiently(self._database.read, lambda tx: set(tx.db.scalars(troubled)))
        return await patiently(self._database.write, ask) if scopes else {}

    async def account(self, case):
        return (await patiently(self._runs.show, case.domain)).model_dump(mode="json")

    def workflow_id(self, case):
        return workflow_id(case.domain)

    def publisher_id(self, case, target):
        is_undoing = case.dossier.approvals[-1].text == NOTHING
        return undo_workflow_id(case.domain) if is_undoing else self.workflow_id(case)

    async def _state(self, case):
        """The run, and the draft that it asks about. Its whole report would cost too much to poll."""

        def state(tx):
            drafts = (
                Draft(row.token, scripts.question(tx, row).about) for row in scripts.asking(tx, None, case.domain)
            )
            return runs.find(tx, case.domain), next(drafts, None)

        return await patiently(self._database.read, state)
