"""The arguments of the commands that show how sources are read and articles chosen."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from nightdesk.cli.arguments.common import AnyDomain, Json, RunName, group
from nightdesk.cli.exits import carry_out

commands, sources, evaluation = group(), group("Sources and their health."), group("Measure the editorial rules.")


@commands.command()
def explain(run: RunName, url: Annotated[str, Argument(metavar="URL")], json: Json = False) -> None:
    """Say why an article is in a run's draft, or is not."""
    from nightdesk.cli.commands.show import explain

    carry_out(explain(run, url, json))


@commands.command()
def hold(
    run: RunName,
    runner_up: Annotated[str, Argument(metavar="ID", help="As `show` lists it.")],
    release: Annotated[bool, Option("--release", help="Stop holding it.")] = False,
    json: Json = False,
) -> None:
    """Give a runner-up a place in the next edition."""
    from nightdesk.cli.commands.run import hold

    carry_out(hold(run, runner_up, release, json))


@sources.command()
def check(feeds: Annotated[list[str], Argument(metavar="FILE_OR_URL...")], json: Json = False) -> None:
    """Show what would be read from sources. No article is fetched, and nothing is stored."""
    from nightdesk.cli.commands.sources import check

    carry_out(check(feeds, json))


@sources.command("list")
def list_sources(domain: AnyDomain = None, json: Json = False) -> None:
    """Show each source's health, last new item and last error."""
    from nightdesk.cli.commands.sources import list_sources

    carry_out(list_sources(domain, json))


@evaluation.command()
def events(file: Annotated[Path, Argument(metavar="FILE.jsonl")], json: Json = False) -> None:
    """Group {id, title, text} rows into events as a run would. Rows that have `event` are scored too."""
    from nightdesk.cli.commands.eval import events

    carry_out(events(file, json))
