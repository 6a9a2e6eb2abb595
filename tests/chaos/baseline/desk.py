"""The baseline as its editor uses it: signals and a query."""

from contextlib import suppress
from datetime import timedelta

from temporalio.client import WorkflowQueryFailedError
from temporalio.exceptions import WorkflowAlreadyStartedError

from tests.chaos.baseline.workflow import TASK_QUEUE, PlainEdition
from tests.chaos.plans import WEBHOOKS
from tests.chaos.product.desk import Draft, patiently

# A frozen worker never answers a query that it has taken.
_QUERY_TIMEOUT = timedelta(seconds=3)


class Baseline:
    activities = {"drafting": 1, "publishing": 4}

    def __init__(self, client, wire):
        self._client, self._wire = client, wire

    async def start(self, case):
        await self.trigger(case, scheduled=False)

    async def trigger(self, case, *, scheduled):
        sites = [(site, self._wire.url(case.domain, site)) for site in WEBHOOKS]
        job = {
            "domain": case.domain,
            "date": str(case.edition.day),
            "feed": self._wire.url(case.domain, "feed"),
            "sites": [*sites, ("folder", str(case.sites["folder"].record.parent))],
        }
        with suppress(WorkflowAlreadyStartedError):
            await patiently(
                self._client.start_workflow, PlainEdition.run, job, id=case.edition.id, task_queue=TASK_QUEUE
            )

    async def draft(self, case):
        draft = (await self.account(case)).get("draft")
        return draft and Draft(**draft)

    async def approve(self, case, draft, *, by_signal, at=None):
        await patiently(self._workflow(case).signal, PlainEdition.approve, draft.token)

    async def correct(self, case, url):
        live = not await self.has_ended(case)
        await patiently(self._workflow(case).signal, PlainEdition.drop, url)
        return live

    async def has_ended(self, case):
        return (await self.account(case)).get("idle")

    async def undo(self, case, back_to):
        await patiently(self._workflow(case).signal, PlainEdition.restore, back_to or 0)

    async def is_at_rest(self, case):
        return await self.has_ended(case)

    async def questions(self, case):
        return {}

    async def account(self, case):
        with suppress(WorkflowQueryFailedError):  # Just after a reset.
            return await patiently(self._workflow(case).query, PlainEdition.state, rpc_timeout=_QUERY_TIMEOUT)
        return {}

    def workflow_id(self, case):
        return case.edition.id

    def publisher_id(self, case, target):
        return case.edition.id

    def _workflow(self, case):
        return self._client.get_workflow_handle(case.edition.id)
