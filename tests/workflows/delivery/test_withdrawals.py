"""Withdrawing, rolling back and republishing."""

import shutil

import pytest

from briefing.failure import BadInput
from briefing.run.status import RunStatus
from nightdesk.acts import repairs
from store import stops
from store.delivery import withdrawals
from tests.support.server import Reply
from tests.support.waiting import soon
from tests.support.world import SOLAR, TIDAL
from tests.workflows.newsroom import told


@pytest.fixture
def tidal(outlets):
    return f"{outlets[0].url}/tidal-array"


def sent(hook):
    return [(each["version"], each["digest"] if each["topics"] else None) for each in hook.received]


def statuses(run, target):
    return [each.status for each in run.effects if each.target == target]


@pytest.mark.thorough
async def test_a_withdrawal_voids_an_open_correction_goes_out_while_paused_and_is_sent_once(room, hook, tidal):
    first = await room.draft()
    await room.approve(first)
    correction = await room.revise(drop=[tidal])
    await room.database.write(stops.place, "publish", "", "editor")

    assert [await room.act(withdrawals.withdraw, "editor") for _ in range(2)] == [None, None]

    run = await room.show()
    assert sent(hook) == [(1, first.review.digest), (2, None)]
    assert (run.ending, statuses(run, "site")) == ("withdrawn by editor", ["COMPENSATED", "VERIFIED"])
    assert not any(topic.title in room.site_text() for topic in first.topics)
    assert (await room.answer(correction)).reason == "stale_token"
    await room.database.write(stops.lift, "publish")
    assert (await room.draft()).run_id == run.run_id


async def test_withdrawing_what_has_reached_nobody_only_cancels_it(room, hook):
    draft = await room.draft()
    assert (await room.act(withdrawals.withdraw, "editor")).reason == "unpublished"
    await room.database.write(stops.place, "publish", "", "editor")
    await room.answer(draft)
    await room.until(RunStatus.PUBLISHING)
    await room.act(withdrawals.withdraw, "editor")
    await room.database.write(stops.lift, "publish")
    run = await room.delivered()
    assert (run.status, len(run.versions), hook.requests, room.site_pages()) == (RunStatus.CANCELLED, 1, [], [])


@pytest.mark.thorough
async def test_a_withdrawal_waits_behind_a_send_in_doubt_and_holds_up_no_other_target(room, hook):
    hook.faults = ["lose the reply"]
    await room.approve(await room.draft())
    await room.act(withdrawals.withdraw, "editor")
    run = await room.show()
    assert (statuses(run, "hook"), statuses(run, "site")[-1]) == (["UNKNOWN", "PLANNED"], "VERIFIED")
    await room.database.write(repairs.resolve_effect, hook.keys[0], "arrived", "editor")
    assert statuses(await room.delivered(), "hook") == ["COMPENSATED", "COMMITTED"]


@pytest.mark.thorough
async def test_a_rollback_is_the_next_version_and_later_corrections_start_from_it(room, hook, outlets, tidal):
    first = await room.draft()
    await room.approve(first)
    assert (await room.act(withdrawals.roll_back, None, "editor")).reason == "nothing_earlier"
    second = await room.revise(drop=[tidal])
    await room.approve(second)
    with pytest.raises(BadInput, match="It has: 1, 2"):
        await room.act(withdrawals.roll_back, 7, "editor")

    await room.act(withdrawals.roll_back, None, "editor")
    await room.act(withdrawals.roll_back, 1, "editor")

    assert sent(hook) == [(1, first.review.digest), (2, second.review.digest), (3, first.review.digest)]
    assert tidal in room.site_text()
    third = await room.revise(drop=[f"{outlets[1].url}/school-solar"])
    assert (told(third, TIDAL), told(third, SOLAR) == told(first, SOLAR)) == (told(first, TIDAL), False)


@pytest.mark.thorough
async def test_a_rollback_brings_a_withdrawn_edition_back(room, hook):
    first = await room.draft()
    await room.approve(first)
    await room.act(withdrawals.withdraw, "editor")
    await room.act(withdrawals.roll_back, None, "editor")
    assert sent(hook) == [(1, first.review.digest), (2, None), (3, first.review.digest)]
    assert all(topic.title in room.site_text() for topic in first.topics)


@pytest.mark.thorough
async def test_a_target_that_a_correction_removed_gets_no_rollback_but_does_get_the_withdrawal(
    room, policy, hook, tidal
):
    await room.approve(await room.draft())
    policy.set(targets=[{"id": "site", "kind": "folder"}])
    await room.approve(await room.revise(drop=[tidal], reload=True))
    await room.act(withdrawals.roll_back, None, "editor")
    await room.act(withdrawals.withdraw, "editor")
    await room.act(withdrawals.roll_back, None, "editor")
    assert [each["version"] for each in hook.received] == [1, 4]


async def republish(room, target):
    to = repairs.destination_in(room.workspace.read_policy("coast"), "coast", target)
    _, outcome = await room.database.write(repairs.republish, room.edition, to, "editor")
    await room.delivered()
    return outcome


@pytest.mark.thorough
async def test_republishing_refills_an_emptied_site_and_redraws_it_and_sends_nothing_elsewhere(room, hook):
    await room.approve(await room.draft())
    before = room.site_text()
    shutil.rmtree(room.workspace.home / "site")
    await republish(room, "site")
    assert sorted(room.site_text().splitlines()) == sorted(before.splitlines())
    room.workspace.templates("coast").mkdir()
    (room.workspace.templates("coast") / "edition.html").write_text("Redrawn")
    await republish(room, "site")
    assert ((room.workspace.home / f"site/coast/{room.today}.html").read_text(), len(hook.received)) == ("Redrawn", 1)

    await room.act(lambda desk: desk.ledger.revoke(1))
    assert f"rollback {room.edition.id} --to 1" in (await republish(room, "site")).detail


@pytest.mark.thorough
async def test_a_target_that_was_filled_later_gets_corrections_and_withdrawals_too(room, policy, tidal):
    await room.approve(await room.draft())
    policy.set(targets=[*policy.keys["targets"], {"id": "mirror", "kind": "folder", "path": "mirror"}])
    await republish(room, "mirror")
    await room.approve(await room.revise(drop=[tidal]))
    await room.act(withdrawals.withdraw, "editor")
    assert statuses(await room.show(), "mirror") == ["COMPENSATED", "COMPENSATED", "VERIFIED"]


@pytest.mark.thorough
@pytest.mark.parametrize(("asked", "kept"), [("600", 600), ("9" * 400, 24 * 3600)], ids=["as asked", "at most a day"])
async def test_a_long_retry_after_is_kept_and_the_run_does_not_wait_for_it(room, hook, clock, asked, kept):
    hook.faults = [Reply(status=429, headers={"Retry-After": asked})]
    run = await room.approve(await room.draft())
    assert (run.status, statuses(await room.delivered(), "hook")) == (RunStatus.COMPLETED_PARTIAL, ["PLANNED"])
    assert (hook.methods, await room.letters()) == (["POST"], [])
    clock.advance(seconds=kept + 1)
    await room.sweep()
    assert len(await soon(lambda: hook.received)) == 1


@pytest.mark.thorough
async def test_a_keyed_target_that_outlasts_the_first_round_needs_no_person(room, policy, hook, clock):
    policy.set_hook(guarantee="keyed")
    hook.faults = [Reply(status=503)] * 3
    run = await room.approve(await room.draft())
    assert (statuses(run, "hook"), hook.methods, await room.letters()) == (["UNKNOWN"], ["POST"] * 3, [])
    clock.advance(seconds=60)
    assert statuses(await room.delivered(), "hook") == ["COMMITTED"]
