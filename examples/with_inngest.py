"""Each Inngest step restores a settler and returns a snapshot, so a correction redoes only what it touches.

It runs on the SDK's test engine, which needs no server.
"""

from datetime import timedelta
from typing import Any

import inngest
from inngest.experimental import mocked

from settle import Attempt, Settler

client = mocked.Inngest(app_id="trips", is_production=False)


def look_up(subject: str) -> str:
    print("looking up", subject)
    return f"notes on {subject}"


def research(trip: dict[str, str], snapshot: dict[str, Any] | None) -> dict[str, Any]:
    settler = Settler[dict[str, str], None]("trip")
    parts = [
        settler.resource("weather", lambda trip: trip["city"]),
        settler.resource("packing", lambda trip: trip["sport"]),
    ]
    if snapshot:
        settler.restore(snapshot)
    revision = settler.receive(trip)
    for part in parts:
        if isinstance(attempt := part.start(revision), Attempt):
            attempt.submit(look_up(attempt.selection))
    return {"snapshot": settler.snapshot(), "notes": {part.name: part.emit() for part in parts}}


@client.create_function(fn_id="plan-trip", trigger=inngest.TriggerEvent(event="trip/requested"))
def plan_trip(ctx: inngest.ContextSync) -> dict[str, str]:
    plan = ctx.step.run("research", research, ctx.event.data, None)
    if correction := ctx.step.wait_for_event("correction", event="trip/corrected", timeout=timedelta(hours=1)):
        plan = ctx.step.run("research again", research, correction.data, plan["snapshot"])
    return plan["notes"]


if __name__ == "__main__":
    requested = inngest.Event(name="trip/requested", data={"city": "Paris", "sport": "skiing"})
    corrected = inngest.Event(name="trip/corrected", data={"city": "Oslo", "sport": "skiing"})
    print(mocked.trigger(plan_trip, requested, client, step_stubs={"correction": corrected.model_dump()}).output)
