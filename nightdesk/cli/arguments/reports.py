"""The arguments of the commands that look into sources, runs and records. None needs Temporal."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from nightdesk.cli.arguments import AnyDomain, Json, RunName, group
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


@commands.command()
def graph(
    run: Annotated[str | None, Argument(metavar="[RUN]", help="An edition's run, or a workflow's.")] = None,
    script: Annotated[str | None, Option(metavar="KEY[@VERSION]", help="Draw this workflow's call sites.")] = None,
    phases: Annotated[bool, Option("--phases", help="With --script, the phases that it declares.")] = False,
    json: Json = False,
) -> None:
    """Draw the edition's graph, a script or a run, as Mermaid."""
    from nightdesk.cli.commands.graph import graph

    carry_out(graph(run, script, phases, json))


@commands.command()
def replay(
    run: RunName,
    start: Annotated[str, Option("--from", metavar="NODE", help="The first node to recompute.")] = "run_init",
    current_policy: Annotated[bool, Option("--current-policy", help="Try the policy file as it is now.")] = False,
    reread: Annotated[bool, Option("--reread", help="Read the web again, and not the stored copies.")] = False,
    revision: Annotated[int | None, Option(min=1, metavar="N", help="The run's last by default.")] = None,
    json: Json = False,
) -> None:
    """Recompute an edition and show what differs. Nothing is sent, stored or paid for."""
    from nightdesk.cli.commands.replay import replay

    carry_out(replay(run, start, revision, reread, current_policy, json))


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
