"""`python -m tests.released.make` keeps a workspace of this version, which every later one has to open and finish.

It has a published edition, and the next day's waiting for review. A version that has one keeps it.
"""

import asyncio
import shutil
import sqlite3
import sys
import tempfile
from contextlib import closing
from datetime import timedelta
from importlib.metadata import version
from pathlib import Path

from temporalio.client import Client
from temporalio.contrib.pydantic import pydantic_data_converter

from activities.targets.site.paths import SEARCH_FOLDER
from briefing.run.status import RunStatus
from nightdesk.temporal.embedded import server
from nightdesk.temporal.embedded.program import temporal_program
from store.schema import open_database
from store.workspace import Workspace
from tests.released.world import POLICY, outside_world
from tests.workflows.newsroom import Newsroom, keep


async def make(workspace, temporal, kept):
    workspace.policy_file("coast").parent.mkdir(parents=True)
    workspace.policy_file("coast").write_text(POLICY)
    await temporal.ready()
    # The default identity has the host's name in it.
    client = await Client.connect(temporal.address, data_converter=pydantic_data_converter, identity="release")
    with closing(open_database(workspace)) as database, outside_world() as (outlets, _):
        today = database.clock().date()
        room = Newsroom(client, workspace, database, today, recording=False)
        await room.start_worker()
        try:
            outlets.publish(yesterday := today - timedelta(days=1), "Skerry Sound", "Cinder Quay")
            published = await room.approve(await room.draft(yesterday))
            outlets.publish(today, "solar", "Gullhaven")
            draft = await room.draft()
            waiting = await room.edit(draft, draft.topics[0], title="Panels for every school")
            await room.idle()
        finally:
            await room.stop_worker()
        assert (published.status, waiting.status) == (RunStatus.COMPLETED, RunStatus.WAITING_FOR_HUMAN)
        shown = {"published": await room.show(published.run_id), "waiting": await room.show()}

    kept.mkdir()
    for folder in ("domains", "site"):
        # The search is Pagefind's code and its index, which the next send makes again.
        shutil.copytree(workspace.home / folder, kept / folder, ignore=shutil.ignore_patterns("*.lock", SEARCH_FOLDER))
    keep(await room.workflow.fetch_history(), kept / "history.json")
    texts = {f"{name}.json": run.model_dump_json() for name, run in shown.items()}
    with closing(sqlite3.connect(workspace.sqlite_file)) as file:
        file.execute("DELETE FROM database_location")  # Or it would be held as a copy wherever a test opens it.
        texts["database.sql"] = "\n".join(file.iterdump())
    for name, text in texts.items():
        # A folder's receipt has the path of its page.
        (kept / name).write_text(text.replace(f"{workspace.home}/", "") + "\n")


if __name__ == "__main__":
    if (kept := Path(__file__).with_name(version("nightdesk"))).exists():
        sys.exit(f"{kept} exists, and a released workspace is never replaced")
    with tempfile.TemporaryDirectory() as home:
        workspace = Workspace(home=home, database_url=None)
        with server.started(temporal_program(workspace.temporal_cli, print), Path(home)) as temporal:
            asyncio.run(make(workspace, temporal, kept))
