"""Drains one edition's outbox to one target. It is no child of the run, and outlives it where it has to."""

from collections.abc import Sequence
from contextlib import suppress

from temporalio import workflow
from temporalio.common import RawValue
from temporalio.exceptions import FailureError

from briefing.messages import DELIVER, MOVE_SECONDS, PUBLISHER_WORKFLOW, WAKE_SIGNAL, Progress, Route
from workflows import calls


@workflow.defn(name=PUBLISHER_WORKFLOW)
class PublisherWorkflow:
    def __init__(self) -> None:
        self._woken = False

    @workflow.run
    async def run(self, route: Route) -> None:
        while not workflow.info().is_continue_as_new_suggested():
            progress = await calls.retry_through_outage(lambda: self._move(route), sooner=lambda: self._woken)
            if progress.round_over:
                with suppress(FailureError):  # The run has ended, and nobody waits.
                    await workflow.get_external_workflow_handle(route.edition.id).signal(WAKE_SIGNAL)
            if progress.finished and not self._woken:
                return
            if progress.wait_seconds:
                await calls.wait_until(lambda: self._woken, progress.wait_seconds, "until the next move")
        workflow.continue_as_new(route)

    async def _move(self, route: Route) -> Progress:
        self._woken = False
        return await calls.start(DELIVER, route, summary=f"deliver to {route.target}", seconds=MOVE_SECONDS)

    @workflow.signal(dynamic=True)
    def on_signal(self, name: str, arguments: Sequence[RawValue]) -> None:
        self._woken = True
