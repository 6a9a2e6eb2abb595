"""A restored ledger has forgotten later sends, and must repeat none of them."""

import sqlite3
from contextlib import closing
from datetime import timedelta

import pytest
from sqlalchemy import delete, select

from activities.edition.attempt import NodeAttempt
from activities.edition.nodes import NODES
from briefing.failure import BadInput
from briefing.run.status import ENDED, RunStatus
from nightdesk.acts import editions, restores
from nightdesk.errors import ActDeclined
from store import stops
from store.delivery import withdrawals
from store.schema import open_database
from store.tables import metadata
from store.upkeep import backup
from store.values import DamagedValue
from store.workspace import Workspace
from tests.support.server import Reply
from tests.support.waiting import soon
from tests.workflows.newsroom import effect


@pytest.fixture
def file(tmp_path):
    return tmp_path / "backups" / "nightdesk.db"


def restore(room, file):
    """As after the loss of the database, which leaves nothing to learn from."""
    with room.database.writing() as tx:
        for table in reversed(metadata.sorted_tables):
            tx.db.execute(delete(table))
    backup.restore(room.database, file, "operator", set_aside=None)


def replace(room, file):
    backup.restore(room.database, file, "operator", set_aside=file.with_name("replaced.db"))


async def reconcile(room, hook_has=None):
    said = None if hook_has is None else restores.Holdings(domain="coast", target="hook", versions=hook_has)
    states = await restores.reconcile(room.workspace, room.database, said, "operator")
    return {state.target: state.established for state in states}


def rows(database):
    changed_by_a_restore = ("holds", "settle_scopes", "database_location")
    with database.reading() as tx:
        tables = [table for table in metadata.sorted_tables if table.name not in changed_by_a_restore]
        return {table.name: sorted(map(repr, tx.db.execute(select(table)))) for table in tables}


async def test_a_backup_moves_every_row_to_a_new_workspace(room, file, tmp_path):
    await room.approve(await room.draft())
    assert backup.back_up(room.database, file) == 1
    with closing(open_database(Workspace(home=tmp_path / "elsewhere"))) as new:
        backup.restore(new, file, "operator", set_aside=None)
        assert rows(new) == rows(room.database)


@pytest.mark.thorough
async def test_what_was_planned_in_the_backup_and_sent_since_is_not_sent_again(room, hook, file):
    await room.database.write(stops.place, "publish", "", "operator")
    await room.answer(await room.draft())
    await room.until(RunStatus.PUBLISHING)
    backup.back_up(room.database, file)
    await room.database.write(stops.lift, "publish")
    await room.delivered()
    await room.until(*ENDED)

    restore(room, file)
    await room.database.write(stops.lift, "publish")

    assert await reconcile(room) == {"site": True, "hook": False}
    assert "restored" in (await room.delivered()).held
    assert await reconcile(room, hook_has={}) == {"site": True, "hook": True}
    await room.delivered()
    run = await room.until(*ENDED)
    assert (effect(run, "site").status, effect(run).status, len(hook.received)) == ("COMMITTED", "UNKNOWN", 1)


@pytest.mark.thorough
async def test_versions_that_the_backup_never_knew_are_recovered_from_the_site(room, hook, outlets, file):
    draft = await room.draft()
    backup.back_up(room.database, file)
    await room.approve(draft)
    await room.approve(await room.revise(drop=[f"{outlets[0].url}/tidal-array"]))

    restore(room, file)

    draft = await room.show()
    assert (await room.answer(draft)).reason == "held"
    with pytest.raises(ActDeclined, match="reconcile"):
        await room.start(room.today + timedelta(1))
    await reconcile(room, hook_has={room.today: 2})
    assert (await room.answer(draft)).reason == "stale_token"
    assert ((await room.draft()).run_id, len(hook.received)) == (draft.run_id, 2)
    await room.act(withdrawals.withdraw, "editor")
    assert [(each["version"], bool(each["topics"])) for each in hook.received] == [(1, True), (2, True), (3, False)]
    assert not any(topic.title in room.site_text() for topic in draft.topics)


async def test_a_node_that_was_called_before_a_restore_does_nothing_to_the_run_that_is_started_after(
    room, file, monkeypatch
):
    attempts, run = [], NodeAttempt.run
    monkeypatch.setattr(NodeAttempt, "run", lambda attempt, code: attempts.append(attempt) or run(attempt, code))
    backup.back_up(room.database, file)
    await room.draft()
    await room.stop_worker()
    replace(room, file)
    await reconcile(room, hook_has={})
    await room.database.write(editions.start, "coast", room.today)

    for late in attempts[1:]:
        at = await run(NodeAttempt(late._services, late._call, attempt=2), NODES[late._call.contract.name])
        assert (at.epoch, at.checkpoint, at.next_node) == (late._call.epoch, 0, "run_init")

    await room.start_worker()
    await room.wake()
    assert (await room.rested()).status is RunStatus.WAITING_FOR_HUMAN


@pytest.mark.thorough
async def test_an_edition_that_only_a_person_knows_of_is_not_published_again(room, policy, hook, file):
    policy.set(targets=[policy.hook], review={"mode": "optional"})
    backup.back_up(room.database, file)
    await room.draft()
    restore(room, file)
    await reconcile(room, hook_has={room.today: 1})
    assert ((await room.draft()).status, len(hook.received)) == (RunStatus.CANCELLED, 1)
    assert "may repeat" in (await room.draft(room.today + timedelta(1))).review.reasons[0]


@pytest.mark.thorough
async def test_a_missing_policy_establishes_nothing(room, policy, file):
    await room.draft()
    backup.back_up(room.database, file)
    restore(room, file)
    policy.path.unlink()
    assert await reconcile(room) == {"site": True, "hook": False}


@pytest.mark.thorough
async def test_a_withdrawal_that_one_site_has_is_finished_for_the_others(room, policy, hook, file):
    policy.set_hook(guarantee="keyed")
    await room.approve(await room.draft())
    backup.back_up(room.database, file)
    hook.faults = [Reply(status=429, headers={"Retry-After": "600"})]
    await room.act(withdrawals.withdraw, "editor")
    restore(room, file)
    await reconcile(room, hook_has={})
    await room.delivered()
    assert [(each["version"], bool(each["topics"])) for each in hook.received] == [(1, True), (2, False)]


@pytest.mark.thorough
async def test_replacing_a_live_database_undoes_no_stop_and_no_cancel(room, hook, file):
    await room.database.write(stops.place, "publish", "", "operator")
    await room.answer(await room.draft())
    await room.until(RunStatus.PUBLISHING)
    backup.back_up(room.database, file)
    await room.act(withdrawals.withdraw, "editor")
    await room.database.write(stops.place, "domain", "inland", "operator")
    replace(room, file)
    await reconcile(room, hook_has={})
    await room.database.write(stops.lift, "publish")
    await room.delivered()
    assert [stop.domain for stop in await room.database.read(stops.in_force)] == ["inland"]
    assert (hook.received, room.site_pages()) == ([], [])


@pytest.mark.thorough
async def test_a_send_that_is_in_flight_while_the_database_is_replaced_stays_on_record(room, policy, hook, file):
    policy.set(targets=[policy.hook])
    draft = await room.draft()
    backup.back_up(room.database, file)
    hook.faults = ["stall"]
    await room.answer(draft)
    await soon(lambda: hook.received)
    replace(room, file)
    hook.released.set()
    await reconcile(room, hook_has={})
    run = await room.delivered()
    assert (run.status, effect(run).status, len(hook.received)) == (RunStatus.CANCELLED, "UNKNOWN", 1)


async def test_nothing_is_overwritten_or_half_restored(room, file):
    await room.draft()
    await room.idle()
    backup.back_up(room.database, file)
    before = rows(room.database)
    with pytest.raises(BadInput, match="never overwrites"):
        backup.back_up(room.database, file)
    with pytest.raises(BadInput, match="--replace"):
        backup.restore(room.database, file, "operator", set_aside=None)
    whole = file.read_bytes()
    for content in (b"", b"not a database", whole[: len(whole) // 2]):
        file.write_bytes(content)
        with pytest.raises(BadInput, match="not a whole Nightdesk backup"):
            replace(room, file)
    file.write_bytes(whole)
    with closing(sqlite3.connect(file)) as tampered, tampered:
        tampered.execute("UPDATE stored_values SET body = x'00'")
    with pytest.raises(DamagedValue):
        replace(room, file)
    assert rows(room.database) == before


async def test_an_answer_from_before_the_restore_does_not_approve_a_request_that_is_open_again(room, hook, file):
    draft = await room.draft()
    backup.back_up(room.database, file)
    await room.answer(draft, "reject")
    await room.until(*ENDED)
    restore(room, file)
    await reconcile(room, hook_has={})
    assert (await room.answer(draft)).reason == "wrong_token"
    assert ((await room.approve(await room.show())).status, len(hook.received)) == (RunStatus.COMPLETED, 1)


async def test_replacing_a_live_database_revives_no_run_that_was_rejected(room, file):
    draft = await room.draft()
    backup.back_up(room.database, file)
    await room.answer(draft, "reject")
    replace(room, file)
    run = await room.show()
    assert (run.status, run.review) == (RunStatus.CANCELLED, None)
