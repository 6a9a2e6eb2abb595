"""The arguments of the commands that draw and replay. Neither needs Temporal."""

from typing import Annotated

from typer import Argument, Option

from nightdesk.cli.arguments.common import Json, RunName, group
from nightdesk.cli.exits import carry_out

commands = group()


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
