"""A backup, more work, and then the backup's return, as the manual says to do it."""

import asyncio
import time

from sqlalchemy import delete

from nightdesk.acts import restores
from store.tables import location, metadata
from store.upkeep import backup
from tests.chaos.plans import Fault

_OPERATOR = "operator"
_MOST_ARRIVALS = 12


async def play_through_a_restore(trial, plans):
    """Half of the editions begin before the backup, and half after it. No others are in flight."""
    dice, acts = plans[0].dice("restore"), trial.editions.acts
    file, half = trial.folder / f"backup-{plans[0].domain}.db", len(plans) // 2
    cases = [trial.open_case(plan) for plan in plans]

    def arrivals(since):
        return sum(each.at >= since for case in cases for site in case.sites.values() for each in site.arrivals)

    async with asyncio.TaskGroup() as tasks:
        for case in cases[:half]:
            tasks.create_task(trial.play(case))
        # While they are drafted, or while they go out.
        begun, arrived = dice.choice([(dice.randint(1, 2 * half * trial.editions.activities["drafting"]), 0), (0, 1)])
        arrived *= dice.randint(1, _MOST_ARRIVALS // 2)
        await _until(cases[:half], lambda: _activities(cases) >= begun and arrivals(0) >= arrived)
        taken_at = time.monotonic()
        await asyncio.to_thread(backup.back_up, acts.database, file)
        trial.note(None, "a backup has been taken")
        for case in cases[half:]:
            tasks.create_task(trial.play(case))
        enough = dice.randint(1, _MOST_ARRIVALS)
        await _until(cases, lambda: arrivals(taken_at) >= enough)
        for case in cases:
            case.story.cancel()
        await asyncio.wait([case.story for case in cases])
        async with trial.patience.waiting_for("a restore"):
            await _restore(trial, file, taken_at, database_is_lost=dice.random() < 0.5)
        trial.fired(Fault.RESTORE, {case.domain for case in cases} if arrivals(taken_at) else ())
        for case in cases:
            for approval in case.dossier.approvals:
                approval.forgotten = approval.confirmed_at > taken_at
            case.restored.set()


async def _restore(trial, file, taken_at, *, database_is_lost):
    """Either over the live database, with the workers running, or into an empty one after they have died with it."""
    acts = trial.editions.acts
    if database_is_lost:
        for worker in trial.fleet.workers.values():
            worker.kill()
        await acts.database.write(_empty)
    set_aside = None if database_is_lost else file.with_suffix(".replaced")
    await asyncio.to_thread(backup.restore, acts.database, file, _OPERATOR, set_aside=set_aside)
    trial.note(None, f"the backup has been restored{' into an empty database' * database_is_lost}")
    for case in trial.cases.values():
        case.dossier.restores.append(time.monotonic())
    with trial.stopped(of_withdrawals=True) as stop:
        await asyncio.sleep(2)  # Time for something to go out, if it can. A dead worker's git also ends its push.
        said = None
        while True:
            stop.until = time.monotonic()  # Any call may be the one that lifts the hold.
            states = await restores.reconcile(acts.workspace, acts.database, said, _OPERATOR)
            if not (unknown := next((each for each in states if not each.established), None)):
                break
            said = _look_at(trial.cases[unknown.domain], unknown.target, taken_at)
    await acts.wake_held_work()


def _look_at(case, target, since):
    case.read_folders()
    got = [each.version for each in case.sites[target].arrivals if each.at >= since]
    return restores.Holdings(domain=case.domain, target=target, versions={case.edition.day: max(got)} if got else {})


def _empty(tx):
    for table in reversed(metadata.sorted_tables):
        if table is not location:
            tx.db.execute(delete(table))


def _activities(cases):
    return sum(case.activities_begun.total() for case in cases)


async def _until(cases, condition):
    """Or until their editors have done all that they meant to, or given up."""
    while True:
        await asyncio.sleep(0.05)
        if not all(case.story for case in cases):
            continue
        if condition() or all(case.story.done() or case.settled.is_set() for case in cases):
            return
