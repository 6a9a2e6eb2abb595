"""The arguments of the commands that account for what was done. None needs Temporal."""

from pathlib import Path
from typing import Annotated

from typer import Option

from nightdesk.cli.arguments.common import AnyDomain, Json, RunName, group
from nightdesk.cli.exits import carry_out

commands = group()


@commands.command()
def audit(
    run: RunName,
    output: Annotated[Path | None, Option(metavar="FILE", help="Export it to a new file, as JSON.")] = None,
    json: Json = False,
) -> None:
    """Print an edition's whole record. It has the sources, models, retries, approvals, versions and refusals."""
    from nightdesk.cli.commands.audit import audit

    carry_out(audit(run, output, json))


@commands.command()
def metrics(
    domain: AnyDomain = None,
    since: Annotated[str | None, Option(metavar="YYYY-MM-DD", help="The first UTC date. By default, 30 days.")] = None,
    until: Annotated[str | None, Option(metavar="YYYY-MM-DD", help="The last UTC date. Today by default.")] = None,
    json: Json = False,
) -> None:
    """Print the five rates, cost and review time."""
    from nightdesk.cli.commands.metrics import metrics

    carry_out(metrics(domain, since, until, json))


@commands.command()
def prune(
    domain: AnyDomain = None,
    days: Annotated[int | None, Option(min=1, max=36_500, metavar="N", help="In place of retention.page_days.")] = None,
    dry_run: Annotated[bool, Option("--dry-run", help="Say what would go, and delete nothing.")] = False,
    json: Json = False,
) -> None:
    """Delete the HTML of old pages. Their text stays, and so do the pages of published topics."""
    from nightdesk.cli.commands.backup import prune

    carry_out(prune(domain, days, dry_run, json))
