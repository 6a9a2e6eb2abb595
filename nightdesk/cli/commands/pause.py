"""`pause` and `resume`: the emergency stops."""

from typing import Annotated

from typer import Option

from briefing.failure import BadInput
from briefing.ids import parse_domain
from nightdesk.cli import display, terminal
from nightdesk.cli.arguments import AnyDomain, Json, NoWait, group
from nightdesk.cli.exits import DONE
from nightdesk.cli.follower import acts_in, see_held_work_through
from nightdesk.cli.lookup import known_domain, workspace_database
from store import stops
from store.database import Database
from store.workspace import Workspace

commands = group()

Everything = Annotated[bool, Option("--all", help="Every domain's runs and sends.")]
Publishing = Annotated[bool, Option("--publish", help="Only sends, of every domain. Withdrawals still go out.")]


@commands.command()
async def pause(
    domain: AnyDomain = None,
    everything: Everything = False,
    publishing: Publishing = False,
    reason: Annotated[str | None, Option(help="Shown wherever the pause holds something up.")] = None,
    no_wait: NoWait = False,
    json: Json = False,
) -> int:
    """Stop a domain, everything, or publishing. It needs only the database."""
    kind, name = _which(domain, everything, publishing)
    workspace = Workspace()
    database = workspace_database(workspace)
    if name:
        known_domain(workspace, name)
    await acts_in(workspace, database).pause(kind, name, terminal.printable(reason, "--reason"))
    return await _print_holds(database, json)


@commands.command()
async def resume(
    domain: AnyDomain = None,
    everything: Everything = False,
    publishing: Publishing = False,
    no_wait: NoWait = False,
    json: Json = False,
) -> int:
    """End a pause, and go on with what it held."""
    kind, name = _which(domain, everything, publishing)
    workspace = Workspace()
    database = workspace_database(workspace)
    acts = acts_in(workspace, database)
    lifted, wake = await acts.resume(kind, name)
    if not lifted:
        display.warn("there was no such pause")
    await see_held_work_through(acts, wake, wait=not no_wait)
    return await _print_holds(database, json)


def _which(domain: str | None, everything: bool, publishing: bool) -> tuple[stops.Kind, str]:
    if [domain is not None, everything, publishing].count(True) != 1:
        raise BadInput("give one of DOMAIN, --all and --publish")
    if domain is not None:
        return "domain", parse_domain(domain)
    return "all" if everything else "publish", ""


async def _print_holds(database: Database, json: bool) -> int:
    in_force = await database.read(stops.in_force)
    display.result(in_force, "\n".join(f"Held: {stop}" for stop in in_force) or "Nothing is paused.", json)
    return DONE
