"""Nightdesk as its editor uses it: the acts behind the commands, and Temporal's client."""

import asyncio
import json
import shutil
import uuid
from contextlib import suppress
from datetime import timedelta

from temporalio.client import WorkflowFailureError

from activities import wake
from briefing.edition import Briefing
from briefing.messages import REVIEW_SIGNAL, TASK_QUEUE, TRIGGER_WORKFLOW, Recheck, Route, ScheduledDomain
from briefing.run.review import ReviewAnswer
from briefing.run.status import RunStatus
from nightdesk.acts.door import Acts
from nightdesk.temporal.connection import Connection
from nightdesk.temporal.waker import Waker
from settle.effects import UNRESOLVED
from settle.effects import Status as EffectStatus
from settle.sql import effects_in, find_effect
from store import rechecks, values
from store.access.act_log import Actor
from store.database import StoreUnavailable
from store.delivery.dead_letters import DELIVERY, listed
from store.reports.runs import report
from store.runs import find_run, lock_edition, newest_run
from tests.chaos.plans import GUARANTEES, WEBHOOKS, target_of
from tests.chaos.product.desk import Draft, Refused, patiently, signal, timeout_seconds
from tests.chaos.product.evidence import NOTHING, Question, text_of

_EDITOR = Actor(by="editor", via="command")


class _Insistent(Waker):
    """A command would leave a lost wake to the sweeper, and the case would take a minute longer."""

    async def wake(self, runs):
        while not (woken := await patiently(super().wake, runs)).heard:  # noqa: ASYNC110
            await asyncio.sleep(0.5)
        return woken


class Editions:
    activities = {"drafting": 13, "publishing": 10}
    """About how many an edition runs when nothing goes wrong."""

    def __init__(self, client, wire, timezone, workspace, database):
        self._client, self._wire, self._timezone = client, wire, timezone
        self._workspace, self._database = workspace, database
        self.acts = Acts(workspace, database, _Insistent(workspace, database, print, Connection(client, "")), _EDITOR)

    async def start(self, case):
        """Unless it has a run."""
        if not await patiently(self._database.read, newest_run, case.edition):
            self.write_policy(case, case.plan.targets)
            await self.trigger(case, scheduled=False)

    def write_policy(self, case, sites):
        targets = [self._target(case, site) for site in sites]
        sources = [self._wire.url(case.domain, "feed")]
        policy = {"timezone": self._timezone, "allow_private_hosts": True, "sources": sources, "targets": targets}
        path = self._workspace.policy_file(case.domain)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.with_name("draft").write_text(json.dumps(policy))
        path.with_name("draft").replace(path)

    def retire(self, case):
        """Or every sweep would have to see to each domain that the trial has ever had."""
        shutil.rmtree(self._workspace.policy_file(case.domain).parent)

    async def trigger(self, case, *, scheduled):
        if scheduled:
            schedule = ScheduledDomain(domain=case.domain, timezone=self._timezone)
            with suppress(WorkflowFailureError):  # Faults have used up its attempts.
                await patiently(
                    lambda: self._client.execute_workflow(
                        TRIGGER_WORKFLOW, schedule, id=f"trigger/{case.domain}-{uuid.uuid4()}", task_queue=TASK_QUEUE
                    )
                )
        else:
            await patiently(self.acts.start, case.domain, case.edition.day)

    async def draft(self, case):
        if (await self._run(case)).status is not RunStatus.WAITING_FOR_HUMAN:
            return None
        shown = await self._show(case)
        return shown.review and Draft(shown.review.token, _plain(shown.topics))

    def time_in(self, seconds):
        return (self._database.clock() + timedelta(seconds=seconds)).isoformat()

    async def approve(self, case, draft, *, by_signal, at=None):
        answer = ReviewAnswer(token=draft.token, action="approve", reviewer=_EDITOR.by, at=at)
        if by_signal:
            await signal(self._client, case.edition.id, REVIEW_SIGNAL, answer.model_dump(exclude_none=True))
        else:
            await self._act_once(case, self.acts.answer, answer)

    async def correct(self, case, url, *, reload_policy=False):
        """True if the change caught the run before it had ended."""
        before = await self._run(case)
        done = await patiently(self.acts.revise, before, drop=[url], reload_policy=reload_policy)
        if done.refusal:
            raise Refused(done.refusal.detail)
        return done.run.id == before.id

    async def recheck(self, case):
        """Until one has read every page that is quoted."""
        request = Recheck(domain=case.domain, pause_seconds=1)
        while True:
            with suppress(WorkflowFailureError):
                handle = await patiently(
                    lambda: wake.start_recheck(self._client, request, f"recheck/{case.domain}-{uuid.uuid4()}")
                )
                if (read := await patiently(handle.result)).pages and not (read.unread or read.refused):
                    return
            await asyncio.sleep(1)

    async def open_corrections(self, case):
        for finding in await patiently(self._database.read, rechecks.open_findings, [case.domain]):
            await patiently(self.acts.correct_finding, finding)

    async def has_ended(self, case):
        return (await self._run(case)).status.ended

    async def undo(self, case, back_to):
        """A rollback to that version, or with None a withdrawal."""
        await self._act_once(case, *((self.acts.roll_back, back_to) if back_to else (self.acts.withdraw,)))

    async def without_approval(self, case):
        """The text and number of a version that readers may have, and whose approval a restore has lost."""

        def standing(tx):
            for version in lock_edition(tx, case.edition).ledger.public_versions()[-1:]:
                if version.revoked:
                    return text_of(_plain(values.load(tx, version.digest, Briefing).topics)), version.number
            return None

        return await patiently(self._database.write, standing)

    async def is_at_rest(self, case):
        def state(tx):
            return find_run(tx, case.edition.id), effects_in(tx.db, case.edition.id)

        run, effects = await patiently(self._database.read, state)
        unfinished = {effect.target for effect in effects if effect.status in (EffectStatus.PLANNED, *UNRESOLVED)}
        drafted_again = run.status is RunStatus.WAITING_FOR_HUMAN and _was_withdrawn_unseen(case.dossier)
        return (run.status.ended or drafted_again) and unfinished <= {each.target for each in case.dossier.waiting}

    async def questions(self, case):
        """As `dlq list --all` has them: each with whether it is still open."""

        def letters(tx):
            about_sends = [each for each in listed(tx, case.domain, with_closed=True) if each.node == DELIVERY]
            effects = ((find_effect(tx.db, each.subject), each.outcome) for each in about_sends)
            return {Question(effect.target, effect.version): outcome is None for effect, outcome in effects}

        return await patiently(self._database.read, letters)

    async def account(self, case):
        """For whoever looks into a violation. The judge never sees it."""
        return (await self._show(case)).model_dump(mode="json")

    def workflow_id(self, case):
        return case.edition.id

    def publisher_id(self, case, target):
        return Route(edition=case.edition, target=target).workflow_id

    def _target(self, case, site):
        name, url = target_of(site), self._wire.url(case.domain, site)
        target = {"id": name, "kind": "webhook" if name in WEBHOOKS else name, "timeout_seconds": timeout_seconds(name)}
        if name == "folder":
            return target | {"path": site}
        if name == "mail":
            to = [self._wire.mailbox(case.domain, site)]
            return target | {
                "url": self._wire.smtp_url,
                "starttls": False,
                "sender": "desk@nightdesk.invalid",
                "to": to,
            }
        if name == "keyed":  # This receiver forgets no key.
            target["key_lifetime_seconds"] = 24 * 3600
        if name in case.plan.look_ups:
            target["lookup_url"] = f"{url}/{{key}}"
        return target | {"url": url, "guarantee": GUARANTEES[name]}

    async def _act_once(self, case, act, *args):
        run = await self._run(case)
        try:
            done = await act(run, *args)
        except StoreUnavailable:
            # It may have been committed all the same, so a refusal of the repeat says nothing.
            await patiently(act, run, *args)
        else:
            if done.refusal:
                raise Refused(done.refusal.detail)

    async def _run(self, case):
        return await patiently(self._database.read, find_run, case.edition.id)

    async def _show(self, case):
        return await patiently(self._database.read, lambda tx: report(tx, find_run(tx, case.edition.id)))


def _plain(topics):
    return [topic.model_dump(mode="json") for topic in topics]


def _was_withdrawn_unseen(dossier):
    """That only cancels the run. So a repeated trigger rightly starts another, whose draft nobody here will answer."""
    return [each.text for each in dossier.approvals[-1:]] == [NOTHING] and not any(dossier.arrivals.values())
