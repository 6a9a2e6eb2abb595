"""The arguments of the commands that keep Nightdesk running, and of those about its notices."""

from enum import StrEnum
from typing import Annotated

from typer import Option

from nightdesk.cli.arguments import AnyDomain, Domain, Json, group
from nightdesk.cli.exits import carry_out

commands, schedule = group(), group("Temporal schedules.")

Port = Annotated[int, Option(min=0, max=65535, help="For the embedded server. Another is taken if it is in use.")]


class Only(StrEnum):
    drafting = "drafting"
    publishing = "publishing"


@commands.command()
def up(
    console_host: Annotated[str, Option(metavar="ADDRESS", help="Where the console listens.")] = "127.0.0.1",
    console_port: Annotated[int | None, Option(min=0, max=65535, help="By default 8230, or any free one.")] = None,
    port: Port = 7233,
    ui_port: Port = 8233,
) -> None:
    """Run the server, a worker, the schedules and the console."""
    from nightdesk.cli.commands.up import serve

    carry_out(serve(with_schedules=True, ports=(port, ui_port), console=(console_host, console_port)))


@commands.command()
def worker(
    only: Annotated[Only | None, Option(help="One duty. Only a publishing worker needs the targets' secrets.")] = None,
    schedules: Annotated[bool, Option("--schedules", help="First do what `schedule sync` does.")] = False,
    health_port: Annotated[int | None, Option(min=0, max=65535, help="Serve /healthz and /readyz here.")] = None,
    health_host: Annotated[str, Option(metavar="ADDRESS", help="For --health-port.")] = "127.0.0.1",
    port: Port = 7233,
    ui_port: Port = 8233,
) -> None:
    """Run a worker until stopped."""
    from nightdesk.cli.commands.up import serve

    health = None if health_port is None else (health_host, health_port)
    carry_out(serve(with_schedules=schedules, ports=(port, ui_port), only=only.value if only else None, health=health))


@commands.command()
def doctor(domain: AnyDomain = None, json: Json = False) -> None:
    """Check everything that an edition needs. Nothing is published, and each fault comes with its fix."""
    from nightdesk.cli.commands.doctor import doctor

    carry_out(doctor(domain, json))


@schedule.command()
def sync(json: Json = False) -> None:
    """Make each domain's Temporal schedule match its policy."""
    from nightdesk.cli.commands.up import sync_schedules

    carry_out(sync_schedules(json))


notices = group("What people are told, and whether it reached them.")


@notices.command("test")
def try_addresses(domain: Domain, json: Json = False) -> None:
    """Send a test notice to each of a policy's addresses. They are read from this environment."""
    from nightdesk.cli.commands.notices import try_addresses

    carry_out(try_addresses(domain, json))


@notices.command("list")
def list_notices(
    domain: AnyDomain = None,
    unsent: Annotated[bool, Option("--unsent", help="Only those that could not be sent.")] = False,
    limit: Annotated[int, Option(min=1, max=100_000)] = 30,
    json: Json = False,
) -> None:
    """List notices and heartbeats, newest first."""
    from nightdesk.cli.commands.notices import list_notices

    carry_out(list_notices(domain, unsent, limit, json))
