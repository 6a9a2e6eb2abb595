"""Publishes earlier days by calling the activities' code directly, which is much quicker than through Temporal.

The database and the site get what a worker would have left there. Temporal forgets an edition in a week anyway.
"""

from datetime import date

from activities.delivery.activities import DeliveryActivities
from activities.edition.attempt import NodeAttempt
from activities.edition.nodes import NODES
from activities.services import Services
from bench.rig import Rig
from briefing.messages import NodeCall, Route
from briefing.run.graph import GRAPH, GRAPH_VERSION
from briefing.run.status import RunCause
from nightdesk.acts import editions
from store.runs import Run, lifecycle, lock_edition


async def publish(rig: Rig, services: Services, domain: str, day: date) -> Run:
    database = services.database
    run = await database.write(editions.start, domain, day)
    edition = run.edition
    await database.write(lambda tx: lock_edition(tx, edition).move(RunCause.ENQUEUED))
    while (at := await database.write(lambda tx: lifecycle.position(lock_edition(tx, edition)))).next_node:
        for target in at.delivering:
            await DeliveryActivities(services).deliver(Route(edition=edition, target=target))
        if at.review:
            await rig.record_approval(run)
        elif not at.delivering:
            call = NodeCall(
                edition=edition,
                run_id=at.run_id,
                revision=at.revision,
                epoch=at.epoch,
                after_checkpoint=at.checkpoint,
                graph_version=GRAPH_VERSION,
                contract=GRAPH[at.next_node],
            )
            await NodeAttempt(services, call, attempt=1).run(NODES[at.next_node])
    return run
