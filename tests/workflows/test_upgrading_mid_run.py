"""A run that a release left between two nodes goes on, and so does a call that it had already scheduled."""

import json
from base64 import b64decode

import pytest
from sqlalchemy import delete

from activities.edition.attempt import NodeAttempt
from activities.edition.nodes import NODES
from activities.services import Services
from activities.web.pool import Pool
from briefing.messages import NodeCall
from briefing.run.contract import GATE_NODE
from briefing.run.graph import GRAPH
from briefing.run.status import RunStatus
from store import tables
from store.memory import lessons
from store.runs import checkpoints, lock_edition
from tests.workflows.newsroom import on_sqlite
from tests.workflows.test_upgrading import database, policy, release, shown, today, world  # noqa: F401 - fixtures


def last_call_of(node, history):
    scheduled = [each for event in history["events"] if (each := event.get("activityTaskScheduledEventAttributes"))]
    inputs = [each["input"]["payloads"][0]["data"] for each in scheduled if each["activityType"]["name"] == "run_node"]
    calls = (NodeCall.model_validate_json(b64decode(each)) for each in reversed(inputs))
    return next((call for call in calls if call.contract.name == node), None)


def wind_back(tx, call):
    """To when the call was made."""
    results, made = tables.metadata.tables["settle_results"], tables.checkpoints
    later = [each.step for each in checkpoints.all_of(tx, call.run_id) if each.number > call.after_checkpoint]
    tx.db.execute(delete(results).where(results.c.fingerprint.in_(later)))
    tx.db.execute(delete(made).where(made.c.run_id == call.run_id, made.c.number > call.after_checkpoint))
    tx.db.execute(delete(tables.reviews).where(tables.reviews.c.outcome.is_(None)))
    lock_edition(tx, call.edition).update(status=RunStatus.RUNNING)


@pytest.mark.thorough
@on_sqlite
@pytest.mark.parametrize("node", list(GRAPH)[: list(GRAPH).index(GATE_NODE) + 1])
async def test_a_call_with_the_releases_contract_and_state_leads_to_a_draft(room, release, node):  # noqa: F811
    if not (call := last_call_of(node, json.loads((release / "history.json").read_text()))):
        pytest.skip("the release had no such node")
    await room.database.write(wind_back, call)
    services = Services(room.workspace, room.database, room.client, web=None, pool=Pool(), searchable=False)
    position = await NodeAttempt(services, call, attempt=1).run(NODES[node])
    assert (position.checkpoint, position.state.failure) == (call.after_checkpoint + 1, None)

    await room.wake()
    draft = await room.rested()
    assert (draft.status, draft.ending) == (RunStatus.WAITING_FOR_HUMAN, None)
    assert "Panels for every school" in [topic.title for topic in draft.topics]


def test_what_the_release_remembered_of_an_edit_is_a_lesson(database, today):  # noqa: F811
    with database.reading() as tx:
        (lesson,) = (each for each in lessons.of_domain(tx, "coast") if each.day == today)
    assert (lesson.reviewer, lesson.teaches, bool(lesson.profile)) == ("editor", None, True)
    assert lesson.act.endswith("as “Panels for every school”")
