"""The arguments of the commands for users' own workflows."""

from typing import Annotated

from typer import Argument, Option

from nightdesk.cli.arguments import Json, NoWait, group
from nightdesk.cli.exits import carry_out

workflow = group("Workflows of your own. They come from the modules in NIGHTDESK_WORKFLOWS.")

RunId = Annotated[str, Argument(metavar="RUN")]
By = Annotated[str | None, Option(metavar="NAME", help="The name for the record. Your login by default.")]
_VALUE = "JSON, or @FILE, or @- for standard input."


@workflow.command()
def start(
    name: Annotated[str, Argument(metavar="KEY[@VERSION]")],
    input: Annotated[str, Option(metavar="JSON", help=_VALUE)] = "null",
    id: Annotated[str | None, Option(metavar="RUN", help="Refused if it is taken.")] = None,
    context: Annotated[str, Option(metavar="JSON", help="An object that the run and its steps can read.")] = "{}",
    no_wait: NoWait = False,
    json: Json = False,
) -> None:
    """Start a run."""
    from nightdesk.cli.commands.workflow import start

    carry_out(start(name, input, id, context, not no_wait, json))


@workflow.command("list")
def list_runs(
    name: Annotated[str | None, Argument(metavar="[KEY]")] = None,
    status: Annotated[str | None, Option(help="Only runs in this state, such as WAITING.")] = None,
    limit: Annotated[int, Option(min=1, max=100_000)] = 30,
    json: Json = False,
) -> None:
    """List runs, oldest first."""
    from nightdesk.cli.commands.workflow import list_runs

    carry_out(list_runs(name, status, limit, json))


@workflow.command()
def show(run: RunId, json: Json = False) -> None:
    """Print a run. It needs neither Temporal nor the workflow's code."""
    from nightdesk.cli.commands.workflow import show

    carry_out(show(run, json))


@workflow.command()
def answer(
    token: Annotated[str, Argument(metavar="TOKEN")],
    value: Annotated[str, Argument(metavar="ANSWER", help=f"yes or no, plain text where text is asked for, {_VALUE}")],
    by: By = None,
    no_wait: NoWait = False,
    json: Json = False,
) -> None:
    """Answer a question, once."""
    from nightdesk.cli.commands.workflow import answer

    carry_out(answer(token, value, by, not no_wait, json))


@workflow.command()
def complete(
    key: Annotated[str, Argument(metavar="KEY")],
    result: Annotated[str | None, Option(metavar="JSON", help=_VALUE)] = None,
    error: Annotated[str | None, Option(metavar="TEXT", help="It failed.")] = None,
    cancelled: Annotated[bool, Option("--cancelled", help="It was cancelled, and so is the run.")] = False,
    receipt: Annotated[str | None, Option(help="Refused unless it is the action's.")] = None,
    by: By = None,
    no_wait: NoWait = False,
    json: Json = False,
) -> None:
    """Finish a deferred action."""
    from nightdesk.cli.commands.workflow import complete

    carry_out(complete(key, result, error, cancelled, receipt, by, not no_wait, json))


@workflow.command()
def signal(
    run: RunId,
    name: Annotated[str, Argument(metavar="NAME")],
    payload: Annotated[str, Argument(metavar="[JSON]", help=_VALUE)] = "null",
    no_wait: NoWait = False,
    json: Json = False,
) -> None:
    """Send a signal, which is kept until the script takes it."""
    from nightdesk.cli.commands.workflow import signal

    carry_out(signal(run, name, payload, not no_wait, json))


@workflow.command()
def rerun(
    run: RunId,
    version: Annotated[int | None, Option(min=1, help="Move it to this version, even while it waits.")] = None,
    redo: Annotated[list[str] | None, Option(metavar="NAME", help="An action or a query not to reuse.")] = None,
    by: By = None,
    no_wait: NoWait = False,
    json: Json = False,
) -> None:
    """Run it again from the top, reusing whatever is unchanged."""
    from nightdesk.cli.commands.workflow import rerun

    carry_out(rerun(run, version, redo or [], by, not no_wait, json))


@workflow.command()
def cancel(run: RunId, by: By = None, json: Json = False) -> None:
    """Stop a run, and its children. Nothing of it that has not been sent will be."""
    from nightdesk.cli.commands.workflow import cancel

    carry_out(cancel(run, by, json))
