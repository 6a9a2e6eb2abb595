"""Drains one edition's outbox to one target. It is no child of the run, and outlives it where it has to."""

from collections.abc import Sequence
from contextlib import suppress

from temporalio import workflow
from temporalio.common import RawValue
from temporalio.exceptions import FailureError

from briefing.messages import PUBLISHER_WORKFLOW, WAKE_SIGNAL, Progress, Route
from workflows import kernel

# Above the longest timeout that a target may have.
_MOVE_SECONDS = 360


@workflow.defn(name=PUBLISHER_WORKFLOW)
class PublisherWorkflow:
    def __init__(self) -> None:
        self._woken = True

    @workflow.run
    async def run(self, route: Route) -> None:
        while self._woken:
            await self._drain(route)
            with suppress(FailureError):  # The run has ended, and nobody waits.
                await workflow.get_external_workflow_handle(route.edition.id).signal(WAKE_SIGNAL)

    @workflow.signal(dynamic=True)
    def on_signal(self, name: str, arguments: Sequence[RawValue]) -> None:
        self._woken = True

    async def _drain(self, route: Route) -> None:
        while True:
            self._woken = False
            summary = f"deliver to {route.target}"
            progress = await kernel.call("deliver", route, Progress, summary=summary, seconds=_MOVE_SECONDS)
            if progress.finished:
                return
            if progress.wait_seconds:
                await workflow.sleep(progress.wait_seconds, summary="before the next move")
