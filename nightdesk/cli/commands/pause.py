"""`pause` and `resume`: the emergency stops."""

from briefing.failure import BadInput
from briefing.ids import parse_domain
from nightdesk.cli import display, terminal
from nightdesk.cli.arguments import Flags
from nightdesk.cli.exits import DONE
from nightdesk.cli.follower import acts_in, see_held_work_through
from nightdesk.cli.lookup import known_domain, workspace_database
from store import stops
from store.database import Database
from store.workspace import Workspace


async def pause(domain: str | None, everything: bool, publishing: bool, reason: str | None, json: bool) -> int:
    kind, name = _which(domain, everything, publishing)
    workspace = Workspace()
    database = workspace_database(workspace)
    if name:
        known_domain(workspace, name)
    await acts_in(workspace, database).pause(kind, name, terminal.printable(reason, "--reason"))
    return await _print_holds(database, json)


async def resume(domain: str | None, everything: bool, publishing: bool, flags: Flags) -> int:
    kind, name = _which(domain, everything, publishing)
    workspace = Workspace()
    database = workspace_database(workspace)
    acts = acts_in(workspace, database)
    lifted, wake = await acts.resume(kind, name)
    if not lifted:
        display.warn("there was no such pause")
    await see_held_work_through(acts, wake, wait=flags.wait)
    return await _print_holds(database, flags.json)


def _which(domain: str | None, everything: bool, publishing: bool) -> tuple[stops.Kind, str]:
    if [domain is not None, everything, publishing].count(True) != 1:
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
