"""The arguments of the commands about notices."""

from typing import Annotated

from typer import Option

from nightdesk.cli.arguments.common import AnyDomain, Domain, Json, group
from nightdesk.cli.exits import carry_out

commands = group("What people are told, and whether it reached them.")


@commands.command("test")
def try_addresses(domain: Domain, json: Json = False) -> None:
    """Send a test notice to each of a policy's addresses. They are read from this environment."""
    from nightdesk.cli.commands.notices import try_addresses

    carry_out(try_addresses(domain, json))


@commands.command("list")
def list_notices(
    domain: AnyDomain = None,
    unsent: Annotated[bool, Option("--unsent", help="Only those that could not be sent.")] = False,
    limit: Annotated[int, Option(min=1, max=100_000)] = 30,
    json: Json = False,
) -> None:
    """List notices and heartbeats, newest first."""
    from nightdesk.cli.commands.notices import list_notices

    carry_out(list_notices(domain, unsent, limit, json))
