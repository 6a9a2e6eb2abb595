"""The `nightdesk` command. `arguments/` declares the commands, and `commands/` does their work."""

from typing import Annotated

from typer import Exit, Option

from nightdesk.cli.arguments import (
    access,
    delivery,
    deploying,
    editions,
    editorial,
    inspecting,
    notices,
    records,
    scripts,
)
from nightdesk.cli.arguments.common import group

_ABOUT = """A daily briefing with evidence for each sentence. What was approved is what is published, once.

The workspace is the current folder, or NIGHTDESK_HOME. Start with `nightdesk demo`.
"""
app = group(_ABOUT)
app.add_typer(editions.commands)
app.add_typer(deploying.commands)
app.add_typer(access.commands)
app.add_typer(delivery.commands)
app.add_typer(editorial.commands)
app.add_typer(inspecting.commands)
app.add_typer(records.commands)
app.add_typer(notices.commands, name="notices")
app.add_typer(editorial.sources, name="sources")
app.add_typer(editorial.evaluation, name="eval")
app.add_typer(deploying.schedule, name="schedule")
app.add_typer(delivery.effects, name="effects")
app.add_typer(delivery.dlq, name="dlq")
app.add_typer(access.users, name="users")
app.add_typer(access.tokens, name="tokens")
app.add_typer(scripts.workflow, name="workflow")


def _print_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(f"nightdesk {version('nightdesk')}")
        raise Exit


@app.callback()
def nightdesk(
    version: Annotated[bool, Option("--version", callback=_print_version, help="Print the version.")] = False,
) -> None:
    """Holds the options that come before a command."""
