"""An edition's record answers for it, with no Temporal and no policy file."""

import asyncio
import json
import socket
from datetime import timedelta

import pytest
from typer.testing import CliRunner

from briefing.run.graph import GRAPH
from nightdesk.cli import app
from store.access import act_log
from store.delivery import withdrawals
from store.reports.audit import audit
from store.reports.metrics import measure
from store.runs import find_run
from store.upkeep import backup
from tests.support.server import Reply
from tests.support.waiting import soon
from tests.support.world import BATTERY, TIDAL
from tests.workflows.newsroom import on_sqlite, told


@pytest.fixture
def offline(workspace, monkeypatch):
    """Runs a command where Temporal's address is a port of ours, and checks that nothing so much as knocked."""
    with socket.create_server(("127.0.0.1", 0)) as port:
        port.setblocking(False)
        monkeypatch.setenv("TEMPORAL_ADDRESS", f"127.0.0.1:{port.getsockname()[1]}")
        monkeypatch.setenv("NIGHTDESK_HOME", str(workspace.home))
        monkeypatch.setenv("NIGHTDESK_DATABASE_URL", workspace.database_url or "")

        async def run(*words, status=0):
            result = await asyncio.to_thread(CliRunner().invoke, app, list(map(str, words)), catch_exceptions=False)
            assert result.exit_code == status, result.output
            return result.output

        yield run
        with pytest.raises(BlockingIOError):
            port.accept()


def fields(entries, *names):
    return [tuple(each[name] for name in names) for each in entries]


async def test_24_8_an_edition_that_was_retried_corrected_and_rolled_back_is_reconstructed_from_sql(
    room, outlets, policy, model, hook, offline, tmp_path
):
    outlets[0].fail("/feed", Reply(status=503))
    hook.faults = [Reply(status=429, headers={"Retry-After": "0"})]
    first = await room.draft()
    await room.answer(first, token="mistyped", reviewer="intern")
    await room.approve(first)
    (tidal,), (battery,) = told(first, TIDAL), told(first, BATTERY)
    second = await room.revise(drop=[dropped := tidal.sentences[0].url])
    assert await room.answer(second, reviewer="chief", reason="checked\nVersion 9: forged") is None
    await room.rested()
    await room.act(withdrawals.roll_back, None, "operator")
    await room.database.write(
        act_log.record, act_log.Actor(by="intern", via="console"), "undo", room.edition, "", "no role"
    )
    await room.stop_worker()
    policy.path.unlink()

    found = json.loads(await offline("audit", room.edition.id, "--json", "--output", tmp_path / "out/audit.json"))

    one, two, three = found["versions"]
    # From which sources was each topic formed?
    assert [[each["url"] for each in topic["sources"]] for topic in one["topics"]] == [
        list(topic.urls) for topic in first.topics
    ]
    evidence = {each["url"]: each["evidence"] for topic in one["topics"] for each in topic["sources"]}
    assert evidence[f"{outlets[0].url}/tidal-array"]["listed_by"] == outlets[0].feed
    assert {each["quote_found"] for topic in one["topics"] for each in topic["sentences"]} == {True}
    assert dropped not in json.dumps(two["topics"])
    # Which model and node made it? The correction wrote one topic anew, and reused another.
    made = {
        topic["id"]: (topic["model"], topic["made_by"]["node"], topic["made_by"]["run_id"]) for topic in two["topics"]
    }
    assert made[battery.id] == ("scribe", "compose_topics", first.run_id)
    assert made[told(second, TIDAL)[0].id] == ("scribe", "compose_topics", second.run_id)
    # Was anything retried?
    (retry,) = found["retries"]
    assert fields([retry], "run_id", "node", "attempts", "lost") == [(first.run_id, "discover_candidates", 2, 0)]
    assert "503" in retry["errors"][0]["detail"]
    assert fields(one["deliveries"], "target", "sends") == [("hook", 2), ("site", 1)]
    # Did a person approve it?
    approved = [("editor", first.review.digest), ("chief", second.review.digest), ("editor", first.review.digest)]
    assert fields([each["approval"] for each in found["versions"]], "reviewer", "digest") == approved
    assert fields(found["versions"], "number", "digest") == fields(hook.received, "version", "digest")
    # Was it ever rolled back?
    assert fields(found["versions"], "kind", "restores") == [("published", None), ("corrected", None), ("restored", 1)]
    assert (found["standing"], three["authorised_by"], three["topics"]) == (3, "operator", one["topics"])
    assert {each["status"] for each in two["deliveries"]} == {"COMPENSATED"}
    # What was refused?
    assert fields(found["refusals"], "subject", "reason") == [("review", "wrong_token")]
    assert fields(found["acts"], "by", "refused")[-1] == ("intern", "no role")

    assert json.loads((tmp_path / "out/audit.json").read_text()) == found
    assert "never overwrites" in await offline("audit", first.run_id, "--output", tmp_path / "out/audit.json", status=2)
    text = await offline("audit", first.run_id)
    for said in (dropped, "model scribe", "after 2 attempts", "approved by chief", "restored version 1", "wrong_token"):
        assert said in text
    assert "\nVersion 9" not in text


@pytest.mark.thorough
@on_sqlite
async def test_an_unpublished_draft_is_audited_with_the_editors_own_words_marked(room):
    draft = await room.draft()
    await room.edit(draft, draft.topics[1], title="In the editor's words")
    found = await room.database.read(lambda tx: audit(tx, find_run(tx, draft.run_id)))
    assert (found.standing, found.versions, found.retries) == (None, (), ())
    assert [(each.title_edited, each.model, each.made_by.revision) for each in found.draft.topics] == [
        (False, None, 1),
        (True, None, 1),
        (False, None, 1),
    ]
    assert [each.outcome for each in found.reviews] == ["edited", None]
    assert [(each.by, each.revision) for each in found.changes] == [("editor", 2)]


@on_sqlite
@pytest.mark.thorough
async def test_the_metrics_of_real_runs_show_what_went_wrong(room, outlets, policy, model, hook, clock, offline):
    policy.set(model=model.settings(price={"input": 10, "output": 50}), topics=1)
    outlets[0].fail("/feed", Reply(status=503))
    hook.faults = ["lose the reply"]
    draft = await room.draft()
    clock.advance(minutes=10)
    (unknown,) = [each for each in (await room.approve(draft)).effects if each.status == "UNKNOWN"]
    await room.act(lambda desk: desk.ledger.resolve(unknown.key, "resend", by="editor"))
    policy.path.write_text("broken: [")
    await room.draft(room.today.replace(year=2020, day=1))
    await room.stop_worker()

    found = json.loads(await offline("metrics", "coast", "--json"))

    executions = len(GRAPH) + 3  # The run that fails has its first two nodes and its last.
    rates = ("completion", "human_intervention", "retry", "resume_success", "duplicate_effect")
    assert fields([found[each] for each in rates], "count", "of") == [(1, 2), (1, 2), (1, executions), (1, 1), (1, 2)]
    assert (len(hook.received), found["usd"], found["tokens"]) == (2, pytest.approx(0.02), 1200)
    assert 600 <= found["review_seconds_median"] < 900
    assert [sum(day[each] for day in found["days"]) for each in ("completed", "partial", "failed")] == [0, 1, 1]
    assert "50.0% (1 of 2 effects)" in await offline("metrics")


@pytest.mark.thorough
@on_sqlite
async def test_a_lost_worker_and_a_version_that_a_restore_lost_are_told_as_such(room, outlets, offline, tmp_path):
    outlets[0].hold("/feed")
    await room.start()

    async def is_reading():
        return outlets[0].hits["/feed"]

    await soon(is_reading)
    await room.stop_worker()
    outlets[0].released.set()
    await room.start_worker()
    draft = await room.rested()
    found = await room.database.read(lambda tx: measure(tx, None, tx.now - timedelta(1), tx.now))
    assert (found.resume_success.count, found.resume_success.of) == (1, 1)
    backup.back_up(room.database, tmp_path / "backup.db")
    await room.approve(draft)
    backup.restore(room.database, tmp_path / "backup.db", "operator", set_aside=tmp_path / "aside.db")

    text = await offline("audit", draft.run_id)

    for said in ("after 2 attempts (1 never reported back)", "Version 1: recovered", "evidence lost"):
        assert said in text
    assert "approved" not in text


@pytest.mark.thorough
@on_sqlite
async def test_the_first_line_claims_no_more_than_the_targets_have_confirmed(room, hook, offline):
    async def first_line():
        return (await offline("audit", room.edition.id)).splitlines()[0].partition("UTC. ")[2]

    draft = await room.draft()
    assert await first_line() == "Nothing of it is published."
    hook.faults = ["lose the reply"]
    (unknown,) = [each for each in (await room.approve(draft)).effects if each.status == "UNKNOWN"]
    assert await first_line() == "Version 1 stands, but is not known to have reached hook."
    await room.act(lambda desk: desk.ledger.resolve(unknown.key, "arrived", by="editor"))
    assert await first_line() == "Version 1 stands."
    await room.act(withdrawals.withdraw, "operator")
    assert await first_line() == "Version 2 withdraws it."
