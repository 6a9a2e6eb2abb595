"""`nightdesk worker`, with the probe attached."""

import threading
from contextlib import contextmanager

import worker
from briefing.ids import edition_named
from nightdesk.cli import app
from nightdesk.temporal import schedules
from settle.effects import Move
from settle.sql import Ledger
from store.database import Database
from tests.chaos.product.probe import Probe


def watch_activities(probe):
    plain_worker = worker.Worker

    def probed_worker(*args, interceptors, **settings):
        return plain_worker(*args, interceptors=[*interceptors, probe], **settings)

    worker.Worker = probed_worker


def watch_start(probe):
    """Until it has set up the sweeper, a worker that finds Temporal away is meant to exit."""
    sweep_from_now_on = schedules.sweep_from_now_on

    async def telling(client):
        await sweep_from_now_on(client)
        probe.tell("ready")

    schedules.sweep_from_now_on = telling


def watch_claims(probe):
    """Tells of a claim once it is committed and before any timeout runs, so a sender frozen here will still send."""
    claim, writing, thread = Ledger.claim, Database.writing, threading.local()

    def noted_claim(*args, **options):
        thread.order = claim(*args, **options)
        return thread.order

    @contextmanager
    def telling_writing(database):
        thread.order = None
        with writing(database) as transaction:
            yield transaction
        if (order := thread.order) and order.move is Move.SEND:
            probe.about_to_send(edition_named(order.effect.scope).domain, order.effect.target)

    Ledger.claim, Database.writing = noted_claim, telling_writing


if __name__ == "__main__":
    probe = Probe()
    watch_start(probe)
    watch_activities(probe)
    watch_claims(probe)
    app(["worker"], prog_name="nightdesk")
