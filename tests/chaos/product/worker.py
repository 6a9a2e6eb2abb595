"""`nightdesk worker`, with the probe attached, and with its trial's clock."""

import threading
import time
from contextlib import contextmanager
from functools import partial

import worker
from nightdesk.cli import app
from nightdesk.temporal import schedules
from settle.effects import Move
from settle.sql import Ledger
from store.database import Database
from store.workspace import Workspace
from tests.chaos.product.clock import Clock, short_later_rounds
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
        thread.at = time.monotonic()  # Before the commit, and so before any stop that had to wait for that.
        return thread.order

    @contextmanager
    def telling_writing(database):
        thread.order = None
        with writing(database) as transaction:
            yield transaction
        if (order := thread.order) and order.move is Move.SEND:
            effect = order.effect
            probe.about_to_send(effect.scope, effect.target, effect.version, effect.key, thread.at)

    Ledger.claim, Database.writing = noted_claim, telling_writing


def set_clock(clock):
    set_up = Database.__init__
    Database.__init__ = lambda database, url, _=None: set_up(database, url, clock)


if __name__ == "__main__":
    probe = Probe()
    set_clock(Clock(Workspace().home))
    worker.Pool = partial(worker.Pool, 1)  # A trial has more workers than cores, and each child is slow to start.
    watch_start(probe)
    watch_activities(probe)
    watch_claims(probe)
    with short_later_rounds():
        app(["worker"], prog_name="nightdesk")
