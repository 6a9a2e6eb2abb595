"""`graph`: draws the edition's graph, a script or a run."""

from contextlib import suppress
from typing import Annotated

from typer import Argument, Option

from briefing.failure import BadInput
from briefing.run.graph import GRAPH
from kernel.errors import NotFound
from nightdesk.cli import display
from nightdesk.cli.arguments import Json, group
from nightdesk.cli.exits import DONE
from nightdesk.cli.lookup import existing_database
from nightdesk.pictures import call_sites, declared, edition_run, script_run
from nightdesk.pictures.picture import Picture
from store.database import Transaction
from store.kernel.report import report
from store.runs import find_run
from store.workspace import Workspace

commands = group()


@commands.command()
async def graph(
    run: Annotated[str | None, Argument(metavar="[RUN]", help="An edition's run, or a workflow's.")] = None,
    script: Annotated[str | None, Option(metavar="KEY[@VERSION]", help="Draw this workflow's call sites.")] = None,
    phases: Annotated[bool, Option("--phases", help="With --script, the phases that it declares.")] = False,
    json: Json = False,
) -> int:
    """Draw the edition's graph, a script or a run, as Mermaid."""
    if run is not None and script is not None:
        raise BadInput("give a run or --script, and not both")
    if phases and script is None:
        raise BadInput("--phases goes with --script")
    if run is not None:
        picture = await existing_database(Workspace(), f"run: {run}").read(picture_of_run, run)
    elif script is not None:
        from nightdesk.kernel._catalogue import Catalogue

        definition = Catalogue.of(Workspace()).resolve(script)
        picture = declared.draw_phases(definition) if phases else call_sites.draw(definition)
    else:
        picture = declared.draw(GRAPH)
    fitted = picture.fitted()
    if fitted is not picture:
        display.note("The picture is too large for Mermaid, so its middle is left out. --json lists every box.")
    if json:
        parts = {"boxes": picture.boxes, "arrows": picture.arrows, "groups": picture.groups}
        display.as_json({"mermaid": fitted.mermaid(), **parts})
    else:
        display.say(fitted.mermaid())
    return DONE


def picture_of_run(tx: Transaction, name: str) -> Picture:
    with suppress(BadInput):
        return edition_run.draw(tx, find_run(tx, name), GRAPH)
    with suppress(NotFound):
        return script_run.draw(report(tx, name))
    raise BadInput(
        f"no such run: {name!r}. `nightdesk list` and `nightdesk workflow list` show the runs that there are, "
        "and --script draws a workflow itself"
    )
