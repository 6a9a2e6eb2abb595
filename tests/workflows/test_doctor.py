"""`doctor` against real workers, which try the sources, models and targets for it."""

from datetime import timedelta

import pytest

from briefing.checkup import CHECKUP_WORKFLOW, Checkup
from briefing.ids import SWEEPER_SCHEDULE, schedule_id
from briefing.messages import PUBLISHING_QUEUE
from briefing.policy.runs import EVERY_TOOL
from nightdesk.cli.commands.doctor import Doctor
from nightdesk.temporal import schedules
from store import stops
from store.workspace import Workspace
from tests.support.server import Reply
from tests.support.waiting import soon
from tests.workflows.newsroom import on_sqlite, replayer


@pytest.fixture
def doctor(workspace, temporal, namespace, monkeypatch, warm_pool):
    monkeypatch.setenv("TEMPORAL_ADDRESS", temporal.address)
    monkeypatch.setenv("TEMPORAL_NAMESPACE", namespace)

    async def doctor(workspace=workspace):
        found = [finding async for finding in Doctor(workspace, print).findings(None)]
        assert all(bool(finding.fix) == (finding.state != "ok") for finding in found)
        return found

    return doctor


def troubles(found):
    return {(each.part, each.subject): f"{each.state}: {each.detail}" for each in found if each.state != "ok"}


async def test_a_sound_deployment_has_no_trouble_and_nothing_is_published(room, doctor, policy, model, hook):
    model.script = lambda _: {"ready": True}
    policy.set(schedule="0 6 29 2 *", timezone="Asia/Taipei")
    await schedules.sync(room.client, room.workspace, room.today)

    found = await doctor()

    assert troubles(found) == {}
    by_workers = {each.part for each in found if each.checked_by == "tests"}
    assert by_workers == {"workers", "sources", "models", "targets"}
    assert {each.part for each in found} - by_workers == {"policy", "database", "temporal", "schedules"}
    assert (len(model.asked), hook.requests, room.site_text(), await room.runs()) == (1, [], "", [])


@on_sqlite
@pytest.mark.parametrize(
    ("left_out", "trouble"),
    [("draft_writer", "fault: each run fails without draft_writer"), ("web_search", "warning: its search server")],
)
async def test_a_tool_that_the_policy_needs_and_does_not_allow_is_found(
    room, doctor, policy, outlets, left_out, trouble
):
    allowed = [str(tool) for tool in EVERY_TOOL if tool != left_out]
    policy.set(allowed_tools=allowed, evidence={"searxng_url": outlets[0].url})
    assert troubles(await doctor())["policy", "coast"].startswith(trouble)


@on_sqlite
async def test_each_fault_is_found_in_one_go(room, doctor, policy, model, outlets, monkeypatch):
    policy.set(schedule="0 6 29 2 *")
    await schedules.sync(room.client, room.workspace, room.today)
    await room.client.get_schedule_handle(SWEEPER_SCHEDULE).pause()
    await room.database.write(stops.place, "publish", "", "editor")
    monkeypatch.setenv("MODEL_KEY", "a-private-key")
    model.script = lambda _: 401
    fallback = model.settings(name="spare", api_key_env="UNSET_KEY")
    policy.set(schedule="0 7 29 2 *", model=model.settings(api_key_env="MODEL_KEY", fallback=fallback))
    policy.set_hook(secret_env="UNSET_SECRET")
    outlets[0].routes["/feed"] = Reply(status=404)
    (broken := room.workspace.policy_file("broken")).parent.mkdir()
    broken.write_text("sauces: []")

    found = await doctor()

    expected = {
        ("policy", "broken"): "sauces",
        ("database", "stop"): "warning: editor paused publishing",
        ("schedules", "coast"): "fault: the policy has 0 7 29 2 * in UTC, and Temporal 0 6 29 2 * in UTC",
        ("schedules", "sweeper"): "fault: it is paused",
        ("sources", f"coast {outlets[0].feed}"): "404",
        ("models", "coast scribe"): "fault: scribe answered 401",
        ("models", "coast spare"): "UNSET_KEY",
        ("targets", "coast hook"): "fault: the signing secret is missing: set UNSET_SECRET",
    }
    assert troubles(found).keys() == expected.keys()
    assert [key for key, words in expected.items() if words not in troubles(found)[key]] == []
    assert "a-private-key" not in str(found)


@on_sqlite
async def test_a_worker_with_another_database_and_workspace_is_told_apart(room, doctor, policy, tmp_path):
    await room.draft()
    elsewhere = Workspace(home=tmp_path / "elsewhere")
    elsewhere.policy_file("inland").parent.mkdir(parents=True)
    elsewhere.policy_file("inland").write_text(policy.path.read_text())

    details = [each.detail for each in await doctor(elsewhere) if (each.subject, each.state) == ("drafting", "fault")]

    assert len(details) == 2
    assert "another database" in details[0]
    assert "the same policy for coast, inland" in details[1]


@on_sqlite
async def test_a_worker_that_temporal_still_lists_has_to_answer(room, doctor, outlets, monkeypatch):
    async def listed(*_):
        return True

    await room.stop_worker()
    monkeypatch.setattr("nightdesk.temporal.connection.Connection.has_worker", listed)
    monkeypatch.setattr("nightdesk.cli.commands.doctor.WORKER_ANSWERS_IN", timedelta(seconds=1))
    for outlet in outlets:
        outlet.routes["/feed"] = Reply(status=410)

    found = await doctor()

    assert troubles(found)["workers", "publishing"] == "fault: none answered within 1 s"
    assert troubles(found)["sources", "coast"] == "fault: 0 of 3 sources gave articles"
    assert {each.checked_by for each in found} == {None}


@on_sqlite
async def test_a_paused_schedule_and_one_without_a_policy_are_warnings(client, doctor, policy, workspace, today):
    policy.set(schedule="0 6 29 2 *")
    (gone := workspace.policy_file("gone")).parent.mkdir()
    gone.write_text(policy.path.read_text())
    await schedules.sync(client, workspace, today)
    await client.get_schedule_handle(schedule_id("coast")).pause()
    gone.unlink()
    await soon(lambda: schedules.check_the_rest(client, workspace))  # Temporal's list lags.

    assert troubles(await doctor()) == {
        ("workers", "drafting"): "fault: none is running",
        ("workers", "publishing"): "fault: none is running",
        ("schedules", "coast"): "warning: it is paused in Temporal",
        ("schedules", "gone"): "warning: it is scheduled, and has no policy",
    }


@on_sqlite
async def test_a_checkup_replays(room):
    checkup = Checkup(part="targets", subject="coast")
    await room.client.execute_workflow(CHECKUP_WORKFLOW, checkup, id="doctor", task_queue=PUBLISHING_QUEUE)
    await room.keep_history("checkup", "doctor")
    history = await room.client.get_workflow_handle("doctor").fetch_history()
    assert (await replayer().replay_workflow(history)).replay_failure is None
