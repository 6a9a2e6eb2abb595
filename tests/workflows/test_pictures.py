"""What an edition's run did, as a picture."""

import pytest

from nightdesk.cli.commands.graph import picture_of_run
from tests.support.models import lying, truthful
from tests.support.server import Reply
from tests.support.waiting import soon
from tests.support.world import TIDAL
from tests.workflows.newsroom import on_sqlite


def column(picture, group):
    return [(box.lines[0], box.mark) for box in picture.boxes if box.group == group]


@pytest.mark.thorough
async def test_laps_retries_and_an_edit_are_each_in_their_revisions_column(room, model, outlets):
    model.script = lambda asked: (lying if asked.purpose == "write" and asked.is_about(TIDAL) else truthful)(asked)
    outlets[0].fail("/feed", Reply(status=503))
    draft = await room.draft()
    edited = await room.edit(draft, draft.topics[0], title="Another title")
    waiting = await room.database.read(picture_of_run, room.edition.id)
    assert column(waiting, "g2")[-1] == ("review", "waiting")
    await room.approve(edited)
    picture = await room.database.read(picture_of_run, draft.run_id)
    first, second = column(picture, "g1"), dict(column(picture, "g2"))
    assert [name for name, _ in first[9:15]] == ["rank_candidates", "recheck_backlog", "compose_topics"] * 2
    assert [state for _, state in first[9:15]] == ["done", "done", "done", "done", "reused", "done"]
    assert [each.label for each in picture.arrows if each.label] == ["repair loop, lap 1"] * 2
    assert "attempt 2" in picture.boxes[3].lines
    assert [second[name] for name in ("extract_evidence", "package_output", "publish")] == ["reused", "redone", "done"]
    rankings = [box.lines[-1] for box in picture.boxes if (box.group, box.lines[0]) == ("g2", "rank_candidates")]
    assert rankings == ["edits changed"] * 2
    reviews = [box.lines[1] for box in picture.boxes if box.shape == "gate"]
    assert (reviews, list(second)[-1]) == (["edited by editor", "approved by editor"], "COMPLETED")


@on_sqlite
async def test_work_that_a_change_overtook_is_refused_and_a_failure_takes_its_route(room, outlets):
    outlets[0].hold("/feed")
    run_id = await room.start()

    async def is_asked():
        return outlets[0].requests

    await soon(is_asked)
    await room.change(drop=[each.feed for each in outlets[1:]], wake=False)
    outlets[0].routes["/feed"] = Reply(status=404)
    outlets[0].released.set()
    await room.rested()
    picture = await room.database.read(picture_of_run, run_id)
    assert column(picture, "g1")[-1] == ("discover_candidates", "refused")
    assert column(picture, "g2")[-3:] == [("discover_candidates", "failed"), ("finalize_run", "done"), ("FAILED", None)]
