"""What a script's run did, as a picture."""

from collections import Counter
from datetime import UTC, datetime

from kernel.messages import ScriptStatus
from nightdesk.cli.commands.graph import picture_of_run
from nightdesk.kernel import Run, workflow
from nightdesk.pictures import script_run
from store.kernel.report import ScriptReport, ScriptStepReport
from tests.kernel.bindery import book, fold, sew
from tests.support.server import Reply
from tests.workflows.newsroom import on_sqlite


def marks(picture, group):
    return [(box.lines[0], box.mark) for box in picture.boxes if box.group == group and box.shape != "note"]


async def test_a_rerun_shows_what_failed_what_was_reused_and_redone_and_what_waits(host):
    host.world.replies["sew"] = Reply(status=500)
    async with host.worker(book):
        failed = await host.run(book, [1, 2])
        del host.world.replies["sew"]
        await host.rerun(failed)
    picture = await host.database.read(picture_of_run, failed.id)
    assert marks(picture, "g1") == [("map fold", None), *[("action fold", "done")] * 2, ("action sew", "failed")]
    assert marks(picture, "g2")[1:] == [
        *[("action fold", "reused")] * 2,
        ("action sew", "redone"),
        ("ask Ship it?", "waiting"),
    ]
    _, fork, one, two, after = (box.id for box in picture.boxes[:5])
    assert [(each.start, each.end, each.label) for each in picture.arrows[:6] if each.start != "n1"] == [
        (fork, one, "1"),
        (one, fork, ""),
        (fork, two, "2"),
        (two, fork, ""),
        (fork, after, ""),
    ]
    assert all(word in picture.mermaid() for word in ("✗ failed", "= reused", "↻ redone", "◷ waiting"))


@workflow("shelves", version=1)
async def shelves(run: Run) -> None:
    await run.all(run.map(lambda shelf: run.map(fold, range(shelf)), range(1, 6)), run.call(sew, 1))


@on_sqlite
async def test_nested_branches_are_folded_and_still_counted(host):
    async with host.worker(shelves):
        run = await host.run(shelves)
    boxes = (await host.database.read(picture_of_run, run.id)).boxes
    assert [(box.lines[0], box.times) for box in boxes[1:]] == [
        ("all", 1),
        ("map lambda", 1),
        ("map fold", 5),
        ("action fold", 15),
        ("action sew", 1),
        ("COMPLETED", 1),
    ]


def report_of(status, steps):
    common = {"key": "", "revision": 1, "failures": 0, "error": None, "by": None, "at": datetime.now(UTC)}
    steps = tuple(ScriptStepReport(**common | each) for each in steps)
    return ScriptReport.model_construct(
        id="r", workflow="w", version=1, revision=1, status=status, error=None, steps=steps
    )


def a_thousand_branches():
    for item in range(1000):
        place = {"branch": ("map check", f"part {item}")}
        result = {7: "failed", 8: "refused", 9: "reused", 10: "running"}.get(item, "done")
        yield place | {"position": (1, item, 1), "kind": "query", "name": "quote", "result": result}
        if result == "done":
            yield place | {"position": (1, item, 2), "kind": "ask", "name": f"Order part {item}?", "result": "waiting"}


def test_a_thousand_branches_fold_into_a_few_and_the_odd_ones_keep_their_names():
    picture = script_run.draw(report_of(ScriptStatus.WAITING, a_thousand_branches()))
    assert picture.fitted() is picture
    assert Counter({box.mark: box.times for box in picture.boxes if box.mark}) == Counter(
        done=996, waiting=996, failed=1, refused=1, reused=1, running=1
    )
    labels = [each.label for each in picture.arrows if each.label]
    assert labels == ["996 branches, such as part 0", "part 7", "part 8", "part 9", "part 10"]


def test_nothing_is_shown_as_under_way_in_a_run_that_has_ended():
    picture = script_run.draw(report_of(ScriptStatus.CANCELLED, a_thousand_branches()))
    assert {box.mark for box in picture.boxes} == {None, "done", "stopped", "failed", "refused", "reused"}
