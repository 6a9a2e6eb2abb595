"""An approval for later, through the API and the console."""

from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest

from briefing.run.status import RunStatus
from tests.nightdesk.console.browsing import PHONE, fits, press, signed_in
from tests.nightdesk.console.visitors import words


def in_hours(hours):
    return datetime.now(UTC).replace(second=0, microsecond=0) + timedelta(hours=hours)


async def test_a_program_approves_for_later_and_another_must_have_seen_that_to_change_it(room, door, hook):
    draft, at = await room.draft(), in_hours(2)
    ann, bob = [await door.program(await door.add(name)) for name in ("ann", "bob")]
    here, answer = f"/runs/{draft.run_id}", {"token": draft.review.token, "action": "approve"}

    assert (await ann.post(f"{here}/review", json=answer | {"at": "25:00"})).status_code == 422
    assert (await ann.post(f"{here}/review", json=answer | {"action": "reject", "at": "now"})).status_code == 422
    waiting = (await ann.post(f"{here}/review", json=answer | {"at": at.isoformat()})).json()
    assert (datetime.fromisoformat(waiting["publish_at"]), waiting["approved_by"]) == (at, "ann")

    for act, body in (("reschedule", {"at": "now"}), ("take-back", None), ("cancel", None)):
        assert (await bob.post(f"{here}/{act}", json=body)).status_code == 428
    moved = (await ann.post(f"{here}/reschedule", json={"at": in_hours(3).isoformat()})).json()
    assert (await bob.post(f"{here}/take-back", params={"seen": waiting["state"]})).status_code == 409
    for _ in range(2):
        back = (await bob.post(f"{here}/take-back", params={"seen": moved["state"]})).json()
        assert (back["status"], back["publish_at"], hook.received) == (RunStatus.WAITING_FOR_HUMAN, None, [])


@pytest.mark.thorough
async def test_on_a_phone_the_time_is_moved_the_approval_taken_back_and_the_next_sent_now(
    room, door, browser, policy, hook
):
    policy.set(timezone="Asia/Taipei")
    draft, at = await room.draft(), in_hours(5).astimezone(ZoneInfo("Asia/Taipei"))
    await room.answer(draft, at=in_hours(2).isoformat())
    page = await signed_in(browser, await door.link(await door.add("ann")), PHONE)
    await page.goto(here := f"{door.url}/runs/{draft.run_id}")

    await page.get_by_label("Another time").fill(f"{at:%Y-%m-%dT%H:%M}")
    await press(page, "Move the time")
    assert f"Approved by editor. It goes out at {at:%Y-%m-%d %H:%M} (Asia/Taipei)." in await page.inner_text("#wait")
    assert ((await room.show()).publish_at, await fits(page)) == (at, True)

    await press(page, "Take back the approval")
    assert "under review again" in await page.inner_text("main")
    queue = words(await (await door.signed_in("ann", **{"Accept-Language": "zh-TW"})).get("/"))
    assert ("ann 收回了核准" in queue, "requires review" in queue) == (True, False)
    await room.answer(await room.show(), at=at.isoformat())
    await page.goto(here)
    await page.locator("summary", has_text="Publish now").click()
    await press(page, "Publish now")
    await room.until(RunStatus.COMPLETED)
    assert len(hook.received) == 1


@pytest.mark.thorough
async def test_the_console_refuses_a_bad_time_and_shows_a_viewer_no_button(room, door):
    draft, at = await room.draft(), in_hours(2)
    await room.answer(draft, at=at.isoformat())
    ann, vic = [await door.signed_in(await door.add(*each)) for each in (["ann"], ["vic", "viewer"])]
    here = f"/runs/{draft.run_id}"

    refused = await ann.submit(here, f"{here}/reschedule", at="2020-01-01T07:00")
    assert (refused.status_code, "2020-01-01T07:00 has passed" in words(refused)) == (422, True)
    assert (await room.show()).publish_at == at
    seen = words(await vic.get(here))
    assert ("It goes out at" in seen, "Publish now" in seen) == (True, False)
    assert f"{at:%Y-%m-%d %H:%M} (UTC)" in words(await vic.get("/"))
