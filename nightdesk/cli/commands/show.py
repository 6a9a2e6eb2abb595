"""The commands that only read SQL."""

from briefing.failure import BadInput
from briefing.ids import names_a_domain, parse_domain, parse_run
from briefing.run.status import RunStatus
from briefing.sources.identity import typed_url
from nightdesk.cli import display
from nightdesk.cli.display import run_display
from nightdesk.cli.exits import DONE
from store.database import Database
from store.reports import explanations
from store.reports.runs import RunReport, report, summarise
from store.runs import editions_of, find_run, latest_of, recent_runs
from store.schema import open_database
from store.workspace import Workspace


def existing_database(workspace: Workspace, wanted: str) -> Database:
    """Leaves no state behind in a folder that was never a workspace."""
    if workspace.is_unused:
        raise BadInput(f"no such {wanted}. Nothing has run in {workspace.home}: is that the right workspace?")
    return open_database(workspace)


def workspace_database(workspace: Workspace) -> Database:
    if workspace.is_unused and not workspace.domain_folders():
        raise BadInput(f"{workspace.home} has no policy and no database: is that the right workspace?")
    return open_database(workspace)


def known_domain(workspace: Workspace, name: str) -> str:
    """A mistyped one must not look like a domain with nothing wrong. No policy is read, as it may be what is broken."""
    domain, folders = parse_domain(name), workspace.domain_folders()
    if domain not in folders:
        with existing_database(workspace, f"domain: {domain}").reading() as tx:
            if not editions_of(tx, domain):
                raise BadInput(f"no such domain: {domain}. This workspace has: {', '.join(folders) or 'none'}")
    return domain


def print_run(run: RunReport, json: bool, *, with_topics: bool = True) -> None:
    if json:
        display.as_json(run)
    else:
        run_display.run(run, with_topics=with_topics)
        run_display.what_next(run)


async def read_run(database: Database, name: str) -> RunReport:
    return await database.read(lambda tx: report(tx, find_run(tx, name)))


async def run_meant(name: str, *, preferring: RunStatus | None = None) -> str:
    """Where a person is about to read the run, a domain can stand for its latest one."""
    if not names_a_domain(name):
        return name
    database = existing_database(Workspace(), f"run: {name!r}")
    return (await database.read(lambda tx: latest_of(tx, name, preferring=preferring))).id


async def show(name: str, json: bool) -> int:
    parse_run(name := await run_meant(name))
    print_run(await read_run(existing_database(Workspace(), f"run: {name}"), name), json)
    return DONE


async def explain(name: str, url: str, json: bool) -> int:
    parse_run(name)
    canonical, database = typed_url(url), existing_database(Workspace(), f"run: {name}")
    found = await database.read(lambda tx: explanations.explain(tx, find_run(tx, name), canonical))
    if json:
        display.as_json(found)
    else:
        display.say(f"{found.url} is {'in' if found.included else 'not in'} the draft. {found.reason}")
    return DONE


async def list_runs(domain: str | None, status: str | None, limit: int, json: bool) -> int:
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
