"""The whole job on invented sources, through the same code as a real run, in a workspace of its own."""

import asyncio
import json
import os
import shutil
import sys
from dataclasses import replace
from pathlib import Path

from briefing.failure import BadInput
from briefing.run.status import RunStatus
from nightdesk.acts import editions
from nightdesk.acts.door import Acts
from nightdesk.cli import display, terminal
from nightdesk.cli.arguments import Json, group
from nightdesk.cli.display import run_display
from nightdesk.cli.exits import DONE, FAILED
from nightdesk.cli.follower import Follower, worker_if_needed
from nightdesk.cli.lookup import read_run
from nightdesk.demo.outlets import SlowPage, serving_outlets
from nightdesk.temporal.connection import USUAL_PORTS, embedded, is_held
from nightdesk.temporal.waker import Waker
from store.database import Database
from store.reports.runs import RunReport
from store.runs import Run
from store.schema import open_database
from store.workspace import Workspace

commands = group()

DOMAIN = "coastal-energy"
_SLOW_SECONDS = 1.5
_MARKER = ".made-by-nightdesk-demo"
_POLICY = """\
name: Coastal Energy Daily
about: Tidal, wind and solar power, batteries and the electricity grid
allow_private_hosts: true  # The invented outlets are on this machine.
sources: {sources}
"""


@commands.command()
async def demo(as_json: Json = False) -> int:
    """Run the whole job on bundled sources. It works in the folder nightdesk-demo."""
    workspace = _fresh_workspace()
    database = open_database(workspace)
    now = database.clock()
    with serving_outlets(now) as (feeds, rumour):
        workspace.policy_file(DOMAIN).parent.mkdir(parents=True)
        workspace.policy_file(DOMAIN).write_text(_POLICY.format(sources=json.dumps(feeds)))
        display.note("Three invented outlets are serving RSS, Atom and JSON Feed on this machine.")
        async with (
            embedded(workspace, display.note, ports=USUAL_PORTS) as connection,
            worker_if_needed(connection, workspace, database),
        ):
            waker = Waker(workspace, database, display.note, connection)
            acts = Acts(workspace, database, waker, terminal.actor("demo"))
            run = (await acts.start(DOMAIN, now.date())).run
            display.note(
                f"Watch it in the Temporal UI: {connection.ui}/namespaces/default/workflows/{run.edition.id}\n"
            )
            follower = Follower(database, run)
            correcting = asyncio.create_task(_correct_while_it_is_slow(database, run, rumour))
            await follower.follow(connection)
            correcting.cancel()
            while (draft := await read_run(database, run.id)).review:
                if terminal.at_terminal() and not as_json:
                    answer = await terminal.ask(draft, {})
                else:
                    if not as_json:
                        run_display.run(draft)
                    display.note("\nThere is no terminal to ask at, so the demo approves its own draft.")
                    answer = terminal.make_answer(draft.review.token, {"action": "approve", "reviewer": "demo"})
                if not answer:
                    break
                await replace(acts, actor=terminal.actor(answer.reviewer)).answer(run, answer)
                await follower.follow(connection)
    report = await read_run(database, run.id)
    if as_json:
        display.as_json(report)
    else:
        run_display.run(report, with_topics=False)
    display.tell(_farewell(workspace, report), beside_json=as_json)
    return FAILED if report.status is RunStatus.FAILED else DONE


async def _correct_while_it_is_slow(database: Database, run: Run, rumour: SlowPage) -> None:
    await asyncio.to_thread(rumour.asked_for.wait)
    await asyncio.sleep(_SLOW_SECONDS)
    display.note(f"\n  One page is slow, and meanwhile its story is retracted: revise --drop-url {rumour.url}")
    display.note("  When it does come it is refused, and the pages that were already read are reused.\n")
    # With no wake, which would cancel the slow read before the demo could show it being refused.
    await database.write(editions.revise, run, [rumour.url], [], None, "demo")
    rumour.released.set()


def _fresh_workspace() -> Workspace:
    """Never the user's own database or server, whatever the settings say."""
    usual = Workspace()
    workspace = usual.model_copy(update={"home": usual.home / "nightdesk-demo", "database_url": None})
    if (workspace.home / _MARKER).exists():
        if is_held(workspace):
            raise BadInput(f"another command is using {workspace.home}: stop it first")
        shutil.rmtree(workspace.home)
    elif workspace.home.exists():
        raise BadInput(f"{workspace.home} is not the demo's own folder: move it, or run the demo from elsewhere")
    workspace.home.mkdir(parents=True)
    (workspace.home / _MARKER).write_text("Each `nightdesk demo` deletes this folder and starts again.\n")
    return workspace


def _farewell(workspace: Workspace, report: RunReport) -> str:
    index = workspace.home / "site" / DOMAIN / "index.html"
    if index.exists():
        outcome = f"The site is at {index.as_uri()}"
    elif report.review:
        outcome = f"The draft keeps waiting. Answer it in {workspace.home} with `nightdesk review {report.run_id}`."
    else:
        outcome = "Nothing was published."
    beside_python = Path(sys.executable).with_name("nightdesk")
    activate = [] if shutil.which("nightdesk") else [f'export PATH="{beside_python.parent}{os.pathsep}$PATH"']
    steps = [*activate, "nightdesk init my-subject --source https://example.org/feed.xml", "nightdesk run my-subject"]
    return f"\n{outcome}\n\nTo start on your own feeds:\n" + "\n".join(f"  {step}" for step in steps)
