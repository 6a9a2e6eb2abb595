"""The permissions bind the SQL that a node runs, and a domain's allowlist binds every node."""

from contextlib import suppress

import pytest
from sqlalchemy import delete, insert, text, update

from activities.edition.journal import Step
from activities.edition.node import NodeCode, NodeReport
from activities.edition.nodes import NODES
from activities.schedules.polls import due_sources
from briefing.failure import BadInput, ErrorClass
from briefing.run.contract import Breach
from briefing.run.status import RunStatus
from store import stops
from store.memory.sources import source_records
from store.tables import metadata, policies, runs
from tests.support.models import SearchEngine
from tests.workflows.newsroom import on_sqlite

NEEDED = ["web_fetch", "source_parser", "local_store", "draft_writer"]


def violation(run):
    """The node that failed, having been tried once."""
    (trace,) = [each for each in run.traces if each.error]
    assert (run.status, trace.attempt, trace.error.error_class) == (RunStatus.FAILED, 1, ErrorClass.POLICY_VIOLATION)
    return trace.node


def recording(write):
    async def code(node):
        report = await gather.run(node)
        node.record(write)
        return report

    gather = NODES["discover_candidates"]
    return code


async def test_the_node_that_gathers_can_neither_delete_nor_administer_nor_approve_nor_publish(room, monkeypatch, hook):
    def approves(locked):
        locked.ledger.authorise("published", "0" * 64, [], by="a node")

    def publishes(locked):
        locked.tx.db.execute(insert(metadata.tables["settle_effects"]).values(key="a node's"))

    async def writes_as_it_reads(node):
        await node.query(lambda tx: tx.db.execute(update(runs).values(corrects="x")))

    async def goes_on_regardless(node):
        with suppress(Breach):
            node.record_intent(publishes)
        return NodeReport("nothing happened")

    async def oversteps_in_a_step(node):
        await node.journal.try_each(Step("sly", 1, str), ["item"], lambda _: node.query(stops.lift, "publish"))

    breaches = [
        (recording(lambda locked: locked.tx.db.execute(delete(policies))), "use DELETE"),
        (recording(lambda locked: stops.place(locked.tx, "publish", "", "a node")), "use ADMIN_POLICY"),
        (recording(lambda locked: locked.tx.db.execute(update(policies).values(domain="x"))), "use ADMIN_POLICY"),
        (recording(publishes), "use PUBLISH"),
        (recording(approves), "change a review, a version or a delivery"),
        (recording(lambda locked: locked.tx.db.execute(text("DROP TABLE holds"))), "run SQL text"),
        (writes_as_it_reads, "write outside its commit"),
        (goes_on_regardless, "use PUBLISH"),
        (oversteps_in_a_step, "use DELETE"),
    ]
    for code, act in breaches:
        monkeypatch.setitem(NODES, "discover_candidates", NodeCode(code))
        run = await room.draft()
        assert run.ending == f"the contract of discover_candidates does not let it {act}"
        assert (violation(run), run.versions) == ("discover_candidates", ())
    # Not even what it was entitled to record in the same commit.
    assert await room.database.read(source_records, "coast") == {}
    assert (await room.database.read(stops.in_force), hook.received) == ([], [])


@pytest.mark.thorough
@on_sqlite
async def test_a_tool_that_the_policy_leaves_out_is_never_used_and_no_source_is_blamed(room, policy, outlets, model):
    policy.set(sources=[{"url": outlet.feed, "poll_minutes": 30} for outlet in outlets])
    for tool in NEEDED:
        policy.set(allowed_tools=[each for each in NEEDED if each != tool])
        due = await room.database.read(due_sources, "coast", room.workspace.read_policy("coast"))
        run = await room.draft()
        assert run.ending == f"{violation(run)} needs {tool}, which is not in the policy's allowed_tools"
        assert (tool in run.manifest.tool_profile, model.asked) == (False, [])
        if tool == "draft_writer":
            assert (violation(run), len(due)) == ("rank_candidates", 3)
        else:
            assert (violation(run), due, outlets[0].requests) == ("discover_candidates", [], [])
            assert await room.database.read(source_records, "coast") == {}
    policy.set(allowed_tools=NEEDED, model=None)
    assert (await room.approve(await room.draft())).status is RunStatus.COMPLETED


@on_sqlite
async def test_an_edition_does_without_a_search_that_is_not_allowed(room, policy, outlets):
    with SearchEngine() as search:
        evidence = {"articles": 2, "searxng_url": search.url}
        policy.set(sources=[outlets[0].feed], evidence=evidence, allowed_tools=NEEDED)
        run = await room.draft()
    (gap,) = [each for each in run.gaps if each.kind == "search_failed"]
    assert (gap.error_class, search.requests, run.ending) == (ErrorClass.POLICY_VIOLATION, [], None)


@on_sqlite
def test_the_list_is_read_as_people_type_it(workspace, policy):
    policy.set(allowed_tools=["Local Store", " web-fetch", "web_fetch"])
    assert workspace.read_policy("coast").allowed_tools == ("web_fetch", "local_store")
    policy.set(allowed_tools=[])
    assert workspace.read_policy("coast").allowed_tools == ()
    for typed, message in [(["web_serch"], "did you mean web_search"), ([7], "the tools are"), ("all", "a list")]:
        policy.set(allowed_tools=typed)
        with pytest.raises(BadInput, match=f"allowed_tools.*{message}"):
            workspace.read_policy("coast")
