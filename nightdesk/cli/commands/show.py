"""`show`, `list` and `explain`, which only read SQL."""

from typing import Annotated

from typer import Argument, Option

from briefing.failure import BadInput
from briefing.ids import parse_domain
from briefing.run.status import RunStatus
from briefing.sources.identity import typed_url
from nightdesk.cli import display
from nightdesk.cli.arguments import AnyDomain, Json, RunName, RunOrDomain, group
from nightdesk.cli.display import run_display
from nightdesk.cli.exits import DONE
from nightdesk.cli.lookup import database_of_run, read_run, run_meant
from store.reports import explanations
from store.reports.runs import summarise
from store.runs import find_run, recent_runs
from store.schema import open_database
from store.workspace import Workspace

commands = group()


@commands.command()
async def show(name: RunOrDomain, json: Json = False) -> int:
    """Print a run. It needs neither Temporal nor a worker."""
    name = await run_meant(name)
    run_display.print_run(await read_run(database_of_run(Workspace(), name), name), json)
    return DONE


@commands.command()
async def explain(name: RunName, url: Annotated[str, Argument(metavar="URL")], json: Json = False) -> int:
    """Say why an article is in a run's draft, or is not."""
    canonical, database = typed_url(url, anchored=True), database_of_run(Workspace(), name)
    found = await database.read(lambda tx: explanations.explain(tx, find_run(tx, name), canonical))
    display.result(found, f"{found.url} is {'in' if found.included else 'not in'} the draft. {found.reason}", json)
    return DONE


@commands.command("list")
async def list_runs(
    domain: AnyDomain = None,
    status: Annotated[str | None, Option(help="Only runs in this state, such as WAITING_FOR_HUMAN.")] = None,
    limit: Annotated[int, Option(min=1, max=100_000)] = 30,
    json: Json = False,
) -> int:
    """List runs, newest date first."""
    if status and status.upper() not in list(RunStatus):
        raise BadInput(f"--status: {status!r} is not one of {', '.join(RunStatus)}")
    wanted = domain and parse_domain(domain), RunStatus(status.upper()) if status else None
    workspace, found = Workspace(), []
    if not workspace.is_unused:
        with open_database(workspace).reading() as tx:
            found = [summarise(tx, run) for run in recent_runs(tx, *wanted, limit)]
    if json:
        display.as_json(found)
    elif found:
        run_display.runs(found)
    else:
        display.note(f"No runs in {workspace.home}.")
    return DONE
