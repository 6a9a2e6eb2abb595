"""A script's calls are found in its source, however it passes its run around."""

from datetime import timedelta
from functools import partial
from pathlib import Path

from nightdesk.kernel import Run, StepFailed, workflow
from nightdesk.pictures import call_sites
from tests.kernel.bindery import book, cover, fold, sew, ship


def outline(sites):
    return [
        " ".join(filter(None, (site.call, site.subject, site.guard and f"[{site.guard}]")))
        if not site.branches
        else (site.call, *map(outline, site.branches))
        for site in sites
    ]


async def gather(sheet, *, by):
    return await by.call(fold, sheet)


async def count_down(desk, number):
    await desk.log("counting")
    return number and await count_down(desk, number - 1)


def unrelated(run):
    return run.call("a parameter that only has the usual name")


@workflow("everything", version=1)
async def everything(job: Run, sheets: list[int]) -> None:
    async def stitch(sheet):
        await job.call(sew, await gather(sheet, by=job))

    same = job
    await same.checkpoint(f"{len(sheets)} sheets for {job.id.upper()}", job.context.get("who"))
    await job.map(stitch, sheets)
    await job.map(partial(gather, by=job), sheets)
    await job.map(lambda sheet: job.map(fold, range(sheet)), sheets)
    await job.all(job.child(cover, "A"), gather(1, by=job))
    try:
        while await job.signal("more"):
            await job.sleep(timedelta(days=1))
    except StepFailed:
        await count_down(job, 3)
    if await job.ask('Ship "it"?'):
        await job.publish(ship, sum([await job.call(fold, each) for each in sheets]))
    else:
        sorted(sheets, key=lambda job: job.bit_length() + unrelated(sheets))
        print(lambda: job.now(), job)


def test_calls_come_in_the_order_in_which_they_run_each_with_its_line():
    sites = call_sites.sites_of(book)
    assert outline(sites) == [("map", ["call fold [for each item]"]), "call sew", "ask Ship it?", "publish ship"]
    lines = Path(book.script.__code__.co_filename).read_text().splitlines()
    assert all(f"run.{site.call}(" in lines[site.line - 1] for site in sites)


def test_helpers_bodies_and_aliases_are_followed_and_other_things_of_the_same_name_are_not():
    assert outline(call_sites.sites_of(everything)) == [
        "checkpoint {len(sheets)} sheets for {job.id.upper()}",
        ("map", ["call fold [for each item]", "call sew [for each item]"]),
        ("map", ["call fold [for each item]"]),
        ("map", [("map", ["call fold [for each item]"])]),
        ("all", ["child cover@1"], ["call fold"]),
        "signal more [while await job.signal('more')]",
        "sleep timedelta(days=1) [while await job.signal('more')]",
        "log counting [except StepFailed]",
        "count_down again, as above [if number]",
        'ask Ship "it"?',
        "call fold [for each in sheets]",
        """publish ship [if await job.ask('Ship "it"?')]""",
        "now [in a callback]",
        """print is given the run [unless await job.ask('Ship "it"?')]""",
    ]


def test_only_what_is_guarded_is_dashed():
    boxes = call_sites.draw(everything).boxes
    solid = [box.lines[0].split()[0] for box in boxes if not box.dashed]
    assert solid == ["everything@1", "checkpoint", "map", "map", "map", "all", "child", "call", "ask"]
    assert any(box.lines[-1].endswith(", in gather") for box in boxes)
