"""An approval for later, through the API and the console."""

from datetime import UTC, datetime, timedelta

from briefing.run.status import RunStatus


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
