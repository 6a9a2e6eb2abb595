"""The folder's fence, lock and recovery."""

import asyncio
import json
import os
import signal
import subprocess
import sys
from datetime import timedelta
from pathlib import Path

import pytest
from filelock import FileLock

from activities.targets.base import NoAnswer, NotDelivered, Receipt
from activities.targets.folder import FolderTarget
from tests.activities.targets.desk import Desk
from tests.activities.targets.parcels import DAY, parcel, topic

YESTERDAY = DAY - timedelta(1)


def run_writers(home, *commands):
    """Starts a process for each command, lets them all go at once, and gives their exit statuses."""
    writers = [
        subprocess.Popen(
            [sys.executable, "-m", "tests.activities.targets.writer", home, *map(str, command)],
            cwd=Path(__file__).parents[3],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
        )
        for command in commands
    ]
    for writer in writers:
        with writer.stdout:
            writer.stdout.readline()
    for writer in writers:
        writer.stdin.close()
    return [writer.wait() for writer in writers]


async def undisturbed(home, *parcels):
    desk = Desk(home / "undisturbed")
    await desk.publish(*parcels)
    return desk.files()


async def test_a_first_edition_makes_the_whole_site(desk):
    assert not await desk.target.look_up(parcel())

    assert await desk.target.send(parcel()) == Receipt(str(desk.site / "2026-12-25.html"))

    assert await desk.target.look_up(parcel())
    assert desk.names() == (
        ".catalogue.json 2026-12-25-a7c59073.html 2026-12-25.html 2026-12-25.json 2026-12.html 2026-W52.html "
        "corrections.html feed.json feed.xml index.html search.html style.css"
    )
    assert json.loads(desk.text("2026-12-25.json")) == parcel().model_dump(mode="json")


async def test_a_web_server_under_another_account_can_read_the_site(desk):
    umask = os.umask(0o022)
    try:
        await desk.publish(parcel())
    finally:
        os.umask(umask)
    assert {(desk.site / name).stat().st_mode & 0o777 for name in desk.files()} == {0o644}
    assert desk.site.stat().st_mode & 0o777 == 0o755


async def test_the_same_version_again_redraws_only_what_new_templates_change(desk):
    await desk.publish(parcel())
    before = desk.modified()

    await desk.publish(parcel())
    assert desk.modified() == before

    desk.override("edition.html", "A new look")
    await desk.publish(parcel())

    assert desk.text("2026-12-25.html") == "A new look"
    assert [name for name, time in desk.modified().items() if time != before[name]] == ["2026-12-25.html"]


async def test_an_old_version_never_lands_on_a_newer_one(desk):
    correction = parcel(topic("Ferry launch is postponed"), version=3)
    await desk.publish(correction)
    before = desk.files()

    assert await desk.target.send(parcel()) == NotDelivered("the site already has version 3 of 2026-12-25, so not 1")

    assert desk.files() == before
    assert [await desk.target.look_up(sent) for sent in (parcel(), correction)] == [False, True]


async def test_other_text_under_the_same_version_gets_no_receipt(desk):
    await desk.publish(parcel())
    other = parcel(topic("Ferry launch is postponed"))

    refusal = await desk.target.send(other)

    assert isinstance(refusal, NotDelivered)
    assert str(desk.site / "2026-12-25.json") in refusal.detail
    assert not await desk.target.look_up(other)


async def test_a_correction_leaves_the_old_text_in_no_file(desk):
    await desk.publish(parcel(topic("Ferry sinks"), day=YESTERDAY), parcel(), parcel(day=DAY - timedelta(2)))

    await desk.publish(parcel(topic("Ferry floats"), day=YESTERDAY, version=2))

    assert desk.holding("sink") == []


@pytest.mark.thorough
async def test_two_processes_publishing_at_once_lose_nothing(desk, tmp_path):
    assert run_writers(tmp_path, [0, 2, 4, 6], [1, 3, 5, 7]) == [0, 0]

    assert desk.files() == await undisturbed(tmp_path, *(parcel(day=DAY - timedelta(days)) for days in range(8)))


@pytest.mark.parametrize("file", ["2026-12-25.json", "2026-12-25.html", "index.html"])
async def test_a_send_killed_halfway_is_finished_by_sending_it_again(desk, tmp_path, file):
    await desk.publish(parcel(day=YESTERDAY))

    assert run_writers(tmp_path, [0, "--die-at", file]) == [-signal.SIGKILL]

    assert not await desk.target.look_up(parcel())
    assert [name for name in desk.files() if name.endswith(".html") and desk.broken_links(name)] == []
    await desk.publish(parcel())
    assert await desk.target.look_up(parcel())
    assert desk.files() == await undisturbed(tmp_path, parcel(day=YESTERDAY), parcel())


async def test_a_send_killed_halfway_is_finished_by_a_send_of_another_date(desk, tmp_path):
    # Far enough back to be no neighbour of the next send, and in another month.
    interrupted = parcel(day=DAY - timedelta(40))
    await desk.publish(parcel(day=YESTERDAY))
    run_writers(tmp_path, [40, "--die-at", "2026-11-15.html"])

    await desk.publish(parcel())

    assert await desk.target.look_up(interrupted)
    assert desk.files() == await undisturbed(tmp_path, interrupted, parcel(day=YESTERDAY), parcel())


async def test_a_page_deleted_by_hand_is_restored_by_sending_it_again(desk):
    await desk.publish(parcel())
    before = desk.files()
    (desk.site / "2026-12-25.html").unlink()

    assert not await desk.target.look_up(parcel())
    await desk.publish(parcel())

    assert desk.files() == before


async def test_a_failure_after_something_became_visible_is_no_answer(desk):
    (desk.site / "index.html").mkdir(parents=True)

    assert isinstance(await desk.target.send(parcel()), NoAnswer)
    assert not await desk.target.look_up(parcel())

    desk.override("index.html", "{{ broken }}")
    assert isinstance(await desk.target.send(parcel()), NoAnswer)

    (desk.templates / "index.html").unlink()
    (desk.site / "index.html").rmdir()
    await desk.publish(parcel())
    assert await desk.target.look_up(parcel())


async def test_a_folder_that_cannot_be_made_is_not_delivered(desk):
    desk.root.write_text("a file in the way")

    refusal = await desk.target.send(parcel())

    assert isinstance(refusal, NotDelivered)
    assert str(desk.root) in refusal.detail
    assert not await desk.target.look_up(parcel())


async def test_a_damaged_record_is_named_and_not_overwritten(desk):
    await desk.publish(parcel(version=2))
    (desk.site / "2026-12-25.json").write_text("{")

    refusal = await desk.target.send(parcel())

    assert isinstance(refusal, NotDelivered)
    assert "2026-12-25.json is not the record of an edition" in refusal.detail
    assert desk.text("2026-12-25.json") == "{"
    assert not await desk.target.look_up(parcel(version=2))


async def test_the_editors_own_files_are_left_alone(desk):
    desk.site.mkdir(parents=True)
    own = {"logo.svg": b"<svg/>", "2026-99-99.json": b"[]", "20261224.json": b"[]"}
    for name, content in own.items():
        (desk.site / name).write_bytes(content)

    await desk.publish(parcel())

    assert own.items() <= desk.files().items()


async def test_a_send_waits_for_the_lock_but_not_for_ever(desk):
    with FileLock(desk.site / ".lock"):
        patient = asyncio.create_task(desk.target.send(parcel()))
        impatient = await FolderTarget(desk.site, desk.templates, lock_seconds=0.1).send(parcel())

        assert impatient == NotDelivered(f"another writer held the lock on {desk.site} for 0.1 s")
        assert desk.files() == {}
    assert isinstance(await patient, Receipt)
