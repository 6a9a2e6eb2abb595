"""The arguments of the commands for the console and its users."""

from enum import StrEnum
from typing import Annotated

from typer import Argument, Option

from nightdesk.cli.arguments import Json, group
from nightdesk.cli.exits import carry_out

commands, users, tokens = group(), group("Who may use the console and the API."), group("API tokens and sessions.")

Name = Annotated[str, Argument(metavar="NAME")]
Domains = Annotated[list[str] | None, Option("--domain", metavar="DOMAIN", help="Every domain by default.")]


class RoleChoice(StrEnum):
    viewer = "viewer"
    reviewer = "reviewer"
    admin = "admin"
    none = "none"


@commands.command()
def console(
    host: Annotated[str, Option(metavar="ADDRESS", help="Where to listen.")] = "127.0.0.1",
    port: Annotated[int, Option(min=0, max=65535, help="0 takes any that is free.")] = 8230,
) -> None:
    """Serve the console and the API until stopped, with no worker."""
    from nightdesk.cli.commands.users import serve_console

    carry_out(serve_console(host, port))


@users.command()
def add(name: Name, role: Annotated[RoleChoice, Option()], domains: Domains = None, json: Json = False) -> None:
    """Add a user, and print a link that signs them in once."""
    from nightdesk.cli.commands.users import add

    carry_out(add(name, role.value, domains or [], json))


@users.command()
def grant(name: Name, role: Annotated[RoleChoice, Option()], domains: Domains = None, json: Json = False) -> None:
    """Set a user's role. `none` takes it away."""
    from nightdesk.cli.commands.users import grant

    carry_out(grant(name, role.value, domains or [], json))


@users.command()
def link(name: Name, json: Json = False) -> None:
    """Print a link that signs a user in once. Use it for a forgotten password."""
    from nightdesk.cli.commands.users import link

    carry_out(link(name, json))


@users.command()
def remove(name: Name, json: Json = False) -> None:
    """Remove a user, with their sessions and tokens. What they did stays on record."""
    from nightdesk.cli.commands.users import remove

    carry_out(remove(name, json))


@users.command("list")
def list_users(json: Json = False) -> None:
    """List the users and their roles."""
    from nightdesk.cli.commands.users import list_users

    carry_out(list_users(json))


@tokens.command()
def create(
    name: Name,
    label: Annotated[str, Option(help="What it is for.")] = "",
    days: Annotated[int | None, Option(min=1, max=3650, help="It does not expire by default.")] = None,
    json: Json = False,
) -> None:
    """Print a new API token, which has the user's roles. It cannot be shown again."""
    from nightdesk.cli.commands.users import make_token

    carry_out(make_token(name, label, days, json))


@tokens.command("list")
def list_tokens(name: Annotated[str | None, Argument(metavar="[NAME]")] = None, json: Json = False) -> None:
    """List tokens, sessions and unused sign-in links. No secret is shown."""
    from nightdesk.cli.commands.users import list_credentials

    carry_out(list_credentials(name, json))


@tokens.command()
def revoke(credential: Annotated[str, Argument(metavar="ID")], json: Json = False) -> None:
    """End a token, a session or a link at once."""
    from nightdesk.cli.commands.users import revoke

    carry_out(revoke(credential, json))
