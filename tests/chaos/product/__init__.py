"""Nightdesk as its editor and its operator use it: the operations behind the commands, and Temporal's client."""

import json
import uuid

from temporalio.service import RPCError, RPCStatusCode

from activities import wake
from briefing.messages import REVIEW_SIGNAL, TASK_QUEUE, TRIGGER_WORKFLOW, Route, ScheduledDomain
from briefing.run.review import ReviewAnswer
from briefing.run.status import RunStatus
from nightdesk.acts import editions
from settle.effects import UNRESOLVED
from settle.effects import Status as EffectStatus
from settle.sql import effects_in, find_effect
from store.database import StoreUnavailable
from store.delivery import withdrawals
from store.delivery.dead_letters import DELIVERY, listed
from store.reports.runs import report
from store.runs import find_run, lock_edition
from tests.chaos.plans import GUARANTEES, WEBHOOKS
from tests.chaos.product.desk import TIMEOUT_SECONDS, Draft, Refused, patiently
from tests.chaos.product.evidence import NOTHING, Question

_EDITOR = "editor"


class Product:
    worker_module = "tests.chaos.product.worker"
    activities = {"drafting": 13, "publishing": 10}
    """About how many an edition runs when nothing goes wrong."""

    def __init__(self, client, wire, timezone, workspace, database):
        self._client, self._wire, self._timezone = client, wire, timezone
        self._workspace, self._database = workspace, database
        self._subjects = {}

    async def start(self, case):
        path = self._workspace.policy_file(case.domain)
        path.parent.mkdir(parents=True)
        path.with_name("draft").write_text(json.dumps(self._policy(case)))
        path.with_name("draft").replace(path)
        await self.trigger(case, scheduled=False)

    async def trigger(self, case, *, scheduled):
        if scheduled:
            schedule = ScheduledDomain(domain=case.domain, timezone=self._timezone)
            await patiently(
                lambda: self._client.start_workflow(
                    TRIGGER_WORKFLOW, schedule, id=f"trigger/{case.domain}-{uuid.uuid4()}", task_queue=TASK_QUEUE
                )
            )
        else:
            await patiently(self._database.write, editions.start, case.domain, case.edition.day)
            await self._wake(case)

    async def draft(self, case):
        if (await self._run(case)).status is not RunStatus.WAITING_FOR_HUMAN:
            return None
        shown = await self._show(case)
        return shown.review and Draft(shown.review.token, [topic.model_dump(mode="json") for topic in shown.topics])

    async def approve(self, case, draft, *, by_signal):
        answer = ReviewAnswer(token=draft.token, action="approve", reviewer=_EDITOR)
        if by_signal:
            await patiently(self._signal, case, answer)
            return
        await self._act_once(case, editions.answer, answer)
        await self._wake(case)

    async def correct(self, case, url):
        """True if the change caught the run before it had ended."""
        before = await self._run(case)
        run, refusal = await patiently(self._act, case, editions.revise, [url], [], None, _EDITOR)
        if refusal:
            raise Refused(refusal.detail)
        await self._wake(case)
        return run.id == before.id

    async def has_ended(self, case):
        return (await self._run(case)).status.ended

    async def undo(self, case, back_to):
        """A rollback to that version, or with None a withdrawal."""

        def undo(tx, run):
            desk = lock_edition(tx, run.edition)
            return withdrawals.roll_back(desk, back_to, _EDITOR) if back_to else withdrawals.withdraw(desk, _EDITOR)

        await self._act_once(case, undo)
        await self._wake(case)
        await patiently(wake.wake_publishers, self._client, self._database, case.edition)

    async def is_at_rest(self, case):
        def state(tx):
            return find_run(tx, case.edition.id), effects_in(tx.db, case.edition.id)

        run, effects = await patiently(self._database.read, state)
        unfinished = {effect.target for effect in effects if effect.status in (EffectStatus.PLANNED, *UNRESOLVED)}
        drafted_again = run.status is RunStatus.WAITING_FOR_HUMAN and _was_withdrawn_unseen(case.dossier)
        return (run.status.ended or drafted_again) and unfinished <= {
            question.site for question in case.dossier.waiting
        }

    async def questions(self):
        """As `dlq list --all` has them: each with its domain, and whether it is still open."""

        def letters(tx):
            about_sends = [each for each in listed(tx, None, with_closed=True) if each.node == DELIVERY]
            for key in {letter.subject for letter in about_sends} - self._subjects.keys():
                effect = find_effect(tx.db, key)
                self._subjects[key] = Question(effect.target, effect.version)
            return [(each.domain, self._subjects[each.subject], each.outcome is None) for each in about_sends]

        return await patiently(self._database.read, letters)

    async def account(self, case):
        """For whoever looks into a violation. The judge never sees it."""
        return (await self._show(case)).model_dump(mode="json")

    def publisher_id(self, case, site):
        return Route(edition=case.edition, target=site).workflow_id

    def _policy(self, case):
        targets = [{"id": "folder", "kind": "folder", "timeout_seconds": TIMEOUT_SECONDS}]
        for site in WEBHOOKS:
            url = self._wire.url(case.domain, site)
            hook = {"id": site, "kind": "webhook", "url": url, "guarantee": GUARANTEES[site]}
            if GUARANTEES[site] == "keyed":  # This receiver forgets no key.
                hook["key_lifetime_seconds"] = 24 * 3600
            look_up = {"lookup_url": f"{url}/{{key}}"} if site in case.plan.look_ups else {}
            targets.append(hook | look_up | {"timeout_seconds": TIMEOUT_SECONDS})
        sources = [self._wire.url(case.domain, "feed")]
        return {"timezone": self._timezone, "allow_private_hosts": True, "sources": sources, "targets": targets}

    async def _signal(self, case, answer):
        workflow = self._client.get_workflow_handle(case.edition.id)
        try:
            await workflow.signal(REVIEW_SIGNAL, answer.model_dump(exclude_none=True))
        except RPCError as error:
            if error.status is not RPCStatusCode.NOT_FOUND:
                raise
            # The workflow has closed. An earlier try may have reached it, so this is no refusal.

    async def _act_once(self, case, operation, *args):
        try:
            refusal = await self._act(case, operation, *args)
        except StoreUnavailable:
            # It may have been committed all the same, so a refusal of the repeat says nothing.
            await patiently(self._act, case, operation, *args)
        else:
            if refusal:
                raise Refused(refusal.detail)

    async def _act(self, case, operation, *args):
        return await self._database.write(lambda tx: operation(tx, find_run(tx, case.edition.id), *args))

    async def _run(self, case):
        return await patiently(self._database.read, find_run, case.edition.id)

    async def _show(self, case):
        return await patiently(self._database.read, lambda tx: report(tx, find_run(tx, case.edition.id)))

    async def _wake(self, case):
        await patiently(wake.wake_run, self._client, self._database, await self._run(case))


def _was_withdrawn_unseen(dossier):
    """That only cancels the run. So a repeated trigger rightly starts another, whose draft nobody here will answer."""
    return [each.text for each in dossier.approvals[-1:]] == [NOTHING] and not any(dossier.arrivals.values())
