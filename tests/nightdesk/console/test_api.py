import asyncio
import re

import pytest

from briefing.run.status import RunStatus
from store.access import act_log
from tests.workflows.newsroom import effect, on_sqlite


def event(program, key, **body):
    return program.post("/domains/coast/events", json=body, headers={"Idempotency-Key": key})


@pytest.mark.thorough
async def test_a_program_drafts_edits_approves_and_withdraws(room, door, hook):
    program = await door.program(await door.add("robot", "reviewer", "coast"))
    here = f"/runs/{(await program.post('/domains/coast/runs')).json()['run_id']}"
    first = (await room.rested()).review.token
    (waiting,) = (await program.get("/queue")).json()
    assert (waiting["reasons"], waiting["reason_codes"]) == (["the policy requires review"], ["required"])

    await program.post(
        f"{here}/review", json={"token": first, "action": "edit", "edit": {"topic": "1", "title": "New"}}
    )
    await room.rested()
    stale = await program.post(f"{here}/review", json={"token": first, "action": "approve"})
    assert (stale.status_code, stale.json()["detail"]) == (409, "the token's request is closed: edited by robot")
    shown = (await program.get(here)).json()
    approval = {"token": shown["review"]["token"], "action": "approve"}
    assert (await program.post(f"{here}/review", json=approval | {"reviewer": "another"})).status_code == 422
    assert (await program.post(f"{here}/review", json=approval)).status_code == 200
    await room.until(RunStatus.COMPLETED)

    for _ in range(2):
        assert (await program.post(f"{here}/withdraw")).status_code == 200
    run = await room.delivered()
    assert [len(each["topics"]) for each in hook.received] == [3, 0]
    masthead = {"name": "coast", "about": None, "language": "en", "site_url": None, "intro": None, "corrections": []}
    assert shown["masthead"] == masthead
    assert (run.reviews[-1].reviewer, run.reviews[-1].via) == ("robot", "api")


@pytest.mark.thorough
async def test_an_event_is_safe_to_repeat(room, door, outlets, clock, hook):
    program, url = await door.program(await door.add("robot")), f"{outlets[0].url}/regatta"
    answers = await asyncio.gather(*(event(program, "storm", urls=[url]) for _ in range(4)))
    assert sorted(each.json()["outcome"] for each in answers) == ["repeat", "repeat", "repeat", "started"]
    draft = await room.rested()
    assert draft.manifest.trigger_type == "event"
    assert "another event" in (await event(program, "storm")).json()["detail"]
    assert (await event(program, "gale", urls=[url])).json()["outcome"] == "joined"

    await room.approve(draft)
    assert (await event(program, "squall", urls=[f"{outlets[0].url}/other"])).json()["outcome"] == "too_late"
    clock.advance(days=1)
    assert (await event(program, "storm", urls=[url])).json()["run"]["run_id"] == draft.run_id
    assert (len(await room.runs()), len(hook.received)) == (1, 1)


@pytest.mark.thorough
@on_sqlite
async def test_one_domain_s_admin_cannot_reach_another_s_delivery_through_their_own(room, door, hook, workspace):
    workspace.policy_file("inland").parent.mkdir()
    hook.faults.append("lose the reply")
    key = effect(await room.approve(await room.draft())).key
    (letter,), outsider = await room.letters(), await door.program(await door.add("outsider", "admin", "inland"))

    assert (await outsider.post(f"/domains/inland/effects/{key}", json={"answer": "resend"})).status_code == 404
    assert (
        await outsider.post(f"/domains/inland/dead-letters/{letter.id}", json={"answer": "dismiss"})
    ).status_code == 404
    assert [(await outsider.get(page)).json() for page in ("/effects", "/dead-letters")] == [[], []]
    assert await room.letters() == [letter]


@on_sqlite
async def test_acts_hold_with_temporal_off_and_a_pause_refuses_an_event_without_using_its_key(door, database):
    program = await door.program(await door.add("robot", "admin"))
    await program.put("/stops/all", json={"reason": "moving house"})
    refused = await event(program, "storm")
    assert (refused.status_code, "robot paused everything (moving house)" in refused.text) == (409, True)
    assert (await program.post("/domains/coast/runs")).status_code == 409
    recorded = [
        (each.act, each.by, "moving house" in each.refused) for each in await database.read(act_log.newest, None, 2)
    ]
    assert recorded == [("start", "robot", True), ("trigger", "robot", True)]
    await program.delete("/stops/all")
    started = await event(program, "storm")
    assert (started.status_code, started.json()["run"]["status"]) == (201, "CREATED")
    assert "from 1970 to 2999" in (await event(program, "old", date="0001-01-01")).json()["detail"]


@on_sqlite
async def test_a_missing_policy_does_not_name_the_other_domains(door, workspace):
    program = await door.program(await door.add("robot", "reviewer", "coast"))
    await program.post("/domains/coast/runs")
    workspace.policy_file("coast").parent.rename(workspace.policy_file("inland").parent)
    for answer in (await program.get("/domains/coast/sources"), await program.post("/domains/coast/runs")):
        assert ("is missing" in answer.text, "inland" in answer.text, "policy.yaml" in answer.text) == (
            True,
            False,
            False,
        )


@on_sqlite
async def test_the_description_has_every_operation_that_the_manual_lists(door, request):
    described = (await (await door.program(await door.add("robot"))).get("/openapi.json")).json()
    operations = {f"{method.upper()} {path}" for path, its in described["paths"].items() for method in its}
    listed = re.findall(r"`([A-Z]+) (/[^`?]*)", (request.config.rootpath / "docs/api.md").read_text())
    assert {f"{method} /api/v1{path}" for method, path in listed} == operations | {"GET /api/v1/openapi.json"}
