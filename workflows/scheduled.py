"""The two short workflows that Temporal's schedules start."""

from temporalio import workflow
from temporalio.common import SearchAttributeKey

from briefing.ids import schedule_id
from briefing.messages import SWEEPER_WORKFLOW, TRIGGER_WORKFLOW, Firing, ScheduledDomain, Trigger
from workflows import kernel

_NOMINAL_TIME = SearchAttributeKey.for_datetime("TemporalScheduledStartTime")


@workflow.defn(name=TRIGGER_WORKFLOW)
class TriggerWorkflow:
    """Starts the edition and leaves, so that a review left open never blocks tomorrow."""

    @workflow.run
    async def run(self, schedule: ScheduledDomain) -> str:
        info = workflow.info()
        # The time it was due and not the time it is, so that a backfill or a late start gets its own date.
        due = info.typed_search_attributes.get(_NOMINAL_TIME) or info.workflow_start_time
        trigger = Trigger(type="cron", time=due, scheduler_id=schedule_id(schedule.domain))
        firing = Firing(schedule=schedule, trigger=trigger)
        return await kernel.call("start_edition", firing, str, summary=f"start {schedule.domain}")


@workflow.defn(name=SWEEPER_WORKFLOW)
class SweeperWorkflow:
    @workflow.run
    async def run(self) -> list[str]:
        return await kernel.call("sweep", None, list[str], summary="find missed and stalled work", seconds=600)
