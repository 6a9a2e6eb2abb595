"""The arguments of the commands that keep Nightdesk running."""

from enum import StrEnum
from typing import Annotated

from typer import Option

from nightdesk.cli.arguments.common import AnyDomain, Json, group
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
