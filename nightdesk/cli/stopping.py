"""The emergency stops."""

from briefing.failure import BadInput
from briefing.ids import parse_domain
from nightdesk import display, following
from nightdesk.cli import asking
from nightdesk.cli.exits import DONE
from nightdesk.cli.moving import Manner
from nightdesk.cli.reading import known_domain
from nightdesk.errors import Unreachable
from store import holds, outbox
from store.database import Database, Transaction
from store.runs import Run, live_runs, newest_run
from store.schema import open_database
from store.workspace import Workspace


async def pause(domain: str | None, everything: bool, publishing: bool, reason: str | None, json: bool) -> int:
    kind, name = _which(domain, everything, publishing)
    workspace = Workspace()
    database = _database(workspace)
    if name:
        known_domain(workspace, name)
    await database.write(holds.place, kind, name, asking.login(), asking.printable(reason, "--reason"))
    return await _print_holds(database, json)


async def resume(domain: str | None, everything: bool, publishing: bool, manner: Manner) -> int:
    kind, name = _which(domain, everything, publishing)
    workspace = Workspace()
    database = _database(workspace)
    if not await database.write(holds.lift, kind, name):
        display.warn("there was no such pause")
    await release(workspace, database, name, wait=manner.wait)
    return await _print_holds(database, manner.json)


async def release(workspace: Workspace, database: Database, domain: str, *, wait: bool) -> None:
    """Goes on with the work of a domain, or with all of it."""
    runs = [run for run in await database.read(_with_work) if domain in ("", run.edition.domain)]
    try:
        await following.catch_up(workspace, database, runs, wait=wait)
    except Unreachable as error:
        display.warn(f"{error}. The work goes on as soon as a worker runs.")


def _with_work(tx: Transaction) -> list[Run]:
    editions = [*(run.edition for run in live_runs(tx)), *outbox.unfinished_editions(tx)]
    return [run for edition in dict.fromkeys(editions) if (run := newest_run(tx, edition))]


def _which(domain: str | None, everything: bool, publishing: bool) -> tuple[holds.Kind, str]:
    if (domain is not None) + everything + publishing != 1:
        raise BadInput("give one of DOMAIN, --all and --publish")
    if domain is not None:
        return "domain", parse_domain(domain)
    return "all" if everything else "publish", ""


def _database(workspace: Workspace) -> Database:
    if workspace.is_unused and not workspace.domain_folders():
        raise BadInput(f"{workspace.home} has no policy and no database: is that the right workspace?")
    return open_database(workspace)


async def _print_holds(database: Database, json: bool) -> int:
    in_force = await database.read(holds.in_force)
    if json:
        display.as_json(in_force)
    else:
        display.say("\n".join(f"Held: {hold}" for hold in in_force) or "Nothing is paused.")
    return DONE
