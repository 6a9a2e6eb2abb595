"""The emergency stops."""

from briefing.failure import BadInput
from briefing.ids import parse_domain
from nightdesk.acts import Acts
from nightdesk.cli import display, follower, terminal
from nightdesk.cli.arguments.common import Flags
from nightdesk.cli.commands.show import known_domain, workspace_database
from nightdesk.cli.exits import DONE
from nightdesk.errors import Unreachable
from store import stops
from store.database import Database
from store.reports import overview
from store.workspace import Workspace


async def pause(domain: str | None, everything: bool, publishing: bool, reason: str | None, json: bool) -> int:
    kind, name = _which(domain, everything, publishing)
    workspace = Workspace()
    database = workspace_database(workspace)
    if name:
        known_domain(workspace, name)
    await Acts(workspace, database, terminal.actor()).pause(kind, name, terminal.printable(reason, "--reason"))
    return await _print_holds(database, json)


async def resume(domain: str | None, everything: bool, publishing: bool, flags: Flags) -> int:
    kind, name = _which(domain, everything, publishing)
    workspace = Workspace()
    database = workspace_database(workspace)
    if not await Acts(workspace, database, terminal.actor()).resume(kind, name):
        display.warn("there was no such pause")
    await release(workspace, database, name, wait=flags.wait)
    return await _print_holds(database, flags.json)


async def release(workspace: Workspace, database: Database, domain: str, *, wait: bool) -> None:
    """Goes on with the work of a domain, or with all of it."""
    runs = await database.read(overview.with_work, domain)
    try:
        await follower.catch_up(workspace, database, runs, wait=wait)
    except Unreachable as error:
        display.warn(f"{error}. The work goes on as soon as a worker runs.")


def _which(domain: str | None, everything: bool, publishing: bool) -> tuple[stops.Kind, str]:
    if (domain is not None) + everything + publishing != 1:
        raise BadInput("give one of DOMAIN, --all and --publish")
    if domain is not None:
        return "domain", parse_domain(domain)
    return "all" if everything else "publish", ""


async def _print_holds(database: Database, json: bool) -> int:
    in_force = await database.read(stops.in_force)
    if json:
        display.as_json(in_force)
    else:
        display.say("\n".join(f"Held: {stop}" for stop in in_force) or "Nothing is paused.")
    return DONE
